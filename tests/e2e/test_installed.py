"""Sayso as users get it, run from outside the checkout.

The wheel alone is always tried. SAYSO_TEST_INSTALLS names the slow ways: `wheel`, `git` and `standalone`.
"""

import json
import os
import re
import shlex
import shutil
import sqlite3
import subprocess
import sys
from contextlib import closing
from pathlib import Path

import psutil
import pytest
from mcp import Client, StdioServerParameters
from PyInstaller.archive.readers import pkg_archive_contents

from sayso.core.base.home import Home
from support import PATIENCE, installs, tool_servers, until, write
from support.documents import pdf, xlsx
from support.driving import bash, python, view
from support.endpoint import call
from support.packages import PackageIndex
from support.sites import WebSite
from support.tiny_model import tiny_model

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="only Linux installations are tested")

INSTALLS = os.environ.get("SAYSO_TEST_INSTALLS", "wheel_alone").split(",")
PAUSES = ("approval_requested", "question_asked", "task_finished")
ENTRY = "resources/sayso/resources/linux/sayso.desktop"


@pytest.fixture(scope="module", params=INSTALLS)
def program(request, tmp_path_factory):
    return getattr(installs, request.param)(tmp_path_factory.mktemp(request.param))


@pytest.fixture(autouse=True)
def _outside_the_checkout(tmp_path, monkeypatch):
    for name in ("user", "work"):
        (tmp_path / name).mkdir()
    monkeypatch.chdir(tmp_path / "work")
    monkeypatch.setenv("HOME", str(tmp_path / "user"))
    for name in ("PYTHONPATH", "XDG_CONFIG_HOME", "XDG_DATA_HOME", "XDG_DOCUMENTS_DIR"):
        monkeypatch.delenv(name, raising=False)
    yield
    faults = Home.locate().faults
    assert not faults.exists(), faults.read_text()


@pytest.fixture
def run(program, model):
    """Runs a task of these calls, approves everything, and returns the result that the model got for each."""

    def run(*script, flags=()):
        with start(program, model, script, flags) as sayso:
            for event in map(json.loads, sayso.stdout):
                if "request_id" in event and event["type"] in PAUSES:
                    approve(sayso, event)
        assert sayso.returncode == 0, event
        return [model.heard(index) for index in range(-len(script), 0)]

    return run


def start(program, model, script, flags):
    """Without a script, the model is the one in the settings."""
    model.script += script
    server = ["--base-url", model.url, "--model", "scripted"] if script else []
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "encoding": "utf-8", "bufsize": 1}
    return subprocess.Popen([program, "run", "整理", "--json", *server, *flags], **pipes)


def approve(sayso, card):
    assert card["type"] == "approval_requested", card
    print(json.dumps({"type": "approve", "request_id": card["request_id"]}), file=sayso.stdin)


def settings(toml):
    Home.locate().settings.write_text(toml, encoding="utf-8")


def logged(*types):
    """The bodies of the log's events of these types."""
    if not (log := Home.locate().log).exists():
        return []
    with closing(sqlite3.connect(log, timeout=PATIENCE)) as db:
        rows = db.execute("SELECT type, body FROM events ORDER BY number").fetchall()
    return [json.loads(body) for kind, body in rows if kind in types]


def is_standalone(program):
    return (program.parent / "_internal").exists()


def is_idle(app):
    return psutil.Process(app.pid).cpu_percent(interval=0.5) == 0


@pytest.mark.parametrize(
    ("language", "total"), [("en", "30 orders"), ("zh_CN", "30 笔订单")], ids=["en", "zh"]
)
def test_the_tour_runs_in_the_real_window(program, screen, tmp_path, language, total):
    def answer(chord):
        asked = len(logged(*PAUSES))
        screen.press_until(f"ctrl+shift+{chord}", lambda: len(logged(*PAUSES)) > asked)

    settings(f'[appearance]\nlanguage = "{language}"')
    app = screen.launch(program=[program])
    screen.press_until("shift", lambda: is_idle(app))
    screen.xdotool("key", "ctrl+n", "Tab", "Tab", "Tab", "space")
    screen.press_until("shift", lambda: logged(*PAUSES))
    for chord in "yyrnyyy":  # It rehearses the careless code, and rejects it.
        answer(chord)
    window_class = re.search(r"StartupWMClass=(.+)", (installs.ROOT / ENTRY).read_text("utf-8"))[1]
    assert screen.xdotool("getwindowfocus") in screen.xdotool("search", "--class", f"^{window_class}$")
    app.terminate()
    assert (app.wait(PATIENCE), logged("task_finished")[0]["outcome"]) == (0, "success")
    (folder,) = (tmp_path / "user" / "Documents" / "Sayso").iterdir()
    assert total in (folder / "summary.md").read_text("utf-8")
    assert all((folder / name).exists() for name in ("notes.txt", "quarter.xlsx"))


def test_a_build_holds_every_module_and_resource(program):
    """Some modules are imported by name, where PyInstaller cannot see it."""
    if not is_standalone(program):
        pytest.skip("needs a standalone build, and SAYSO_TEST_INSTALLS=standalone")
    modules = {
        name.removesuffix(".py").removesuffix("/__init__").replace("/", ".")
        for part in ("core", "desktop")
        for name in installs.files(installs.ROOT / part)
        if name.endswith(".py")
    }
    assert modules - set(pkg_archive_contents(str(program))) == set()
    wanted = {*installs.files(installs.ROOT / "resources"), "PySide6/Qt/translations/qtbase_zh_CN.qm"}
    assert wanted - installs.files(program.parent / "_internal") == set()


@pytest.mark.parametrize("boundary", ["auto", "host"])
def test_the_agent_installs_a_package_and_imports_it(run, boundary):
    with PackageIndex() as index:
        index.add("tiny", "1.5")
        settings(index.settings)
        heard = run(
            python("import pydantic"),
            call("install_packages", packages=["tiny"]),
            python("import tiny, sqlite3, ssl; print('版本', tiny.version)"),
            flags=["--boundary", boundary],
        )
    assert "To get pydantic" in heard[0]
    assert ("Installed: tiny 1.5" in heard[1], "版本 1.5" in heard[2]) == (True, True)


@pytest.mark.parametrize("own_path", [None, "/opt/own/lib"])
def test_other_programs_get_the_users_environment(run, program, monkeypatch, own_path):
    monkeypatch.delenv("LD_LIBRARY_PATH", raising=False)
    if own_path:
        monkeypatch.setenv("LD_LIBRARY_PATH", own_path)
    run(bash("env -0 > seen"), flags=["--boundary", "host"])
    seen = dict(pair.split("=", 1) for pair in Path("seen").read_text().split("\0")[:-1])
    changed = {name for name, value in seen.items() if os.environ.get(name) != value}
    assert seen.get("LD_LIBRARY_PATH") == own_path
    assert {name for name in changed if re.match("LD_|_PYI|_MEI|QT_|QML", name)} == set()


def test_a_job_on_the_host_ends_when_sayso_is_killed(program, model, loop):
    script = [bash("echo $$ > pid.new; mv pid.new pid; sleep 100")]
    with start(program, model, script, ["--boundary", "host"]) as sayso:
        approve(sayso, next(event for event in map(json.loads, sayso.stdout) if event["type"] in PAUSES))
        loop.run_until_complete(until(Path("pid").exists))
        job = psutil.Process(int(Path("pid").read_text()))
        sayso.kill()
    loop.run_until_complete(until(lambda: not job.is_running() or job.status() == psutil.STATUS_ZOMBIE))


def test_documents_are_read_and_searched(run, tmp_path):
    write(Path(), {"报告.pdf": pdf("Revenue rose"), "a.xlsx": xlsx({"Sheet": [["城市"], ["上海"]]})})
    write(tmp_path, {"library/paper.pdf": pdf("Otters hold hands")})
    settings(f'[knowledge]\nfolders = ["{tmp_path / "library"}"]')
    heard = run(view("报告.pdf"), view("a.xlsx"), call("search_knowledge", query="otters"))
    assert all(
        words in text for words, text in zip(["Revenue rose", "上海", "hold hands"], heard, strict=True)
    )


def test_the_browser_opens_a_page(run):
    with WebSite({"/": "<h1>Opening hours</h1>"}) as site:
        (heard,) = run(call("browser_use", action="go_to_url", url=site.url))
    assert "Opening hours" in heard


def test_the_keyless_search_has_its_engines(run, monkeypatch):
    with WebSite() as proxy:  # which refuses every tunnel
        for name, value in {"https_proxy": proxy.url, "http_proxy": proxy.url, "no_proxy": ""}.items():
            monkeypatch.setenv(name, value)
        (heard,) = run(call("web_search", query="otters"))
    assert (proxy.connections > 1, "duckduckgo: no connection" in heard) == (True, True)


def test_an_mcp_server_is_used(run):
    tool_servers.configure(shop=tool_servers.SDK)
    (heard,) = run(call("mcp_shop_add", a=20, b=22))
    assert "42" in heard


def test_a_known_model_has_a_price(run, program):
    run(bash("true"), flags=["--model", "gpt-4o"])
    task_id = json.loads(subprocess.check_output([program, "tasks", "--json"]))["task_id"]
    assert "$" in subprocess.check_output([program, "export", task_id], text=True)


def test_the_built_in_model_answers(run, tmp_path):
    gguf = tmp_path / "tiny.gguf"
    gguf.write_bytes(tiny_model("Hello there.", **{"llama.context_length": 32768}))
    settings(f'[llm.default]\nkind = "builtin"\ngguf = "{gguf}"\ncontext_tokens = 32768')
    run()
    assert "Hello there." in json.dumps(logged("model_replied"))


async def test_another_agent_is_served(program, screen):
    write(Path(), {"notes.txt": "Buy tea"})
    async with Client(
        StdioServerParameters(command=str(program), args=["mcp"], env=screen.environment)
    ) as client:
        result = await client.call_tool("str_replace_editor", {"command": "view", "path": "notes.txt"})
    assert "Buy tea" in result.content[0].text


def test_the_desktop_entry_starts_this_installation(program, tmp_path):
    subprocess.run([program, "desktop-entry"], check=True)
    entry = tmp_path / "user/.local/share/applications/sayso.desktop"
    command = shlex.split(re.search(r"\nExec=(.+)", entry.read_text("utf-8"))[1])
    assert Path(command[0]).parent == program.parent
    assert subprocess.check_output([*command, "tasks"]) == b""


@pytest.mark.parametrize("boundary", ["auto", "host"])
def test_without_a_python_on_the_path_the_shell_still_works(run, program, tmp_path, monkeypatch, boundary):
    (tools := tmp_path / "bin").mkdir()
    for name in ("bash", "bwrap"):
        (tools / name).symlink_to(shutil.which(name))
    monkeypatch.setenv("PATH", str(tools))
    heard = run(bash("echo $((6 * 7))"), python("6 * 7"), flags=["--boundary", boundary])
    assert "42" in heard[0]
    assert ("python install" if is_standalone(program) else "42") in heard[1]
