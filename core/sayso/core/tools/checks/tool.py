"""A step's check. The app calls this, through the gate; the model is not offered it."""

import asyncio
import threading
from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path
from string import Template
from typing import Any

from sayso.core.base.errors import CallError, explain
from sayso.core.base.language import byte_size, count, tr
from sayso.core.base.stopping import unless
from sayso.core.documents.limits import TooLarge, Unreadable, too_large
from sayso.core.documents.ocr import opened_ocr
from sayso.core.documents.source import SourceFile
from sayso.core.sandbox.boundary import Job
from sayso.core.sandbox.helper_programs import ocr_command
from sayso.core.task.check import Check
from sayso.core.task.events import Effects
from sayso.core.task.playbook import environment
from sayso.core.toolkit.tool import Action, Arguments, CallSummary, Tool
from sayso.core.tools.access import Access
from sayso.core.tools.checks.contents import check_page, check_table, contains
from sayso.core.tools.checks.origin import TaskWrites
from sayso.core.tools.checks.verdict import Undecided, Unproven, listed
from sayso.core.tools.files.document_view import MAX_DOCUMENT_BYTES
from sayso.core.tools.runner import Runner
from sayso.core.workspace.changes import NO_CHANGES

_TIMEOUT = 600


class CheckArguments(Check, Arguments):
    pass


class RunCheck(Tool[CheckArguments], online="never"):
    """Its output is the evidence, in words for the user."""

    name = "check"
    description = ""
    arguments = CheckArguments

    @classmethod
    def summarize(cls, arguments: dict[str, Any]) -> CallSummary:
        subject = next(filter(None, map(arguments.get, ("command", "file", "table", "page"))), "")
        headline = tr("Sayso needs to run a step's check")
        return CallSummary(tr("Check"), str(subject), headline, ("command", "bash"))

    def describe(self, arguments: CheckArguments, call_id: str) -> Action:
        if not arguments.command:
            return Action("none", partial(self._inspect_unless_stopped, arguments))
        job = Access.of(self._context).given_to(Job("shell", arguments.command, _TIMEOUT))
        action = Runner(self._context).action(job, call_id)
        # It was approved with the plan, on the terms that it runs sealed and changes nothing.
        risk = "none" if action.risk == "sealed" else action.risk
        return replace(action, perform=partial(self._run, arguments, action), risk=risk)

    async def _run(self, check: Check, action: Action) -> Effects:
        work = self._task_writes()
        run = self._context.setup.performance
        command = Template(check.subject).safe_substitute(environment(run.values) if run else {})
        paths, only_looks = await asyncio.to_thread(work.read_by, command)
        problem, fails = await asyncio.to_thread(_leftover_problem, work, paths, check)
        result = await action.perform()
        kept = result.change_set if result.landed else NO_CHANGES
        result = result.model_copy(update={"change_set": kept, "rewritten": (), "shell_state": None})
        if result.status != "ok" or not problem:
            return result
        if fails and only_looks:
            return result.model_copy(update={"status": "error", "output": problem})
        return Unproven(**dict(result) | {"output": problem})

    async def _inspect_unless_stopped(self, check: Check) -> Effects:
        abandoned = threading.Event()
        try:
            found = await unless(self._context.stop.wait(), self._inspect(check, abandoned))
        except (Undecided, TooLarge) as reason:
            return Unproven(
                output=tr("{file} could not be checked. {why}").format(file=check.subject, why=reason)
            )
        except (Unreadable, OSError) as error:
            why = explain(error) if isinstance(error, OSError) else error
            raise CallError(tr("{file} cannot be read. {why}").format(file=check.subject, why=why)) from error
        finally:
            abandoned.set()
        return found or Effects(status="cancelled", output=tr("Stopped."))

    async def _inspect(self, check: Check, abandoned: threading.Event) -> Effects:
        path, evidence = await asyncio.to_thread(self._find, check)
        problem, fails = await asyncio.to_thread(
            _leftover_problem, self._task_writes(), [check.subject], check
        )
        if fails:
            raise CallError(problem)
        if check.table or check.contains:
            evidence = await asyncio.to_thread(self._read, check, path, abandoned) or evidence
        if check.page:
            await check_page(self._context, path)
        return Unproven(output=problem) if problem else Effects(output=evidence)

    def _find(self, check: Check) -> tuple[str, str]:
        """Its path in the workspace, and its size in words."""
        tree, reads = self._context.tree, check.kind != "file" or check.contains
        if isinstance(path := tree.resolve(check.subject), Path):
            problem = tr("{file} is outside the workspace.")
        elif reads and self._context.is_guarded_secret(path, check.subject):
            problem = tr("{file} may hold passwords or keys, so a check does not read it.")
        elif (entry := tree.peek(path)) is None:
            problem = tr("{file} does not exist.")
        elif reads and entry.kind != "file":
            problem = tr("{file} is not a file.")
        elif entry.kind == "folder" and (children := tree.children(path)):
            return path, count(len(children), tr("{n} item"), tr("{n} items"))
        elif entry.kind == "file" and entry.size:
            return path, byte_size(entry.size)
        else:
            problem = tr("{file} is empty.")
        raise CallError(problem.format(file=check.subject))

    def _read(self, check: Check, path: str, abandoned: threading.Event) -> str:
        source = SourceFile.at(self._context.tree.file(path), abandoned)
        if source.size > MAX_DOCUMENT_BYTES:
            raise too_large(MAX_DOCUMENT_BYTES)
        with opened_ocr(ocr_command(self._context.home)) as ocr:
            is_missing = check.contains and not contains(source, path, check.contains, ocr)
        if is_missing:
            raise CallError(
                tr("{file} does not contain “{text}”.").format(file=check.subject, text=check.contains)
            )
        return check_table(source, path, check) if check.table else ""

    def _task_writes(self) -> TaskWrites:
        return TaskWrites.of(self._context.journal.state, self._context.tree)


def _leftover_problem(work: TaskWrites, paths: Sequence[str], check: Check) -> tuple[str, bool]:
    """Why these paths would verify nothing, if so, and whether that fails the check."""
    if not paths or any(map(work.changed, paths)):
        return "", False
    if any(map(work.wrote, paths)):
        text, fails = tr("The check holds, but this task wrote {files} just as it was before."), False
    elif check.existing:
        text, fails = tr("The check holds, on {files} as it was before the task."), False
    else:
        text = tr("This task did not write {files}. What is left over from before verifies nothing.")
        fails = True
    return text.format(files=listed(paths)), fails
