"""`ask_human`, `terminate` and `more_tools`."""

from typing import Any, Literal

from pydantic import Field

from sayso.core.base.language import tr
from sayso.core.llm.model import MORE_TOOLS
from sayso.core.task.events import Effects, EndProposed
from sayso.core.toolkit.tool import Action, Arguments, CallSummary, Tool


class AskArguments(Arguments):
    inquire: str = Field(min_length=1)
    choices: list[str] = Field([], max_length=6, description="Short likely answers")


class AskHuman(Tool[AskArguments], online="never"):
    name = "ask_human"
    description = "Ask the user something that changes the result and that you cannot find out."
    arguments = AskArguments

    @classmethod
    def summarize(cls, arguments: dict[str, Any]) -> CallSummary:
        return CallSummary(tr("Question"), str(arguments.get("inquire", "")))

    def describe(self, arguments: AskArguments, call_id: str) -> Action:
        async def perform() -> Effects:
            answer = await self._context.ask_user(call_id, arguments.inquire, arguments.choices)
            return Effects(output=f"The user answered: {answer}" if answer else "The user gave no answer.")

        return Action("none", perform)


class TerminateArguments(Arguments):
    status: Literal["success", "failure"]
    summary: str = Field("", description="The result, for the user")


class Terminate(Tool[TerminateArguments], online="never"):
    name = "terminate"
    description = "End the task, when it is done or cannot be done."
    arguments = TerminateArguments
    takes_step = True

    def describe(self, arguments: TerminateArguments, call_id: str) -> Action:
        async def perform() -> Effects:
            if why := self._context.journal.state.agent.superseded:
                return Effects(status="cancelled", output=f"Not run: {why}.")
            self._context.journal.record(EndProposed(outcome=arguments.status, summary=arguments.summary))
            return Effects(output="Noted.")

        return Action("none", perform)


class MoreToolsArguments(Arguments):
    name: str


class MoreTools(Tool[MoreToolsArguments], online="never"):
    """A tool that was asked for stays in the requests for as long as this call stays in the history."""

    name = MORE_TOOLS
    description = "Get another tool, if none of these fits."
    arguments = MoreToolsArguments
    is_listed = False

    @classmethod
    def summarize(cls, arguments: dict[str, Any]) -> CallSummary:
        return CallSummary(tr("Another tool"), str(arguments.get("name", "")))

    def describe(self, arguments: MoreToolsArguments, call_id: str) -> Action:
        return Action.ready(
            "none", Effects(output=f"You can now call {arguments.name}, if it was on the list.")
        )
