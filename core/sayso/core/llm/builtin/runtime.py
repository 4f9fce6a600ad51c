"""Starting and stopping the process that serves a GGUF file."""

import asyncio
import importlib.util
import json
import os
import platform
import re
import secrets
import subprocess
import sys
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Self

from sayso.core.base.errors import SaysoError, explain
from sayso.core.base.language import byte_size, tr
from sayso.core.base.profile import Effort, Profile
from sayso.core.base.subprocesses import child_command, child_options
from sayso.core.llm.builtin import server
from sayso.core.llm.builtin.weights import read_weights

_MAX_TEMPLATE_LENGTH = 1_000_000
_LOG_TAIL = 16_000
_OUT_OF_MEMORY = "failed to allocate|insufficient memory|bad_alloc|mmap failed"
_THINKING_TOKENS: dict[Effort | None, int] = {
    "none": 0, "minimal": 128, "low": 256, None: 512, "medium": 1024, "high": 4096, "xhigh": 8192,
    "max": 16_384,
}  # fmt: skip
_ANSWER_TOKENS = 8192
"""A small model can go on for ever, which on a laptop takes an hour to notice."""
_KILLED = -9
"""How a process ends when the system runs out of memory."""


@dataclass(frozen=True)
class Launch:
    """Profiles with equal launches share one runtime."""

    gguf: Path
    template: Path | None
    context: int | None


class Runtime:
    """A running llama.cpp server, at `base_url`, that answers only to `key`."""

    def __init__(self, process: asyncio.subprocess.Process, prompts: Path, identity: str) -> None:
        self.prompts, self.identity = prompts, identity
        """The folder for saved prompts, and all that one of them depends on besides its own text."""
        self.prefixes_read: set[str] = set()
        self.reading = asyncio.Lock()
        self.base_url = ""
        self.key = secrets.token_urlsafe()
        self._process = process
        self._log = b""
        if sys.platform == "win32":
            from sayso.core.base.windows import JobObject

            self._job = JobObject(process.pid)
        self._log_reader = asyncio.create_task(self._read_log())

    @classmethod
    async def start(cls, launch: Launch, prompts: Path) -> Self:
        """Return once the model is loaded. Failing or being cancelled leaves no process."""
        if lack := await asyncio.to_thread(lack_of_runtime):
            raise SaysoError(lack)
        weights = await asyncio.to_thread(read_weights, launch.gguf)
        template = await asyncio.to_thread(read_template, launch.template) if launch.template else ""
        identity = await asyncio.to_thread(_prepare, launch, template, prompts)
        runtime = cls(await _spawn(), prompts, identity)
        try:
            if not await runtime._load(launch.gguf, template, weights.context(launch.context)):
                raise SaysoError(runtime._diagnose(launch.gguf, weights.memory(launch.context)))
        except BaseException:
            await runtime.stop()
            raise
        return runtime

    @property
    def alive(self) -> bool:
        return self._process.returncode is None

    def served(self, profile: Profile, name: str) -> Profile:
        """The profile with which to reach it."""
        thinking = _THINKING_TOKENS[profile.reasoning_effort]
        options: dict[str, object] = {"return_progress": True, "reasoning_budget_tokens": thinking}
        if not thinking:
            options["chat_template_kwargs"] = {"enable_thinking": False}
        fields = {
            "base_url": self.base_url,
            "model": name,
            "reasoning_effort": None,
            "max_tokens": profile.max_tokens or thinking + _ANSWER_TOKENS,
            "extra_body": options | profile.extra_body,
        }
        return profile.model_copy(update=fields)

    async def stop(self) -> None:
        assert self._process.stdin
        self._process.stdin.close()
        with suppress(ProcessLookupError):
            self._process.kill()
        await asyncio.shield(self._log_reader)

    async def _load(self, gguf: Path, template: str, context: int) -> bool:
        assert self._process.stdin
        assert self._process.stdout
        config = {"gguf": str(gguf), "template": template, "context": context, "key": self.key}
        config["prompts"] = f"{self.prompts}{os.sep}"
        self._process.stdin.write(json.dumps(config).encode() + b"\n")
        async for line in self._process.stdout:
            if line.startswith(b"http://"):
                self.base_url = line.decode().strip() + "/v1"
                return True
        await asyncio.shield(self._log_reader)
        return False

    async def _read_log(self) -> None:
        """Keep the end of what the process writes to stderr, until it has ended."""
        assert self._process.stderr
        while written := await self._process.stderr.read(4096):
            self._log = (self._log + written)[-_LOG_TAIL:]
        await self._process.wait()
        if sys.platform == "win32":
            self._job.close()

    def _diagnose(self, gguf: Path, memory: int) -> str:
        log, status = self._log.decode(errors="replace"), self._process.returncode
        if status == _KILLED or re.search(_OUT_OF_MEMORY, log):
            message = tr(
                "There is too little memory for {name}, which needs about {memory}. "
                "Close other programs, or choose a smaller context or model in Settings."
            )
        elif "chat template parsing error" in log:
            message = tr("The chat template cannot be used ({cause}). Correct it, or choose another.")
        elif "corrupted or incomplete" in log:
            message = tr("{name} is incomplete or damaged. Download it again.")
        else:
            message = tr("The built-in runtime could not load {name} ({cause}). Choose another model.")
        causes = re.findall(r" E \S+: +(?:error: )?(.+)", log) or log.splitlines()[-1:]
        cause = causes[0].strip()[:300] if causes else tr("exit status {status}").format(status=status)
        return message.format(name=gguf.name, memory=byte_size(memory), cause=cause)


def _prepare(launch: Launch, template: str, prompts: Path) -> str:
    """Makes the folder for saved prompts, and returns the runtime's identity."""
    try:
        prompts.mkdir(mode=0o700, parents=True, exist_ok=True)
        status = launch.gguf.stat()
    except OSError as error:
        raise SaysoError(explain(error)) from error
    return ascii((launch.gguf, status.st_size, status.st_mtime_ns, template))


def lack_of_runtime() -> str:
    """Says so, if Sayso was installed without it."""
    if importlib.util.find_spec("xllamacpp"):
        return ""
    text = tr("The built-in model does not run on this processor ({name}). Use a server or a hosted model.")
    return text.format(name=platform.machine())


def full_path(text: str) -> Path:
    """Unlike `Path.expanduser`, this does not raise at a half-typed name."""
    return Path(os.path.expanduser(text)).absolute()


def read_template(path: Path) -> str:
    """Blocks, and raises `SaysoError`. Only llama.cpp can tell whether the Jinja in it is valid."""
    try:
        if not path.is_file():
            raise SaysoError(tr("There is no file at {path}. Choose a chat template.").format(path=path))
        if path.stat().st_size <= _MAX_TEMPLATE_LENGTH:
            with suppress(UnicodeError):
                if re.search("{[{%]", text := path.read_text(encoding="utf-8-sig")):
                    return text
    except OSError as error:
        raise SaysoError(explain(error)) from error
    message = tr("{name} is not a chat template. Choose a Jinja file in UTF-8, of at most {size}.")
    raise SaysoError(message.format(name=path.name, size=byte_size(_MAX_TEMPLATE_LENGTH)))


async def _spawn() -> asyncio.subprocess.Process:
    try:
        return await asyncio.create_subprocess_exec(
            *child_command(server.__name__),
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.PIPE,
            **child_options(),
        )
    except OSError as error:
        raise SaysoError(explain(error)) from error
