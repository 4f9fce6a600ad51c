"""Parses documents in a child process.

A parser in a thread would hold the GIL and stall the window, and could not be stopped.
The process takes a path on each line. It answers with a line for each passage, and one with the problem.
It has no translations, so it asks the parent for each one.
"""

import json
import subprocess
import sys
import threading
from collections.abc import Callable
from contextlib import suppress
from functools import cache
from pathlib import Path

from sayso.core.base import language
from sayso.core.base.errors import SaysoError, explain
from sayso.core.base.language import tr
from sayso.core.base.subprocesses import child_command, child_options
from sayso.core.documents.ocr import opened_ocr
from sayso.core.knowledge.passage import ChunkedDocument, Passage

TIMEOUT_SECONDS = 300


class Cancelled(Exception):
    """The update is no longer wanted."""


class Reader:
    """Used by one worker thread. `cancel` may be called from any thread."""

    def __init__(self, ocr_command: Callable[[], list[str] | None] = lambda: None) -> None:
        self._ocr_command = ocr_command
        self._process: subprocess.Popen[bytes] | None = None
        self._cancelled = threading.Event()

    def read(self, path: Path) -> ChunkedDocument:
        """Raises `Cancelled`, or `SaysoError` if no document can be read at all."""
        process = self._process or self._start()
        assert process.stdout
        watchdog, passages = threading.Timer(TIMEOUT_SECONDS, process.kill), list[Passage]()
        watchdog.start()
        try:
            with suppress(OSError, ValueError):  # it has ended, perhaps in the middle of a line
                _send(process, str(path))
                for line in process.stdout:
                    answer = json.loads(line)
                    if isinstance(answer, str):
                        return ChunkedDocument(passages, answer)
                    if isinstance(answer, dict):
                        _send(process, language.tr(**answer))
                    else:
                        passages.append(Passage(*answer))
        finally:
            watchdog.cancel()
        self.close()
        self.check()
        return ChunkedDocument([], tr("It is damaged, or takes too much time or memory to read."))

    def cancel(self) -> None:
        self._cancelled.set()
        if process := self._process:
            process.kill()

    def check(self) -> None:
        if self._cancelled.is_set():
            raise Cancelled

    def close(self) -> None:
        if process := self._process:
            self._process = None
            with suppress(OSError), process:
                process.kill()

    def _start(self) -> "subprocess.Popen[bytes]":
        process = self._process = subprocess.Popen(
            child_command(__name__, *self._ocr_command() or ()),
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.DEVNULL,
            **child_options(),
        )
        ready = process.stdout.readline() if process.stdout else b""
        self.check()
        if not ready:
            raise SaysoError(tr("The program that reads documents did not start. Install Sayso again."))
        return process


def _send(process: "subprocess.Popen[bytes]", text: str) -> None:
    assert process.stdin
    process.stdin.write(json.dumps(text).encode() + b"\n")
    process.stdin.flush()


def _serve() -> None:
    from sayso.core.knowledge.chunking import chunk_file

    answers, sys.stdout = sys.stdout, sys.stderr  # a parser may print

    @cache
    def translate(text: str, sense: str) -> str:
        print(json.dumps({"text": text, "sense": sense}), file=answers, flush=True)
        return str(json.loads(sys.stdin.readline()))

    language.install(translate)
    print("ready", file=answers, flush=True)
    for line in sys.stdin:
        try:
            with opened_ocr(sys.argv[1:]) as ocr:
                chunked = chunk_file(Path(json.loads(line)), ocr)
        except SaysoError as error:
            chunked = ChunkedDocument([], str(error))
        except OSError as error:
            chunked = ChunkedDocument([], explain(error))
        answers.writelines(f"{json.dumps(each)}\n" for each in (*chunked.passages, chunked.problem))
        answers.flush()


if __name__ == "__main__":
    _serve()
