"""The `sayso` command. It imports Qt only to open the window."""

import gc
import os
import sys

from sayso.core.facade.command_line import main as cli


def main() -> None:
    collect_seldom()
    if sys.platform == "darwin":
        complete_path()
    args = sys.argv[1:]
    if args[:1] == ["mcp"]:
        folder = cli.parse(args).folder

        from sayso.desktop import mcp_server

        sys.exit(mcp_server.run(folder))
    if args and (len(args) > 1 or args[0] in cli.SUBCOMMANDS or not _names_a_folder(args[0])):
        sys.exit(cli.main(args))

    from sayso.desktop.app import run

    sys.exit(run(args[0] if args else None))


def collect_seldom() -> None:
    """Collect garbage less often: the default rate slows imports, which create almost no cycles."""
    gc.set_threshold(100_000)


def complete_path() -> None:
    """An app that Finder starts gets only the system's folders, and so would find neither uv nor node."""
    path = os.environ.get("PATH", os.defpath).split(os.pathsep)
    usual = map(os.path.expanduser, ("/opt/homebrew/bin", "/usr/local/bin", "~/.local/bin", "~/.cargo/bin"))
    os.environ["PATH"] = os.pathsep.join(dict.fromkeys([*path, *usual]))


def _names_a_folder(arg: str) -> bool:
    """A path that does not exist is for the window to explain. Anything else is a mistyped subcommand."""
    return os.path.isdir(arg) or os.sep in arg
