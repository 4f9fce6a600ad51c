"""Downloading Chromium with Playwright's installer, for a computer that has no browser."""

import asyncio
import os
from functools import partial
from urllib.parse import urlsplit

from sayso.core.base.errors import CallError
from sayso.core.base.home import Home
from sayso.core.base.keys import keyless_environment
from sayso.core.base.language import tr
from sayso.core.base.process import run_process
from sayso.core.task import events as e
from sayso.core.toolkit.context import ToolContext
from sayso.core.toolkit.tool import Action, AskAgain
from sayso.core.tools.output import Output

_MIRROR_VARIABLE = "PLAYWRIGHT_DOWNLOAD_HOST"
_USUAL_SOURCE = "https://cdn.playwright.dev"
_PROGRAMS = ("chrome-linux*/chrome", "chrome-win*/chrome.exe", "chrome-mac*/*.app/Contents/MacOS/*")
_MAX_SECONDS = 3600


def downloaded(home: Home) -> str | None:
    """The latest Chromium whose download was completed. Blocks."""
    marks = home.browser.glob("chromium-*/INSTALLATION_COMPLETE")
    builds = (mark.parent for mark in sorted(marks, key=os.path.getmtime, reverse=True))
    return next((str(path) for build in builds for name in _PROGRAMS for path in build.glob(name)), None)


def offer(context: ToolContext) -> Action:
    """Stands in for a call that needs a browser. Once there is one, the call itself is proposed."""
    source = urlsplit(os.environ.get(_MIRROR_VARIABLE) or _USUAL_SOURCE).hostname
    warning = tr("It downloads a program of about 200 MB from {source}.").format(source=source)

    async def present() -> e.Presentation:
        terms = tr(
            "This call needs a browser, and no Chrome, Edge or Chromium was found. The download takes about"
            " 500 MB in {folder}, and nothing is installed anywhere else. Approving allows only the download."
        )
        return e.Presentation(
            headline=tr("Download Chromium"), terms=terms.format(folder=context.home.browser)
        )

    return Action(
        "open",
        partial(_download, context),
        (e.CardWarning(kind="network", text=warning, key=f"download {source}"),),
        present=present,
    )


async def _download(context: ToolContext) -> e.Effects:
    call_id = next(iter(context.journal.state.agent.open_calls))  # calls are taken in order
    output = Output(lambda text: context.journal.announce(e.OutputStreamed(call_id=call_id, text=text)))
    environment = keyless_environment()
    try:
        ended = await run_process(
            [*await asyncio.to_thread(_installer), "install", "--no-shell", "chromium"],
            folder=context.home.data,
            environment=environment | {"PLAYWRIGHT_BROWSERS_PATH": str(context.home.browser)},
            timeout=_MAX_SECONDS,
            on_output=output.add,
            stop=context.stop,
        )
    finally:
        output.end()
    if ended.ending == "stopped":
        return e.Effects(status="cancelled", output="Not run: the user stopped the browser's download.")
    # The exit code is no guide: the installer goes on to fetch a video encoder, which is never used.
    if await asyncio.to_thread(downloaded, context.home):
        raise AskAgain
    failure = tr(
        "Chromium could not be downloaded. Check the connection and the free disk space, or install Chrome,"
        " Edge or Chromium yourself, then try again."
    )
    causes = (line for line in output.excerpt(context.output_limit).splitlines() if line.startswith("Error:"))
    raise CallError(f"{failure}\n{next(causes, '')}".strip())


def _installer() -> tuple[str, str]:
    """What `python -m playwright` runs, which a packaged Sayso has no Python to run."""
    from playwright._impl._driver import compute_driver_executable

    return compute_driver_executable()
