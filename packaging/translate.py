"""Brings each translation up to date with the source, compiles it, and lists what is still untranslated."""

import re
import subprocess
import sys
import sysconfig
from dataclasses import dataclass
from pathlib import Path
from xml.etree import ElementTree

from sayso.desktop.translation import FOLDER, LANGUAGES

ROOT = Path(__file__).parent.parent
FILES = [FOLDER / f"sayso_{code}.ts" for code in LANGUAGES if code != "en"]


@dataclass(frozen=True)
class Message:
    source: str
    sense: str
    translation: str
    """Empty until it is finished."""


def update(file: Path) -> None:
    """Sorted and without line numbers, so that moving code changes nothing. Qt's guesses are not taken."""
    before = file.read_bytes() if file.exists() else b""
    credit = b"".join(re.findall(rb"(?s)<!--.*?-->\r?\n", before))  # lupdate drops comments
    _run(
        *("lupdate", "-extensions", "py", ROOT / "core", ROOT / "desktop", "-source-language", "en"),
        *("-locations", "none", "-no-obsolete", "-sort-messages"),
        *("-disable-heuristic", "sametext", "-disable-heuristic", "similartext", "-ts", file),
    )
    file.write_bytes(file.read_bytes().replace(b"<TS ", credit + b"<TS ", 1))


def release(file: Path) -> None:
    """Writes the .qm beside it."""
    _run("lrelease", "-nounfinished", file, "-qm", file.with_suffix(".qm"))


def messages(file: Path) -> list[Message]:
    return [
        Message(
            each.findtext("source", ""),
            each.findtext("comment", ""),
            "" if each.find("translation[@type]") is not None else each.findtext("translation", ""),
        )
        for each in ElementTree.parse(file).iter("message")
    ]


def main() -> int:
    status = 0
    for file in FILES:
        update(file)
        release(file)
        missing = [each for each in messages(file) if not each.translation]
        print(f"{file.name}: {len(missing)} untranslated")
        for each in missing:
            print(f"  {each.source!r}  {each.sense}".rstrip())
        status |= bool(missing)
    return status


def _run(tool: str, *arguments: str | Path) -> None:
    program = Path(sysconfig.get_path("scripts"), f"pyside6-{tool}")
    subprocess.run([program, "-silent", *arguments], check=True)


if __name__ == "__main__":
    sys.exit(main())
