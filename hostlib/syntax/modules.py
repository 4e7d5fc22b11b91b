"""What other files call a file, and what it takes from them, as a profile's `[modules]` says.

Each thing that has a name has an address: the words that lead to it. `Cart.total` in
`src/shop/cart.py` is at `/ src shop cart Cart total`. An import need not start at the repository's
root, so the same method is also at `* shop cart Cart total`.
"""

import posixpath
import re
from collections.abc import Collection, Iterator, Mapping
from typing import Any, Final

from hostlib.lazy import cached_property, regex
from hostlib.records import NamedTuple
from hostlib.syntax.rules import pattern
from hostlib.syntax.tables import check_table

Address = tuple[str, ...]
#: Every address that a thing may have. Empty if that is unknown.
Addresses = tuple[Address, ...]

# An address starts with one of these. The rest is a path from the repository's root, a name that
# may start at any source root, or the name of a package from outside the repository.
_FROM_ROOT: Final = "/"
_BY_NAME: Final = "*"
_OUTSIDE: Final = "?"
_QUOTED: Final = regex(rb"""["']([^"']*)["']""")
_TYPES: Final = {
    "imports": list,
    "package": str,
    "shares": str,
    "headers": str,
    "private": str,
    "index": str,
    "source_roots": str,
    "anchors": dict,
}
_WORD: Final = regex(r"[\w$]+")
_ITEM_PART: Final = regex(rb"#.*|//.*|/\*(?s:.*?)\*/|::|=>|[\w$\x80-\xff]+|[{}(),*:]")
_BEFORE_ALIAS: Final = (b"as", b"=>", b":")


class ModuleRules:
    """`docs/profiles.md` describes every key."""

    def __init__(self, table: Mapping[str, Any]) -> None:
        check_table(table, _TYPES, "[modules]")
        self.imports = [pattern(each, re.MULTILINE) for each in table.get("imports", ())]
        self.package, self.headers, self.private = (
            pattern(table[key], re.MULTILINE) if key in table else None
            for key in ("package", "headers", "private")
        )
        self.shares: str | None = table.get("shares")
        if self.shares not in (None, "package", "folder"):
            raise ValueError("'modules.shares' must be one of package, folder")
        self.index: list[str] = table.get("index", "").split()
        self.source_roots: list[str] = table.get("source_roots", "src lib").split()
        self.anchors: Mapping[str, str] = table.get("anchors", {})


class Imported(NamedTuple):
    """One word of an import statement, and what it refers to."""

    #: Empty for a wildcard.
    name: str
    offset: int
    target: Addresses
    #: The import binds this word in the file. In `from a import b as c`, only `c` is bound.
    is_bound: bool = False
    #: The file chose this name, and so may change it without a change elsewhere.
    is_alias: bool = False


class Module:
    """One file's own address, and the addresses that its imports lead to."""

    def __init__(self, rules: ModuleRules, path: str, text: bytes) -> None:
        self._rules, self._path, self._text = rules, path, text
        self._folder = (_FROM_ROOT, *filter(None, posixpath.dirname(path).split("/")))
        #: The address of the file itself.
        self.own = self._file_address(path)
        self.is_index = self.own == self._folder

    @cached_property
    def shared(self) -> Address | None:
        """The address of the package or folder whose names the file can use with no import."""
        if self._rules.shares != "package":
            return self._folder if self._rules.shares else None
        found = self._rules.package and self._rules.package.search(self._text)
        return package_address(found[1] if found else b"")

    @cached_property
    def home(self) -> Address:
        """The address under which the file's own definitions lie."""
        headers = self._rules.headers
        is_shared = not headers or headers.search(self._path.encode(errors="replace"))
        return self.shared if self.shared and is_shared else self.own

    def spellings(self, address: Address) -> Iterator[Address]:
        """Yield an address, and every other by which an import may reach the same thing."""
        yield address
        if not self._rules.shares and address[: len(self.own)] == self.own:
            for start in range(1, len(self.own)):
                # `import json` is not `shop/json.py`, but `import shop.json` is, in any folder.
                is_at_root = start == 1 or address[start - 1] in self._rules.source_roots
                if is_at_root or start < len(self.own) - 1:
                    yield _BY_NAME, *address[start:]

    def anchor(self, word: str, here: Address) -> Address | None:
        """The module that a word such as Rust's `crate` stands for, in the module `here`."""
        meaning = self._rules.anchors.get(word)
        if meaning == "root":
            roots = [n for n, each in enumerate(self._folder) if each in self._rules.source_roots]
            return self._folder[: roots[-1] + 1] if roots else self._folder
        return {"here": here, "parent": here[:-1]}.get(meaning or "")

    def statements(self) -> Iterator[re.Match[bytes]]:
        """Yield every match of an import pattern, even one inside a string or a comment."""
        return (found for form in self._rules.imports for found in form.finditer(self._text))

    def imported_by(self, statement: re.Match[bytes], here: Address) -> Iterator[Imported]:
        """Yield the words of one import statement, which stands in the module `here`."""
        parts = {key: text for key, text in statement.groupdict().items() if text is not None}
        source = self._source(statement, parts)
        for key, step in (("alias", ()), ("default", ("default",))):
            if key in parts:
                target = (source + step,)
                yield Imported(
                    _decoded(parts[key]), statement.start(key), target, is_bound=True, is_alias=True
                )
        if "all" in parts:
            yield Imported("", statement.start(), (source,))
        for key in parts.keys() & {"names", "packages"}:
            for path, alias in _items(self._text, *statement.span(key)):
                yield from self._item(source, path, alias, here, binds_first=key == "packages")
        if parts and parts.keys() <= {"file", "folder", "module"}:
            yield Imported(source[-1], statement.end() - 1, (source,), is_bound=True)

    def _source(self, statement: re.Match[bytes], parts: Mapping[str, bytes]) -> Address:
        """The module that an import names. If it names none, its items have the whole path."""
        if "file" in parts:
            path = posixpath.join(posixpath.dirname(self._path), _decoded(parts["file"]))
            return self._file_address(posixpath.normpath(path))
        if "folder" in parts:
            return _FROM_ROOT, *_decoded(parts["folder"]).split("/")
        if "module" in parts:
            name = _decoded(parts["module"])
            dots = len(name) - len(name.lstrip("."))
            start = self._folder[: max(len(self._folder) + 1 - dots, 0)] if dots else (_BY_NAME,)
            return *start, *re.findall(r"[\w$-]+", name)
        # A quoted name that no group captured is that of an outside package.
        quoted = _QUOTED.search(statement[0])
        return (_OUTSIDE, _decoded(quoted[1])) if quoted else (_BY_NAME,)

    def _item(
        self,
        source: Address,
        path: list[re.Match[bytes]],
        alias: re.Match[bytes] | None,
        here: Address,
        *,
        binds_first: bool,
    ) -> Iterator[Imported]:
        targets: Addresses = (source,)
        if self._rules.anchors:  # As in Rust, a path may also start at this module's own names.
            targets += (here,)
        bound = None if alias else path[0] if binds_first else path[-1]
        name = ""
        for part in path:
            word = _decoded(part[0])
            if word == "*":
                yield Imported("", part.start(), targets)
                return
            if anchor := self.anchor(word, here):
                if name:  # `use shop::{self}` binds `shop`.
                    yield Imported(name, part.start(), targets, is_bound=part is bound)
                else:
                    targets, here = (anchor,), anchor
                continue
            name, targets = word, tuple((*each, word) for each in targets)
            yield Imported(name, part.start(), targets, is_bound=part is bound)
        if alias:
            yield Imported(_decoded(alias[0]), alias.start(), targets, is_bound=True, is_alias=True)

    def _file_address(self, path: str) -> Address:
        """A file's address. It leaves out the extension, and an index name such as `__init__`."""
        *folders, name = path.split("/")
        stem = posixpath.splitext(name)[0]
        is_folder = stem in self._rules.index or stem == "."
        return (_FROM_ROOT, *folders) if is_folder else (_FROM_ROOT, *folders, stem)


def package_address(name: bytes) -> Address:
    return _BY_NAME, *words_of(name)


def are_in_another_project(
    addresses: Collection[Address], path: str, own: Collection[Address], rules: ModuleRules
) -> bool:
    """True if the addresses are clearly in another project than the file at `path`.

    `own` holds addresses that are known to be in that file's project.
    """
    # Rust's `use log::info` also gets an address under the file itself, in case `log` is a module
    # there. That guess is left out here.
    named = [each for each in addresses if each[0] != _FROM_ROOT or not rules.anchors]
    return bool(named) and all(_leads_outside(each, path, own, rules) for each in named)


def _leads_outside(
    address: Address, path: str, own: Collection[Address], rules: ModuleRules
) -> bool:
    if address[0] == _FROM_ROOT or len(address) < 2:
        return False
    if rules.shares == "package" and address[0] == _BY_NAME:
        # Projects differ by the third word of `com.google.gson`, or the first of `Serilog.Core`.
        size = 4 if address[1] in ("com", "org", "io", "net") else 2
        return bool(rules.package) and all(
            each[:size] != address[: len(each[:size])] for each in own
        )
    folders = set(_WORD.findall(path.replace("-", "_")))
    return folders.isdisjoint(_WORD.findall(address[1].replace("-", "_"))[:2])


def _items(
    text: bytes, start: int, end: int
) -> Iterator[tuple[list[re.Match[bytes]], re.Match[bytes] | None]]:
    """Yield each item's path and alias. `a::{b as c, d}` gives `a b` with `c`, and `a d`."""
    prefixes: list[list[re.Match[bytes]]] = [[]]
    path: list[re.Match[bytes]] = []
    alias, awaits_alias = None, False
    for part in _ITEM_PART.finditer(text, start, end):
        word = part[0]
        if word in (b"{", b"("):
            prefixes.append(prefixes[-1] + path)
            path = []
        elif word in (b",", b"}", b")"):
            if path:
                yield prefixes[-1] + path, alias
            path, alias, awaits_alias = [], None, False
            if word != b"," and len(prefixes) > 1:
                prefixes.pop()
        elif word in _BEFORE_ALIAS:
            awaits_alias = True
        elif not word.startswith((b"#", b"/", b":")):
            if awaits_alias:
                alias = part
            elif path and text[path[-1].end() : part.start()].isspace():
                path[-1] = part  # The word before was a modifier, as in `type Cart`.
            else:
                path.append(part)
    if path:
        yield prefixes[-1] + path, alias


def words_of(text: bytes) -> list[str]:
    return _WORD.findall(_decoded(text))


def _decoded(text: bytes) -> str:
    return text.decode(errors="replace")
