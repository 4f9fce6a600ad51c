"""`browser_use`: which card a call needs, if any."""

import asyncio
from contextlib import suppress
from functools import partial

from sayso.core.agent.stopping import unless, unless_stopped
from sayso.core.browser import cards, pictures
from sayso.core.browser.arguments import ACTS, BrowserArguments
from sayso.core.browser.browsing import Browsing
from sayso.core.browser.launch import missing_browser
from sayso.core.browser.progress import Progress
from sayso.core.browser.sites import Site, reading_everywhere, site_of, web_address
from sayso.core.errors import CallError
from sayso.core.events import Effects, Presentation
from sayso.core.tools.scene import Scene
from sayso.core.tools.tool import Action, Tool
from sayso.core.tools.writing import Writing

_AWAY_FROM_THE_PAGE = ("go_back", "switch_tab", "close_tab")


class BrowserUse(Tool[BrowserArguments]):
    name = "browser_use"
    description = (
        "Use a real browser. Moving or acting returns the page's outline: its text, links and refs."
        " extract_content gives the page, or one ref, as Markdown with the addresses of links and pictures."
        " Never retype data: pass save_to with extract_content or execute_js (lists and objects become JSON)."
        " download_images saves pictures, with their sources, for a report. For a login or captcha,"
        " ask the user to press Take over in the Browser tab."
    )
    arguments = BrowserArguments

    def __init__(self, scene: Scene, browsing: Browsing) -> None:
        self._scene, self._browsing = scene, browsing
        self._latest: Progress | None = None

    def describe(self, arguments: BrowserArguments, call_id: str) -> Action:
        progress = self._latest
        if progress is None or (progress.call_id, progress.arguments) != (call_id, arguments):
            progress = Progress(call_id, arguments)
        self._check_destination(arguments)
        sites = dict.fromkeys([*self._sites(progress), *progress.detours])
        if not self._browsing.url and (offer := missing_browser(self._scene)):
            return offer
        if new := [site for site in sites if not site.is_readable(self._scene.journal.state.permits)]:
            return self._visiting(progress, new)
        if arguments.action in ACTS and not progress.begun:
            return self._acting(progress, next(iter(sites)))
        perform = partial(self._perform, progress)
        return Action("open" if arguments.action in ACTS else "none", perform, permitted=True)

    def _sites(self, progress: Progress) -> list[Site]:
        """Those that the call reaches by itself."""
        arguments, sites = progress.arguments, list[Site]()
        if arguments.action == "download_images":
            for url in arguments.addresses:
                with suppress(CallError):  # it is reported with the others' results
                    sites.append(Site.of(web_address(url)))
            return sites
        if arguments.addresses:
            return [Site.of(web_address(url)) for url in arguments.addresses]
        site = site_of(url := self._browsing.url)
        if not url or (site is None and arguments.action in ACTS and not progress.begun):
            raise CallError("No page is open. Use go_to_url.")
        return [site] if site and arguments.action not in _AWAY_FROM_THE_PAGE else []

    def _check_destination(self, arguments: BrowserArguments) -> None:
        """So that nobody approves a call whose result could not be saved."""
        if path := arguments.save_to:
            site_names_it = arguments.action in ("download", "click_element") and path.endswith("/")
            is_folder = site_names_it or arguments.action == "download_images"
            Writing(self._scene).files({f"{path}/{pictures.SOURCES}" if is_folder else path: b""})

    def _visiting(self, progress: Progress, sites: list[Site]) -> Action:
        async def present() -> Presentation:
            self._latest, progress.shown = progress, None
            return cards.visit(progress.arguments, sites, progress.detours.get(sites[0], ""))

        return Action(
            "open",
            partial(self._perform, progress),
            tuple(map(cards.new_site, sites)),
            earns=tuple(site.reading for site in sites),
            offers=() if all(site.local for site in sites) else (reading_everywhere(),),
            present=present,
        )

    def _acting(self, progress: Progress, site: Site) -> Action:
        async def look() -> Presentation:
            async with self._browsing.turn() as session:
                from sayso.core.browser.errand import Errand

                return await Errand(self._scene, session, progress).present(site)

        async def present() -> Presentation:
            self._latest = progress
            presentation = await unless_stopped(self._scene.stop, look())
            assert presentation
            return presentation

        held = site.acting.key in self._scene.journal.state.permits
        return Action(
            "open",
            partial(self._perform, progress),
            (cards.acting_on(site),),
            permitted=held and not progress.in_foreign_frame,
            offers=() if held else (site.acting,),
            present=present,
        )

    async def _perform(self, progress: Progress) -> Effects:
        self._latest = progress
        effects = await unless(self._scene.stop.wait(), self._carry_out(progress))
        return effects or Effects(status="cancelled", output="The user stopped it, perhaps part of the way.")

    async def _carry_out(self, progress: Progress) -> Effects:
        async with self._browsing.turn() as session:
            from sayso.core.browser.errand import Errand

            report = await Errand(self._scene, session, progress).perform()
            if progress.arguments.action in ACTS:
                await self._browsing.save_logins()
        return await asyncio.to_thread(report.effects)
