"""The arguments of `sayso`. Nothing heavy is imported until a subcommand is chosen."""

import argparse
import io
import sys
from collections.abc import Sequence

SUBCOMMANDS = ("run", "resume", "undo", "tasks", "doctor")


def main(argv: Sequence[str]) -> int:
    parser = _parser()
    options = parser.parse_args(argv)
    if options.subcommand == "run":
        if bool(options.base_url) != bool(options.model):
            parser.error("--base-url and --model go together")
        if options.profile and options.base_url:
            parser.error("give either --profile, or --base-url and --model")
    if isinstance(sys.stdout, io.TextIOWrapper):
        encoding = "utf-8" if getattr(options, "json", False) else None
        sys.stdout.reconfigure(encoding=encoding, errors="backslashreplace", line_buffering=True)

    import asyncio

    from sayso.core.cli.subcommands import perform

    return asyncio.run(perform(options))


def _positive(text: str) -> int:
    if not text.isdecimal() or int(text) == 0:
        raise argparse.ArgumentTypeError("must be a whole number above 0")
    return int(text)


def _parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(
        prog="sayso",
        description="An agent whose risky steps wait for your say-so. `sayso [FOLDER]` opens its window.",
    )
    commands = parser.add_subparsers(dest="subcommand", required=True)

    run = commands.add_parser("run", help="start a task")
    run.add_argument("task", help="what you would like done")
    run.add_argument(
        "--workspace", metavar="DIR", default=".", help="the folder to work in (default: this one)"
    )
    run.add_argument("--mode", choices=("ask", "rehearse", "draft"), default="ask")
    run.add_argument("--boundary", choices=("auto", "overlay", "copy", "host"), default="auto")
    run.add_argument("--base-url", metavar="URL", help="an OpenAI-compatible server")
    run.add_argument("--model", metavar="NAME")
    run.add_argument("--profile", metavar="NAME", help="a model from the settings")
    run.add_argument("--context-tokens", metavar="N", type=_positive, help="the size of the model's context")
    run.add_argument("--max-calls", metavar="N", type=_positive, help="ask whether to go on after this many")

    resume = commands.add_parser("resume", help="carry on with a task")
    resume.add_argument("task_id")
    resume.add_argument("message", nargs="?", help="a follow-up")

    undo = commands.add_parser("undo", help="take back a task's changes")
    undo.add_argument("task_id")
    undo.add_argument("--change", metavar="CHANGE_ID", help="only this change")

    tasks = commands.add_parser("tasks", help="list the tasks")
    doctor = commands.add_parser("doctor", help="say what works on this machine")
    doctor.add_argument("--workspace", metavar="DIR", default=".", help="the folder to try the sandbox on")

    for command in (run, resume, tasks, doctor):
        command.add_argument("--json", action="store_true", help="speak lines of JSON")
    return parser
