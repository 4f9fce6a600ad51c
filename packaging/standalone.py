"""Where a standalone build starts: as `sayso`, or as the child that `child_command` asks for."""

import ctypes
import os
import runpy
import sys


def restore_environment() -> None:
    """Undo what PyInstaller's loader did, so that other programs do not load the build's libraries.

    This process keeps its search path, which the system read at its start. A child of Sayso's own gets it
    from the loader again.
    """
    for name in [name for name in os.environ if name.startswith("_PYI_")]:
        del os.environ[name]
    if sys.platform == "linux":
        os.environ.pop("LD_LIBRARY_PATH", None)
        if (original := os.environ.pop("LD_LIBRARY_PATH_ORIG", None)) is not None:
            os.environ["LD_LIBRARY_PATH"] = original
    if sys.platform == "win32":
        os.add_dll_directory(sys.prefix)  # unlike the loader's way, this is not inherited
        ctypes.windll.kernel32.SetDllDirectoryW(None)


def main() -> None:
    restore_environment()
    match sys.argv[1:]:
        case ["-P", "-m", module, *arguments] if module.startswith("sayso."):
            sys.argv[1:] = arguments
        case _:
            module = "sayso.desktop"
    runpy.run_module(module, run_name="__main__")


if __name__ == "__main__":
    main()
