import platform
import shutil
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import pytest

from sayso.core.cli.main import main
from support import tree

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="desktop entries are for Linux")


@pytest.fixture
def entry(tmp_path, monkeypatch):
    monkeypatch.setenv("XDG_DATA_HOME", str(tmp_path))
    return tmp_path / "applications" / "sayso.desktop"


def sayso(*words):
    """In a thread, since `main` leaves its thread without an event loop."""
    with ThreadPoolExecutor() as pool:
        return pool.submit(main, words).result()


def test_the_entry_and_its_icon_are_added_and_removed(entry, tmp_path):
    assert sayso("desktop-entry") == sayso("desktop-entry") == 0
    assert f"\nTryExec={sys.executable}\n" in entry.read_text("utf-8")
    assert (tmp_path / "icons/hicolor/scalable/apps/sayso.svg").read_text().startswith("<svg")
    assert sayso("desktop-entry", "--remove") == sayso("desktop-entry", "--remove") == 0
    assert not any(content for _, content in tree(tmp_path).values())


@pytest.mark.parametrize(
    ("program", "written"),
    [
        ("/opt/应用/sayso", "/opt/应用/sayso"),
        ("/my apps/sayso", '"/my apps/sayso"'),
        ('/100%/$a`b"c\\d', r'"/100%%/\\$a\\`b\\"c\\\\d"'),
        ("/a\nHidden=true", r'"/a\nHidden=true"'),
    ],
)
def test_any_path_to_the_program_stays_one_word(entry, monkeypatch, program, written):
    monkeypatch.setattr(sys, "frozen", True, raising=False)
    monkeypatch.setattr(sys, "executable", program)
    sayso("desktop-entry")
    assert f"Exec={written}" in entry.read_text("utf-8").splitlines()
    if validator := shutil.which("desktop-file-validate"):
        assert subprocess.check_output([validator, entry]) == b""


def test_on_macos_it_is_a_bundle_that_starts_this_installation(tmp_path, monkeypatch):
    monkeypatch.setenv("HOME", str(tmp_path))
    monkeypatch.setattr(platform, "system", lambda: "Darwin")
    assert sayso("desktop-entry") == 0
    assert sys.executable in (tmp_path / "Applications/Sayso Launcher.app/Contents/MacOS/sayso").read_text()
    assert (sayso("desktop-entry", "--remove"), tree(tmp_path / "Applications")) == (0, {})


def test_doctor_says_when_the_built_in_runtime_is_missing(monkeypatch, capsys):
    monkeypatch.setitem(sys.modules, "xllamacpp", None)
    assert sayso("doctor") == 0
    assert "does not run on this processor" in capsys.readouterr().out
