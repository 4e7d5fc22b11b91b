"""What hostlib knows about one language, as read from its file in `grammars/`.

`docs/profiles.md` describes every key.
"""

import re
from collections.abc import Mapping
from typing import TYPE_CHECKING, Any, Final

from hostlib.lazy import cached_property, regex
from hostlib.records import NamedTuple
from hostlib.syntax.bindings import Bindings, read_bindings
from hostlib.syntax.colors import ColorRules
from hostlib.syntax.conventions import Conventions
from hostlib.syntax.inner import read_inner
from hostlib.syntax.masks import Mask
from hostlib.syntax.modules import ModuleRules
from hostlib.syntax.rules import pattern, read_comment_patterns, read_rules
from hostlib.syntax.spacing import STYLES
from hostlib.syntax.style import StyleRules, read_order
from hostlib.syntax.tables import check_table

if TYPE_CHECKING:
    from hostlib.syntax.interface import InterfaceRules

_LAYOUTS: Final = ("free", "lines", "indented", "unknown")
_TYPES: Final = {
    "absorbs_space": str,
    "continuation": str,
    "exported": str,
    "extends": str,
    "follows_lines": str,
    "fused": str,
    "layout": str,
    "lexed_word": str,
    "reported_as": str,
    "second_opinion": str,
    "incremental": bool,
    "notebook": bool,
    "aliases": list,
    "attached": list,
    "bodies": list,
    "embedded": list,
    "extensions": list,
    "filenames": list,
    "interchangeable": list,
    "interpreters": list,
    "lexed": list,
    "outline": list,
    "records": list,
    "verbatim_before": list,
    "bindings": dict,
    "colors": dict,
    "comments": dict,
    "conventions": dict,
    "definitions": dict,
    "guards": dict,
    "inner": dict,
    "interface": dict,
    "key_paths": dict,
    "keys": dict,
    "masks": dict,
    "modules": dict,
    "order": dict,
    "parser": dict,
    "safe": dict,
    "spaced": dict,
    "style": dict,
    "text": dict,
    "tokens": dict,
    "unsafe": dict,
    "verbatim_after": dict,
    "when": dict,
}
_PARSER_TYPES: Final = {"pack": str, "module": str, "function": str, "library": str, "symbol": str}
_GUARD_TYPES: Final = {
    "max_indent_levels": int,
    "indent_markers": str,
    "refuse": dict,
    "risky": dict,
}
_KEY_PATH_TYPES: Final = {"names": dict, "lists": str, "labelled": str, "labels": str}
_SECOND_OPINIONS: Final = ("python", "json", "toml", "commonmark")

# In a grammar with no profile, a kind is taken for text if its name matches this.
_SUGGESTS_TEXT: Final = regex(
    r"string|heredoc|nowdoc|verbatim|quoted|regex|(?:^|_)(?:raw|str|text|char|character)(?:_|$)"
)


class Naming(NamedTuple):
    """How a kind of node is named."""

    #: The paths to try. Each step is a field, a child's kind, a named child's index, or `<` for the
    #: sibling before.
    paths: tuple[tuple[str, ...], ...]
    #: What a definition is called ("function"); None for a mapping entry or a wrapper.
    category: str | None
    #: If this is set, the naming applies only to a node whose text matches.
    when: re.Pattern[bytes] | None


class KeyPathRules(NamedTuple):
    """How a place in settings or data is named. A key is from `names`, or else from `[keys]`."""

    #: By kind, a pattern that matches at an entry's start. Its groups are the steps of the key.
    names: Mapping[str, re.Pattern[bytes]]
    #: Kinds of list, whose items are named by a label, or else by an index.
    lists: frozenset[str]
    #: Kinds of entry whose key is repeated, so that a label tells them apart.
    labelled: frozenset[str]
    #: The keys whose value may be a label, best first, in lower case.
    labels: tuple[str, ...]


class Guards(NamedTuple):
    """Input that would crash the parser. Each pattern is listed under words for what it finds."""

    max_indent_levels: int | None
    #: Characters that open a level as indentation does, such as YAML's `-`.
    indent_markers: bytes
    #: A file that holds one of these is never parsed.
    refuse: Mapping[str, re.Pattern[bytes]]
    #: A file that holds one of these is parsed only in a worker.
    risky: Mapping[str, re.Pattern[bytes]]


class Treatment(NamedTuple):
    """How the node view presents a kind of node."""

    #: The style of the node's text (see `spacing`), or None for code.
    style: str | None = None
    #: True if the node is one token, whatever children the grammar gives it.
    is_atomic: bool = False
    #: A node of the kind that matches is one verbatim token instead.
    verbatim_when: re.Pattern[bytes] | None = None


PLAIN: Final = Treatment()


class _Treatments(dict[str, Treatment]):
    def __init__(self, *, guess: bool) -> None:
        self._guess = guess

    def __missing__(self, kind: str) -> Treatment:
        treatment = PLAIN
        if self._guess and "comment" in kind.lower():
            treatment = Treatment("comment", is_atomic=True)
        elif self._guess and _SUGGESTS_TEXT.search(kind.lower()):
            treatment = Treatment("verbatim")
        self[kind] = treatment
        return treatment


class Profile:
    """A language's tables, ready for look-up. Raises ValueError for a table it cannot use."""

    def __init__(self, name: str, table: Mapping[str, Any], conventions: Mapping[str, Any]) -> None:
        _check_keys(table)
        self.name = name
        #: The last profile in the chain of `extends`. A family shares its kinds of node.
        self.family: str = table.get("extends", name)
        #: The language's name in a response.
        self.reported_as: str = table.get("reported_as", name)
        self.masks = [Mask(*entry) for entry in table.get("masks", {}).items()]
        self.inner = [read_inner(*entry) for entry in table.get("inner", {}).items()]
        #: The kinds of token that may hold another language.
        self.hosts = frozenset(place[-1] for inner in self.inner for place in inner.places)
        self.is_notebook: bool = table.get("notebook", False)
        self.key_paths = _read_key_paths(table["key_paths"]) if "key_paths" in table else None
        self.parser: Mapping[str, str] = table.get("parser", {"pack": name})
        self.layout: str = table.get("layout", "unknown")
        self.incremental: bool = table.get("incremental", False)
        self.continuation: str | None = table.get("continuation")
        self.embedded = frozenset(table.get("embedded", ()))
        self.attached = frozenset(table.get("attached", ()))
        self.bodies = frozenset(table.get("bodies", ()))
        self.records = frozenset(table.get("records", ()))
        self.conventions = Conventions(conventions, table.get("conventions", {}))
        self.spaced = {kind: pattern(where) for kind, where in table.get("spaced", {}).items()}
        self.interchangeable = frozenset(table.get("interchangeable", ()))
        self.outline = frozenset(table.get("outline", ()))
        self.lexed = frozenset(table.get("lexed", ()))
        self.lexed_word = pattern(table["lexed_word"]) if "lexed_word" in table else None
        self.verbatim_before = frozenset(table.get("verbatim_before", ()))
        self.verbatim_after = {k: pattern(p) for k, p in table.get("verbatim_after", {}).items()}
        self.absorbs_space = pattern(table["absorbs_space"]) if "absorbs_space" in table else None
        self.follows_lines = pattern(table["follows_lines"]) if "follows_lines" in table else None
        self.exported = pattern(table["exported"]) if "exported" in table else None
        self.guards = _read_guards(table.get("guards", {}))
        #: True if `benches/nesting.py` has failed to crash this grammar past its guards, so that it
        #: may run in the caller's process.
        self.is_probed = False
        self.safe = read_rules(table.get("safe", {}))
        self.unsafe = read_rules(table.get("unsafe", {}))
        self.comments = read_comment_patterns(table.get("comments", {}))
        #: The pairs of operator characters that are one token; None if any pair may be.
        self.fused = frozenset(table["fused"].encode().split()) if "fused" in table else None
        self.second_opinion: str | None = table.get("second_opinion")
        self.treatments = _read_treatments(table, guess=self.layout == "unknown")
        #: The kinds that are comments, or may hold one that the grammar does not see.
        self.comment_holders = self.lexed.union(table.get("tokens", {}).get("comment", ()))
        self.namings = _read_namings(table)
        self._binding_table = table.get("bindings", {})
        self.has_definitions = bool(table.get("definitions"))
        self.blanks_may_count = bool(
            self.layout == "unknown" or self.verbatim_before or self.verbatim_after
        )
        self.columns_matter = self.layout in ("indented", "unknown")
        self.order = read_order(table.get("order", {}))
        self._style_tables = table.get("style", {})
        self._module_table = table.get("modules", {})
        self._interface_table = table.get("interface", {})
        self._color_table = table.get("colors", {})

    @cached_property
    def style(self) -> StyleRules:
        """The `[style]` rules. They are read on demand, since a plain diff does not need them."""
        return StyleRules(self._style_tables)

    @cached_property
    def colors(self) -> ColorRules:
        return ColorRules(self._color_table)

    @cached_property
    def modules(self) -> ModuleRules:
        return ModuleRules(self._module_table)

    @cached_property
    def interface(self) -> "InterfaceRules":
        from hostlib.syntax.interface import InterfaceRules  # A plain diff has no use for it.

        return InterfaceRules(self._interface_table)

    @cached_property
    def bindings(self) -> Bindings:
        return read_bindings(self._binding_table)

    def read_lazy_tables(self) -> None:
        """Read the tables that otherwise wait for their first use, so that a bad one raises now."""
        for name in ("style", "bindings", "modules", "colors", "interface"):
            getattr(self, name)


def _check_keys(table: Mapping[str, Any]) -> None:
    check_table(table, _TYPES, "the profile")
    check_table(table.get("parser", {}), _PARSER_TYPES, "[parser]")
    for key, choices in (("layout", _LAYOUTS), ("second_opinion", _SECOND_OPINIONS)):
        if table.get(key, choices[0]) not in choices:
            raise ValueError(f"'{key}' must be one of {', '.join(choices)}")


def _read_treatments(table: Mapping[str, Any], *, guess: bool) -> dict[str, Treatment]:
    treatments = _Treatments(guess=guess)
    for section in ("tokens", "text"):
        for style, kinds in table.get(section, {}).items():
            if style not in STYLES or not isinstance(kinds, list):
                raise ValueError(f"'{section}.{style}' must list kinds, in one of {sorted(STYLES)}")
            treatments.update(dict.fromkeys(kinds, Treatment(style, section == "tokens")))
    for kind, source in table.get("when", {}).items():
        treatments[kind] = treatments[kind]._replace(verbatim_when=pattern(source))
    return treatments


def _read_namings(table: Mapping[str, Any]) -> dict[str, list[Naming]]:
    """For each kind, the ways to name it: as a definition first, then as a key."""
    namings: dict[str, list[Naming]] = {}
    for kind, entry in table.get("definitions", {}).items():
        for each in entry if isinstance(entry, list) else [entry]:
            fields = {"is": each} if isinstance(each, str) else each
            when = pattern(fields["when"]) if "when" in fields else None
            naming = Naming(_paths(fields.get("name", "name")), fields["is"], when)
            namings.setdefault(kind, []).append(naming)
    for kind, path in table.get("keys", {}).items():
        namings.setdefault(kind, []).append(Naming(_paths(path), None, None))
    return namings


def _read_guards(table: Mapping[str, Any]) -> Guards:
    check_table(table, _GUARD_TYPES, "[guards]")
    return Guards(
        max_indent_levels=table.get("max_indent_levels"),
        indent_markers=table.get("indent_markers", "").encode(),
        refuse={what: pattern(source) for what, source in table.get("refuse", {}).items()},
        risky={what: pattern(source) for what, source in table.get("risky", {}).items()},
    )


def _read_key_paths(table: Mapping[str, Any]) -> KeyPathRules:
    check_table(table, _KEY_PATH_TYPES, "[key_paths]")
    return KeyPathRules(
        names={kind: pattern(source) for kind, source in table.get("names", {}).items()},
        lists=frozenset(table.get("lists", "").split()),
        labelled=frozenset(table.get("labelled", "").split()),
        labels=tuple(table.get("labels", "name id key").lower().split()),
    )


def _paths(source: str) -> tuple[tuple[str, ...], ...]:
    return tuple(tuple(path.split()) for path in source.split("|"))
