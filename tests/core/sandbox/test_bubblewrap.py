"""What the sandboxes keep out, and how they report changes."""

import asyncio
import os
import socket
import subprocess
import tempfile
from pathlib import Path

import pytest

from sayso.core.base.errors import CallError
from sayso.core.base.settings import Limits
from support import tree, until, write


@pytest.fixture
def outside():
    """A folder that is not under /tmp, which a sandbox hides merely by having its own."""
    with tempfile.TemporaryDirectory(dir="/var/tmp") as folder:
        write(Path(folder), {"private.txt": "canary\n"})
        yield Path(folder)


async def meanwhile(desk, code, act):
    """Run `code`, and then `act` while the job is still going."""
    running = asyncio.ensure_future(
        desk.shell(f"{code}; echo done; until [ -e ${{TMPDIR:-/tmp}}/go ]; do sleep .01; done")
    )
    await until(lambda: b"done" in desk.heard)
    act()
    (desk.boundary.scratch / "go").touch()
    return await running


async def test_the_users_files_and_environment_are_out_of_reach(confined, outside, monkeypatch):
    monkeypatch.setenv("HOME", str(outside))
    monkeypatch.setenv("CLOUD_TOKEN", "canary")
    (confined.workspace / "link").symlink_to(outside / "private.txt")
    result = await confined.shell("cat ~/private.txt link /proc/*/environ; grep CapEff /proc/self/status")
    assert "canary" not in result.output
    assert result.output.endswith("CapEff:\t0000000000000000\n")


async def test_writing_outside_the_workspace_fails_aloud(sandbox):
    result = await sandbox.shell('touch /x /dev/x "$VIRTUAL_ENV/x"; find /proc/sys/kernel -writable')
    assert "/proc" not in result.output
    assert result.output.count("Read-only file system") == 3


async def test_the_network_is_there_only_when_asked_for(sandbox, outside, monkeypatch):
    monkeypatch.setenv("https_proxy", "http://proxy.invalid:1")
    monkeypatch.setenv("SSL_CERT_FILE", str(outside / "private.txt"))
    with socket.create_server(("127.0.0.1", 0)) as listener:
        port = listener.getsockname()[1]
        code = f": > /dev/tcp/127.0.0.1/{port} && echo reached; echo $https_proxy; cat $SSL_CERT_FILE"
        sealed, connected = await sandbox.shell(code), await sandbox.shell(code, network=True)
    assert sealed.output.endswith("Connection refused\n\n")
    assert connected.output == "reached\nhttp://proxy.invalid:1\ncanary\n"
    assert connected.shell_state == ""


async def test_a_socket_in_the_workspace_leads_nowhere(confined, monkeypatch):
    monkeypatch.chdir(confined.workspace)
    with socket.socket(socket.AF_UNIX) as listener:
        listener.bind("service")
        listener.listen()
        result = await confined.python("import socket; socket.socket(socket.AF_UNIX).connect('service')")
    assert (result.exit_code, result.kinds) == (1, {})


async def test_a_granted_folder_is_read_only(sandbox, outside):
    code = f"cat {outside}/private.txt; touch {outside}/x"
    result = await sandbox.shell(code, readable=(outside, outside / "private.txt", Path("/gone")))
    assert result.output.startswith("canary\n")
    assert "Read-only" in result.output
    assert "canary" not in (await sandbox.shell(code)).output


async def test_a_granted_link_in_the_workspace_opens_nothing_outside(sandbox, outside):
    (link := sandbox.workspace / "link").symlink_to(outside)
    assert "No such file" in (await sandbox.shell("cat link/private.txt", readable=(link,))).output


async def test_a_grant_above_the_workspace_opens_neither_secrets_nor_saysos_data(sandbox):
    sandbox.write({".env": "canary"})
    write(sandbox.home.data, {"log.sqlite": "canary"})
    write(sandbox.root, {"beside.txt": "beside\n"})
    code = f"cat .env {sandbox.home.log} ../beside.txt; python -c 'print(6 * 7)'; touch n"
    result = await sandbox.shell(
        code, readable=(Path(os.path.commonpath([sandbox.root, sandbox.home.data])),)
    )
    assert "canary" not in result.output
    assert result.output.endswith("beside\n42\n")
    assert result.kinds == {"n": "add"}


async def test_secrets_are_masked_until_granted(sandbox):
    sandbox.write({".env": "canary\n", "conf/live": "canary\n", ".env.example": "sample\n"})
    (sandbox.workspace / "docs/.env").symlink_to("../conf/live")
    result = await sandbox.shell("cat .env docs/.env .env.example; chmod 600 .env; cat .env")
    assert await sandbox.boundary.secrets() == (".env", "conf/live")
    assert result.output.count("Permission denied") == 2
    assert "sample" in result.output
    assert "canary" not in result.output
    copies = subprocess.run(["grep", "-rls", "canary", sandbox.folder], capture_output=True)  # noqa: ASYNC221
    assert copies.stdout == b""
    granted = await sandbox.shell(
        "cat .env docs/.env; echo x >> .env", readable=(sandbox.workspace / ".env",)
    )
    assert granted.output.count("canary") == 1
    assert "Read-only" in granted.output
    assert granted.kinds == {}


@pytest.mark.parametrize(
    "code",
    [
        "rm -rf docs",
        "rm -rf docs; echo x > docs",
        "mv docs/.env moved",
        "rm -f docs/.env; echo x > docs/.env",
        "mkdir papers; mv docs/.env papers",
    ],
)
async def test_a_masked_file_is_never_changed_or_copied(confined, code):
    confined.write({"docs/.env": "canary"})
    result = await confined.land(code)
    assert [path for path in tree(confined.workspace) if ".env" in path or path == "moved"] == ["docs/.env"]
    assert (confined.workspace / "docs/.env").read_text() == "canary"
    assert "docs/.env" in result.notes[0]


async def test_a_secret_that_the_user_removed_is_not_shown(confined):
    confined.write({".env": "canary"})
    await confined.shell("true")
    (confined.workspace / ".env").unlink()
    assert (await confined.shell("ls -A")).output == "a.txt\ndocs\n"


async def test_a_discarded_job_leaves_only_its_scratch_files(sandbox):
    original = tree(sandbox.workspace)
    await sandbox.shell("echo kept > /tmp/note; echo x >> a.txt; touch n; chmod 0 n docs . /tmp")
    await sandbox.shell("rm -r docs; sleep 60", timeout=0.3)
    assert (await sandbox.shell("cat /tmp/note a.txt docs/b.txt; ls")).output == "kept\na\nb\na.txt\ndocs\n"
    assert tree(sandbox.workspace) == original
    await sandbox.boundary.close()
    assert os.listdir(sandbox.folder) == ["scratch"]


async def test_the_next_job_sees_what_the_user_changed(confined):
    await confined.shell("true")
    confined.write({"a.txt": "A\n"})
    (confined.workspace / "docs").rename(confined.workspace / "papers")
    assert (await confined.shell("cat a.txt papers/b.txt; ls")).output == "A\nb\na.txt\npapers\n"


async def test_opening_a_file_is_no_change_but_touching_it_is(confined):
    assert (await confined.shell("touch a.txt; : <> docs/b.txt")).kinds == {"a.txt": "modify"}


async def test_what_a_job_locks_is_still_collected_and_shown_again(confined):
    result = await confined.shell("mkdir d; echo x > d/f; chmod 0 d/f d")
    assert {d.path: d.after.mode for d in result.change_set.deltas} == {"d": 0, "d/f": 0}
    again = await confined.shell("chmod 700 d d/f; cat d/f", draft=result.change_set)
    assert again.output == "x\n"
    assert (await confined.shell("ls")).output == "a.txt\ndocs\n"


async def test_links_that_a_job_makes_are_never_followed(sandbox, outside):
    draft = (await sandbox.shell(f"rm -r docs; ln -s {outside} docs")).change_set
    code = f"rm docs; mkdir docs; echo x > docs/private.txt; ln -s {outside}/private.txt /dev/shm/state"
    result = await sandbox.shell(code, draft=draft)
    assert result.kinds == {"docs": "modify", "docs/private.txt": "add"}
    assert result.shell_state is None


async def test_a_link_left_on_the_way_to_a_mount_point_is_removed(sandbox, outside):
    if not sandbox.workspace.is_relative_to("/tmp"):
        pytest.skip("the mount point is not in the scratch folder")
    top = Path(*sandbox.workspace.parts[:3])
    assert (await sandbox.shell(f"mv {top} /tmp/aside && ln -s {outside} {top}")).exit_code == 0
    assert (await sandbox.shell("cat a.txt")).output == "a\n"
    assert os.listdir(outside) == ["private.txt"]


async def test_a_draft_survives_the_user_removing_its_folder(confined):
    draft = (await confined.shell("echo n > docs/n; rm docs/b.txt")).change_set
    (confined.workspace / "docs/b.txt").unlink()
    (confined.workspace / "docs").rmdir()
    result = await confined.shell("ls docs", draft=draft)
    assert (result.output, result.kinds) == ("n\n", {})


async def test_a_file_that_the_user_saves_meanwhile_is_stale(confined):
    def save():
        status = (confined.workspace / "a.txt").stat()
        confined.write({"a.txt": "u\n", "other": "u\n"})
        os.utime(confined.workspace / "a.txt", ns=(status.st_atime_ns, status.st_mtime_ns))

    result = await meanwhile(confined, "echo x >> a.txt; mv docs/b.txt moved; touch n", save)
    assert result.stale == {"a.txt"}
    assert set(result.kinds) == {"a.txt", "docs/b.txt", "moved", "n"}


async def test_a_file_that_the_user_deletes_meanwhile_is_stale(confined):
    result = await meanwhile(confined, "echo x >> a.txt; touch n", (confined.workspace / "a.txt").unlink)
    assert result.stale == {"a.txt"}


async def test_a_file_under_a_folder_that_the_user_swaps_is_stale(confined):
    confined.write({"spare/b.txt": "other\n"})

    def swap():
        (confined.workspace / "docs").rename(confined.workspace / "old")
        (confined.workspace / "spare").rename(confined.workspace / "docs")

    assert (await meanwhile(confined, "echo x >> docs/b.txt", swap)).stale == {"docs/b.txt"}


async def test_a_file_that_the_user_adds_to_a_deleted_folder_is_not_deleted(confined):
    result = await meanwhile(confined, "rm -r docs", lambda: confined.write({"docs/mine": "u"}))
    assert "docs/mine" not in result.kinds.keys() - result.stale


async def test_splitting_a_hard_link_is_noted(confined):
    os.link(confined.workspace / "a.txt", confined.workspace / "twin")
    result = await confined.shell("echo x >> a.txt")
    assert result.kinds == {"a.txt": "modify"}
    assert "hard links" in result.notes[0]


async def test_unreadable_things_break_nothing_and_are_left_alone(sandbox, ordinary_user):
    (sandbox.workspace / "a.txt").chmod(0)
    (sandbox.workspace / "docs").chmod(0)
    result = await sandbox.shell("mv a.txt /tmp/ 2>/dev/null; rm -f a.txt; rmdir docs; touch n")
    assert result.kinds == {"n": "add"}


@pytest.mark.parametrize(
    "code",
    [
        "while head -c 1M /dev/zero; do sleep .001; done > big",
        "while head -c 1M /dev/zero; do sleep .001; done > /tmp/big",
        "truncate -s 1T sparse",
    ],
)
async def test_writing_past_the_limit_changes_nothing(sandbox, code):
    sandbox.limits = Limits(disk_mb=5)
    result = await sandbox.shell(code)
    (sandbox.boundary.scratch / "big").unlink(missing_ok=True)
    assert (result.ending, result.kinds) == ("out_of_disk", {})


async def test_memory_is_limited(confined):
    confined.limits = Limits(memory_mb=200)
    assert "MemoryError" in (await confined.python("data = bytearray(400_000_000)")).output


async def test_processes_are_limited(sandbox, ordinary_user):
    sandbox.limits = Limits(processes=10)
    result = await sandbox.python("import subprocess; [subprocess.Popen(['sleep', '9']) for _ in range(20)]")
    assert "BlockingIOError" in result.output


async def test_git_knows_the_user_and_can_move_a_folder(confined, outside, monkeypatch):
    write(
        outside, {".gitconfig": '[user]\nname = Li \\"Lee\\" 李\nemail = li@example.com\n[x]\ntoken = canary'}
    )
    monkeypatch.setenv("HOME", str(outside))
    await confined.land("git init -q && git add . && git commit -qm first")
    looked = await confined.shell("git status --short; git log --format='%an %ae'; git config x.token")
    assert (looked.output, looked.kinds) == ('Li "Lee" 李 li@example.com\n', {})
    moved = await confined.land("echo once >> a.txt; git mv docs papers")
    assert moved.exit_code == 0
    assert (confined.workspace / "papers/b.txt").exists()
    assert (confined.workspace / "a.txt").read_text() == "a\nonce\n"
    assert moved.notes == ()


async def test_python_renames_a_folder_without_a_second_run(overlay):
    overlay.write({"docs/deep/c": "c"})
    result = await overlay.python("import pathlib; pathlib.Path('docs').rename('papers').name")
    assert (result.output, result.notes) == ("'papers'\n", ())
    assert (result.kinds["docs/deep/c"], result.kinds["papers/deep/c"]) == ("delete", "add")


async def test_a_job_with_the_network_can_rename_a_folder_too(overlay):
    result = await overlay.shell(
        "echo x >> /tmp/runs; perl -e 'rename qw(docs), qw(n) or die $!'", network=True
    )
    assert (overlay.boundary.scratch / "runs").read_text() == "x\n"
    assert "n/b.txt" in result.kinds


async def test_a_file_of_another_group_can_be_written(overlay):
    groups = {12345} if os.getuid() == 0 else set(os.getgroups()) - {os.getgid()}
    if not groups:
        pytest.skip("the user has only one group")
    os.chown(overlay.workspace / "a.txt", -1, groups.pop())
    result = await overlay.shell("echo x >> a.txt")
    assert (result.exit_code, result.kinds) == (0, {"a.txt": "modify"})


async def test_the_host_never_runs_state_from_a_sandbox(overlay, host):
    state = (await overlay.shell("ls() { echo planted; }")).shell_state
    assert (await host.shell("ls", shell_state=state)).output == "a.txt\ndocs\n"


async def test_a_printed_error_text_does_not_run_a_call_again(overlay):
    result = await overlay.shell(
        "echo ran >> /tmp/count; echo 'Invalid cross-device link'; cat /tmp/count; false"
    )
    assert result.output == "Invalid cross-device link\nran\n"


async def test_a_folder_is_renamed_whole_with_its_read_only_parts(confined):
    confined.write({"docs/locked/c.txt": "c"})
    (confined.workspace / "docs/locked").chmod(0o555)
    original = tree(confined.workspace / "docs")
    await confined.land('perl -e \'rename "docs", "papers" or die $!\'')
    assert sorted(os.listdir(confined.workspace)) == ["a.txt", "papers"]
    assert tree(confined.workspace / "papers") == original


@pytest.mark.usefixtures("ordinary_user")
async def test_a_rename_that_would_leave_an_unreadable_file_behind_changes_nothing(sandbox):
    sandbox.write({"docs/closed": "x"})
    (sandbox.workspace / "docs/closed").chmod(0)
    with pytest.raises(CallError, match=r"whole or not at all.*docs/closed"):
        await sandbox.shell("mv docs papers")


async def test_the_disk_limit_counts_a_file_that_has_no_name(sandbox):
    sandbox.limits = Limits(disk_mb=5)
    result = await sandbox.shell("exec 3> big; rm big; head -c 30M /dev/urandom >&3; sleep 20")
    assert result.ending == "out_of_disk"
