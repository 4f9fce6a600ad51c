"""Running code within the task's boundary, and wording what came of it."""

import asyncio
from contextlib import nullcontext
from dataclasses import replace
from functools import partial

from sayso.core import events as e
from sayso.core.agent.writer import Writer
from sayso.core.language import tr
from sayso.core.playbooks.parameters import environment
from sayso.core.sandbox.boundary import Job, Ran
from sayso.core.sandbox.choice import shell_name
from sayso.core.tools.output import Output
from sayso.core.tools.scene import Scene
from sayso.core.tools.tool import Action
from sayso.core.values import new_id


class Runner:
    def __init__(self, scene: Scene, writer: Writer | None) -> None:
        """Only the host needs the `writer`, for its lock on the folder."""
        self._scene, self._writer = scene, writer
        self.sandboxed = scene.boundary.name != "host"

    def action(self, job: Job, call_id: str) -> Action:
        is_bash = job.language == "shell" and (self.sandboxed or shell_name() == "bash")
        return Action(
            "sealed" if self.sandboxed and not job.network else "open",
            partial(self.run, job, call_id),
            self.cautions(job),
            command=job.code if is_bash and not job.network else None,
            runs_code=True,
        )

    def cautions(self, job: Job) -> tuple[e.Caution, ...]:
        text = tr(
            "It can reach the internet, and also the services on this computer and its network."
            " What it sends cannot be undone."
        )
        return (e.Caution(kind="network", text=text),) if job.network else ()

    def output_for(self, call_id: str) -> Output:
        return Output(lambda text: self._scene.journal.announce(e.OutputStreamed(call_id=call_id, text=text)))

    def in_place(self, job: Job) -> Job:
        """The job, given the draft and the grants as they are now, and the values of the task's playbook."""
        scene = self._scene
        shared = environment(scene.setup.performance.values) if scene.setup.performance else {}
        variables = {**shared, **job.variables}
        return replace(job, draft=scene.journal.state.draft, readable=scene.readable, variables=variables)

    async def run(self, job: Job, call_id: str) -> e.Effects:
        scene, output = self._scene, self.output_for(call_id)
        async with self._writer.lock() if self._writer and not self.sandboxed else nullcontext():
            try:
                ran = await scene.boundary.run(self.in_place(job), output.add, scene.stop)
            finally:
                output.end()
        lines, full_output = [output.excerpt(scene.most_shown)], None
        if not output.fits(scene.most_shown):
            full_output, pointer = await keep_whole(scene, output)
            lines.append(pointer)
        lines += (f"[{note}]" for note in (self._ending(job, ran), *ran.notes) if note)
        return e.Effects(
            status="cancelled" if ran.ending == "stopped" else "ok" if ran.exit_code == 0 else "error",
            output="\n".join(filter(None, lines)) or "[No output.]",
            gist=gist(ran),
            seconds=ran.seconds,
            change_set=ran.change_set,
            rewritten=ran.rewritten,
            landed=not self.sandboxed,
            shell_state=ran.shell_state if job.keeps_state and ran.shell_state != job.shell_state else None,
            full_output=full_output,
        )

    def _ending(self, job: Job, ran: Ran) -> str:
        if ran.ending == "exited":
            return f"Exit code {ran.exit_code}." if ran.exit_code else ""
        cause = {
            "timed_out": f"Killed after {job.timeout:g} seconds. Pass a longer timeout if it needs one.",
            "stopped": "The user stopped it.",
            "out_of_disk": "Killed for writing more than the sandbox allows.",
        }[ran.ending]
        return cause + (" No file was changed." if self.sandboxed else "")


def gist(ran: Ran) -> str:
    return {
        "exited": tr("Exit {code}").format(code=ran.exit_code),
        "timed_out": tr("Timed out"),
        "stopped": tr("Stopped"),
        "out_of_disk": tr("Wrote too much"),
    }[ran.ending]


async def keep_whole(scene: Scene, output: Output) -> tuple[str, str]:
    """The file that an output too long to show is now in, and the line that tells the model so."""
    await asyncio.to_thread(output.save, path := scene.folder / "outputs" / f"{new_id()}.txt")
    return str(path), f"[The whole output is in {path}. View a range of it, or search it from the shell.]"
