"""PyInstaller's recipe for dist/sayso, run by `python3 packaging/dev.py build`.

The branches for macOS and Windows have never been run.
"""

import re
import sys
from importlib.metadata import version
from pathlib import Path

import uv
from PyInstaller.depend.bindepend import get_imports
from PyInstaller.utils.hooks import collect_data_files, collect_submodules, copy_metadata

HERE, WORK = Path(SPECPATH), Path(workpath)
SOURCES = [HERE.parent / name for name in ("core", "desktop", "resources")]
RESOURCES = HERE.parent / "resources" / "sayso" / "resources"

sys.path.insert(0, str(HERE))
from icons import draw_icon

UNUSED_MODULES = [
    *("PySide6.QtNetwork", "PIL.ImageQt", "PIL.ImageTk", "tkinter", "readline"),
    # Libraries import these if they happen to be installed, as they are for development.
    *("_pytest", "docx", "hypothesis", "mypy", "pydantic.mypy", "pytest", "rich", "setuptools"),
]
# Each of these plugins would bring libraries of its own, such as GTK or Qt Quick.
UNUSED_QT = re.compile(
    r"PySide6/(Qt/)?plugins/(egldevice|generic|wayland-graphics|xcbgl|.*q(eglfs|gtk3|linuxfb|minimal|pdf|"
    r"tvirtualkeyboard|vkkhr|vnc))|PySide6/(Qt/)?translations/(?!qtbase_)|PySide6/opengl32sw"
)
# These must match the system's drivers and font settings, and every Linux desktop has them.
SYSTEM_LIBRARIES = re.compile(r"lib(stdc\+\+|gcc_s|fontconfig|freetype|X11|X11-xcb)\.so")


def own_modules():
    """All of them, since some are imported by name or run as children."""
    for source in SOURCES[:2]:
        for path in source.rglob("*.py"):
            yield ".".join(path.relative_to(source).with_suffix("").parts).removesuffix(".__init__")


def resource_files():
    for path in RESOURCES.rglob("*"):
        if path.is_file() and "__pycache__" not in path.parts:
            yield str(path), str(path.parent.relative_to(SOURCES[2]))


def is_wanted(entry):
    name = Path(entry[0]).as_posix()
    names_this_checkout = name.startswith("sayso-") and name.endswith(("direct_url.json", "RECORD"))
    return not (UNUSED_QT.match(name) or SYSTEM_LIBRARIES.match(name) or names_this_checkout)


def without_orphans(binaries):
    """Drop the libraries that only a dropped file was linked to. Elsewhere than on Linux, they stay."""
    if sys.platform != "linux":
        return binaries
    libraries = {
        Path(name).name: source
        for name, source, kind in binaries
        if kind == "BINARY" and re.fullmatch(r"(PySide6/Qt/lib/)?lib(?!python)[^/]*", name)
    }
    roots = [source for name, source, _ in binaries if Path(name).name not in libraries]
    orphans = libraries.keys() - {Path(name).name for root in roots for name, _ in get_imports(root)}
    return [entry for entry in binaries if Path(entry[0]).name not in orphans]


found = Analysis(
    [str(HERE / "standalone.py")],
    pathex=list(map(str, SOURCES)),
    binaries=[(uv.find_uv_bin(), "bin")],  # where `find_uv_bin` looks, beside the package
    datas=[
        *resource_files(),
        *copy_metadata("sayso", recursive=True),  # versions, entry points, licences
        *collect_data_files("trafilatura"),
    ],
    hiddenimports=[*own_modules(), *collect_submodules("filelock")],
    excludes=UNUSED_MODULES,
)
binaries = without_orphans(list(filter(is_wanted, found.binaries)))
shipped = {name for name, _, _ in binaries}
datas = [
    (name, source, kind)
    for name, source, kind in filter(is_wanted, found.datas)
    if kind != "SYMLINK" or sys.platform != "linux" or source in shipped
]
# That hook would load Qt for every subcommand and child, and point the programs that Sayso opens at the
# build's plugins. PySide6 finds them by itself.
scripts = [script for script in found.scripts if script[0] != "pyi_rth_pyside6"]
modules = PYZ(found.pure)


def program(name, **options):
    return EXE(modules, scripts, exclude_binaries=True, name=name, upx=False, **options)


if sys.platform == "win32":
    icon = str(draw_icon(WORK / "sayso.ico"))
    programs = [program("sayso", icon=icon), program("saysow", icon=icon, console=False)]
else:
    programs = [program("sayso", console=sys.platform != "darwin")]
folder = COLLECT(*programs, binaries, datas, name="sayso", upx=False)

if sys.platform == "darwin":
    BUNDLE(
        folder,
        name="Sayso.app",
        icon=str(draw_icon(WORK / "sayso.icns")),
        bundle_identifier="app.sayso.Sayso",
        version=version("sayso"),
        info_plist={"NSHighResolutionCapable": True},
    )
