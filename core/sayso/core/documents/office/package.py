"""An Office file as a set of named parts, of which some can be replaced while the rest keep their bytes."""

import copy
import io
import posixpath
from typing import IO, NamedTuple, TypeAlias
from urllib.parse import unquote
from zipfile import ZIP_DEFLATED, ZipFile, ZipInfo

from lxml import etree

from sayso.core.documents.limits import MAX_PARSED_BYTES, open_archive, too_large_unpacked

Element: TypeAlias = etree._Element

_CONTENT_TYPES = "[Content_Types].xml"


class Relation(NamedTuple):
    kind: str
    """The last word of its type, such as `worksheet`. Strict and transitional files share these."""
    target: str
    """The name of a part, or an address if it is `external`."""
    external: bool


def parse_xml(data: bytes) -> Element:
    return etree.fromstring(
        data, etree.XMLParser(resolve_entities=False, remove_comments=True, remove_pis=True)
    )


def tag_of(element: Element) -> str:
    """Without its namespace, since strict and transitional files use different ones."""
    return str(element.tag).rpartition("}")[2]


def attribute(element: Element | None, name: str = "val") -> str | None:
    """An attribute in any namespace."""
    items = () if element is None else element.items()
    return next((value for key, value in items if key.rpartition("}")[2] == name), None)


def child(element: Element | None, *path: str) -> Element | None:
    for tag in path:
        element = None if element is None else next(element.iterchildren("{*}" + tag), None)
    return element


def setting(element: Element | None, *path: str) -> str | None:
    return attribute(child(element, *path))


def is_on(value: str | None) -> bool:
    return value in ("1", "true", "on")


def relation_id(element: Element | None) -> str:
    """Its `r:id`, as opposed to a plain `id` beside it."""
    items = () if element is None else element.items()
    return next((value for key, value in items if key.endswith("}id")), "")


def new_element(beside: Element, tag: str, /, **attributes: str) -> Element:
    """An element in the same namespace as another, which is not yet in the tree."""
    return beside.makeelement(str(beside.tag).removesuffix(tag_of(beside)) + tag, attributes)


class Package:
    """Use it within `parsing`. Making one checks that the file is safe to unpack."""

    def __init__(self, data: bytes) -> None:
        self._data, self._archive = data, open_archive(data)
        members = (member for member in self._archive.infolist() if not member.is_dir())
        self._members = {_key(member.filename): member for member in members}
        self._trees: dict[str, Element] = {}
        self._edited: dict[str, Element | None] = {}
        self._parsed_bytes = 0

    @property
    def names(self) -> list[str]:
        return [member.filename for member in self._members.values()]

    def has(self, name: str) -> bool:
        return _key(name) in self._members

    def open(self, name: str) -> IO[bytes]:
        return self._archive.open(self._members[_key(name)])

    def read(self, name: str) -> bytes:
        return self._archive.read(self._members[_key(name)])

    def xml(self, name: str) -> Element:
        """Parsed once. The parts that are parsed in this way share one limit."""
        if _key(name) not in self._trees:
            self._parsed_bytes += self._members[_key(name)].file_size
            if self._parsed_bytes > MAX_PARSED_BYTES:
                raise too_large_unpacked(MAX_PARSED_BYTES)
            self._trees[_key(name)] = parse_xml(self.read(name))
        return self._trees[_key(name)]

    def main(self, usual_name: str) -> str:
        return next(iter(self.related("", "officeDocument")), usual_name)

    def relations(self, part: str) -> dict[str, Relation]:
        found = {}
        for each in self.xml(relations_part(part)) if self.has(relations_part(part)) else ():
            target, external = each.get("Target", ""), each.get("TargetMode") == "External"
            if not external:
                target = posixpath.normpath(posixpath.join("/", posixpath.dirname(part), target))[1:]
            found[each.get("Id", "")] = Relation(each.get("Type", "").rpartition("/")[2], target, external)
        return found

    def related(self, part: str, kind: str) -> list[str]:
        """The parts of one kind that a part refers to, and that exist."""
        targets = (each.target for each in self.relations(part).values() if each.kind == kind)
        return [target for target in dict.fromkeys(targets) if self.has(target)]

    def edit(self, name: str) -> Element:
        """The part's tree, which `save` writes back."""
        if _key(name) not in self._trees:
            self._trees[_key(name)] = parse_xml(self.read(name))
        tree = self._edited[_key(name)] = self._trees[_key(name)]
        return tree

    def is_edited(self, name: str) -> bool:
        return _key(name) in self._edited

    def content_types(self) -> dict[str, str]:
        """The type of each part."""
        stated = self.xml(_CONTENT_TYPES) if self.has(_CONTENT_TYPES) else ()
        types = {
            _key(each.get("PartName") or each.get("Extension", "")): each.get("ContentType", "")
            for each in stated
        }
        return {
            name: types.get(_key(name)) or types.get(_key(name).rpartition(".")[2], "") for name in self.names
        }

    def add(self, name: str, tree: Element, content_type: str, *, source: str, relation_type: str) -> str:
        """Adds a part that `source` refers to, and returns the id of that relation."""
        self._members[_key(name)] = ZipInfo(name)
        self._trees[_key(name)] = self._edited[_key(name)] = tree
        types, relations = self.edit(_CONTENT_TYPES), self.edit(relations_part(source))
        types.append(new_element(types, "Override", PartName=f"/{name}", ContentType=content_type))
        taken = {each.get("Id") for each in relations}
        free = next(f"rId{n}" for n in range(1, len(taken) + 2) if f"rId{n}" not in taken)
        target = posixpath.relpath(f"/{name}", f"/{posixpath.dirname(source)}")
        relations.append(new_element(relations, "Relationship", Id=free, Type=relation_type, Target=target))
        return free

    def remove(self, name: str, *, source: str) -> None:
        ids = {key for key, relation in self.relations(source).items() if relation.target == name}
        types, relations = self.edit(_CONTENT_TYPES), self.edit(relations_part(source))
        types[:] = [each for each in types if _key(each.get("PartName", "")) != _key(name)]
        relations[:] = [each for each in relations if each.get("Id") not in ids]
        self._edited[_key(name)] = None

    def save(self) -> bytes:
        """The parts keep their order and their dates, so the same edit always gives the same bytes."""
        if not self._edited:
            return self._data
        with ZipFile(out := io.BytesIO(), "w") as archive:
            for key, member in self._members.items():
                if key not in self._edited:
                    data = self._archive.read(member)
                elif (tree := self._edited[key]) is not None:
                    data = etree.tostring(tree, xml_declaration=True, encoding="UTF-8", standalone=True)
                else:
                    continue
                archive.writestr(copy.copy(member), data, ZIP_DEFLATED, compresslevel=3)
        return out.getvalue()


def relations_part(part: str) -> str:
    folder, name = posixpath.split(part)
    return posixpath.join(folder, "_rels", f"{name}.rels")


def _key(name: str) -> str:
    """The format ignores case and percent-encoding in names, and some programs write backslashes."""
    return unquote(name).replace("\\", "/").lstrip("/").lower()
