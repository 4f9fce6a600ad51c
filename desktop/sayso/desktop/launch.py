"""The `sayso` command. It imports Qt only to open the window."""

import sys

from sayso.core.cli import main as cli


def main() -> None:
    words = sys.argv[1:]
    if len(words) > 1 or (words and (words[0] in cli.SUBCOMMANDS or words[0].startswith("-"))):
        sys.exit(cli.main(words))

    from sayso.desktop.app import run

    sys.exit(run(words[0] if words else None))
