"""`browser_use`: which card a call needs, if any."""

import asyncio
import hashlib
from collections.abc import Sequence
from contextlib import suppress
from functools import partial
from pathlib import Path
from typing import Any

from sayso.core.base.errors import CallError
from sayso.core.base.language import byte_size, tr
from sayso.core.base.stopping import unless, unless_stopped
from sayso.core.documents.limits import Unreadable
from sayso.core.task.agents import current_agent
from sayso.core.task.events import CardWarning, Effects, Presentation
from sayso.core.toolkit.context import ToolContext
from sayso.core.toolkit.tool import Action, CallSummary, Tool
from sayso.core.tools.browser import cards, consent, pictures
from sayso.core.tools.browser.arguments import ACTS, ActionProgress, BrowserArguments
from sayso.core.tools.browser.browsers import Browsers
from sayso.core.tools.browser.discovery import missing_browser
from sayso.core.tools.browser.links import read_local
from sayso.core.tools.browser.sites import Site, site_of, web_address
from sayso.core.tools.browser.task_browser import TaskBrowser
from sayso.core.tools.files.writing import FileChanges
from sayso.core.tools.live_edits import LiveEdits

_AWAY_FROM_THE_PAGE = ("go_back", "switch_tab", "close_tab")


class BrowserUse(Tool[BrowserArguments], online="always"):
    name = "browser_use"
    description = (
        "Use a real browser. Moving or acting returns the page's outline: its text, links and refs."
        " extract_content gives the page, or one ref, as Markdown with the addresses of links and pictures."
        " Never retype data: pass save_to with extract_content or execute_js (lists and objects become JSON)."
        " download_images saves pictures, with their sources, for a report. For a login or captcha,"
        " ask the user to press Take over in the Browser tab."
    )
    arguments = BrowserArguments
    takes_step = True

    def __init__(self, context: ToolContext) -> None:
        super().__init__(context)
        self._browsers = context.resource(Browsers)
        self._latest: dict[str, ActionProgress] = {}
        """By agent, its last call."""

    @property
    def _browser(self) -> TaskBrowser:
        return self._browsers.own

    @classmethod
    def summarize(cls, arguments: dict[str, Any]) -> CallSummary:
        action = str(arguments.get("action"))
        parts = (arguments.get(name) for name in ("url", "ref", "path", "text", "keys", "script"))
        subject = " ".join(str(part) for part in parts if part)
        code = ("script", "javascript") if action == "execute_js" else None
        return CallSummary(cards.verb(action), subject, code=code)

    def describe(self, arguments: BrowserArguments, call_id: str) -> Action:
        progress = self._latest.get(current_agent())
        if progress is None or (progress.call_id, progress.arguments) != (call_id, arguments):
            progress = ActionProgress(call_id, arguments)
        self._check_destination(arguments)
        sites = dict.fromkeys([*self._sites(progress), *progress.detours])
        if not self._browser.url and (offer := missing_browser(self._context)):
            return offer
        perform, present = partial(self._perform, progress), partial(self._present_visit, progress)
        unsent = () if progress.begun or progress.fetched else arguments.addresses
        if visit := consent.visiting(self._context, sites, unsent, perform, present):
            return visit
        if arguments.action in ACTS and not progress.begun:
            return self._acting(progress, next(iter(sites)))
        return Action(
            "open" if arguments.action in ACTS else "none", perform, permitted=True, is_concurrent=True
        )

    def _sites(self, progress: ActionProgress) -> list[Site]:
        """Those that the call reaches by itself."""
        arguments, sites = progress.arguments, list[Site]()
        if arguments.action == "download_images":
            for url in arguments.addresses:
                with suppress(CallError):  # it is reported with the others' results
                    sites.append(Site.of(web_address(url)))
            return sites
        if arguments.addresses:
            return [Site.of(web_address(url)) for url in arguments.addresses]
        site = site_of(url := self._browser.url)
        if not url or (site is None and arguments.action in ACTS and not progress.begun):
            raise CallError("No page is open. Use go_to_url.")
        return [site] if site and arguments.action not in _AWAY_FROM_THE_PAGE else []

    def _check_destination(self, arguments: BrowserArguments) -> None:
        """So that nobody approves a call whose result could not be saved."""
        if path := arguments.save_to:
            site_names_it = arguments.action in ("download", "click_element") and path.endswith("/")
            is_folder = site_names_it or arguments.action == "download_images"
            FileChanges(self._context).files({f"{path}/{pictures.SOURCES}" if is_folder else path: b""})

    async def _present_visit(self, progress: ActionProgress, sites: Sequence[Site]) -> Presentation:
        self._latest[current_agent()], progress.shown = progress, None
        return cards.visit(progress.arguments, sites, progress.detours.get(sites[0], ""))

    def _acting(self, progress: ActionProgress, site: Site) -> Action:
        async def look() -> Presentation:
            async with self._browser.turn() as session:
                from sayso.core.tools.browser.action_runner import ActionRunner

                return await ActionRunner(self._context, session, progress).present(site)

        async def present() -> Presentation:
            self._latest[current_agent()] = progress
            presentation = await unless_stopped(self._context.stop, look())
            assert presentation
            return presentation

        held = site.acting.key in self._context.journal.state.permits
        warnings = [cards.acting_on(site)]
        if progress.arguments.action == "upload":
            warnings.append(self._read_upload(progress))
        return Action(
            "open",
            partial(self._perform, progress),
            tuple(warnings),
            permitted=held and not (progress.in_foreign_frame or progress.upload),
            offers=() if held else (site.acting,),
            present=present,
            is_concurrent=True,
        )

    def _read_upload(self, progress: ActionProgress) -> CardWarning:
        """The card's key holds the digest, so that a file that changes while it waits is asked for again."""
        path = progress.arguments.path or ""
        try:
            data = read_local(self._context.tree, path)
        except Unreadable as error:
            raise CallError(f"{path} cannot be uploaded. {error}") from error
        progress.upload = Path(path).name, data
        text = tr("{path} ({size}) would be sent to the site.").format(path=path, size=byte_size(len(data)))
        return CardWarning(kind="network", path=path, text=text, key=hashlib.sha256(data).hexdigest())

    async def _perform(self, progress: ActionProgress) -> Effects:
        self._latest[current_agent()] = progress
        self._browsers.show(self._browser)
        effects = await unless(self._context.stop.wait(), self._carry_out(progress))
        return effects or Effects(status="cancelled", output="The user stopped it, perhaps part of the way.")

    async def _carry_out(self, progress: ActionProgress) -> Effects:
        await self._context.resource(LiveEdits).deliver()
        async with self._browser.turn() as session:
            from sayso.core.tools.browser.action_runner import ActionRunner

            report = await ActionRunner(self._context, session, progress).perform()
            if progress.arguments.action in ACTS:
                await self._browser.save_logins()
        return await asyncio.to_thread(report.effects)
