"""Takes a task's turns during a refresh: each earlier call again, and then a word on what has moved."""

from dataclasses import dataclass
from itertools import takewhile
from textwrap import indent

from sayso.core.base.language import tr
from sayso.core.llm.model import Call, Reply
from sayso.core.task import events as e
from sayso.core.task import wording
from sayso.core.task.run_state import REFRESH, playbook_call
from sayso.core.toolkit.context import ToolContext
from sayso.core.tools import task_claims

_MAX_MOVES = 15


@dataclass(frozen=True)
class Refresher:
    context: ToolContext

    async def ask(self) -> Reply:
        return Reply(origin=REFRESH, calls=(await self._next_call(),))

    async def _next_call(self) -> Call:
        state = self.context.journal.state
        assert state.refresh
        since = takewhile(lambda event: event is not state.refresh, reversed(state.history))
        results = {event.call_id: event for event in since if isinstance(event, e.CallFinished)}
        for replay in state.refresh.replays:
            if (result := results.get(replay.call.id)) is None:
                return replay.call
            if result.status not in ("ok", "rejected"):
                text = tr("A call no longer works with the changed files, so the refresh went no further.")
                output = indent(wording.shortened(result.output, 1000), "    ")
                return playbook_call("terminate", status="failure", summary=f"{text}\n\n{output}")
        is_whole = all(results[replay.call.id].status == "ok" for replay in state.refresh.replays)
        return playbook_call("terminate", status="success", summary=await self._summary(is_whole=is_whole))

    async def _summary(self, *, is_whole: bool) -> str:
        refresh = self.context.journal.state.refresh
        assert refresh
        text = tr("Worked out again from {paths}, with no model.")
        parts = [text.format(paths=wording.as_markdown(tr(", ").join(refresh.inputs[:5])))]
        if not is_whole:
            parts.append(tr("You left a call out, so what rests on it is still out of date."))
        if moves := await task_claims.moved_figures(self.context):
            lines = (wording.as_markdown(f"{m.label} {m.was} → {m.now}") for m in moves[:_MAX_MOVES])
            more = [tr("and {n} more").format(n=len(moves) - _MAX_MOVES)] if moves[_MAX_MOVES:] else []
            parts += tr("Figures that moved:"), "\n".join(f"- {line}" for line in (*lines, *more))
        claims = (await task_claims.trace(self.context, "")).claims
        if paths := dict.fromkeys(claim.path or "" for claim in claims if claim.is_outdated):
            text = tr("The model wrote old figures into {paths}. They are marked, and it can rewrite them.")
            parts.append(text.format(paths=wording.as_markdown(tr(", ").join(paths))))
        return "\n\n".join(parts)
