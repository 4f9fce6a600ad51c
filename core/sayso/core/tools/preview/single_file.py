"""Makes a page into one HTML file, with its pictures, styles, fonts and scripts inside."""

import base64
import mimetypes
import posixpath
import re
from urllib.parse import unquote, urlsplit

from bs4 import BeautifulSoup

from sayso.core.base.language import tr
from sayso.core.documents.limits import MAX_UNPACKED_BYTES, Unreadable, too_large
from sayso.core.documents.sheets import decode_text
from sayso.core.tools.browser.links import read_local
from sayso.core.tools.browser.offline_site import page_source
from sayso.core.workspace.tree import Tree

_LOADING = {
    "img": "src",
    "script": "src",
    "source": "src",
    "video": "poster",
    "audio": "src",
    "image": "href",
}
_IN_STYLES = re.compile(r"""url\(\s*(["']?)([^"')]+)\1\s*\)|(?<=@import )(["'])([^"']+)\3""")
_IN_SET = re.compile(r"(?:^|(?<=,))\s*(?!data:)([^\s,]+)(?=\s+[\d.]+[wx]|\s*$|,\s)")
_MAX_IMPORT_DEPTH = 4


def single_file(tree: Tree, path: str) -> bytes:
    """Blocks. Raises `Unreadable` if a file is missing or may not be used, rather than leave it out."""
    page, inliner = BeautifulSoup(page_source(tree, path), "html.parser"), _Inliner(tree)
    folder = posixpath.dirname(path)
    for element in page.find_all():
        is_loaded = {"stylesheet", "icon"} & set(element.get_attribute_list("rel"))
        for name in (
            "href" if element.name == "link" and is_loaded else _LOADING.get(element.name),
            "xlink:href",
        ):
            if name and element.get(name) and element.name != "a":
                element[name] = inliner.address(str(element[name]), folder)
        if element.get("srcset"):
            element["srcset"] = _IN_SET.sub(lambda m: inliner.address(m[1], folder), str(element["srcset"]))
        if element.get("style"):
            element["style"] = inliner.styles(str(element["style"]), folder)
        if element.name == "style" and element.string:
            element.string = inliner.styles(element.string, folder)
    return page.encode("utf-8-sig" if page.find("meta", charset=True) is None else "utf-8")


class _Inliner:
    def __init__(self, tree: Tree) -> None:
        self._tree, self._room = tree, MAX_UNPACKED_BYTES
        self._types = mimetypes.MimeTypes()

    def styles(self, css: str, folder: str, depth: int = 0) -> str:
        return _IN_STYLES.sub(
            lambda found: f'url("{self.address(found[2] or found[4], folder, depth)}")', css
        )

    def address(self, address: str, folder: str, depth: int = 0) -> str:
        """A local file as a `data:` address. Any other address stays."""
        parts = urlsplit(address.strip())
        if parts.scheme or parts.netloc or not parts.path or depth > _MAX_IMPORT_DEPTH:
            return address
        path = posixpath.join(folder, unquote(parts.path))
        try:
            data = read_local(self._tree, path)
        except Unreadable as error:
            raise Unreadable(tr("It needs {file}. {reason}").format(file=parts.path, reason=error)) from error
        kind = self._types.guess_type(f"/{path}")[0] or "application/octet-stream"
        if kind == "text/css":
            data = self.styles(decode_text(data), posixpath.dirname(path), depth + 1).encode()
        self._room -= len(data)
        if self._room < 0:
            raise too_large(MAX_UNPACKED_BYTES)
        charset = ";charset=utf-8" if kind.endswith(("css", "javascript")) else ""
        return f"data:{kind}{charset};base64,{base64.b64encode(data).decode()}"
