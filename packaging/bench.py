"""Speed figures, each as a ratio to a baseline measured in the same run, against a model with no latency.

Arguments name the parts to run, out of the modules in `measures`. With none, all are run.
"""

import asyncio
import importlib
import os
import pkgutil
import sys
import tempfile
from pathlib import Path

import measures
from sayso.core.keys import KEY_VARIABLE


def main(wanted: list[str]) -> None:
    parts = [
        module.name for module in pkgutil.iter_modules(measures.__path__) if not module.name.endswith("rig")
    ]
    if strays := set(wanted) - set(parts):
        sys.exit(f"There is no part called {strays.pop()}. Choose from: {', '.join(parts)}.")
    os.environ[KEY_VARIABLE] = "none"  # which keeps the user's keyring out of it
    for part in wanted or parts:
        with tempfile.TemporaryDirectory() as folder:
            asyncio.run(importlib.import_module(f"measures.{part}").measure(Path(folder).resolve()))


if __name__ == "__main__":
    main(sys.argv[1:])
