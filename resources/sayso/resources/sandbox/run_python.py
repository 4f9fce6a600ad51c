"""Runs the code in a job's folder as `__main__`, and prints a final bare expression as a REPL would."""

import ast
import linecache
import os
import sys
import types

NAME = "<code>"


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


def main() -> None:
    with open(os.path.join(sys.argv[1], "code"), encoding="utf-8", errors="surrogateescape") as file:
        lines = file.readlines()
    linecache.cache[NAME] = (0, None, lines, NAME)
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
