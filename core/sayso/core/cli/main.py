"""The arguments of `sayso`. Nothing heavy is imported until a subcommand is chosen."""

import argparse
import io
import sys
from collections.abc import Sequence

_BOUNDARIES = ("auto", "overlay", "copy", "mirror", "unconfined", "host")
SUBCOMMANDS = (
    "run",
    "resume",
    "refresh",
    "undo",
    "tasks",
    "doctor",
    "export",
    "playbook",
    "schedule",
    "import",
    "mcp",
    "desktop-entry",
)


def parse(argv: Sequence[str]) -> argparse.Namespace:
    parser = _parser()
    options = parser.parse_args(argv)
    if "base_url" in options:
        if bool(options.base_url) != bool(options.model):
            parser.error("--base-url and --model go together")
        if options.profile and options.base_url:
            parser.error("give either --profile, or --base-url and --model")
    return options


def main(argv: Sequence[str]) -> int:
    options = parse(argv)
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            # Windows would write a pipe in a code page that holds few of the world's letters.
            encoding = "utf-8" if getattr(options, "json", False) or sys.platform == "win32" else None
            stream.reconfigure(encoding=encoding, errors="backslashreplace", line_buffering=True)

    import asyncio

    from sayso.core.cli.subcommands import run_subcommand

    return asyncio.run(run_subcommand(options))


def _positive(text: str) -> int:
    if not text.isdecimal() or int(text) == 0:
        raise argparse.ArgumentTypeError("must be a whole number above 0")
    return int(text)


def _add_setup_flags(run: argparse.ArgumentParser) -> None:
    run.add_argument(
        "--workspace", metavar="DIR", default=".", help="the folder to work in (default: this one)"
    )
    run.add_argument("--mode", choices=("ask", "rehearse", "draft"), default="ask")
    run.add_argument("--boundary", choices=_BOUNDARIES, default="auto")
    run.add_argument("--base-url", metavar="URL", help="an OpenAI-compatible server")
    run.add_argument("--model", metavar="NAME")
    run.add_argument("--profile", metavar="NAME", help="a model from the settings")
    run.add_argument("--context-tokens", metavar="N", type=_positive, help="the size of the model's context")
    run.add_argument("--max-calls", metavar="N", type=_positive, help="ask whether to go on after this many")


def _add_schedule_actions(schedule: argparse.ArgumentParser) -> None:
    actions = schedule.add_subparsers(dest="action", required=True)
    add = actions.add_parser("add", help="schedule a playbook or a request")
    add.add_argument("playbook", help="a saved playbook's name, or a file")
    add.add_argument("--request", action="store_true", help="take that argument as a request for the model")
    add.add_argument("--workspace", metavar="DIR", required=True, help="the folder to work in")
    when = add.add_mutually_exclusive_group(required=True)
    when.add_argument("--cron", metavar="EXPR", help="at these times, such as '0 7 * * *'")
    when.add_argument("--on-file", metavar="PARAMETER=GLOB", help="for each file that arrives")
    add.add_argument(
        "--settle", metavar="SECONDS", type=float, default=30, help="wait until a file is this old"
    )
    add.add_argument("--set", metavar="NAME=VALUE", action="append", default=[], help="give a parameter")
    add.add_argument("--profile", metavar="NAME", help="a model from the settings")
    add.add_argument("--budget", metavar="DOLLARS", type=float, default=1, help="for the model, in each run")
    add.add_argument(
        "--site", metavar="HOST", action="append", default=[], help="let the model read it, or *"
    )
    add.add_argument("--search", action="store_true", help="let the model search the web")
    add.add_argument("--apply", action="store_true", help="apply results that only add, or change its own")
    listing = actions.add_parser("list", help="list the schedules")
    listing.add_argument("--json", action="store_true", help="speak lines of JSON")
    for name in ("remove", "pause", "resume"):
        actions.add_parser(name, help=f"{name} a schedule").add_argument("id")
    actions.add_parser("run-due", help="do what is due, and leave each result as a draft")
    timer = actions.add_parser("timer", help="have the system call run-due every few minutes")
    timer.add_argument("--remove", action="store_true", help="take the timer out again")


def _parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(
        prog="sayso",
        description="An agent whose risky steps wait for your say-so. `sayso [FOLDER]` opens its window.",
    )
    commands = parser.add_subparsers(dest="subcommand", required=True)

    run = commands.add_parser("run", help="start a task")
    run.add_argument("task", help="what you would like done")
    _add_setup_flags(run)

    resume = commands.add_parser("resume", help="carry on with a task")
    resume.add_argument("task_id")
    resume.add_argument("message", nargs="?", help="a follow-up")

    refresh = commands.add_parser("refresh", help="bring a task's results up to date, with no model")
    refresh.add_argument("task_id")

    undo = commands.add_parser("undo", help="take back a task's changes")
    undo.add_argument("task_id")
    undo.add_argument("--change", metavar="CHANGE_ID", help="only this change")

    tasks = commands.add_parser("tasks", help="list the tasks")
    doctor = commands.add_parser("doctor", help="say what works on this machine")
    doctor.add_argument("--workspace", metavar="DIR", default=".", help="the folder to try the sandbox on")
    doctor.add_argument(
        "--clear",
        choices=("leftovers", "undo"),
        help="first free what closed tasks left behind; undo also makes their changes final",
    )

    export = commands.add_parser("export", help="print a task's audit trail, or its decisions")
    export.add_argument("task_id")
    export.add_argument(
        "--format", choices=("markdown", "html", "jsonl"), help="default: by FILE, or markdown"
    )
    export.add_argument("--output", metavar="FILE", help="write here in place of standard output")

    actions = commands.add_parser("playbook", help="repeat a finished task").add_subparsers(
        dest="action", required=True
    )
    listing = actions.add_parser("list", help="list the saved playbooks")
    save = actions.add_parser("save", help="make a playbook of a finished task")
    save.add_argument("task_id")
    save.add_argument("--output", metavar="FILE", help="write here in place of Sayso's own folder")
    save.add_argument("--yes", action="store_true", help="save the scripts without asking")
    replay = actions.add_parser("run", help="run a playbook")
    replay.add_argument("playbook", help="a saved playbook's name, or a file")
    replay.add_argument("--set", metavar="NAME=VALUE", action="append", default=[], help="give a parameter")
    _add_setup_flags(replay)

    _add_schedule_actions(commands.add_parser("schedule", help="run work while you are away"))

    importing = commands.add_parser("import", help="take over the settings of OpenManus")
    importing.add_argument("path", help="its folder, config.toml or mcp.json")
    importing.add_argument("--yes", action="store_true", help="import without asking")

    mcp = commands.add_parser("mcp", help="offer Sayso's tools to another agent, over stdio")
    mcp.add_argument("folder", nargs="?", default=".", help="the folder to work in (default: this one)")

    entry = commands.add_parser("desktop-entry", help="put Sayso in the applications menu")
    entry.add_argument("--remove", action="store_true", help="take it out again")

    for command in (run, resume, refresh, tasks, doctor, listing, replay):
        command.add_argument("--json", action="store_true", help="speak lines of JSON")
    return parser
