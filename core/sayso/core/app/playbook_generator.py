"""Asks the model to write a playbook from a finished task, and sends back what the linter finds."""

import asyncio
import re
from collections.abc import Callable
from dataclasses import dataclass
from string import Template
from typing import Self

from sayso import resources
from sayso.core.app.task import Task
from sayso.core.base.errors import SaysoError
from sayso.core.base.language import clause, tr
from sayso.core.llm import tokens
from sayso.core.llm.model import Message, Overflow, Reply, TextMessage
from sayso.core.llm.pool import context_size
from sayso.core.playbooks.lint import find_mistakes, leaks, scrubbed
from sayso.core.playbooks.repository import free_name, parse, render
from sayso.core.playbooks.task_summary import TaskSummary
from sayso.core.sandbox.packages import installed
from sayso.core.sandbox.programs import shell_name
from sayso.core.task.playbook import VERSION, Playbook

_MAX_ATTEMPTS = 4
_MAX_SUMMARY_TOKENS, _MIN_SUMMARY_TOKENS = 24_000, 400
_FENCED = re.compile(
    r"^[ \t]*```+[ \t]*(?:toml)?[ \t]*\r?\n((?>'''.*?'''|\"{3}.*?\"{3}|.)*?)^[ \t]*```",
    re.DOTALL | re.MULTILINE | re.IGNORECASE,
)
"""Matches the first fenced block. A fence inside a script does not end it."""


@dataclass(frozen=True)
class GeneratedPlaybook:
    playbook: Playbook
    """It holds none of the task's figures."""
    notes: list[str]
    """What the user must know before approving it."""


@dataclass(frozen=True)
class PlaybookGenerator:
    """Its methods raise `SaysoError`. Each takes the task, since it may be reopened between calls."""

    summary: TaskSummary

    @classmethod
    async def of(cls, task: Task) -> Self:
        if not (task.state.finished and task.state.finished.outcome == "success"):
            raise SaysoError(tr("Only a task that has ended in success can be saved as a playbook."))
        context = (await task.prepare()).context
        return cls(await asyncio.to_thread(TaskSummary, task.state.path, context.contents))

    async def write(
        self, task: Task, on_progress: Callable[[str], object], to_fix: tuple[Playbook, str] | None = None
    ) -> GeneratedPlaybook:
        """`to_fix` is an earlier playbook and a description of what is wrong with it."""
        answer, problems = (f"```toml\n{render(to_fix[0])}```", [to_fix[1]]) if to_fix else ("", [])
        best: tuple[Playbook, list[str]] | None = None
        for attempt in range(_MAX_ATTEMPTS):
            again = tr("The model is mending its playbook (try {n} of {most})…")
            first = tr("The model is rewriting the task's steps as scripts…")
            on_progress(again.format(n=attempt + 1, most=_MAX_ATTEMPTS) if problems else first)
            reply = await self._consult(task, answer, problems)
            answer = reply.text
            try:
                playbook, mistakes, problems = await asyncio.to_thread(
                    self._parse_and_lint, reply, task.record.task_id
                )
            except SaysoError as error:
                problems = [str(error)]
                continue
            best = playbook, mistakes
            if not problems:
                break
        if best is None:
            message = tr(
                "The model did not write a usable playbook ({cause}). Try again, or with another model."
            )
            raise SaysoError(message.format(cause=clause(problems[0])))
        playbook, notes = await asyncio.to_thread(scrubbed, best[0], self.summary.figures)
        notes += (tr("Left unmended: {fault}").format(fault=mistake) for mistake in best[1])
        name = await asyncio.to_thread(free_name, (await task.prepare()).context.home, playbook.name)
        return GeneratedPlaybook(playbook.model_copy(update={"name": name}), notes)

    def _parse_and_lint(self, reply: Reply, task_id: str) -> tuple[Playbook, list[str], list[str]]:
        """Returns the playbook, its mistakes, and all feedback for the model: mistakes and leaked figures."""
        if reply.cut:
            raise SaysoError(tr("the answer ran into the length limit, so it must be shorter"))
        fenced = _FENCED.search(reply.text)
        playbook = parse(fenced[1] if fenced else reply.text, version=VERSION, saved_from=task_id)
        mistakes = list(find_mistakes(playbook))
        leaked = [leak.feedback for leak in leaks(playbook, self.summary.figures)]
        return playbook, mistakes, mistakes + leaked

    async def _consult(self, task: Task, answer: str, problems: list[str]) -> Reply:
        """Sends back only the latest answer, and shortens the task's summary until the request fits."""
        engine = await task.prepare()
        prompt = await asyncio.to_thread(
            lambda: Template(resources.read("prompts/playbook.md")).substitute(
                shell=shell_name(), packages=", ".join(installed(engine.context.home)) or "none"
            )
        )
        feedback = "\n- ".join(["Mend this, and answer with the whole file again:", *problems])
        retry: list[Message] = [Reply(text=answer), TextMessage("user", feedback)] if problems else []
        size = task.state.agent.model.context_tokens or context_size(await engine.context.profile())
        spent = tokens.of_text(prompt) + sum(map(tokens.of_message, retry))
        room = min(_MAX_SUMMARY_TOKENS, size * 2 // 3 - spent) if size else _MAX_SUMMARY_TOKENS
        while True:
            summary = await asyncio.to_thread(self.summary.render, max(room, _MIN_SUMMARY_TOKENS))
            record = f"<record>\n{summary}\n</record>\nWrite its playbook."
            try:
                return await engine.model_turns.consult(
                    [TextMessage("system", prompt), TextMessage("user", record), *retry]
                )
            except Overflow:
                if (room := min(room, tokens.of_text(summary)) // 2) < _MIN_SUMMARY_TOKENS:
                    raise
