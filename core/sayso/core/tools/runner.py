"""Running code within the task's boundary, and describing the result to the model."""

import asyncio
import re
from contextlib import nullcontext
from dataclasses import replace
from functools import partial

from sayso.core.base.errors import CallError
from sayso.core.base.language import sentences, tr
from sayso.core.base.values import new_id
from sayso.core.sandbox.boundary import Job, RunResult
from sayso.core.sandbox.hosts import HostPattern
from sayso.core.sandbox.programs import shell_name
from sayso.core.task import events as e
from sayso.core.task.playbook import environment
from sayso.core.task.wording import names
from sayso.core.toolkit.context import ToolContext
from sayso.core.toolkit.tool import Action
from sayso.core.tools.live_edits import LiveEdits
from sayso.core.tools.output import Output
from sayso.core.tools.reads import files_read

NO_OUTPUT = "[No output.]"
_DENIED = re.compile(r"(?i)permission denied|EACCES")


class Runner:
    def __init__(self, context: ToolContext) -> None:
        self._context, self._capabilities = context, context.capabilities

    def action(self, job: Job, call_id: str) -> Action:
        self.check_paths(job)
        is_bash = job.language == "shell" and (self._capabilities.confines or shell_name() == "bash")
        return Action(
            "sealed" if self._capabilities.can_rehearse and not job.network else "open",
            partial(self.run, job, call_id),
            self.warnings(job),
            command=job.code if is_bash and not job.network else None,
            runs_code=True,
            can_be_tried=self._capabilities.stages_writes and not job.network,
        )

    def check_paths(self, job: Job) -> None:
        """The real folder's path would lead past the copy: into a wall, or to changes that nobody reviews."""
        if not self._capabilities.relocates:
            return
        code, root = re.sub(r"\\+", "/", job.code.replace("\\ ", " ")), self._context.root.as_posix()
        if re.search(rf"(?<![\w.]){re.escape(root)}(?![\w.-])", code, re.IGNORECASE):
            raise CallError(f"Not run: code works on a copy, so it must not name {root}. Use relative paths.")

    def warnings(self, job: Job) -> tuple[e.CardWarning, ...]:
        if not job.network:
            return ()
        hosts = () if job.network is True else job.network
        if hosts and self._capabilities.has_own_network:
            text = tr("It can reach only {hosts}. What it sends cannot be undone.")
            if local := [host for host in hosts if HostPattern.parse(host).is_local]:
                nearby = tr("On this computer or a private network: {hosts}.")
                text = sentences(text, nearby.format(hosts=", ".join(local)))
        else:
            text = tr(
                "It can reach the internet, and also the services on this computer and its network."
                " What it sends cannot be undone."
            )
            if hosts:
                text = sentences(tr("It names {hosts}, but nothing here can hold it to that."), text)
        return (e.CardWarning(kind="network", text=text.format(hosts=", ".join(hosts)), key=" ".join(hosts)),)

    def output_for(self, call_id: str, encoding: str | None = None) -> Output:
        return Output(
            lambda text: self._context.journal.announce(e.OutputStreamed(call_id=call_id, text=text)),
            encoding,
        )

    def prepared(self, job: Job) -> Job:
        """The job, given the draft and the grants as they are now, and the values of the task's playbook."""
        context = self._context
        shared = environment(context.setup.performance.values) if context.setup.performance else {}
        variables = {**shared, **job.variables}
        readable = (*job.readable, *context.readable)
        return replace(job, draft=context.journal.state.draft, readable=readable, variables=variables)

    async def run(self, job: Job, call_id: str) -> e.Effects:
        context, output = self._context, self.output_for(call_id, job.encoding)
        await context.resource(LiveEdits).deliver()
        writes_directly = not self._capabilities.stages_writes
        async with context.lock_workspace() if writes_directly else nullcontext():
            try:
                result = await context.boundary.run(job := self.prepared(job), output.add, context.stop)
            finally:
                output.end()
        if result.strayed:
            text = tr(
                "These changed in your folder itself while code ran on its copy. If that was not you, the"
                " code went round the copy, and Sayso cannot undo it: {paths}"
            )
            context.journal.record(e.UserTold(text=text.format(paths=names(result.strayed))))
        guessed = await output.guess_encoding()
        lines, full_output = [output.excerpt(context.output_limit)], None
        if not output.fits(context.output_limit):
            full_output, pointer = await keep_whole(context, output)
            lines.append(pointer)
        notes = guessed, self._ending(job, result), *result.notes, await self._mask_note(lines[0], result)
        lines += (f"[{note}]" for note in notes if note)
        return e.Effects(
            status="cancelled" if result.ending == "stopped" else "ok" if result.exit_code == 0 else "error",
            output="\n".join(filter(None, lines)) or NO_OUTPUT,
            gist=gist(result),
            seconds=result.seconds,
            change_set=result.change_set,
            rewritten=result.rewritten,
            landed=writes_directly,
            shell_state=result.shell_state
            if job.keeps_state and result.shell_state != job.shell_state
            else None,
            full_output=full_output,
            reads=await asyncio.to_thread(files_read, context, job, result) if result.exit_code == 0 else (),
        )

    async def _mask_note(self, output: str, result: RunResult) -> str:
        """Names the masked files that seem to have got in the job's way."""
        context, denied = self._context, bool(_DENIED.search(output))
        if not (denied or result.exit_code):
            return ""
        grants = context.journal.state.grants
        masked = [path for path in await context.boundary.secrets() if str(context.root / path) not in grants]
        named = [path for path in masked if path.rpartition("/")[2] in output]
        if not (suspects := named or (masked if denied and result.exit_code else [])):
            return ""
        return (
            f"Masked as likely secrets, so commands cannot read them: {names(suspects)}. Leave them out,"
            " or ask the user to grant them in the Access tab."
        )

    def _ending(self, job: Job, result: RunResult) -> str:
        if result.ending == "exited":
            return f"Exit code {result.exit_code}." if result.exit_code else ""
        cause = {
            "timed_out": f"Killed after {job.timeout:g} seconds. Pass a longer timeout if it needs one.",
            "stopped": "The user stopped it.",
            "out_of_disk": "Killed for writing more than the sandbox allows.",
        }[result.ending]
        return cause + (" No file was changed." if self._capabilities.stages_writes else "")


def gist(result: RunResult) -> str:
    return {
        "exited": tr("Exit {code}").format(code=result.exit_code),
        "timed_out": tr("Timed out"),
        "stopped": tr("Stopped"),
        "out_of_disk": tr("Wrote too much"),
    }[result.ending]


async def keep_whole(context: ToolContext, output: Output) -> tuple[str, str]:
    """Saves an output that is too long to show. Returns its file, and a line that points the model there."""
    await asyncio.to_thread(output.save, path := context.folder / "outputs" / f"{new_id()}.txt")
    return str(path), f"[The whole output is in {path}. View a range of it, or search it from the shell.]"
