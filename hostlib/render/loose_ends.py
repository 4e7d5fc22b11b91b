"""Loose ends and changes to the interface, in the words that the formats share."""

from collections import defaultdict
from collections.abc import Iterable
from typing import Final

from hostlib.records import NamedTuple
from hostlib.render.text import count
from hostlib.review.results.findings import InterfaceChange, LooseEnd
from hostlib.review.results.review import Review

_MAX_PLACES: Final = 30
_MAX_NEW_NAMES: Final = 30


class LooseEndEntry(NamedTuple):
    """The loose ends that share a message and a cause, which are printed as one item."""

    ends: list[LooseEnd]

    @property
    def message(self) -> str:
        """The shared message. It quotes the files, and is not inert."""
        return self.ends[0].message

    def places(self, most: int = _MAX_PLACES) -> str:
        """Return the places, such as "a.py:3, 9; b.py:1". The text is not inert."""
        lines: dict[str, list[str]] = defaultdict(list)
        for each in self.ends[:most]:
            lines[each.path].append(str(each.line))
        more = [f"and {count(len(self.ends) - most, 'more place')}"] if self.ends[most:] else []
        return "; ".join([*(f"{path}:{', '.join(own)}" for path, own in lines.items()), *more])


def loose_end_entries(ends: Iterable[LooseEnd]) -> list[LooseEndEntry]:
    """Collect loose ends by message and cause. Broken uses and calls come before twins."""
    by_message = defaultdict(list)
    for each in sorted(ends, key=lambda each: each.kind == "twin"):
        by_message[each.message, each.cause].append(each)
    return list(map(LooseEndEntry, by_message.values()))


def interface_lines(review: Review) -> list[tuple[str, str]]:
    """Return each interface change's effect on callers, and a sentence that is not yet inert."""
    lines = [_interface_line(each) for each in review.interface if each.kind != "added"]
    if added := [f"`{each.name}`" for each in review.interface if each.kind == "added"]:
        more = [f"and {len(added) - _MAX_NEW_NAMES:,} more"] if added[_MAX_NEW_NAMES:] else []
        lines.append(("new", ", ".join(added[:_MAX_NEW_NAMES] + more)))
    return lines


def _interface_line(change: InterfaceChange) -> tuple[str, str]:
    effect = {True: "breaks callers", None: "may break callers", False: "compatible"}[change.breaks]
    return effect, f"{change.summary} (`{change.path}:{change.line}`)"
