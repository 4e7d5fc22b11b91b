"""Finding renames among swaps, which are the changes that replace one name with another.

A rename swaps the name of a definition or a variable, along with the uses that refer to it. Calling
`md5` in place of `sha256` is no rename, however often it is done, and even if something else called
`sha256` is renamed in the same change.
"""

from collections import defaultdict
from collections.abc import Sequence

from hostlib.diff.result import Span
from hostlib.records import NamedTuple
from hostlib.review.analysis.file import Analysis
from hostlib.review.results.review import Rename
from hostlib.syntax.modules import Address
from hostlib.syntax.swaps import Binding, Swap


class _SwapSite(NamedTuple):
    swap: Swap
    span: Span


class _Entity:
    """A definition or a variable whose name was swapped where it is bound."""

    def __init__(self, binding: Binding) -> None:
        self.binding = binding
        self.binders: list[_SwapSite] = []
        self.uses: list[_SwapSite] = []
        self.is_clashing = False

    @property
    def is_renamed(self) -> bool:
        # A variable needs a renamed use too. One that nothing reads may be a setting, such as
        # `DEBUG = True`, and to rename that is a real edit.
        return not self.is_clashing and (self.binding.is_definition or bool(self.uses))


class Renames:
    def __init__(self, analyses: Sequence[Analysis]) -> None:
        self.found: list[Rename] = []
        #: The after spans of swaps that look like a rename, but change what some name refers to.
        self.clashes: set[Span] = set()
        self._indexes: dict[Span | None, int] = {}
        by_names = defaultdict(list)
        for analysis in analyses:
            for facts, change in zip(analysis.facts, analysis.diff.changes, strict=False):
                if (swap := facts.swap) and change.after:
                    by_names[swap.old, swap.new].append(_SwapSite(swap, change.after))
        for (old, new), places in by_names.items():
            self._add(old, new, _Entities(places).all)

    def index_at(self, span: Span | None) -> int | None:
        """The rename that the change with this after span is a part of."""
        return self._indexes.get(span)

    def _add(self, old: str, new: str, entities: list[_Entity]) -> None:
        spans = []
        for entity in entities:
            for swap, span in (*entity.binders, *entity.uses):
                if entity.is_clashing or swap.is_clashing:
                    self.clashes.add(span)
                elif entity.is_renamed or entity.binding.is_local:
                    spans.append(span)
        if renamed := [entity for entity in entities if entity.is_renamed]:
            first = max(renamed, key=lambda entity: entity.binding.is_definition)
            self._indexes.update(dict.fromkeys(spans, len(self.found)))
            addresses = frozenset(
                (swap.family, address)
                for entity in renamed
                for swap, _ in (*entity.binders, *entity.uses)
                for address in (*swap.addresses[0], *entity.binding.addresses[0])
            )
            self.found.append(
                Rename(
                    old_name=old,
                    new_name=new,
                    count=len(spans),
                    span=first.binders[0].span,
                    old_addresses=addresses,
                )
            )


class _Entities:
    """Sorts the swaps of one old name for one new name by the entity that they refer to."""

    def __init__(self, places: list[_SwapSite]) -> None:
        self.all: list[_Entity] = []
        #: For each side, the entity at each language family and address.
        self._at: tuple[dict[tuple[str, Address], _Entity], ...] = {}, {}
        imports, uses = [], []
        for place in places:
            if not (binding := place.swap.binding):
                uses.append(place)
            elif binding.is_import:
                imports.append(place)
            else:
                self._bind(place, binding)
        self._follow_imports(imports)
        for place in (*imports, *uses):
            self._use(place)

    def _bind(self, place: _SwapSite, binding: Binding) -> None:
        old, new = self._referents(place)
        if old and old is new:
            entity = old
        else:
            entity = _Entity(binding)
            self.all.append(entity)
            # Two entities were merged under one name, or one was split into two.
            for other in filter(None, (old, new)):
                other.is_clashing = entity.is_clashing = True
        entity.binders.append(place)
        entity.is_clashing |= place.swap.is_clashing
        self._register(entity, place.swap.family, binding)

    def _register(self, entity: _Entity, family: str, binding: Binding) -> None:
        for at, addresses in zip(self._at, binding.addresses, strict=True):
            for address in addresses:
                at.setdefault((family, address), entity)

    def _follow_imports(self, imports: list[_SwapSite]) -> None:
        """Register an entity under each file that imports it, so that re-exports are followed."""
        waiting = defaultdict(list)
        for place in imports:
            for address in place.swap.addresses[1]:
                waiting[place.swap.family, address].append(place)
        reached = [key for key in waiting if key in self._at[1]]
        for key in reached:  # The loop appends to this list.
            for place in waiting.pop(key, ()):
                old, new = self._referents(place)
                swap = place.swap
                if old and old is new and swap.binding:
                    self._register(old, swap.family, swap.binding)
                    reached += [(swap.family, each) for each in swap.binding.addresses[1]]

    def _use(self, place: _SwapSite) -> None:
        old, new = self._referents(place)
        if old and old is new:
            old.uses.append(place)
        elif old and old.binders[0].span.path == place.span.path:
            # The new name means something else here, as when an inner variable has it.
            old.uses.append(place)
            old.is_clashing = True

    def _referents(self, place: _SwapSite) -> list[_Entity | None]:
        """What the old name referred to, and what the new one does."""
        family = place.swap.family
        return [
            next((at[family, each] for each in addresses if (family, each) in at), None)
            for at, addresses in zip(self._at, place.swap.addresses, strict=True)
        ]
