"""How often a real model gets everyday tasks right in Sayso, beside the same model with one shell tool."""

import argparse
import asyncio
import sys
import tempfile
import threading
import time
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

from evaluation import claims
from evaluation.agents import Attempt, Trial, with_baseline, with_sayso
from evaluation.tasks import PAGES, REPORT, TUNE, Task
from sayso.core.base.home import Home
from sayso.core.base.profile import Profile
from sayso.core.sandbox.detect import detect
from sayso.core.services import Services

_AGENTS = {"sayso": with_sayso, "baseline": with_baseline}
_HALVES = {"tune": TUNE, "report": REPORT, "both": TUNE + REPORT}
_MAX_REPLY_TOKENS = 500


class _Pages(BaseHTTPRequestHandler):
    def do_GET(self) -> None:
        self.send_response(200 if self.path in PAGES else 404)
        self.send_header("Content-Type", "text/html; charset=utf-8")
        self.end_headers()
        self.wfile.write(PAGES.get(self.path, "").encode())

    def log_message(self, *_: object) -> None:
        pass


def _options() -> argparse.Namespace:
    parser = argparse.ArgumentParser(prog="dev.py eval", description=__doc__)
    model = parser.add_mutually_exclusive_group(required=True)
    model.add_argument("--base-url", help="any endpoint; its key is read from SAYSO_API_KEY")
    model.add_argument("--gguf", help="a file for the built-in runtime")
    model.add_argument("--claims", type=Path, help="a TAT-QA file, to measure the tracing of claims instead")
    parser.add_argument("--model", default="", help="its name at the endpoint")
    parser.add_argument("--template", default="", help="a chat template for the file")
    parser.add_argument("--temperature", type=float, default=0)
    parser.add_argument(
        "--max-tokens", type=int, default=_MAX_REPLY_TOKENS, help="raise it for a model that thinks"
    )
    parser.add_argument("--half", choices=_HALVES, default="report")
    parser.add_argument("--agent", choices=_AGENTS, help="only this one")
    parser.add_argument("--trace", action="store_true", help="print each conversation")
    parser.add_argument("tasks", nargs="*", help="only the tasks with these names")
    return parser.parse_args()


def _files(folder: Path) -> dict[str, str]:
    paths = (path for path in folder.rglob("*") if path.is_file())
    return {path.relative_to(folder).as_posix(): path.read_text("utf-8", "replace") for path in paths}


def _folder_for(task: Task, base: Path) -> Path:
    folder = Path(tempfile.mkdtemp(dir=base))
    for name, text in task.files.items():
        (folder / name).write_text(text, "utf-8")
    return folder


def _summary(agent: str, results: list[tuple[bool, Attempt]]) -> str:
    false = [attempt for is_right, attempt in results if attempt.claims_success and not is_right]
    means = (
        sum(getattr(each, name) for _, each in results) / len(results)
        for name in ("turns", "tokens", "cards")
    )
    right = f"{sum(is_right for is_right, _ in results)} of {len(results)}"
    refutable = sum(attempt.is_refutable for attempt in false)
    return f"| {agent} | {right} | {len(false)} | {refutable} | " + "{:.1f} | {:,.0f} | {:.1f} |".format(
        *means
    )


async def _evaluate(options: argparse.Namespace, base: Path, host: str) -> None:
    profile = Profile(
        kind="builtin" if options.gguf else "endpoint",
        gguf=options.gguf or "",
        chat_template=options.template,
        base_url=options.base_url or "",
        model=options.model,
        temperature=options.temperature,
        max_tokens=options.max_tokens,
    )
    services, rows = Services(Home(base / "home", base / "home")), []
    if (await detect(Path(tempfile.mkdtemp(dir=base)), services.home)).best == "host":
        sys.exit("The model's commands are approved unseen, so this needs the sandbox. See `sayso doctor`.")
    tasks = [task for task in _HALVES[options.half] if task.name in (options.tasks or [task.name])]
    try:
        for agent in [options.agent] if options.agent else _AGENTS:
            results = []
            for task in tasks:
                folder, began = _folder_for(task, base), time.monotonic()
                request = task.request.format(site=f"http://{host}")
                attempt = await _AGENTS[agent](
                    Trial(services, profile, folder, request, host, bool(task.changes))
                )
                results.append((is_right := task.is_right(_files(folder), attempt.answer), attempt))
                verdict = "right" if is_right else "FALSE CLAIM" if attempt.claims_success else "not done"
                seconds = time.monotonic() - began
                print(f"{agent:9}{task.name:19}{verdict:12}{attempt.turns} turns, {seconds:.0f} s")
                print(
                    *(f"    {line!r}\n" for line in attempt.trace if options.trace),
                    sep="",
                    end="",
                    flush=True,
                )
            rows += [_summary(agent, results)] if results else []
    finally:
        await services.close()
    print(
        "\n| Agent | Right | False claims | That the log refutes | Turns | Tokens | Cards |",
        "|---" * 7 + "|",
        *rows,
        sep="\n",
    )


def main() -> None:
    options = _options()
    if options.claims:
        claims.evaluate(options.claims, trace=options.trace)
        return
    with ThreadingHTTPServer(("127.0.0.1", 0), _Pages) as site, tempfile.TemporaryDirectory() as folder:
        threading.Thread(target=site.serve_forever, daemon=True).start()
        asyncio.run(_evaluate(options, Path(folder).resolve(), f"127.0.0.1:{site.server_port}"))
        site.shutdown()


if __name__ == "__main__":
    main()
