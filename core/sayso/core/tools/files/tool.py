"""`str_replace_editor` and `file_saver`."""

from functools import partial
from typing import Any, Literal, TypeVar

from pydantic import Field

from sayso.core.base.errors import CallError
from sayso.core.base.language import tr
from sayso.core.documents.reading import SLIDE_SUFFIXES, WORD_SUFFIXES, XLSX_SUFFIXES
from sayso.core.toolkit.tool import Action, Arguments, CallSummary, Encoding, Tool
from sayso.core.tools.files import edits
from sayso.core.tools.files.document_view import Wanted
from sayso.core.tools.files.viewing import view
from sayso.core.tools.files.writing import FileChanges

_Given = TypeVar("_Given")


class Replacement(Arguments):
    old_str: str
    new_str: str


class EditorArguments(Arguments):
    command: Literal["view", "create", "str_replace", "insert", "undo_edit", "move", "delete"]
    path: str
    file_text: str | None = Field(None, description="For create")
    old_str: str | None = Field(None, description="For str_replace: text that occurs exactly once")
    new_str: str | None = Field(None, description="For str_replace and insert")
    replace_all: bool = Field(False, description="For str_replace")
    edits: list[Replacement] | None = Field(
        None, min_length=1, max_length=100, description="For str_replace: several, made in turn"
    )
    insert_line: int | None = Field(None, description="For insert: the line to insert after, or 0")
    view_range: list[int] | None = Field(
        None, min_length=2, max_length=2, description="For view: [first, last] lines, or pages of a PDF"
    )
    find: str | None = Field(None, max_length=200, description="For view: words to look for")
    new_path: str | None = Field(None, description="For move")
    track_changes: bool = Field(False, description="For str_replace in Word")
    encoding: Encoding | None = None


class Editor(Tool[EditorArguments], online="never"):
    name = "str_replace_editor"
    description = (
        "View a folder, text, a PDF, an Office file, a mail or a picture; create, edit, move or delete a"
        " file. str_replace also works in DOCX and PPTX, and keeps their formatting."
    )
    arguments = EditorArguments
    takes_step = True

    @classmethod
    def summarize(cls, arguments: dict[str, Any]) -> CallSummary:
        verbs = {"view": tr("View"), "create": tr("Create"), "move": tr("Move"), "delete": tr("Delete")}
        verb = verbs.get(str(arguments.get("command")), tr("Edit"))
        return CallSummary(verb, str(arguments.get("path") or ""), tr("Wants to read something"))

    def describe(self, arguments: EditorArguments, call_id: str) -> Action:
        def needed(value: _Given | None, field: str) -> _Given:
            if value is None:
                raise CallError(f"{arguments.command} needs {field}.")
            return value

        path, writing = arguments.path, FileChanges(self._context, arguments.encoding)
        match arguments.command:
            case "view":
                return view(
                    self._context, path, Wanted(arguments.view_range, arguments.find, arguments.encoding)
                )
            case "create":
                text = needed(arguments.file_text, "file_text")
                return writing.text(path, lambda _: text, exists=False)
            case "str_replace":
                pairs = [(edit.old_str, edit.new_str) for edit in arguments.edits or ()]
                if arguments.old_str or not pairs:
                    pairs.insert(0, (needed(arguments.old_str, "old_str"), arguments.new_str or ""))
                if path.lower().endswith(WORD_SUFFIXES + SLIDE_SUFFIXES):
                    return writing.document(path, partial(_replaced_in_document, arguments, pairs))
                if path.lower().endswith(XLSX_SUFFIXES):
                    raise CallError("Use edit_workbook for a workbook.")
                change = partial(edits.replaced_in_turn, pairs=pairs, everywhere=arguments.replace_all)
                return writing.text(path, change, exists=True)
            case "insert":
                line, new = needed(arguments.insert_line, "insert_line"), needed(arguments.new_str, "new_str")
                return writing.text(path, lambda file: edits.inserted(file, line, new), exists=True)
            case "undo_edit":
                return writing.undo_edit(path)
            case "move":
                return writing.move(path, needed(arguments.new_path, "new_path"))
            case "delete":
                return writing.delete(path)


def _replaced_in_document(arguments: EditorArguments, pairs: list[tuple[str, str]], data: bytes) -> bytes:
    from sayso.core.documents.editing.text import TextEditor

    is_deck = arguments.path.lower().endswith(SLIDE_SUFFIXES)
    editor = TextEditor(data, is_deck=is_deck, tracked=arguments.track_changes)
    edits.in_turn(pairs, partial(editor.replace, everywhere=arguments.replace_all))
    return editor.save()


class SaverArguments(Arguments):
    file_path: str
    content: str
    mode: Literal["w", "a"] = Field("w", description="a appends")


class Saver(Tool[SaverArguments], online="never"):
    name = "file_saver"
    description = "Write a whole text file, or append to one."
    arguments = SaverArguments
    takes_step = True

    @classmethod
    def summarize(cls, arguments: dict[str, Any]) -> CallSummary:
        verb = tr("Append") if arguments.get("mode") == "a" else tr("Write")
        return CallSummary(verb, str(arguments.get("file_path") or ""))

    def describe(self, arguments: SaverArguments, call_id: str) -> Action:
        whole = arguments.mode == "w"
        change = edits.rewritten if whole else edits.appended
        return FileChanges(self._context).text(
            arguments.file_path, lambda file: change(file, arguments.content), exists=None, whole=whole
        )
