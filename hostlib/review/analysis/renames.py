"""Which swapped names are renames: a definition or a variable, with the uses that refer to it.

Calling `md5` in place of `sha256` is none, however often it is done. Nor is it a part of one if
something else of that name is renamed in the same change.
"""

from collections import defaultdict
from collections.abc import Sequence

from hostlib.diff.result import Span
from hostlib.records import NamedTuple
from hostlib.review.analysis.file import Analysis
from hostlib.review.results.review import Rename
from hostlib.syntax.modules import Address
from hostlib.syntax.swaps import Binding, Swap


class _Place(NamedTuple):
    swap: Swap
    span: Span


class _Thing:
    """Something whose name was swapped where it is bound."""

    def __init__(self, binding: Binding) -> None:
        self.binding = binding
        self.binders: list[_Place] = []
        self.uses: list[_Place] = []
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
            for known, change in zip(analysis.known, analysis.diff.changes, strict=False):
                if (swap := known.swap) and change.after:
                    by_names[swap.old, swap.new].append(_Place(swap, change.after))
        for (old, new), places in by_names.items():
            self._add(old, new, _Things(places).all)

    def index_at(self, span: Span | None) -> int | None:
        """The rename that the change with this after span is a part of."""
        return self._indexes.get(span)

    def _add(self, old: str, new: str, things: list[_Thing]) -> None:
        spans = []
        for thing in things:
            for swap, span in (*thing.binders, *thing.uses):
                if thing.is_clashing or swap.is_clashing:
                    self.clashes.add(span)
                elif thing.is_renamed or thing.binding.is_local:
                    spans.append(span)
        if renamed := [thing for thing in things if thing.is_renamed]:
            first = max(renamed, key=lambda thing: thing.binding.is_definition)
            self._indexes.update(dict.fromkeys(spans, len(self.found)))
            addresses = frozenset(
                (swap.family, address)
                for thing in renamed
                for swap, _ in (*thing.binders, *thing.uses)
                for address in (*swap.addresses[0], *thing.binding.addresses[0])
            )
            self.found.append(Rename(old, new, len(spans), first.binders[0].span, addresses))


class _Things:
    """Sorts the places that swap one name for one other by what they refer to."""

    def __init__(self, places: list[_Place]) -> None:
        self.all: list[_Thing] = []
        #: Of each side, by family and address.
        self._at: tuple[dict[tuple[str, Address], _Thing], ...] = {}, {}
        imports, uses = [], []
        for place in places:
            if not (binding := place.swap.binding):
                uses.append(place)
            elif binding.is_import:
                imports.append(place)
            else:
                self._bind(place, binding)
        self._follow(imports)
        for place in (*imports, *uses):
            self._use(place)

    def _bind(self, place: _Place, binding: Binding) -> None:
        old, new = self._referents(place)
        if not (thing := old if old is new else None):
            self.all.append(thing := _Thing(binding))
            # Two things now have one name, or one has two.
            for other in filter(None, (old, new)):
                other.is_clashing = thing.is_clashing = True
        thing.binders.append(place)
        thing.is_clashing |= place.swap.is_clashing
        self._publish(thing, place.swap.family, binding)

    def _publish(self, thing: _Thing, family: str, binding: Binding) -> None:
        for at, addresses in zip(self._at, binding.addresses, strict=True):
            for address in addresses:
                at.setdefault((family, address), thing)

    def _follow(self, imports: list[_Place]) -> None:
        """Let others import a thing from any file that imports it, as from a package's index."""
        waiting = defaultdict(list)
        for place in imports:
            for address in place.swap.addresses[1]:
                waiting[place.swap.family, address].append(place)
        reached = [key for key in waiting if key in self._at[1]]
        for key in reached:  # It grows meanwhile.
            for place in waiting.pop(key, ()):
                (old, new), (swap, _) = self._referents(place), place
                if old and old is new and swap.binding:
                    self._publish(old, swap.family, swap.binding)
                    reached += [(swap.family, each) for each in swap.binding.addresses[1]]

    def _use(self, place: _Place) -> None:
        old, new = self._referents(place)
        if old and old is new:
            old.uses.append(place)
        elif old and old.binders[0].span.path == place.span.path:
            # The new name means something else here, as when an inner variable has it.
            old.uses.append(place)
            old.is_clashing = True

    def _referents(self, place: _Place) -> list[_Thing | None]:
        """What the old name referred to, and what the new one does."""
        family = place.swap.family
        return [
            next((at[family, each] for each in addresses if (family, each) in at), None)
            for at, addresses in zip(self._at, place.swap.addresses, strict=True)
        ]
