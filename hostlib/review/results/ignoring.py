"""Choosing the kinds of change that a review shows, or writes as a patch. No verdict changes."""

from collections import Counter
from collections.abc import Iterator, Sequence
from typing import Final, get_args

from hostlib.diff.result import ASPECTS, Aspect
from hostlib.errors import HostlibError
from hostlib.lazy import regex
from hostlib.records import replace
from hostlib.review.results.review import (
    Choice,
    FileReview,
    GroupKind,
    LeftOut,
    LeftOutReason,
    Review,
)

_KINDS: Final = tuple(dict.fromkeys(("formatting", *ASPECTS, *get_args(GroupKind))))
_GROUP_NUMBER: Final = regex(r"[Gg]?([1-9][0-9]{0,8})")

#: A kind's name, or a group's number as 2, "2" or "G2".
Kinds = Sequence[str | int]


def checked_choice(ignore: Kinds, only: Kinds | None = None) -> Choice:
    if only is not None and not only:
        raise HostlibError("invalid_parameter", "only must name at least one kind of change")
    return Choice(None if only is None else _checked("only", only), _checked("ignore", ignore))


def _checked(parameter: str, names: Kinds) -> frozenset[str]:
    choices = f"{', '.join(_KINDS)}, or a group's number"
    if isinstance(names, str) or not isinstance(names, Sequence):
        raise HostlibError("invalid_parameter", f"{parameter} must be a list of some of {choices}")
    found, action = set(), "cannot ignore" if parameter == "ignore" else "cannot keep only"
    for name in map(str, names):
        number = _GROUP_NUMBER.fullmatch(name)
        if not (number or name in _KINDS):
            cause = f"{action} {name!r}: the kinds are {choices}"
            raise HostlibError("invalid_parameter", cause)
        found.add(f"G{number[1]}" if number else name)
    return frozenset(found)


def ignoring(review: Review, ignore: Kinds, only: Kinds | None = None) -> Review:
    """Return the review with a choice of what to show.

    The other changes stay in the result. Views leave them unmarked, and `left_out` counts them.
    """
    choice = checked_choice(ignore, only)
    if choice == Choice():
        return review
    for name in sorted(choice.ignored.union(choice.only or ()).difference(_KINDS)):
        if int(name[1:]) > len(review.groups):
            cause = f"there is no group {name}: the review has {len(review.groups):,}"
            raise HostlibError("invalid_parameter", cause)
    review = replace(review, choice=choice)
    counts = Counter(reason for file in review.files for reason in _reasons(review, file))
    more = (
        LeftOut(reason=reason, count=counts[reason])
        for reason in get_args(LeftOutReason)
        if counts[reason]
    )
    return replace(review, left_out=(*review.left_out, *more))


def _reasons(review: Review, file: FileReview) -> Iterator[str]:
    """Yield a reason for each change that is left out. In a line diff, each line is a change."""
    for note in file.notes:
        if not review.keeps(note.group, note.aspect):
            yield _reason(review, note.group, note.aspect)
    sides = zip(review.left_out_rows(file), file.row_groups, strict=True)
    rows, groups = max(sides, key=lambda side: len(side[0]))
    yield from (_reason(review, groups.get(row), None) for row in rows)


def _reason(review: Review, group: int | None, aspect: Aspect | None) -> str:
    if aspect in review.choice.ignored:
        return aspect
    if group is not None and not review.choice.ignored.isdisjoint(review.kinds_of(group)):
        return review.groups[group].kind
    return "other"
