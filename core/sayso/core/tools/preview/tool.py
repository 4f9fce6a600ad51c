"""`preview_page`: the model looks at a page or a document that it has made, or saves it in another form."""

import asyncio
from collections.abc import Callable, Coroutine, Iterator, Sequence
from functools import partial
from typing import Any

from pydantic import Field

from sayso.core.base.errors import CallError
from sayso.core.base.language import count, tr
from sayso.core.base.stopping import unless
from sayso.core.documents.limits import Unreadable, parsing
from sayso.core.documents.paging import position_note, view_range_of
from sayso.core.documents.reading import SLIDE_SUFFIXES, read_pdf
from sayso.core.sandbox.helper_programs import NoDrawingProgram, as_pdf
from sayso.core.task import events as e
from sayso.core.task.wording import untrusted
from sayso.core.toolkit.tool import Action, Arguments, CallSummary, Tool
from sayso.core.tools import vision
from sayso.core.tools.browser.discovery import missing_browser
from sayso.core.tools.browser.links import Seen, read_local, text_before
from sayso.core.tools.browser.offline_site import MARKDOWN_SUFFIXES, PAGE_SUFFIXES, Problem
from sayso.core.tools.browser.rendering import MAX_HEIGHT, WIDTH, Rendering, render
from sayso.core.tools.files.viewing import no_such_file
from sayso.core.tools.files.writing import FileChanges
from sayso.core.tools.preview.saving import converted, forms_of

_MAX_EXAMPLES = 15
_MAX_TEXT = 1500
_QUESTION = "Describe this page's layout. Is anything empty, cut off, overlapping, garbled or hard to read?"
_ADVICE: dict[Problem, str] = {
    "blank": "The page is blank.",
    "script_error": "Script errors:",
    "broken_image": "Broken images:",
    "missing": "Files that it loads do not exist:",
    "outside": "It needs the network for these, which were blocked. Download them, or do without:",
    "withheld": "Not loaded. Use relative paths to files in the workspace, up to 32 MB, that are no secrets:",
    "needs_server": "A page opened as a file cannot fetch these or load them as modules. Put them inline:",
    "redirect": "It tries to leave for:",
    "no_charset": 'It declares no encoding, so some browsers will garble it. Add <meta charset="utf-8">.',
    "overflow": "It overflows sideways by:",
}
_UNSEEN = "These links were in no page, search result or message of the user's. Open or remove each:"


class PreviewArguments(Arguments):
    path: str
    width: int | None = Field(None, ge=200, le=3000, description="A phone has 390")
    view_range: list[int] | None = Field(None, min_length=2, max_length=2)
    save_to: str | None = Field(None, description="A .pdf, a .png, or one .html with its pictures inside")


class PreviewPage(Tool[PreviewArguments], online="on_request"):
    name = "preview_page"
    description = (
        "See an HTML, Markdown, PDF or Office file as its reader will, and its faults. Or convert it."
    )
    arguments = PreviewArguments

    @classmethod
    def summarize(cls, arguments: dict[str, Any]) -> CallSummary:
        if arguments.get("save_to"):
            return CallSummary(tr("Save as"), str(arguments["save_to"]))
        return CallSummary(tr("Preview"), str(arguments.get("path") or ""))

    def describe(self, arguments: PreviewArguments, call_id: str) -> Action:
        context, target = self._context, arguments.save_to
        path = context.tree.resolve(arguments.path)
        if not (isinstance(path, str) and forms_of(path)):
            raise CallError("path must be an HTML, SVG, Markdown, PDF or Office file in the workspace.")
        if context.tree.peek(path) is None:
            raise no_such_file(context.tree, path, arguments.path)
        if target and not target.lower().endswith(forms_of(path)):
            raise CallError(f"For this file, save_to must end in {' or '.join(forms_of(path))}.")
        is_page = path.lower().endswith(PAGE_SUFFIXES + MARKDOWN_SUFFIXES)
        work = self._save if target else self._look_at_page if is_page else self._look_at_document
        action = Action("write" if target else "none", partial(self._unless_stopped, work, path, arguments))
        return (is_page and missing_browser(context)) or action

    async def _unless_stopped(
        self,
        work: Callable[[str, PreviewArguments], Coroutine[Any, Any, e.Effects]],
        path: str,
        arguments: PreviewArguments,
    ) -> e.Effects:
        try:
            effects = await unless(self._context.stop.wait(), work(path, arguments))
        except Unreadable as error:
            raise CallError(
                f"{path} cannot be {'saved' if arguments.save_to else 'previewed'}. {error}"
            ) from error
        return effects or e.Effects(status="cancelled", output="The user stopped the preview.")

    async def _save(self, path: str, arguments: PreviewArguments) -> e.Effects:
        context, settings = self._context, await self._context.services.read_settings()
        files = await converted(
            context.tree, path, arguments.save_to or "", settings, context.home, arguments.width
        )
        change_set = await asyncio.to_thread(FileChanges(context).files, files)
        return e.Effects(output="" if change_set else "It is already saved like that.", change_set=change_set)

    async def _look_at_document(self, path: str, arguments: PreviewArguments) -> e.Effects:
        data = await asyncio.to_thread(read_local, self._context.tree, path)
        try:
            drawn, lack = await as_pdf(path, data), ""
        except NoDrawingProgram as error:
            drawn, lack = None, f"Its pages cannot be drawn, so view its text, and tell the user: {error}"
        lines, problems, picture = await asyncio.to_thread(_survey, path, data, drawn, arguments.view_range)
        shown = await vision.show(self._context, picture, _QUESTION) if picture else e.Effects(output=lack)
        gist = count(problems, tr("{n} problem"), tr("{n} problems")) if problems else ""
        return shown.model_copy(update={"output": "\n".join([*lines, shown.output]), "gist": gist})

    async def _look_at_page(self, path: str, arguments: PreviewArguments) -> e.Effects:
        context, width = self._context, arguments.width or WIDTH
        page = await render(context.tree, path, await context.services.read_settings(), context.home, width)
        findings = {_ADVICE[problem]: examples for problem, examples in page.problems.items()}
        if unseen := await self._unseen(path, page.links):
            findings[_UNSEEN] = unseen
        shown = await vision.show(context, page.picture, _QUESTION)
        gist = count(len(findings), tr("{n} problem"), tr("{n} problems")) if findings else tr("No problems")
        output = "\n".join([*_report(page, width, findings, context.output_limit // 2), shown.output])
        return shown.model_copy(update={"output": output, "gist": gist})

    async def _unseen(self, path: str, links: Sequence[str]) -> list[str]:
        state = self._context.journal.state
        before = await asyncio.to_thread(text_before, self._context.tree, state.kept_changes, path)
        seen = await asyncio.to_thread(Seen, [*state.sources.values()], [*state.said, before])
        return await asyncio.to_thread(lambda: [url for url in links if seen.standing(url) == "unseen"])


def _survey(
    path: str, data: bytes, drawn: bytes | None, wanted: list[int] | None
) -> tuple[list[str], int, bytes | None]:
    """What to tell of a document, the number of its problems, and a picture of some of its pages."""
    from sayso.core.tools.preview import pages

    pdf, lines, picture = read_pdf(drawn) if drawn else None, list[str](), None
    with parsing():
        problems = list(pages.overflows(data, pdf)) if path.lower().endswith(SLIDE_SUFFIXES) else []
    if problems:
        lines += [
            f"Overflows: {len(problems)}. Shorten, shrink or move each:",
            untrusted("\n".join(problems[:30])),
        ]
    elif pdf and path.lower().endswith(SLIDE_SUFFIXES):
        lines.append("Nothing overflows a slide.")
    if pdf:
        asked = view_range_of(wanted, pdf.total, "pages")
        shown, picture = pages.contact_sheet(pdf, asked)
        lines.append(position_note(asked, shown[-1], pdf.total, "Pages"))
    return lines, len(problems), picture


def _report(page: Rendering, width: int, findings: dict[str, list[str]], most: int) -> Iterator[str]:
    """Each finding has its share of `most` bytes, so that a long one cannot crowd out the others."""
    share = most // (len(findings) + 1)
    cut = f" The picture shows the top {MAX_HEIGHT}." if page.height > MAX_HEIGHT else ""
    yield f"At {width} pixels wide, the page is {page.height} tall.{cut}"
    if not findings:
        yield "No problem was found."
    for advice, examples in findings.items():
        yield advice
        if examples:
            yield untrusted(_start("\n".join(examples[:_MAX_EXAMPLES]), share))
        if len(examples) > _MAX_EXAMPLES:
            yield f"[And {len(examples) - _MAX_EXAMPLES} more.]"
    if page.text:
        yield "Its title, and how its text begins:"
        yield untrusted(_start(f"{page.title or '[No title.]'}\n{page.text}", min(share, _MAX_TEXT)))


def _start(text: str, most: int) -> str:
    data = text.encode()
    return text if len(data) <= most else data[:most].decode(errors="ignore") + "…"
