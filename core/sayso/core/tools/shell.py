"""`bash` and `python_execute`."""

from typing import Annotated, Any

from pydantic import AfterValidator, Field
from pydantic.json_schema import SkipJsonSchema

from sayso.core.base.language import tr
from sayso.core.sandbox.boundary import Job
from sayso.core.sandbox.hosts import NetworkAccess
from sayso.core.task.playbook import Values, environment
from sayso.core.toolkit.context import ToolContext
from sayso.core.toolkit.tool import Action, Arguments, CallSummary, Encoding, Tool
from sayso.core.tools.access import Access
from sayso.core.tools.background import BackgroundJobs
from sayso.core.tools.runner import Runner


def _runnable(code: str) -> str:
    if not code.strip() or "\0" in code:
        raise ValueError("must not be empty or hold a NUL character")
    code.encode()  # a lone surrogate raises a ValueError too
    return code


RunnableCode = Annotated[str, Field(max_length=1_000_000), AfterValidator(_runnable)]


class CodeOptions(Arguments):
    purpose: str = Field("", description="One plain sentence for the user")
    timeout: float = Field(120, gt=0, le=86_400, description="Seconds (120)")
    network: NetworkAccess = Field(False, description="The hosts it needs, or true for all")
    encoding: SkipJsonSchema[Encoding | None] = None
    """That of the output. The model is told of it when an output is not UTF-8."""
    parameters: SkipJsonSchema[Values | None] = None
    """Only a playbook gives these. Each of its scripts gets a fresh shell, so that runs are repeatable."""

    @property
    def variables(self) -> dict[str, str]:
        return environment(self.parameters or {})


class ShellArguments(CodeOptions):
    command: RunnableCode
    background: bool = Field(False, description="True to leave a server or watcher running")


class PythonArguments(CodeOptions):
    code: RunnableCode


class Shell(Tool[ShellArguments], online="on_request"):
    name = "bash"
    description = (
        "Run a shell command. The folder, variables and functions last between calls."
        " There is no input, and jobs started with & end with the call."
    )
    arguments = ShellArguments
    takes_step = True

    def __init__(self, context: ToolContext) -> None:
        super().__init__(context)
        self._background = context.resource(BackgroundJobs)

    @classmethod
    def summarize(cls, arguments: dict[str, Any]) -> CallSummary:
        headline = tr("Wants to run a shell command")
        if arguments.get("background"):
            headline = tr("Wants to leave a command running")
        return CallSummary(tr("Shell"), str(arguments.get("command", "")), headline, ("command", "bash"))

    def describe(self, arguments: ShellArguments, call_id: str) -> Action:
        shared = arguments.parameters is None
        job = Job(
            "shell",
            arguments.command,
            None if arguments.background else arguments.timeout,
            network=arguments.network,
            background=arguments.background,
            shell_state=self._context.journal.state.shell_state_for(call_id) if shared else "",
            keeps_state=shared,
            encoding=arguments.encoding,
            variables=arguments.variables,
        )
        runner = self._background if job.background else Runner(self._context)
        access = Access.of(self._context).wanted_by(job.code)
        return access.asked_for(runner.action(access.given_to(job), call_id))


class Python(Tool[PythonArguments], online="on_request"):
    name = "python_execute"
    description = (
        "Run Python in the workspace, in a new process each time, so no variable lasts."
        " You get what it prints, and the value of a final expression."
    )
    arguments = PythonArguments
    takes_step = True

    @classmethod
    def summarize(cls, arguments: dict[str, Any]) -> CallSummary:
        subject = str(arguments.get("purpose") or arguments.get("code", ""))
        return CallSummary(tr("Python"), subject, tr("Wants to run Python"), ("code", "python"))

    def describe(self, arguments: PythonArguments, call_id: str) -> Action:
        job = Job(
            "python",
            arguments.code,
            arguments.timeout,
            arguments.network,
            variables=arguments.variables,
            encoding=arguments.encoding,
        )
        return Runner(self._context).action(Access.of(self._context).given_to(job), call_id)
