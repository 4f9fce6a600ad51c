"""What holds on every boundary: output, endings, the shell's state, and Python."""

import asyncio
import subprocess
import sys
from contextlib import suppress

import psutil
import pytest

from sayso.core.base.errors import CallError
from sayso.core.base.values import new_id
from support import tree, until

pytestmark = pytest.mark.slow


@pytest.fixture
def nap():
    """A command that sleeps, under a name that no other process has."""
    return f"bash -c 'exec -a nap-{new_id()} sleep 600'"


def napping(nap):
    name, count = nap.split()[4], 0
    for process in psutil.process_iter():
        with suppress(psutil.Error):
            count += process.cmdline()[:1] == [name]
    return count


async def test_output_and_errors_arrive_in_order_with_the_exit_code(desk):
    result = await desk.shell("echo 一; echo two >&2; read -r line || echo no input\nnonesuch; exit 37")
    assert result.output == "一\ntwo\nno input\nbash: line 2: nonesuch: command not found\n"
    assert (result.ending, result.exit_code, result.notes, result.kinds) == ("exited", 37, (), {})


async def test_a_timeout_keeps_the_output_and_ends_detached_processes(desk, nap):
    result = await desk.shell(f"echo half > a.txt; (setsid {nap} &); echo plum; {nap}", timeout=1)
    assert (result.ending, result.exit_code, result.output, result.shell_state) == (
        "timed_out",
        None,
        "plum\n",
        None,
    )
    assert napping(nap) == 0
    assert result.kinds == ({"a.txt": "modify"} if desk.name == "host" else {})


@pytest.mark.parametrize("how", ["stop", "cancel"])
async def test_stopping_or_cancelling_ends_the_whole_tree(desk, nap, how):
    stop = asyncio.Event()
    running = asyncio.ensure_future(desk.shell(f"(setsid {nap} &); env -i {nap} & {nap}", stop=stop))
    await until(lambda: napping(nap) == 3)
    if how == "stop":
        stop.set()
        assert (await running).ending == "stopped"
    else:
        running.cancel()
        with pytest.raises(asyncio.CancelledError):
            await running
    assert napping(nap) == 0
    assert (await desk.shell("echo alive")).output == "alive\n"


async def test_cancelling_at_any_moment_leaves_nothing_running(desk, nap):
    await desk.shell("true")
    for moment in range(15):
        running = asyncio.ensure_future(desk.shell(nap))
        await asyncio.sleep(moment / 1000)
        running.cancel()
        await asyncio.gather(running, return_exceptions=True)
    assert napping(nap) == 0
    assert (await desk.shell("cat a.txt")).output == "a\n"


async def test_a_job_stopped_beforehand_never_starts(desk):
    (stop := asyncio.Event()).set()
    assert (await desk.shell("touch n", stop=stop)).ending == "stopped"
    assert (await desk.shell("ls")).output == "a.txt\ndocs\n"


async def test_nothing_outlives_a_sayso_that_is_killed(desk, nap):
    program = f"""
import asyncio
from pathlib import PosixPath
from sayso.core.base.home import Home
from sayso.core.sandbox.boundary import Job
from sayso.core.sandbox.detect import open_boundary
from sayso.core.base.settings import Limits
from sayso.core.workspace.contents import Contents

async def main():
    boundary = await open_boundary(
        {desk.name!r}, {desk.workspace!r}, folder={desk.folder!r}, home=Home.locate(),
        contents=Contents({desk.root / "contents"!r}, 10**9), limits=Limits(),
    )
    await boundary.run(Job("shell", {f"rm a.txt; (setsid {nap} &); {nap}"!r}, None), print, asyncio.Event())

asyncio.run(main())
"""
    original = tree(desk.workspace)
    with subprocess.Popen([sys.executable, "-c", program]) as sayso:  # noqa: ASYNC220
        try:
            await until(lambda: napping(nap) == 2)
        finally:
            sayso.kill()
    await until(lambda: napping(nap) == 0)
    recovered = await (await desk.open()).recover()
    assert list(recovered.by_path) == (["a.txt"] if desk.name == "host" else [])
    desk.apply(recovered.inverse())
    assert tree(desk.workspace) == original
    desk.boundary.release()
    assert not await desk.boundary.recover()


@pytest.mark.parametrize("language", ["shell", "python"])
async def test_a_stray_process_is_ended_and_reported(desk, nap, language):
    code = f"{nap} &" if language == "shell" else f"import subprocess; p = subprocess.Popen({nap!r}, shell=1)"
    result = await desk.shell(code, language=language)
    assert (result.ending, result.exit_code, napping(nap)) == ("exited", 0, 0)
    assert "still running" in result.notes[0]


async def test_a_flood_of_output_leaves_the_loop_free(desk):
    stop = asyncio.Event()
    running = asyncio.ensure_future(desk.shell("yes", stop=stop))
    await until(lambda: len(desk.heard) > 5_000_000)
    stop.set()
    assert (await running).ending == "stopped"


async def test_a_background_job_runs_beside_later_ones(desk, nap):
    stop = asyncio.Event()
    code = f"echo x > from-server; echo ready; {nap}"
    server = asyncio.ensure_future(desk.shell(code, background=True, timeout=None, stop=stop))
    await until(lambda: napping(nap))
    result = await desk.shell("ls; touch n")
    assert ("from-server" in result.output) == (desk.name == "host")
    assert (result.kinds, result.notes, napping(nap)) == ({"n": "add"}, (), 1)
    stop.set()
    ended = await server
    assert (ended.ending, ended.output, ended.kinds, napping(nap)) == ("stopped", "ready\n", {}, 0)


async def test_the_shell_keeps_its_folder_variables_functions_and_aliases(desk):
    first = await desk.shell(
        "cd docs; export N=$'7\\n\"八'; plain=1; list=(a 'b c'); unset MPLBACKEND; PATH+=:/more\n"
        'greet() { echo "hi $1"; }; alias hello="greet you"; set -eu; IFS=,; exit 3'
    )
    code = 'false; printenv N; echo "${PWD##*/} $plain ${list[1]} ${MPLBACKEND-gone} ${PATH##*:} $IFS"; hello'
    second = await desk.shell(code, shell_state=first.shell_state)
    assert second.output == '7\n"八\ndocs 1 b c gone /more ,\nhi you\n'
    assert second.shell_state == first.shell_state


async def test_a_command_that_changes_nothing_leaves_no_state(desk, monkeypatch):
    monkeypatch.setenv("CLOUD_TOKEN", "canary")
    assert (await desk.shell("ls | cat; echo $RANDOM; [[ a =~ a ]]")).shell_state == ""
    assert "canary" not in (await desk.shell("export N=1")).shell_state


async def test_state_survives_tracing_and_an_exit_trap(desk):
    result = await desk.shell("trap 'echo bye' EXIT; N=1; set -x; true")
    assert "N=" in result.shell_state
    assert "bye" in result.output
    assert "declare" not in result.output


async def test_losing_the_state_is_reported(desk):
    result = await desk.shell("N=1; exec true")
    assert result.shell_state is None
    assert "as they were" in result.notes[0]


async def test_a_folder_that_has_gone_gives_way_to_the_workspace(desk):
    state = (await desk.land("cd docs; rm -r ../docs")).shell_state
    result = await desk.shell("ls", shell_state=state)
    assert result.output.endswith(f"is gone, so this starts in {desk.workspace}.\na.txt\n")


async def test_a_virtual_environment_stays_active(desk):
    desk.workspace = desk.workspace.rename(desk.root / "no colon")  # PATH cannot hold one
    first = await desk.land("python -m venv --without-pip v && source v/bin/activate")
    result = await desk.shell("which python; deactivate; which python", shell_state=first.shell_state)
    assert result.output.splitlines() == [
        f"{desk.workspace}/v/bin/python",
        f"{desk.home.python}/bin/python",
    ]


async def test_the_key_reaches_no_command(desk, monkeypatch):
    monkeypatch.setenv("SAYSO_API_KEY", "sk-canary")
    output = (await desk.shell("env")).output
    assert "PATH=" in output
    assert "sk-canary" not in output


@pytest.mark.parametrize("code", ["echo a\0; rm a.txt", "echo \ud800"], ids=["nul", "surrogate"])
async def test_code_that_cannot_run_as_shown_is_refused(desk, code):
    with pytest.raises(CallError, match="escape"):
        await desk.shell(code)


async def test_python_prints_a_final_expression_and_imports_from_the_workspace(desk):
    desk.write({"rates.py": "RATE = 17\n"})
    result = await desk.python("import rates\nprint('三月')\nrates.RATE * 23")
    assert (result.output, result.kinds, result.shell_state) == ("三月\n391\n", {}, None)


async def test_a_traceback_shows_only_the_users_code(desk):
    desk.write({"traceback.py": "raise SystemExit('shadowed')"})
    result = await desk.python("def ask():\n    return input()\nask()")
    files = [line.strip() for line in result.output.splitlines() if line.startswith("  File")]
    assert files == ['File "<code>", line 3, in <module>', 'File "<code>", line 2, in ask']
    assert "return input()" in result.output
    assert result.exit_code == 1
    broken = await desk.python("1 +")
    assert broken.output.startswith('  File "<code>", line 1')
    assert "SyntaxError" in broken.output


async def test_python_has_none_of_saysos_packages(desk):
    assert "No module named 'pydantic'" in (await desk.python("import pydantic")).output


async def test_python_can_use_several_processes(desk):
    if desk.name == "mirror":
        pytest.skip("its semaphores need /dev/shm, which the user's other programs share")
    code = """
import multiprocessing
def square(n): return n * n
with multiprocessing.get_context("fork").Pool(2) as pool: print(pool.map(square, [2, 3]))
"""
    assert (await desk.python(code)).output == "[4, 9]\n"
