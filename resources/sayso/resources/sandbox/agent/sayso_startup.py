"""Every start of the agent's Python runs this, so it imports almost nothing until it is needed."""

from __future__ import annotations

import os
import sys

TYPE_CHECKING = False
if TYPE_CHECKING:
    from types import ModuleType, TracebackType
    from typing import Any


def advise(error: BaseException | None) -> None:
    """If a missing package is behind this error, say how to get it. pandas wraps such errors in its own."""
    seen = set()
    while error and not isinstance(error, ModuleNotFoundError) and id(error) not in seen:
        seen.add(id(error))
        error = error.__cause__ or error.__context__
    module = error.name if isinstance(error, ModuleNotFoundError) else None
    if not module or "." in module or module in sys.stdlib_module_names:
        return
    import json

    with open(os.path.join(os.path.dirname(__file__), "sayso_distributions.json"), "rb") as file:
        package = json.load(file).get(module)
    which = f'"{package}"' if package else f'the package that provides it, probably "{module}"'
    print(f"[To get {module}, call install_packages with {which}. Then run this again.]", file=sys.stderr)


def _report(kind: type[BaseException], error: BaseException, frames: TracebackType | None) -> None:
    _usual_report(kind, error, frames)
    advise(error)


class _ChartFinder:
    """Has `sayso_charts` mend two of matplotlib's modules, each as soon as it has been imported."""

    _MENDERS = {"matplotlib.font_manager": "mend_text", "matplotlib._mathtext": "mend_formulas"}

    def find_spec(self, name: str, path: Any, target: Any = None) -> Any:
        if name not in self._MENDERS:
            return None
        from importlib.machinery import PathFinder

        spec: Any = PathFinder.find_spec(name, path)
        if spec:
            execute = spec.loader.exec_module

            def execute_and_mend(module: ModuleType) -> None:
                execute(module)
                getattr(__import__("sayso_charts"), self._MENDERS[name])(module)

            spec.loader.exec_module = execute_and_mend
        return spec


_usual_report, sys.excepthook = sys.excepthook, _report
sys.meta_path.insert(0, _ChartFinder())
