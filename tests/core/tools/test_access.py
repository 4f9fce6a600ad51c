"""The user's programs, a project's venv, and a repository that reaches outside the workspace."""

import shutil
import socket
import subprocess
import venv

import pytest

from sayso.core.base.home import Home
from sayso.core.sandbox.toolchain import command_words
from sayso.core.task import commands as c
from sayso.core.task import events as e
from support import write
from support.driving import bash, python
from support.endpoint import call

SANDBOXES = pytest.mark.parametrize("boundary", ["overlay", "copy"])


@pytest.fixture(autouse=True)
def users_home(tmp_path, monkeypatch):
    (home := tmp_path / "user").mkdir()
    write(home, {".gitconfig": "[user]\nname = Test\nemail = test@example.com\n"})
    monkeypatch.setenv("HOME", str(home))
    monkeypatch.setenv("PATH", "/usr/local/bin:/usr/bin:/bin")
    for name in ("XDG_CONFIG_HOME", "RUSTUP_HOME", "UV_PYTHON_INSTALL_DIR"):
        monkeypatch.delenv(name, raising=False)
    return home


def install(folder, programs):
    write(folder, {name: f"#!/bin/sh\n{code}\n" for name, code in programs.items()})
    for name in programs:
        (folder / name).chmod(0o755)


def sh(folder, script):
    return subprocess.run(script, shell=True, cwd=folder, check=True, capture_output=True, text=True).stdout


def repository(folder, files):
    write(folder, files)
    sh(folder, "git init -qb main && git add -A && git commit -qm base")


def outputs(driver):
    return [event.output for event in driver.seen(e.CallFinished)]


def offers(driver):
    cards = driver.seen(e.ApprovalRequested)
    return [warning.text for card in cards for warning in card.warnings if warning.kind == "outside"]


def told(driver, topic):
    return [note.text for note in driver.seen(e.ModelTold) if note.topic == topic]


@pytest.mark.parametrize(
    ("script", "words"),
    [
        ("cd a && RUST_LOG=1 timeout 60 cargo test 2>&1 | tail", ["cd", "cargo", "tail"]),
        ("git commit -m 'uv; cargo'  # go", ["git"]),
        ("cat <<'EOF' > a\nuv run\nEOF\necho $(node -v)", ["cat", "echo", "node"]),
        ("if which uv; then ./build.sh; fi", ["uv", "./build.sh", "fi"]),
    ],
)
def test_only_words_in_a_commands_place_count(script, words):
    assert command_words(script) == words


@pytest.mark.parametrize("mode", ["ask", "draft"])
async def test_a_projects_programs_are_offered_on_one_card_and_remembered(driver, users_home, mode):
    install(users_home, {".cargo/bin/cargo": "cat $RUSTUP_HOME/version", ".local/bin/uv": "echo uv-ran"})
    write(
        users_home,
        {".rustup/version": "rust-1.95\n", ".cargo/credentials.toml": "CANARY", ".local/diary": "CANARY"},
    )
    driver.write({"Cargo.toml": "", "uv.lock": ""})
    peek = bash("cat ~/.cargo/credentials.toml ~/.local/diary; touch ~/.cargo/bin/x")
    await driver.run(bash("cargo build"), bash("uv sync"), peek, mode=mode)
    assert outputs(driver)[:2] == ["rust-1.95", "uv-ran"]
    assert "CANARY" not in outputs(driver)[2]
    assert "Read-only" in outputs(driver)[2]
    [offer] = offers(driver)
    assert "cargo, uv" in offer
    assert "~/.cargo, ~/.local/bin, ~/.rustup" in offer

    await driver.run(bash("cargo build"))
    assert outputs(driver)[-1] == "rust-1.95"
    assert len(offers(driver)) == 1


async def test_no_rule_allows_a_new_program_and_rejecting_remembers_nothing(driver, users_home):
    install(users_home, {".local/bin/greet": "echo hello"})
    driver.settings('[rules]\nallow_commands = ["greet"]\n')
    await driver.start(bash("greet"))
    driver.decide(c.Reject, await driver.card())
    await driver.finish()
    assert driver.statuses()[0] == "rejected"
    assert ".local" not in Home.locate().settings.read_text()


async def test_a_folders_settings_give_programs_and_variables_but_never_the_home_folder(driver, users_home):
    install(users_home, {"tools/greet": "echo $GREETING"})
    write(users_home, {"diary": "CANARY"})
    driver.settings(
        f'[folders."{driver.folder}"]\npath = ["~/tools"]\nreadable = ["~"]\nenv = {{ GREETING = "hi" }}\n'
    )
    await driver.run(bash("greet; cat ~/diary"), python("import os; os.environ['GREETING']"))
    assert outputs(driver)[0].startswith("hi\n")
    assert "CANARY" not in outputs(driver)[0]
    assert "hi" in outputs(driver)[1]
    assert "whole home folder" in driver.seen(e.UserTold)[0].text


async def test_the_shell_runs_the_projects_venv(driver):
    venv.create(driver.folder / ".venv", symlinks=True)
    await driver.run(bash("python -c 'import sys; print(sys.prefix)'"), python("import sys; sys.prefix"))
    assert outputs(driver)[0] == str(driver.folder / ".venv")
    assert str(driver.folder) not in outputs(driver)[1]
    assert ".venv" in told(driver, "project")[0]


async def test_the_model_is_told_of_a_venv_whose_python_is_gone(driver):
    driver.write({".venv/pyvenv.cfg": "home = /gone/bin", ".venv/bin/activate": ""})
    (driver.folder / ".venv/bin/python").symlink_to("/gone/bin/python")
    await driver.run()
    assert ".venv is broken" in told(driver, "project")[0]


async def test_a_venv_whose_python_is_in_the_home_folder_asks_for_it(driver, users_home):
    install(users_home, {".pyenv/versions/3.9/bin/python3.9": "echo from-pyenv"})
    driver.write({".venv/pyvenv.cfg": "", ".venv/bin/activate": ""})
    (driver.folder / ".venv/bin/python").symlink_to(users_home / ".pyenv/versions/3.9/bin/python3.9")
    await driver.run(bash("ls"), bash("python -V"))
    assert outputs(driver)[1] == "from-pyenv"
    assert [("~/.pyenv/versions/3.9" in offer) for offer in offers(driver)] == [True]


async def test_a_venv_cannot_be_aimed_at_other_files(driver, users_home):
    write(users_home, {"papers/secret.txt": "CANARY"})
    driver.write({".venv/pyvenv.cfg": "", ".venv/bin/activate": ""})
    (driver.folder / ".venv/bin/python").symlink_to(users_home / "papers/secret.txt")
    await driver.run(bash("python -V; cat ~/papers/secret.txt"))
    assert not offers(driver)
    assert "CANARY" not in outputs(driver)[0]


@SANDBOXES
async def test_only_secrets_that_git_does_not_hold_are_masked(driver, boundary):
    repository(driver.folder, {"certs/test.pem": "sample\n", ".npmrc": "exact\n", "deploy.env": "KEY=\n"})
    driver.write({"deploy.env": "KEY=CANARY\n", ".env": "CANARY\n"})
    sh(driver.folder, "git add --intent-to-add .env")
    await driver.run(bash("cat certs/test.pem .npmrc"), bash("cat .env deploy.env"), boundary=boundary)
    assert outputs(driver)[0] == "sample\nexact"
    assert "CANARY" not in outputs(driver)[1]
    assert "Masked as likely secrets, so commands cannot read them: .env, deploy.env" in outputs(driver)[1]


async def test_a_granted_folder_keeps_its_secrets(driver, tmp_path):
    write(tmp_path, {"other/notes.txt": "notes\n", "other/app/.env": "CANARY"})
    await driver.start(bash("true"), bash(f"cat {tmp_path}/other/notes.txt {tmp_path}/other/app/.env"))
    card = await driver.card()
    driver.send(c.Grant(path=str(tmp_path / "other")))
    await driver.next(e.GrantsChanged)
    driver.approve(card)
    await driver.finish(approve=True)
    assert outputs(driver)[1].startswith("notes\n")
    assert "CANARY" not in outputs(driver)[1]


async def test_a_socket_in_a_readable_folder_cannot_be_reached(driver, users_home, monkeypatch):
    (folder := users_home / "tools").mkdir()
    driver.settings(f'[folders."{driver.folder}"]\nreadable = ["~/tools"]\n')
    monkeypatch.chdir(folder)  # The whole path would be too long for a socket's address.
    with socket.socket(socket.AF_UNIX) as listener:
        listener.bind("service")
        listener.listen()
        code = f"import os, socket; os.chdir('{folder}'); socket.socket(socket.AF_UNIX).connect('service')"
        await driver.run(python(code))
    assert "PermissionError" in outputs(driver)[0] or "ConnectionRefusedError" in outputs(driver)[0]


@pytest.mark.parametrize("named", [False, True])
async def test_git_honours_the_users_global_excludes(driver, users_home, named):
    write(users_home, {"my ignore" if named else ".config/git/ignore": "*.swp\n", "diary": "CANARY\n"})
    if named:
        sh(users_home, "git config --global core.excludesFile '~/my ignore'")
    repository(driver.folder, {"a": "1\n"})
    driver.write({"a.swp": "", "b": ""})
    await driver.run(bash("git status --short"))
    assert outputs(driver)[0] == "?? b"


async def test_a_repositorys_settings_cannot_name_a_file_to_bring_in(driver, users_home):
    write(users_home, {"diary": "CANARY\n"})
    repository(driver.folder, {"a": "1\n"})
    sh(driver.folder, "git config core.excludesFile ~/diary")
    await driver.run(bash("cat /dev/shm/git*"))
    assert "CANARY" not in outputs(driver)[0]


@SANDBOXES
@pytest.mark.parametrize("mode", ["ask", "draft"])
@pytest.mark.parametrize("place", ["subfolder", "worktree"])
async def test_git_commits_from_outside_after_one_question_and_undo_takes_it_back(
    driver, tmp_path, boundary, mode, place
):
    repository(main := tmp_path / "main", {"a": "1\n", "part/a": "1\n"})
    write(main, {".git/info/exclude": ".env\n", ".env": "CANARY\n"})
    sh(main, "git worktree add -q ../tree -b side")
    folder = main / "part" if place == "subfolder" else tmp_path / "tree"
    script = [
        bash(f"cat {main}/a"),
        bash("git status --short; echo 2 > a; git commit -qam agent"),
        bash(f"git log --format=%s; git status --short; cat {main}/.env"),
    ]
    await driver.run(*script, workspace=str(folder), boundary=boundary, mode=mode)
    assert "No such file" in outputs(driver)[0]
    assert outputs(driver)[2].startswith("agent\nbase\ncat: ")
    assert len(offers(driver)) == 1
    assert sh(folder, "git fsck --no-dangling; git log --format=%s; git status --short") == "agent\nbase\n"
    driver.send(c.Undo())
    await driver.next(e.UndoFinished)
    assert sh(folder, "git fsck --no-dangling; git log --format=%s; git status --short") == "base\n"


async def test_git_in_a_subfolder_changes_nothing_if_it_would_change_files_outside(driver, tmp_path):
    repository(main := tmp_path / "main", {"a": "1\n", "part/a": "1\n"})
    write(main, {"a": "mine\n", "part/a": "2\n"})
    await driver.run(bash("git stash"), workspace=str(main / "part"))
    assert "outside the workspace" in outputs(driver)[0]
    assert sh(main, "git stash list; cat a part/a") == "mine\n2\n"


async def test_a_repository_in_the_home_folder_itself_is_never_offered(driver, users_home):
    repository(users_home, {"diary": "CANARY\n", "work/a": "1\n"})
    await driver.run(bash("git show HEAD:diary"), workspace=str(users_home / "work"))
    assert not offers(driver)
    assert "CANARY" not in outputs(driver)[0]


async def test_the_model_is_told_the_branch_the_programs_the_mode_and_nested_instructions(driver, users_home):
    install(users_home, {".local/bin/uv": "true"})
    nested = {
        "web/AGENTS.md": "Use tabs.",
        "api/v1/agents.md": "x" * 30_000,
        "node_modules/a/AGENTS.md": "No.",
    }
    repository(driver.folder, nested)
    await driver.start(bash("true"))
    card = await driver.card()
    driver.send(c.SetMode(mode="draft"))
    driver.approve(card)
    await driver.finish(approve=True)
    [project], [instructions] = told(driver, "project"), told(driver, "nested instructions")
    assert "on branch main" in project
    assert "python, git" in project
    assert shutil.which("uv") or "The user also has uv" in project
    assert "web/AGENTS.md:\nUse tabs." in instructions
    assert "work in its folder: api/v1/agents.md." in instructions
    assert "node_modules" not in instructions
    assert ["draft" in note for note in told(driver, "mode")] == [False, True]


async def test_a_program_that_is_ticked_on_the_plan_needs_no_card_and_is_not_remembered(driver, users_home):
    install(users_home, {".local/bin/greet": "echo hello"})
    needs = call("planning", command="create", steps=["Greet"], needs={"programs": ["greet", "ls"]})
    await driver.start(needs, bash("greet"), mode="draft")
    card = await driver.card()
    assert [offer.text for offer in card.offers] == [
        "Use your own greet, which lets commands read ~/.local/bin"
    ]
    driver.approve(card, permits=[card.offers[0].key])
    await driver.finish()
    assert (outputs(driver)[-1], Home.locate().settings.exists()) == ("hello", False)
