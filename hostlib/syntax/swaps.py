"""One name replaced by another: how each is used, and whether it is bound there."""

from collections.abc import Iterator
from functools import cache, cached_property
from typing import Final, Literal, NamedTuple

import tree_sitter

from hostlib.syntax.definitions import TYPES, Definition
from hostlib.syntax.names import CALLABLES, name_range, naming_of
from hostlib.syntax.node import Node, SyntaxTree, split_words
from hostlib.syntax.source import Range

#: By itself, after a dot, or as the label of an argument.
Role = Literal["plain", "member", "label"]
#: Who can use a name: one function, any file, or whatever has an object of its type.
Reach = Literal["local", "module", "member"]

_TYPES: Final = (*TYPES, "type")
# These are named after something that is defined elsewhere, or by a title.
_NOT_BINDING: Final = ("impl", "rule", "section", "test")


class Binding(NamedTuple):
    reach: Reach
    #: Where a local name holds, in the after text.
    scope: Range
    #: It is the name of a function, a class or the like, and not of a variable.
    is_definition: bool
    #: The definitions that hold it.
    owners: tuple[str, ...]


class Swap(NamedTuple):
    old: str
    new: str
    #: Where it is in the after text.
    offset: int
    role: Role
    #: The word before a member's dot.
    qualifier: str
    #: The words of the import that the name or its qualifier comes from, if there is one.
    imported_by: frozenset[str] | None
    #: Set if a name is bound here, and the new one takes the old one's place in the whole scope.
    binding: Binding | None
    #: Languages of two families share no names.
    family: str


class Swaps:
    """Reads the swaps of one file."""

    def __init__(self, old: SyntaxTree, new: SyntaxTree) -> None:
        self._old, self._new = old, new
        self._bindings, self._conventions = new.profile.bindings, new.profile.conventions
        self._is_used = cache(self._find_use)

    def at(self, old: Node, new: Node, around: list[Definition]) -> Swap:
        """For two tokens that are names. `around` are the definitions that hold the new one."""
        assert old.raw and new.raw
        role, qualifier = self._role(self._new, new.raw)
        old_name, new_name = (node.key.decode(errors="replace") for node in (old, new))
        binding = self._definition(new, around) or self._variable(old, new, around, role, qualifier)
        return Swap(
            *(old_name, new_name, self._new.source.file_range((new.start, new.end))[0], role),
            qualifier.decode(errors="replace"),
            self._imports.get(qualifier or new.key),
            binding and binding._replace(scope=self._new.source.file_range(binding.scope)),
            self._new.profile.family,
        )

    def _role(self, tree: SyntaxTree, raw: tree_sitter.Node) -> tuple[Role, bytes]:
        start, parent = raw.start_byte, raw.parent
        if parent and self._bindings.labels.hold(raw, parent):
            return "label", b""
        may_be_member = tree.text.endswith((b".", b">", b":"), 0, start)
        found = may_be_member and self._conventions.qualifier.search(
            tree.text, max(start - 80, 0), start
        )
        return ("member", found[1]) if found else ("plain", b"")

    def _definition(self, new: Node, around: list[Definition]) -> Binding | None:
        if not around or around[-1].category in _NOT_BINDING:
            return None
        *holders, named = around
        is_its_name = named.name_range[0] <= new.start < named.name_range[1]
        if not (is_its_name and named.name.encode().endswith(new.key)):
            return None
        owners = tuple(holder.name for holder in holders)
        if holders and holders[-1].category in CALLABLES:
            return Binding("local", holders[-1].raw.byte_range, True, owners)
        is_member = named.category == "method" or named.name.encode() != new.key
        is_member |= bool(holders) and holders[-1].category in _TYPES
        return Binding("member" if is_member else "module", (0, 0), True, owners)

    def _variable(
        self, old: Node, new: Node, around: list[Definition], role: Role, qualifier: bytes
    ) -> Binding | None:
        assert old.raw and new.raw
        is_field = role == "member" and bool(self._conventions.own_object.fullmatch(qualifier))
        bound = new.raw.parent if is_field else new.raw
        # Some grammars name a function by its whole head, parameters and all.
        head = around[-1].name_range if around and around[-1].category in CALLABLES else (0, 0)
        is_parameter = new.start < head[1] and b"(" in self._new.text[head[0] : new.start]
        if not (is_parameter or (bound and self._bindings.binds(bound))):
            return None
        is_shared = is_field or new.kind in self._bindings.shared
        old_scope, scope = (self._scope(node, is_shared=is_shared) for node in (old, new))
        # Otherwise two variables were merged, or one was split in two.
        if self._is_used(self._new, scope, old.key, old.kind, role) or self._is_used(
            self._old, old_scope, new.key, new.kind, role
        ):
            return None
        owners = tuple(holder.name for holder in around)
        if scope != (0, len(self._new.text)) and not is_shared:
            is_in_type = bool(around) and around[-1].category in _TYPES
            if not (is_in_type and around[-1].raw.byte_range == scope):
                return Binding("local", scope, False, owners)
        is_member = is_field or any(holder.category in _TYPES for holder in around)
        return Binding("member" if is_member else "module", scope, False, owners)

    def _scope(self, node: Node, *, is_shared: bool) -> Range:
        """The innermost function or type. For a shared name, the innermost type."""
        profile, raw = node.tree.profile, node.raw
        while raw and (raw := raw.parent):
            naming = naming_of(node.tree, raw)
            category = naming.category if naming else None
            is_local = category in CALLABLES or raw.type in profile.bindings.scopes
            if (category in _TYPES or (is_local and not is_shared)) and (
                name_range(node.tree, raw) != (node.start, node.end)
            ):
                return raw.byte_range
        return 0, len(node.tree.text)

    def _find_use(self, tree: SyntaxTree, scope: Range, name: bytes, kind: str, role: Role) -> bool:
        return any(
            raw.type == kind and self._role(tree, raw)[0] == role
            for raw in _tokens(tree, scope, name)
        )

    @cached_property
    def _imports(self) -> dict[bytes, frozenset[str]]:
        """For each word in an import, the words of all the imports that hold it."""
        found: dict[bytes, frozenset[str]] = {}
        text = self._new.text
        for raw in self._new.raw_root.named_children:
            if self._conventions.import_statement.match(text, *raw.byte_range):
                words = split_words(text[slice(*raw.byte_range)])
                decoded = frozenset(word.decode(errors="replace") for word in words)
                found.update(dict.fromkeys(words, decoded))
        return found


def is_name(node: Node) -> bool:
    conventions = node.tree.profile.conventions
    return (
        node.style == "code"
        and node.raw is not None
        and bool(
            conventions.name_kinds.search(node.kind.encode())
            and conventions.name.fullmatch(node.key)
        )
    )


def _tokens(tree: SyntaxTree, scope: Range, name: bytes) -> Iterator[tree_sitter.Node]:
    """The leaves in a range that are just this name, and so not a word in a string or a comment."""
    start, end = scope
    while (start := tree.text.find(name, start, end)) >= 0:
        place = start, start + len(name)
        raw = tree.raw_root.descendant_for_byte_range(*place)
        if raw and raw.byte_range == place:
            yield raw
        start += len(name)
