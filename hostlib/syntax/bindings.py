"""Where a language binds a name, as a profile's `[bindings]` table says."""

from collections.abc import Mapping
from typing import Final

import tree_sitter

from hostlib.lazy import regex
from hostlib.records import NamedTuple
from hostlib.syntax.tables import check_table

_PLACE: Final = regex(r"(?:(\w+)>)?(\w+)(?:\.(\w+)|:(\w+))?(?:/(.+))?")


class _Condition(NamedTuple):
    """What a place requires besides the parent's kind. An empty string requires nothing."""

    grandparent: str
    step: str
    own_kind: str
    following: str


class PlaceSet:
    """A set of positions in a tree, parsed from words such as `assignment.left`.

    Each word describes a node's parent: `kind` for any child of it, `kind.field`, `kind.0` for the
    first named child, or `kind:child` for a child of some kind. A prefix such as `arguments>` names
    the parent of `kind`, and a suffix such as `/<-` the token that must come next.
    """

    def __init__(self, source: str) -> None:
        self._by_kind: dict[str, list[_Condition]] = {}
        for word in source.split():
            if not (found := _PLACE.fullmatch(word)):
                raise ValueError(f"bad place '{word}'")
            grandparent, kind, *rest = found.groups("")
            self._by_kind.setdefault(kind, []).append(_Condition(grandparent, *rest))

    def __bool__(self) -> bool:
        return bool(self._by_kind)

    def hold(self, raw: tree_sitter.Node, parent: tree_sitter.Node) -> bool:
        """True if `raw`, a child of `parent`, stands in one of the places."""
        for grandparent, step, own_kind, following in self._by_kind.get(parent.type, ()):
            if step == "0":
                fits = parent.named_child(0) == raw
            else:
                fits = not step or raw in parent.children_by_field_name(step)
            if (
                fits
                and own_kind in ("", raw.type)
                and (not following or _kind(raw.next_sibling) == following)
                and (not grandparent or _kind(parent.parent) == grandparent)
            ):
                return True
        return False


class Bindings(NamedTuple):
    #: Where a name, or a pattern of names, is bound.
    declares: PlaceSet
    #: The nodes that may lie between such a place and the name, such as the tuple in `a, b = f()`.
    patterns: PlaceSet
    #: Where a field is made by setting it, as in `self.size = 1`.
    sets: PlaceSet
    #: Where a name is bound unless an enclosing block already binds it, as by `size = 1` in Ruby.
    assigns: PlaceSet
    #: Where a name is declared to belong to an outer scope, as by `global size`.
    outer: PlaceSet
    #: Where a name is bound for the whole file, as a C enum's constants are.
    file_wide: PlaceSet
    #: Where a name is bound for the whole function and not for its block, as by `var`.
    function_wide: PlaceSet
    #: Where a name is bound, but hidden from nested functions, as a variable is in Ruby.
    local_only: PlaceSet
    #: Where a definition only adds to the thing that it names, as Swift's `extension` does.
    reopens: PlaceSet
    #: Where a name stands for a parameter or a field of what is called, as in `f(size=1)`.
    keywords: PlaceSet
    #: Where a name refers to nothing that can be followed, as in `break outer`.
    labels: PlaceSet
    #: Where a name is a variable and a key at once, as in `{size}`.
    shorthands: PlaceSet
    #: Where a name has a namespace of its own: a Rust field does not clash with a method.
    apart: PlaceSet
    #: Where `this` is an object of no named type.
    objects: PlaceSet
    #: Kinds of function that are no definitions, such as lambdas.
    scopes: frozenset[str]
    #: Kinds of block that limit a name's scope inside a function.
    blocks: frozenset[str]
    #: Kinds of scope in which a name can be used above the place that binds it.
    hoists: frozenset[str]
    #: Kinds of name that are never variables, but always members or keys.
    members: frozenset[str]
    #: Kinds of name that are one variable throughout a class or a file, wherever they are set.
    shared: frozenset[str]


def read_bindings(table: Mapping[str, str]) -> Bindings:
    check_table(table, dict.fromkeys(Bindings._fields, str), "[bindings]")
    return Bindings._make(
        PlaceSet(table.get(key, "")) if form is PlaceSet else frozenset(table.get(key, "").split())
        for key, form in Bindings.__annotations__.items()
    )


def _kind(raw: tree_sitter.Node | None) -> str | None:
    return raw.type if raw else None
