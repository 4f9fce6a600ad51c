"""Works out a workbook's formulas, in a process of its own: a formula can take any time and memory.

It reads the file on its input. It writes the number of results that changed on a line, and then the file
with the new results stored. It fails if it cannot work them all out.
"""

import json
import sys

_MAX_MEMORY_BYTES = 4_000_000_000


def _main() -> int:
    import formualizer

    if sys.platform == "linux":
        import resource

        resource.setrlimit(resource.RLIMIT_DATA, (_MAX_MEMORY_BYTES, _MAX_MEMORY_BYTES))
    result = formualizer.recalculate_xlsx_bytes(sys.stdin.buffer.read())
    summary = result["summary"]
    errors = set(summary.get("error_summary", ()))
    if summary["unknown_functions"] or errors - {
        "#DIV/0!",
        "#N/A",
        "#NAME?",
        "#NULL!",
        "#NUM!",
        "#REF!",
        "#VALUE!",
    }:
        return 1
    sys.stdout.buffer.write(json.dumps(result["cache_cells_changed"]).encode() + b"\n" + result["bytes"])
    return 0


if __name__ == "__main__":
    sys.exit(_main())
