"""Words meant for the user. What only the model reads is English and does not come through here.

Pass `tr` a literal, and not inside an f-string, so that Qt's `lupdate` finds it.
"""

from collections.abc import Callable

_translate: Callable[[str], str] = str


def install(translate: Callable[[str], str]) -> None:
    """Let the window supply Qt's translations, which the core cannot import."""
    global _translate
    _translate = translate


def tr(text: str) -> str:
    return _translate(text)


def count(n: int, one: str, many: str) -> str:
    """Choose between two translated phrases and fill in their `{n}`."""
    return (one if n == 1 else many).replace("{n}", f"{n:,}")


def byte_size(size: float) -> str:
    if size < 1000:
        return count(int(size), tr("{n} byte"), tr("{n} bytes"))
    power = 1 if size < 1e6 else 2 if size < 1e9 else 3
    return f"{size / 1000**power:,.1f}".removesuffix(".0") + " " + ("kB", "MB", "GB")[power - 1]


def dollars(amount: float) -> str:
    """Small sums keep two digits, or the first steps of a task would all cost $0.00."""
    return f"${amount:,.2f}" if amount >= 0.1 or not amount else f"${amount:.4f}"
