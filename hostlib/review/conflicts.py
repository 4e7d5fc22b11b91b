"""A conflict in words: which definitions each side changed."""

from typing import Final

from hostlib.records import replace
from hostlib.review.results.review import Conflict, FileReview

_NAMED_DEFINITIONS: Final = 8


def with_conflict(
    file: FileReview, ours: FileReview | None, theirs: FileReview | None
) -> FileReview:
    our_names, their_names = _definitions(ours), _definitions(theirs)
    both = _overlapping(our_names, their_names) + _overlapping(their_names, our_names)
    conflict = Conflict(
        ours=ours and replace(ours, side="ours"),
        theirs=theirs and replace(theirs, side="theirs"),
        both_changed=tuple(dict.fromkeys(both)),
    )
    remark = "; ".join(filter(None, (_in_words(conflict), file.remark)))
    return replace(file, conflict=conflict, remark=remark or None)


def _in_words(conflict: Conflict) -> str:
    """Describe a conflict, as in "both sides changed total; only ours changed tax"."""
    both = set(conflict.both_changed)
    parts = [f"both sides changed {_listed(list(conflict.both_changed))}"] if both else []
    for name, side in (("ours", conflict.ours), ("theirs", conflict.theirs)):
        if side is None:
            parts.append(f"{name} has no such file")
        elif side.status != "modified":
            parts.append(f"{name} {side.status} the file")
        elif own := [each for each in _definitions(side) if each not in both]:
            parts.append(f"only {name} changed {_listed(own)}")
    return "; ".join(parts)


def _definitions(side: FileReview | None) -> list[str]:
    return list(dict.fromkeys(filter(None, (n.definition for n in side.notes)))) if side else []


def _overlapping(names: list[str], others: list[str]) -> list[str]:
    """The `names` that are in `others` or inside one of them, as `Cart.total` is inside `Cart`."""
    wanted = set(others)
    return [
        name
        for name in names
        if any(name[:end] in wanted for end, char in enumerate(f"{name}.") if char == ".")
    ]


def _listed(names: list[str]) -> str:
    more = len(names) - _NAMED_DEFINITIONS
    return ", ".join(names[:_NAMED_DEFINITIONS]) + (f" and {more:,} more" if more > 0 else "")
