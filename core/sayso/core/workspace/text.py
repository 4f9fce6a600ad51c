"""A file as text, in a form that gives the same bytes back."""

import codecs
import math
import re
from dataclasses import dataclass

MAX_TEXT_BYTES = 32_000_000
"""Larger files are neither diffed nor edited as text."""

# A short file fits many encodings equally well, so the likelier ones come first.
_ENCODINGS = ["utf_8", "utf_16", "gb18030", "cp1252", "big5", "cp932", "cp949", "cp1251", "latin_1"]
_LINE = re.compile(r"[^\r\n]*(?:\r\n?|\n)|[^\r\n]+")
_LONE_BYTE = re.compile(rb"(?<![\x80-\xff])[\x80-\xff](?![\x80-\xff])")
_ASCII = bytes(range(128))
_MARK = "\ufeff"


def split_lines(text: str) -> list[str]:
    """Lines with their endings. Unlike `str.splitlines`, a form feed or U+2028 ends nothing."""
    return _LINE.findall(text)


@dataclass(frozen=True)
class Text:
    text: str
    """With its own line endings, and without a byte-order mark."""
    encoding: str = "utf_8"
    marked: bool = False

    @classmethod
    def decode(cls, data: bytes) -> "Text | None":
        """None if this is not text, or would not survive being written back."""
        try:
            text = data.decode(encoding := "utf_8")
        except UnicodeDecodeError:
            text = data.decode(encoding := _likeliest_encoding(data), errors="replace")
            if text.encode(encoding, errors="replace") != data:
                return None
        return None if "\0" in text else cls(text.removeprefix(_MARK), encoding, text.startswith(_MARK))

    @property
    def newline(self) -> str:
        """The ending that most lines have."""
        both = self.text.count("\r\n")
        counts = {"\n": self.text.count("\n") - both, "\r\n": both, "\r": self.text.count("\r") - both}
        return max(counts, key=counts.__getitem__)

    def encode(self, text: str) -> bytes:
        """Other text in this file's encoding. Raises `UnicodeEncodeError` if it does not fit."""
        return (_MARK * self.marked + text).encode(self.encoding)


def _likeliest_encoding(data: bytes) -> str:
    from charset_normalizer import from_bytes

    matches = from_bytes(data, cp_isolation=_ENCODINGS, threshold=math.inf, preemptive_behaviour=False)
    garbled = {name: match.chaos > 0.2 for match in matches for name in match.could_be_from_charset}
    # "Müller" is valid GBK too, but the bytes of real Chinese seldom stand alone among ASCII.
    western = 2 * len(_LONE_BYTE.findall(data)) > len(data.translate(None, _ASCII))
    order = sorted(_ENCODINGS, key=lambda e: western and e == "gb18030")
    encoding = min(garbled, key=lambda e: (garbled[e], order.index(e)), default="utf_8")
    if encoding == "utf_16":
        return encoding + ("_be" if data.startswith(codecs.BOM_UTF16_BE) else "_le")
    return encoding
