"""Runs the code in a job's folder as `__main__`, and prints a final bare expression as a REPL would."""

import ast
import contextlib
import linecache
import os
import sys
import types

NAME = "<code>"
MAX_READS = 2000


def run(source: str) -> None:
    tree = ast.parse(source, NAME)
    last = tree.body.pop() if tree.body and isinstance(tree.body[-1], ast.Expr) else None
    module = sys.modules["__main__"] = types.ModuleType("__main__")
    exec(compile(tree, NAME, "exec"), vars(module))
    if isinstance(last, ast.Expr):
        sys.displayhook(eval(compile(ast.Expression(last.value), NAME, "eval"), vars(module)))


def report(error: Exception) -> None:
    import traceback

    frames = error.__traceback__
    while frames and frames.tb_frame.f_code.co_filename != NAME:
        frames = frames.tb_next
    traceback.print_exception(type(error), error, frames)
    sys.modules["sayso_startup"].advise(error)


def note_reads(exchange: str) -> None:
    """Note what the code reads, appends to and lists, so that Sayso can tell what its results rest on."""
    log = os.open(os.path.join(exchange, "reads"), os.O_WRONLY | os.O_CREAT | os.O_APPEND)
    opened, seen, libraries = os.fstat(log), set[str](), (sys.prefix + os.sep, sys.base_prefix + os.sep)

    def note(event: str, arguments: tuple[object, ...]) -> None:
        if event not in ("open", "os.listdir", "os.scandir") or len(seen) >= MAX_READS:
            return
        path, flags = arguments[0] or ".", arguments[-1]
        if not isinstance(path, str | bytes | os.PathLike):
            return
        if event != "open":
            kind = "" if "importlib" in sys._getframe(1).f_code.co_filename else "l"
        elif isinstance(flags, int) and flags & os.O_APPEND:
            kind = "a"
        else:
            kind = "" if isinstance(flags, int) and flags & (os.O_WRONLY | os.O_TRUNC) else "r"
        with contextlib.suppress(OSError, ValueError):
            entry = kind + os.path.abspath(os.fsdecode(path))
            is_new = kind and entry not in seen and not entry.startswith(libraries, 1)
            if is_new and os.path.samestat(os.fstat(log), opened):  # The code may have closed it.
                seen.add(entry)
                os.write(log, entry.encode(errors="surrogateescape") + b"\0")

    sys.addaudithook(note)


def main() -> None:
    with open(os.path.join(sys.argv[1], "code"), encoding="utf-8", errors="surrogateescape") as file:
        lines = file.readlines()
    linecache.cache[NAME] = (0, None, lines, NAME)
    note_reads(sys.argv[1])
    sys.argv[:] = [NAME]
    own_path = sys.path[:]
    sys.path.insert(0, os.getcwd())
    try:
        run("".join(lines))
    except Exception as error:
        sys.path[:] = own_path  # a file in the workspace must not stand in for a module that `report` needs
        report(error)
        sys.exit(1)


if __name__ == "__main__":
    main()
