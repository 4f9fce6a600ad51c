"""The snapshot that stands in for a sandbox, and PowerShell."""

import asyncio
import os
import shutil
import stat
from types import SimpleNamespace

import pytest

from sayso.core.sandbox import programs
from support import until


async def test_a_file_too_big_to_keep_is_still_a_modification(host):
    host.contents.limit = 100
    host.write({"big": "x" * 1000})
    deltas = (await host.shell("echo y >> big; echo y >> a.txt")).change_set.by_path
    assert deltas["big"].before.size == 1000
    assert not host.contents.has(deltas["big"].before)
    assert host.contents.read(deltas["a.txt"].before) == b"a\n"
    assert sum(path.stat().st_size for path in host.folder.glob("snapshot/copies/*")) <= 100


async def test_moving_a_file_too_big_to_keep_is_still_a_move(host):
    host.contents.limit = 100
    host.write({"big": "x" * 1000})
    deltas = (await host.shell("mv big moved")).change_set.by_path
    assert deltas["big"].before.digest == deltas["moved"].after.digest


@pytest.mark.parametrize(
    "field", [{"st_flags": 0x40000000}, {"st_file_attributes": 0x400000}], ids=["mac", "win"]
)
async def test_a_cloud_placeholder_is_never_read(host, monkeypatch, field):
    host.write({"cloud": "in the cloud"})
    inode, lstat = (host.workspace / "cloud").stat().st_ino, os.lstat

    def flagged(path, **more):
        status = lstat(path, **more)
        fields = {name: getattr(status, name) for name in dir(status) if name.startswith("st_")}
        return SimpleNamespace(**fields | field) if status.st_ino == inode else status

    monkeypatch.setattr(os, "lstat", flagged)
    result = await host.shell("mv cloud moved")
    assert result.kinds == {"cloud": "delete", "moved": "add"}
    host.boundary.release()
    kept = [*host.folder.glob("snapshot/copies/*"), *(host.root / "contents").rglob("*")]
    assert {path.read_bytes() for path in kept if path.is_file()} == {b"a\n", b"b\n"}


async def test_what_the_user_did_between_jobs_is_not_the_jobs_doing(host):
    await host.shell("true")
    host.write({"a.txt": "u\n", "mine": "u\n"})
    result = await host.shell("echo x > a.txt")
    assert result.kinds == {"a.txt": "modify"}
    assert host.contents.read(result.change_set.deltas[0].before) == b"u\n"
    assert list((await host.boundary.recover()).by_path) == ["a.txt"]
    host.boundary.release()
    assert not await host.boundary.recover()
    await host.boundary.close()
    assert sorted(os.listdir(host.folder / "snapshot")) == ["base.json", "copies"]


async def test_a_cancelled_jobs_changes_can_be_recovered_after_closing(host):
    running = asyncio.ensure_future(host.shell("rm a.txt; echo done; sleep 60"))
    await until(lambda: host.heard)
    running.cancel()
    await asyncio.gather(running, return_exceptions=True)
    await host.boundary.close()
    (delta,) = (await (await host.open()).recover()).deltas
    assert (delta.path, host.contents.read(delta.before), delta.after) == ("a.txt", b"a\n", None)


async def test_locking_or_unlocking_a_folder_neither_deletes_nor_adds_its_files(host, ordinary_user):
    assert (await host.shell("chmod 0 docs a.txt")).kinds == {"a.txt": "modify", "docs": "modify"}
    unlocked = await host.shell("chmod 700 docs a.txt")
    assert unlocked.kinds == {"a.txt": "modify", "docs": "modify"}
    assert {delta.after.mode for delta in unlocked.change_set.deltas} == {stat.S_IRWXU}


@pytest.fixture
def powershell(host, monkeypatch):
    if not (shutil.which("pwsh") or shutil.which("powershell")):
        pytest.skip("PowerShell is not installed")
    monkeypatch.setattr(programs, "host_bash", lambda: None)
    return host


async def test_powershell_keeps_its_state(powershell, monkeypatch):
    monkeypatch.setenv("CLOUD_TOKEN", "canary")
    first = await powershell.shell(
        "cd docs; $env:N = \"七'’\"; $list = 1, 'b'; Remove-Item Env:MPLBACKEND\n"
        'function greet($who) { "hi $who" }; Set-Alias hello greet; Set-Content n.txt x; exit 3'
    )
    assert (first.exit_code, first.output, first.kinds) == (3, "", {"docs/n.txt": "add"})
    assert "canary" not in first.shell_state
    code = '"$(Split-Path -Leaf $PWD) $env:N $($list[1]) [$env:MPLBACKEND]"; hello you'
    second = await powershell.shell(code, shell_state=first.shell_state)
    assert (second.exit_code, second.output.splitlines()) == (0, ["docs 七'’ b []", "hi you"])
    assert second.shell_state == first.shell_state


@pytest.mark.parametrize(
    ("code", "exit_code", "heard"),
    [
        ("Get-ChildItem | Select-Object Name", 0, "a.txt"),
        ("python -c 'print(6 * 7); exit(5)'", 5, "42"),
        ("Get-Content absent", 1, "absent"),
        ("throw 'plum'", 1, "plum"),
        ("if (", 1, "if ("),
    ],
)
async def test_powershell_reports_how_a_command_went(powershell, code, exit_code, heard):
    result = await powershell.shell(code)
    assert (result.exit_code, result.shell_state) == (exit_code, "")
    assert heard in result.output
