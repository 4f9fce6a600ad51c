"""Every file here ships with Sayso: prompts, themes, icons, scripts and the tour's sample folder."""

from pathlib import Path

FOLDER = Path(__file__).parent


def read(name: str) -> str:
    return (FOLDER / name).read_text(encoding="utf-8")
