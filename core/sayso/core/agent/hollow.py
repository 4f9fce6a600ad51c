"""Catches a hollow ending: a reply that is no answer, or a success that the log does not bear out."""

import asyncio
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import chain, islice

from sayso.core.base.language import sentences, tr
from sayso.core.llm.model import Flaw, Message, Reply, TextMessage
from sayso.core.llm.pool import is_small
from sayso.core.task import events as e
from sayso.core.task import wording
from sayso.core.task.labels import caveats_in_words
from sayso.core.toolkit.context import ToolContext
from sayso.core.workspace.changes import is_file, name_of, parent_of
from sayso.core.workspace.repository import MACHINE_FOLDER
from sayso.core.workspace.stat_cache import walk_files

MAX_FLAWED_REPLIES = 3
FLAW_NOTES: dict[Flaw, str] = {
    "empty": "Your reply was empty. Call a tool, or give your answer.",
    "text_call": "You wrote a call as text, so nothing ran. Make it as a real tool call, with valid JSON.",
    "echo": "Your reply only repeats what you were told. Call a tool, or answer in your own words.",
}

DO_IT_NOW = "Call a tool to do it now."

_MAX_NAMED = 10
_MIN_ECHO_LENGTH = 25
_MAX_QUOTE_LENGTH = 500
_OWN_TAG = re.compile(r"</?(?:sayso|untrusted|tool_response)>")
_CODE = re.compile(r"`[^`\n]+`")
_QUESTION = re.compile(
    r"[?？吗]\s*$|^\s*(?:wh(?:at|ich|o|en|ere|y)|how|tell|explain|show|find out)\b", re.IGNORECASE
)
_POLITE = re.compile(r"^\s*(?:(?:can|could|would|will) you|please|请|帮|能不能|能否|可以)", re.IGNORECASE)
_CHANGE = re.compile(
    r"\b(?:rename|move|copy|delete|remove|create|make|write|save|put|merge|combine|convert|replace|change|edit"
    r"|update|fix|add|append|sort|split|set)\b|改|移|复制|删|建|写|存|放|合并|转换|替换|换成|更新|加|排序|拆分|生成",
    re.IGNORECASE,
)
_REWRITE = re.compile(
    r"\b(?:merge|combine|join|convert|sort|split|filter)\b|合并|转换|排序|拆分|筛选", re.IGNORECASE
)
_RELOCATE = re.compile(r"\b(?:rename|move|folders?|director(?:y|ies))\b|名|移|文件夹|目录", re.IGNORECASE)
# A name or an address is tried only from the start of a word, or a long unbroken text would take minutes.
_FILE_NAME = re.compile(r"(?<![\w./-])[\w./-]*\w\.[A-Za-z][A-Za-z0-9]{1,4}(?![A-Za-z0-9/])")
_KIND = re.compile(r"(?<![A-Za-z0-9.])\.[A-Za-z][A-Za-z0-9]{1,4}(?![A-Za-z0-9])")
_ADDRESS = re.compile(r"(?<!\S)\S+(?:://|@)\S+|www\.\S+")
_FILE_WORD = re.compile(r"\b(?:files?|folders?|director(?:y|ies))\b|文件|目录", re.IGNORECASE)
_DOCUMENT = re.compile(r"\.(?:txt|md|[ct]sv|json|html|xlsx|docx|pdf|png|py)$", re.IGNORECASE)


def is_echo(text: str, history: Sequence[Message], failure: e.CallFinished | None) -> bool:
    """Whether a reply carries the app's tags, or is just the last error or the app's last note."""
    if _OWN_TAG.search(_CODE.sub("", text)):
        return True
    last = history[-1] if history else None
    told = failure.output if failure else ""
    if isinstance(last, TextMessage) and _OWN_TAG.match(last.text):
        told += last.text
    said = " ".join(text.split())
    return len(said) >= _MIN_ECHO_LENGTH and said in " ".join(told.split())


def asks_for_changes(request: str) -> bool:
    """A guess from the words, in English and Chinese. It is used only to doubt a small model."""
    request = _ADDRESS.sub("", request)
    if _QUESTION.search(request) and not _POLITE.match(request):
        return False
    return bool(_CHANGE.search(request) and (_FILE_NAME.search(request) or _FILE_WORD.search(request)))


def needs_tools(request: str) -> bool:
    """Whether it names a file, a folder or a page, which nobody can speak of without looking."""
    return any(pattern.search(request) for pattern in (_ADDRESS, _FILE_NAME, _FILE_WORD))


@dataclass(frozen=True)
class SmallModelDoubts:
    """A small model often says that it is done when it is not. It is shown the facts once."""

    context: ToolContext

    async def note(self) -> e.ModelTold | None:
        """What to tell a model that claims success, if there is reason to doubt it."""
        state = self.context.journal.state
        if state.doubted or not await self.is_small():
            return None
        if facts := await self._facts():
            may_give_up = state.agent.last_failure and not asks_for_changes(state.request)
            advice = "Try another way, or say so." if may_give_up else DO_IT_NOW
        elif left := await asyncio.to_thread(self._files_left):
            # That may be just what was asked, so the model is neither forced nor contradicted.
            facts = [f"You have not handled {wording.inert(', '.join(left))}."]
            advice = "If that includes them, call the tool for each now."
        else:
            return None
        asked = wording.inert(wording.opening(state.request, _MAX_QUOTE_LENGTH))
        return e.ModelTold(text=f"{' '.join(facts)} The user asked: {asked}\n{advice}", reopens="doubt")

    async def refutation(self) -> str:
        """Why, in the user's words, the task has failed although the model still claims success."""
        state = self.context.journal.state
        if not (state.doubted and await self.is_small() and await self._facts()):
            return ""
        if missing := await asyncio.to_thread(self._missing_files):
            cause = tr("{file} does not exist.").format(file=missing[0])
        elif self._has_only_moved():
            cause = tr("Files were only renamed.")
        else:
            cause = caveats_in_words(state.caveats)
        return sentences(tr("The model ended without having done what you asked."), cause)

    async def is_small(self) -> bool:
        context = self.context
        return context.setup.needs_model and is_small(
            profile := await context.profile(), await context.served(profile)
        )

    async def _facts(self) -> list[str]:
        state = self.context.journal.state
        facts = ["Your last call failed."] if state.agent.last_failure else []
        if asks_for_changes(state.request) and not state.corrected:
            facts += [] if state.changes_kept else ["No file has changed."]
            facts += ["You only renamed files, so no text has changed."] if self._has_only_moved() else []
            facts += (f"{name} does not exist." for name in await asyncio.to_thread(self._missing_files))
        elif unread := self._file_spoken_of_unread():
            facts.append(f"You have not read {unread}.")
        return facts

    def _has_only_moved(self) -> bool:
        """Although the request asks for new contents."""
        state = self.context.journal.state
        words = _FILE_NAME.sub(" ", state.request)
        if words == state.request or _RELOCATE.search(words) or not _REWRITE.search(words):
            return False
        changes = state.kept_changes
        written = (
            delta
            for each in changes
            for delta in each.deltas
            if is_file(delta.after) and delta.path not in each.moves
        )
        return any(each.moves for each in changes) and not any(written)

    def _file_spoken_of_unread(self) -> str:
        """One that the answer names, if the model has never made a call."""
        journal = self.context.journal
        if any(isinstance(each, Reply) and each.calls for each in journal.history.messages):
            return ""
        named = _FILE_NAME.findall(journal.state.agent.ending.summary if journal.state.agent.ending else "")
        listed = "".join(each.text for each in journal.history.messages if isinstance(each, TextMessage))
        return next((name for name in named if f"\n{name}\n" in listed), "")

    def _missing_files(self) -> list[str]:
        """Those that the request names, and that are neither there nor were ever touched by the task."""
        state = self.context.journal.state
        named = _FILE_NAME.findall(_ADDRESS.sub("", state.request)) if asks_for_changes(state.request) else []
        if not (named := [name for name in named if _DOCUMENT.search(name)]):
            return []
        known = {name_of(path).casefold() for path in chain(self._touched(), self._present())}
        # Chinese has no spaces, so the words before a name may have been taken for a part of it.
        return [name for name in named if not any(name.casefold().endswith(each) for each in known)]

    def _files_left(self) -> list[str]:
        """If the request speaks of a kind, such as .log, and the task has handled some: the others."""
        request, touched = self.context.journal.state.request, self._touched()
        named = _KIND.findall(request) if asks_for_changes(request) else []
        kinds = tuple(kind for kind in named if any(path.endswith(kind) for path in touched))
        folders = set(map(parent_of, touched))
        others = (path for path in (self._present() if kinds else ()) if path not in touched)
        left = (path for path in others if path.endswith(kinds) and parent_of(path) in folders)
        return sorted(islice(left, _MAX_NAMED))

    def _touched(self) -> set[str]:
        return {path for each in self.context.journal.state.kept_changes for path in each.by_path}

    def _present(self) -> Iterator[str]:
        return (path for path, _ in walk_files(self.context.tree.root, MACHINE_FOLDER))
