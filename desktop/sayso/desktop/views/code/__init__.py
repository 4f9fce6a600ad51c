"""Code and command output as plain text, with nothing hidden."""

from sayso.desktop.views.code.editor import CodeEditor
from sayso.desktop.views.code.view import CodeView

__all__ = ["CodeEditor", "CodeView"]
