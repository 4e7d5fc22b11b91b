"""One name replaced by another: what each refers to, and whether it is bound there."""

from collections.abc import Callable
from functools import cache

from hostlib.records import NamedTuple
from hostlib.syntax.modules import Address, Addresses
from hostlib.syntax.node import Node, SyntaxTree
from hostlib.syntax.references import References
from hostlib.syntax.scopes import Binder
from hostlib.syntax.source import Range


class Binding(NamedTuple):
    """The thing that a swap renames, if the swapped token binds its name on both sides."""

    #: For each side, every address by which a use may refer to the thing.
    addresses: tuple[Addresses, Addresses]
    #: The thing is a function, a class or the like, and not a variable.
    is_definition: bool
    #: The thing is local to one function.
    is_local: bool
    #: The name is imported, and so is renamed only if the thing that it imports is.
    is_import: bool


class Swap(NamedTuple):
    """An edit that replaces the name `old` by the name `new`."""

    old: str
    new: str
    #: The language's `Profile.family`. Names of different families never refer to one thing.
    family: str
    #: For each side, the addresses of what the name may refer to.
    addresses: tuple[Addresses, Addresses]
    binding: Binding | None
    #: The edit is more than a rename: a use keeps the old name, or the new one was already taken.
    #: So two variables were merged or exchanged, or one was split in two.
    is_clashing: bool


class Swaps:
    """Reads the swaps of one file, or of one block in it."""

    def __init__(
        self,
        trees: tuple[SyntaxTree, SyntaxTree],
        paths: tuple[str, str],
        is_edited: Callable[[Range | None, Range | None], bool],
    ) -> None:
        """`is_edited` is given a range of the before side, or else one of the after side."""
        self._sides = [References(*each) for each in zip(trees, paths, strict=True)]
        self._profile, self._is_edited = trees[1].profile, is_edited
        self._kept = cache(self._find_kept)

    def at(self, old: Node, new: Node) -> Swap | None:
        """The swap between two name tokens, or None if what they refer to is unknown."""
        assert old.raw and new.raw
        (before, after), tokens = self._sides, (old.raw, new.raw)
        addresses = before.meaning(old.raw).addresses, after.meaning(new.raw).addresses
        # `{size}` -> `{count}` also changes a key.
        if not all(addresses) or any(map(References.is_shorthand, self._sides, tokens)):
            return None
        binding, is_clashing = None, False
        if (gone := before.binder(old.raw)) and (added := after.binder(new.raw)):
            if _imports_another_thing(gone, added):
                return None
            binding = self._binding(gone, added)
            is_clashing |= before.is_bound_beside(gone, new.key)
            is_clashing |= after.is_bound_beside(added, old.key)
        for side, node in enumerate((old, new)):
            own = addresses[side] + (binding.addresses[side] if binding else ())
            is_clashing |= not self._kept(side, node.key).isdisjoint(own)
        old_name, new_name = (node.key.decode(errors="replace") for node in (old, new))
        return Swap(
            old=old_name,
            new=new_name,
            family=self._profile.family,
            addresses=addresses,
            binding=binding,
            is_clashing=is_clashing,
        )

    def _binding(self, old: Binder, new: Binder) -> Binding:
        before, after = self._sides
        return Binding(
            addresses=(tuple(before.addresses_of(old)), tuple(after.addresses_of(new))),
            is_definition=old.role == new.role == "definition",
            is_local=new.scope.is_local,
            is_import=any(each.imported and not each.imported.is_alias for each in (old, new)),
        )

    def _find_kept(self, side: int, name: bytes) -> set[Address]:
        """The addresses that a name's unedited tokens refer to, on one side."""
        references = self._sides[side]

        def is_edited(place: Range) -> bool:
            return self._is_edited(place, None) if side == 0 else self._is_edited(None, place)

        return {
            address
            for token in references.scopes.tokens(name)
            if not is_edited(token.byte_range)
            for address in references.meaning(token).addresses
        }


def _imports_another_thing(old: Binder, new: Binder) -> bool:
    """True for `import md5 from "md5"` that became `import sha1 from "sha1"`."""
    if not (old.imported and new.imported and old.imported.is_alias):
        return False
    return old.imported.target != new.imported.target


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
