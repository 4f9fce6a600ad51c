"""Speed figures, each as a ratio to a baseline measured in the same run, against a model with no latency.

Arguments name the parts to run, which are modules in `measures`. With none, all are run.
"""

import asyncio
import compileall
import importlib
import os
import sys
import tempfile
import time
from pathlib import Path

import sayso
from sayso.core.base.keys import KEY_VARIABLE

PARTS = (
    "launch", "sending", "shell", "footprint", "memory_growth", "stalls", "opening", "long_task", "pages",
    "mcp", "knowledge", "large_changes", "office", "research", "freshness", "large_folder",
)  # fmt: skip


def main(wanted: list[str]) -> None:
    if strays := set(wanted) - set(PARTS):
        sys.exit(f"There is no part called {strays.pop()}. Choose from: {', '.join(PARTS)}.")
    os.environ[KEY_VARIABLE] = "none"  # which keeps the user's keyring out of it
    os.environ.setdefault("QT_QPA_PLATFORM", "offscreen")
    os.environ.setdefault("QT_LOGGING_RULES", "default.warning=false")
    # pip has done this for the baselines, even where Python is told to keep no bytecode.
    for folder in sayso.__path__:
        compileall.compile_dir(folder, quiet=1)
    for part in wanted or PARTS:
        began = time.monotonic()
        with tempfile.TemporaryDirectory() as folder:
            asyncio.run(importlib.import_module(f"measures.{part}").measure(Path(folder).resolve()))
        print(f"({part} took {time.monotonic() - began:.0f} s)\n", flush=True)


if __name__ == "__main__":
    main(sys.argv[1:])
