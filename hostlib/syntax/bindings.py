"""Where a language binds a name, as a profile's `[bindings]` table says."""

from collections.abc import Mapping
from typing import NamedTuple

import tree_sitter


class Places:
    """Positions in a tree. Each is `kind`, `kind.field` or `kind.0`, for the first named child.

    A suffix such as `/<-` names the token that must come next.
    """

    def __init__(self, source: str) -> None:
        self._by_kind: dict[str, list[tuple[str, str]]] = {}
        for word in source.split():
            place, _, following = word.partition("/")
            kind, _, step = place.partition(".")
            self._by_kind.setdefault(kind, []).append((step, following))

    def hold(self, raw: tree_sitter.Node, parent: tree_sitter.Node) -> bool:
        for step, following in self._by_kind.get(parent.type, ()):
            if step == "0":
                fits = parent.named_child(0) == raw
            else:
                fits = not step or raw in parent.children_by_field_name(step)
            if fits and (not following or _next_kind(raw) == following):
                return True
        return False


class Bindings(NamedTuple):
    #: Where a name, or a pattern of names, is bound.
    declares: Places
    #: The nodes that may stand between such a place and the name, as the tuple does in `a, b =
    #: f()`.
    patterns: Places
    #: Where a name is no use of a variable, as `size` is none in `f(size=1)`.
    labels: Places
    #: Kinds that hold local names, besides the definitions of functions.
    scopes: frozenset[str]
    #: Kinds of name that are one variable throughout a file, wherever they are set.
    shared: frozenset[str]

    def binds(self, raw: tree_sitter.Node) -> bool:
        while parent := raw.parent:
            if self.declares.hold(raw, parent):
                return True
            if not self.patterns.hold(raw, parent):
                break
            raw = parent
        return False


def read_bindings(table: Mapping[str, str]) -> Bindings:
    if unknown := table.keys() - set(Bindings._fields):
        raise ValueError(f"unknown key 'bindings.{min(unknown)}'")
    declares, patterns, labels, scopes, shared = (table.get(key, "") for key in Bindings._fields)
    return Bindings(
        *(Places(declares), Places(patterns), Places(labels)),
        *(frozenset(scopes.split()), frozenset(shared.split())),
    )


def _next_kind(raw: tree_sitter.Node) -> str | None:
    following = raw.next_sibling
    return following.type if following else None
