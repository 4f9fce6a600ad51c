import importlib.util
import io
import os
import subprocess
import sys
import tomllib
from itertools import chain
from pathlib import Path

import pytest
from packaging.requirements import Requirement
from packaging.utils import canonicalize_name

ROOT = Path(__file__).parents[2]
SCRIPT = ROOT / "packaging" / "dev.py"

linux_only = pytest.mark.skipif(sys.platform != "linux", reason="system packages are got only on Linux")


class TypedInput(io.StringIO):
    def isatty(self):
        return True


class Machine:
    """A checkout, and a PATH that holds only fake programs, which record how they were called."""

    def __init__(self, root):
        self.bin, self.log = root / "bin", root / "log"
        self.bin.mkdir()
        self.log.touch()
        spec = importlib.util.spec_from_file_location("dev", SCRIPT)
        self.dev = dev = importlib.util.module_from_spec(spec)
        spec.loader.exec_module(dev)
        dev.ROOT, dev.VENV, dev.PINS = root, root, root / "requirements.txt"
        dev.SCRIPTS, dev.PYTHON = self.bin, self.bin / "python"
        dev.PINS.write_text("a==1")
        (root / "pyproject.toml").touch()
        dev.is_root = lambda: False

    def add(self, *programs, then=""):
        for name in programs:
            (self.bin / name).write_text(f'#!/bin/sh\necho {name} "$@" >> "{self.log}"\n{then}')
            (self.bin / name).chmod(0o755)

    def calls(self, word=""):
        return [line for line in self.log.read_text().splitlines() if word in line]


@pytest.fixture
def machine(tmp_path, monkeypatch):
    machine = Machine(tmp_path)
    monkeypatch.setenv("PATH", os.fspath(machine.bin))
    monkeypatch.setenv("PYTHONDONTWRITEBYTECODE", "1")  # dev.py removes it, and this restores what was there
    return machine


def test_the_pins_cover_pyproject_and_name_no_host():
    project = tomllib.loads((ROOT / "pyproject.toml").read_text(encoding="utf-8"))
    lines = (ROOT / "packaging" / "requirements.txt").read_text().splitlines()
    pins = [Requirement(line) for line in lines if not line.startswith("#")]
    assert all(pin.url is None and str(pin.specifier).startswith("==") for pin in pins)
    needs = project["project"]["dependencies"] + [*chain(*project["dependency-groups"].values())]
    for need in map(Requirement, needs + project["build-system"]["requires"]):
        versions = [str(pin.specifier)[2:] for pin in pins if pin.name == canonicalize_name(need.name)]
        assert versions, f"{need} has no pin: run packaging/dev.py pin"
        assert all(version in need.specifier for version in versions), need


def test_an_unknown_command_gets_the_usage():
    result = subprocess.run([sys.executable, "-S", SCRIPT, "start"], capture_output=True, text=True)
    assert (result.returncode, result.stdout) == (2, "")
    assert "run [ARGS]" in result.stderr


def test_another_python_gets_an_environment_of_its_own(machine, tmp_path):
    usual = tmp_path / ".venv"
    assert machine.dev.venv_for(tmp_path, "3.13") == usual
    usual.mkdir()
    (usual / "pyvenv.cfg").write_text("home = /usr/bin\nversion = 3.11.2\n")
    assert machine.dev.venv_for(tmp_path, "3.11") == usual
    assert machine.dev.venv_for(tmp_path, "3.13") == tmp_path / ".venv-3.13"


@linux_only
def test_packages_are_installed_again_only_after_a_change_or_a_failure(machine):
    machine.add("python", then='echo pip; [ "$3" != install ]')
    with pytest.raises(SystemExit, match="pip failed"):
        machine.dev.install()
    machine.add("python", then="echo pip")
    machine.dev.install()
    machine.dev.install()
    assert len(machine.calls("--editable")) == 1
    machine.dev.PINS.write_text("a==2")
    machine.dev.install()
    assert len(machine.calls("--editable")) == 2


@linux_only
def test_a_failed_check_fails_the_run_but_hides_no_other(machine, capfd):
    machine.add("python", then='[ "$3" != --platform=win32 ]')
    assert machine.dev.test(["-k", "diff"]) == 1
    assert machine.calls()[-1] == "python -m pytest --numprocesses=auto -k diff"
    assert (len(machine.calls("-m mypy")), len(machine.calls())) == (3, 7)
    assert "Failed: mypy for win32." in capfd.readouterr().err


@linux_only
def test_the_quick_tier_checks_types_for_this_system_only(machine, capfd):
    machine.add("python", then='echo "$2 ran$PYTHONDONTWRITEBYTECODE."')
    assert machine.dev.test(["--quick", "tests/core"]) == 0
    assert machine.calls("-m mypy") == ["python -m mypy --platform=linux --cache-dir=.mypy_cache/linux"]
    assert machine.calls()[-1] == "python -m pytest --numprocesses=auto --quick tests/core"
    assert capfd.readouterr().out.endswith("mypy ran.\npytest ran.\n")


@linux_only
def test_only_tests_need_the_test_programs(machine):
    machine.add("bwrap", "google-chrome", "git")
    to_run, to_test = (set(machine.dev.missing_packages(for_tests=flag)) for flag in (False, True))
    assert to_test - to_run == {
        "xdotool",
        "xvfb",
        "libreoffice-calc",
        "libreoffice-impress",
        "libreoffice-writer",
    }
    assert "fonts-noto-cjk" in to_run
    assert "bubblewrap" not in to_run


@linux_only
def test_root_is_not_asked_and_stdout_stays_clean(machine, capfd):
    machine.add("apt-get", "env", "sudo", then="echo progress")
    machine.dev.is_root = lambda: True
    machine.dev.provide(["xvfb"])
    assert machine.calls()[-1].startswith("env DEBIAN_FRONTEND=noninteractive apt-get")
    assert machine.calls()[-1].endswith(" xvfb")
    assert capfd.readouterr().out == ""


@linux_only
def test_a_user_who_agrees_gets_the_packages_through_sudo(machine, monkeypatch):
    machine.add("apt-get", "sudo")
    monkeypatch.setattr(sys, "stdin", TypedInput("y\n"))
    machine.dev.provide(["xvfb"])
    assert [line.split()[0] for line in machine.calls("xvfb")] == ["sudo"]


@linux_only
def test_a_user_who_declines_is_told_what_is_missing_and_not_asked_again(machine, monkeypatch, capfd):
    machine.add("apt-get", "sudo")
    monkeypatch.setattr(sys, "stdin", TypedInput("\ny\n"))
    machine.dev.provide(["xvfb"])
    machine.dev.provide(["xvfb"])
    assert machine.calls() == []
    assert capfd.readouterr().err.count("sudo apt-get install xvfb") == 2


@linux_only
def test_piped_input_is_never_taken_for_consent(machine, monkeypatch):
    machine.add("apt-get", "sudo")
    monkeypatch.setattr(sys, "stdin", io.StringIO("y\n"))
    machine.dev.provide(["xvfb"])
    assert (machine.calls(), sys.stdin.read()) == ([], "y\n")


@linux_only
def test_without_apt_the_packages_are_only_named(machine, capfd):
    machine.dev.is_root = lambda: True
    machine.dev.provide(["xvfb"])
    assert "as Debian names them: xvfb" in capfd.readouterr().err
