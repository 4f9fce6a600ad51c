"""`install_packages`."""

import asyncio
import json
import re
import sys
from functools import cache, partial
from typing import Annotated, Any, Literal

from pydantic import AfterValidator, BeforeValidator, Field

from sayso import resources
from sayso.core.base.keys import without_login
from sayso.core.base.language import count, tr
from sayso.core.sandbox import packages
from sayso.core.sandbox.helper_programs import OCR_PACKAGES
from sayso.core.task import events as e
from sayso.core.task.wording import untrusted
from sayso.core.toolkit.tool import Action, Arguments, CallSummary, Tool
from sayso.core.tools.output import Output

Cause = Literal["login", "unreachable", "no_package", "no_wheel", "no_version", "other"]

_SETS = {
    "@office": (
        "pandas",
        "matplotlib",
        "openpyxl",
        "xlsxwriter",
        "python-docx",
        "python-pptx",
        "markdown-it-py",
    ),
    "@ocr": OCR_PACKAGES,
}
_PLAIN = re.compile(r"[A-Za-z0-9][A-Za-z0-9._\-\[\],<>=!~*+ ]{0,199}")
_ARCHIVES = (".whl", ".zip", ".tar", ".gz", ".tgz", ".bz2", ".xz", ".zst", ".txt", ".toml")
_MAX_QUOTED = 1500
_ERROR_PATTERNS: dict[Cause, str] = {
    "login": "401 Unauthorized|403 Forbidden",
    "unreachable": "Failed to fetch|Failed to download|Request failed",
    "no_wheel": "no usable wheels|no wheels with",
    "no_package": "was not found in the package registry",
    "no_version": "No solution found",
}
"""What uv prints for each cause. The first match decides."""


@cache
def _packages_by_module() -> dict[str, str]:
    """Modules whose package is called something else. One under the module's name is often a stranger's."""
    listed = json.loads(resources.read("sandbox/agent/sayso_distributions.json"))
    return {packages.canonical(module): package for module, package in listed.items()}


def _with_sets_spelled_out(names: object) -> object:
    if not isinstance(names, list):
        return names
    return [
        package
        for name in names
        for package in (_SETS.get(name, [name]) if isinstance(name, str) else [name])
    ]


def _plain_requirement(text: str) -> str:
    from packaging.requirements import Requirement

    try:
        requirement = Requirement(text)
    except ValueError:
        requirement = None
    if not requirement or not _PLAIN.fullmatch(text.strip()) or requirement.name.lower().endswith(_ARCHIVES):
        raise ValueError("must be one name, perhaps with extras and a version: no address, path or option")
    if requirement.name in sys.stdlib_module_names:
        raise ValueError(f"{requirement.name} is part of Python, so just import it")
    requirement.name = packages.canonical(requirement.name)  # with no dots, it cannot pass for a file
    if package := _packages_by_module().get(requirement.name):
        raise ValueError(f"that is the module's name. Its package is {package}")
    return str(requirement)


class PackageArguments(Arguments):
    packages: Annotated[
        list[Annotated[str, AfterValidator(_plain_requirement)]], BeforeValidator(_with_sets_spelled_out)
    ] = Field(
        min_length=1,
        max_length=30,
        description='"@office" is the set for data, charts, Excel, Word and slides',
    )


def package_permit(name: str, index: str) -> e.Permit:
    text = tr("Install {package}, whose code can run with your full rights")
    return e.Permit(key=f"install {name} {without_login(index)}".strip(), text=text.format(package=name))


class InstallPackages(Tool[PackageArguments], online="names_only"):
    name = "install_packages"
    description = (
        "Add Python packages for python_execute and the shell, in place of pip. Name all you need at once."
    )
    arguments = PackageArguments

    @classmethod
    def summarize(cls, arguments: dict[str, Any]) -> CallSummary:
        if not isinstance(wanted := arguments.get("packages"), list):
            return super().summarize(arguments)
        return CallSummary(tr("Install"), ", ".join(map(str, wanted)))

    def describe(self, arguments: PackageArguments, call_id: str) -> Action:
        wanted = list(dict.fromkeys(arguments.packages))
        if not (needed := packages.missing(self._context.home, wanted)):
            output = f"Already installed: {self._listed(wanted)}."
            return Action.ready("none", e.Effects(output=output, gist=tr("Already installed")))
        index = self._context.services.settings.load().packages.index
        source = tr(
            "Downloads from {index}. Check the names: anybody can publish a package, and its code can run"
            " with your full rights."
        ).format(index=without_login(index) or tr("the public Python Package Index"))
        permits = self._context.journal.state.permits
        is_permitted = all(package_permit(name, index).key in permits for name in wanted)
        return Action(
            "open",
            partial(self._install, wanted, index, call_id),
            (e.CardWarning(kind="network", text=source, key=without_login(index)),),
            permitted=is_permitted and not self._context.local_only,
            present=partial(_present, needed, wanted),
        )

    async def _install(self, wanted: list[str], index: str, call_id: str) -> e.Effects:
        context = self._context
        output = Output(lambda text: context.journal.announce(e.OutputStreamed(call_id=call_id, text=text)))
        try:
            ended = await packages.install(context.home, wanted, index, output.add, context.stop)
        finally:
            output.end()
        if ended.ending == "stopped":
            return e.Effects(status="cancelled", output="The user stopped the install.", gist=tr("Stopped"))
        if ended.ending == "timed_out":
            advice = "The install took too long. Try again: finished downloads are kept."
            return e.Effects(status="error", output=advice, gist=tr("Timed out"))
        printed = output.excerpt(context.output_limit)
        if ended.code:
            gist, advice = _failure(cause_of(printed))
            quoted = untrusted(output.excerpt(_MAX_QUOTED))
            return e.Effects(status="error", output=f"{advice}\n{quoted}", gist=gist)
        listed = await asyncio.to_thread(self._listed, wanted)
        warnings = "\n".join(re.findall(r"^warning: .*", printed, re.MULTILINE))[:_MAX_QUOTED]
        return e.Effects(
            output=f"Installed: {listed}." + (f"\n{untrusted(warnings)}" if warnings else ""), gist=listed
        )

    def _listed(self, wanted: list[str]) -> str:
        names = {re.split(r"[^\w-]", text)[0] for text in wanted}
        present = packages.versions(self._context.home)
        return ", ".join(f"{name} {version}" for name, version in present.items() if name in names)


async def _present(needed: list[str], wanted: list[str]) -> e.Presentation:
    headline = count(
        len(needed), tr("Wants to install {names}"), tr("Wants to install {n} packages: {names}")
    )
    if set(wanted) == set(_SETS["@office"]):
        headline = tr("Wants to install the data and Office set: {names}")
    elif set(wanted) == set(_SETS["@ocr"]):
        headline = tr("Wants to install OCR, which reads scans and takes 400 MB: {names}")
    return e.Presentation(
        headline=headline.format(names=tr(", ").join(needed)),
        terms=tr(
            "Runs outside the sandbox, with the network. These packages and what they depend on go into the"
            " agent's own Python, which all tasks share. Undo does not remove them: Settings, Web can."
        ),
    )


def cause_of(printed: str) -> Cause:
    return next((cause for cause, pattern in _ERROR_PATTERNS.items() if re.search(pattern, printed)), "other")


def _failure(cause: Cause) -> tuple[str, str]:
    """A gist for the user, and advice for the model."""
    return {
        "login": (
            tr("The index refused"),
            "The package index refused access. The user can give a login with its address in Settings, Web.",
        ),
        "unreachable": (
            tr("Index unreachable"),
            "The package index cannot be reached. The user can check the network or set a mirror in"
            " Settings, Web. Until then, use the standard library.",
        ),
        "no_package": (
            tr("No such package"),
            "The index has no such package, so nothing was installed. Check the name; do not guess.",
        ),
        "no_wheel": (
            tr("No wheel"),
            "There is no ready-built wheel for this Python and system, and nothing is built from source, so"
            " nothing was installed. Use another package or version.",
        ),
        "no_version": (
            tr("No fitting version"),
            "No version fits, so nothing was installed. Try without a version.",
        ),
        "other": (tr("Install failed"), "The install failed."),
    }[cause]
