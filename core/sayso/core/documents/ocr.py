"""Reads the words in a picture with an OCR program, which is installed on demand and runs by itself."""

import base64
import json
import subprocess
import threading
from collections.abc import Iterator, Sequence
from contextlib import closing, contextmanager, nullcontext, suppress

from sayso.core.base.language import tr
from sayso.core.base.subprocesses import child_options
from sayso.core.documents import layout
from sayso.core.documents.layout import Box, Word
from sayso.core.documents.limits import Unreadable

NOTE = "[Read by OCR, which can misread a figure.]"
PAGE_WIDTH = 1700
"""In pixels: about 200 to the inch."""

_TIMEOUT_SECONDS = 90


class Ocr:
    """The program takes a picture on each line, and answers with its words. It starts at the first one."""

    def __init__(self, command: Sequence[str]) -> None:
        self._command = command
        self._process: subprocess.Popen[bytes] | None = None

    def read(self, picture: bytes) -> list[str]:
        """The lines of text. Blocks, and raises `Unreadable`."""
        if self._process is None:
            pipe, nowhere = subprocess.PIPE, subprocess.DEVNULL
            self._process = subprocess.Popen(
                self._command, stdin=pipe, stdout=pipe, stderr=nowhere, **child_options()
            )
        process = self._process
        assert process.stdin
        assert process.stdout
        (watchdog := threading.Timer(_TIMEOUT_SECONDS, process.kill)).start()
        try:
            process.stdin.write(base64.b64encode(picture) + b"\n")
            process.stdin.flush()
            words = [
                Word(str(text), Box(*box), box[3]) for text, *box in json.loads(process.stdout.readline())
            ]
        except (OSError, ValueError, TypeError) as error:
            raise Unreadable(tr("OCR failed on it.")) from error
        finally:
            watchdog.cancel()
        return [NOTE, *layout.as_lines(layout.rows_of(words))] if words else []

    def close(self) -> None:
        if self._process:
            with suppress(OSError), self._process:
                self._process.kill()


@contextmanager
def opened_ocr(command: Sequence[str] | None) -> Iterator[Ocr | None]:
    with closing(Ocr(command)) if command else nullcontext() as ocr:
        yield ocr
