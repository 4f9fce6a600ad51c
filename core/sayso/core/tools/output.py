"""A running job's output: streamed live, kept up to a limit, and shortened for the model."""

import asyncio
import codecs
import re
from collections.abc import Callable, Iterator
from pathlib import Path

from sayso.core.workspace.text import Text

_MAX_KEPT = 30_000_000
_TAIL = 64_000
_SAMPLE_BYTES = 24_000
_SLICE, _MAX_ESCAPE_LENGTH = 500_000, 1000
_LIVE_SECONDS = 0.05
_LIVE_BYTES = 8_000
_ESCAPE = re.compile(r"\x1b\[[0-?]*[ -/]*[@-~]|\0")


class Output:
    def __init__(self, on_text: Callable[[str], None], encoding: str | None = None) -> None:
        self._on_text, self._is_encoding_given = on_text, encoding is not None
        self._encoding = encoding or "utf_8"
        self._head, self._tail = bytearray(), bytearray()
        self._total = 0
        self._unsent = b""
        self._decoder = codecs.getincrementaldecoder(self._encoding)("replace")
        self._timer: asyncio.TimerHandle | None = None

    def add(self, data: bytes) -> None:
        self._total += len(data)
        room = max(_MAX_KEPT - len(self._head), 0)
        self._head += data[:room]
        self._tail = (self._tail + data[room:])[-_TAIL:]
        self._unsent = (self._unsent + data[-_LIVE_BYTES:])[-_LIVE_BYTES:]
        if self._timer is None:
            self._timer = asyncio.get_running_loop().call_later(_LIVE_SECONDS, self._send_live)

    def end(self) -> None:
        if self._timer:
            self._timer.cancel()
            self._send_live()

    async def guess_encoding(self) -> str:
        """For the lines that are not UTF-8. Returns a note for the model, if there are any."""
        ends = (
            self._head[:_SAMPLE_BYTES].splitlines(),
            (self._head[-_SAMPLE_BYTES:] + self._tail).splitlines(),
        )
        lines = ends[0] if self.fits(_SAMPLE_BYTES) else [*ends[0][:-1], *ends[1][1:]]
        foreign = b"\n".join(line for line in lines if not _is_utf8(line))
        if self._is_encoding_given or not foreign:
            return ""
        guess = await asyncio.to_thread(Text.decode, foreign)
        self._encoding = guess.encoding if guess and guess.is_guess else "utf_8"
        reading = (
            f"They are shown as {self._encoding}, which is a guess." if guess else "They may be garbled."
        )
        return f"Some lines of this output are not UTF-8. {reading} To choose, pass encoding."

    def fits(self, most: int) -> bool:
        return self._total <= most

    def excerpt(self, most: int) -> str:
        """All of it if that is at most `most` bytes, or else its head and its tail."""
        if self.fits(most):
            return self._text(self._head).rstrip("\n")
        head, tail = self._head[: most // 3], (self._head[-most:] + self._tail)[-2 * most // 3 :]
        gap = f"\n[... {self._total - len(head) - len(tail):,} bytes left out ...]\n"
        return self._text(head) + gap + self._text(tail).rstrip("\n")

    def save(self, path: Path) -> None:
        """Blocks on the disk."""
        lost = self._total - len(self._head) - len(self._tail)
        gap = f"\n[... {lost:,} bytes were not kept ...]\n" if lost else ""
        path.parent.mkdir(parents=True, exist_ok=True)
        with path.open("wb") as file:
            for text in codecs.iterdecode(_slices(self._head), self._encoding, "replace"):
                file.write(_ESCAPE.sub("", text).encode())
            file.write((gap + self._text(self._tail)).encode())

    def _text(self, data: bytes | bytearray) -> str:
        def encoding_of(line: bytes | bytearray) -> str:
            return "utf_8" if _is_utf8(line) else self._encoding

        if self._is_encoding_given or self._encoding == "utf_8":
            return _ESCAPE.sub("", data.decode(self._encoding, "replace"))
        return _ESCAPE.sub(
            "", "".join(line.decode(encoding_of(line), "replace") for line in data.splitlines(True))
        )

    def _send_live(self) -> None:
        self._timer = None
        text, self._unsent = self._decoder.decode(self._unsent), b""
        self._on_text(_ESCAPE.sub("", text))


def _slices(data: bytearray) -> Iterator[bytes]:
    """Small slices let other threads run between them. No slice ends inside an escape sequence."""
    start = 0
    while start < len(data):
        escape = data.rfind(b"\x1b", start + _SLICE - _MAX_ESCAPE_LENGTH, start + _SLICE)
        stop = start + _SLICE if escape < 0 else escape
        yield bytes(data[start:stop])
        start = stop


def _is_utf8(line: bytes | bytearray) -> bool:
    return line.isascii() or line.decode(errors="ignore").encode() == line
