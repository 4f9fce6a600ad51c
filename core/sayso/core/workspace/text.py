"""Decodes a file so that it can be written back with the same encoding and line endings."""

import codecs
import io
from dataclasses import dataclass

MAX_TEXT_BYTES = 32_000_000
"""Larger files are neither diffed nor edited as text."""

_ENCODINGS = ["utf_16", "gb18030", "cp1252", "big5", "cp932", "cp949", "cp1251", "latin_1"]
"""What chardet may choose from. With all that it knows, it is wrong more often about short files."""
_BOM = "\ufeff"


def split_lines(text: str) -> list[str]:
    """Lines with their endings. Unlike `str.splitlines`, a form feed or U+2028 does not end a line."""
    return io.StringIO(text, newline="").readlines()


def known_encoding(name: str) -> str:
    """Python's own name for it. Raises `ValueError`."""
    try:
        b"ab".decode(name, errors="replace")
    except (LookupError, ValueError):
        raise ValueError("is no encoding. Use one such as utf-8, gb18030, big5, cp932 or cp1252") from None
    return {"utf-8": "utf_8", "utf-8-sig": "utf_8"}.get(found := codecs.lookup(name).name, found)


def count_endings(text: str) -> dict[str, int]:
    crlf = text.count("\r\n")
    return {"\n": text.count("\n") - crlf, "\r\n": crlf, "\r": text.count("\r") - crlf}


@dataclass(frozen=True)
class Text:
    text: str
    """With its own line endings, and without a byte-order mark."""
    encoding: str = "utf_8"
    has_bom: bool = False

    @classmethod
    def decode(cls, data: bytes, encoding: str | None = None) -> "Text | None":
        """None if this is not text, or would not survive being written back."""
        try:
            text = data.decode(encoding or "utf_8")
        except UnicodeDecodeError as error:
            if encoding:
                return None
            encoding = _detect_encoding(data, error.start)
            text = data.decode(encoding, errors="replace")
        if encoding and text.encode(encoding, errors="replace") != data:
            return None
        encoding = encoding or "utf_8"
        return None if "\0" in text else cls(text.removeprefix(_BOM), encoding, text.startswith(_BOM))

    @property
    def is_guess(self) -> bool:
        """Whether nothing in the file itself confirms its encoding."""
        return self.encoding != "utf_8" and not self.has_bom

    @property
    def newline(self) -> str:
        """The ending that most lines have."""
        counts = count_endings(self.text)
        return max(counts, key=counts.__getitem__)

    def encode(self, text: str) -> bytes:
        """Other text in this file's encoding. Raises `UnicodeEncodeError` if it does not fit."""
        return (_BOM + text if self.has_bom else text).encode(self.encoding)


def _detect_encoding(data: bytes, first_non_utf8: int) -> str:
    import chardet

    # chardet judges by the first 16 KB that it is given, and English sways it, so it gets the other lines.
    start = max(data.rfind(b"\n", 0, first_non_utf8) + 1, first_non_utf8 - 1000)
    sample = b"".join(line for line in io.BytesIO(data[start:]) if not line.isascii())
    result = chardet.detect(sample, max_bytes=len(data), include_encodings=_ENCODINGS, prefer_superset=True)
    name = codecs.lookup(result["encoding"] or "utf_8").name
    if name == "utf-16":  # this codec would write the machine's byte order, not the file's
        return "utf_16_be" if data.startswith(codecs.BOM_UTF16_BE) else "utf_16_le"
    return {"iso8859-1": "latin_1", "utf-8": "utf_8"}.get(name, name)
