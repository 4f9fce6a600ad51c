"""Reads a Jupyter notebook as its cells, each with the text of its outputs."""

import json
import re
from collections.abc import Iterator
from typing import Any

from sayso.core.documents.text_document import TextDocument

_COLOUR = re.compile(r"\x1b\[[0-9;]*m")


def read_notebook(data: bytes) -> TextDocument:
    lines = []
    for number, cell in enumerate(json.loads(data)["cells"], 1):
        source = _lines(cell["source"])
        # Indented, a comment in the code cannot be taken for a heading.
        lines += [f"[Cell {number}, {cell['cell_type']}]"]
        lines += [f"    {line}" for line in source] if cell["cell_type"] == "code" else source
        if outputs := [line for output in cell.get("outputs", ()) for line in _output(output)]:
            lines += ["[Output]", *(f"    {line}" for line in outputs)]
    return TextDocument('A notebook (for its JSON, pass encoding "utf-8")', lines)


def _output(output: dict[str, Any]) -> Iterator[str]:
    forms = output.get("data", {})
    yield from _lines(output.get("text") or forms.get("text/markdown") or forms.get("text/plain") or "")
    if "ename" in output:
        yield f"{output['ename']}: {output.get('evalue', '')}"
    if any(kind.startswith("image/") for kind in forms):
        yield "[Picture]"
    elif forms and not forms.keys() & {"text/markdown", "text/plain"}:
        yield f"[Not read: {', '.join(forms)}]"


def _lines(text: str | list[str]) -> list[str]:
    return _COLOUR.sub("", "".join(text)).splitlines()
