"""The words in which every format sums up a review's groups, and what was left out."""

from typing import Final

from hostlib.render.text import count, visible
from hostlib.review.results.review import Group, Quote, Review

_ID_CHARS: Final = 12
_LEFT_OUT: Final = {
    "comments": ("change", "to comments"),
    "style": ("change", "of style"),
    "order": ("change", "to the order of keys"),
    "rename": ("change", "of a name"),
    "repeat": ("repeated change", ""),
    "extract": ("change", "of an extraction"),
    "inline": ("change", "of an inlining"),
    "split": ("change", "of a split"),
    "merge": ("change", "of a merge of files"),
    "dependency": ("change", "to dependencies"),
    "other": ("change", "of other kinds"),
    "excluded": ("excluded file", ""),
    "ignored": ("ignored file", ""),
}


def summary_parts(group: Group) -> list[tuple[str, bool]]:
    """A summary as inert pieces, each with whether it is a file's text and not our own."""
    return [
        (visible(part.text), True) if isinstance(part, Quote) else (part, False)
        for part in group.phrase or [Quote(group.summary)]
    ]


def extent(group: Group) -> str:
    """How much a group explains: "12 changes in 3 files". Empty where its summary says it all."""
    if group.kind == "dependency":
        return ""
    files = f" in {count(len(group.paths), 'file')}" if len(group.paths) > 1 else ""
    return count(group.count, "change") + files


def left_out(review: Review) -> str:
    """Return a sentence on what the caller chose to leave out, or an empty string."""
    parts = []
    for each in review.left_out:
        noun, of_what = _LEFT_OUT[each.reason]
        parts.append(f"{count(each.count, noun)} {of_what}".rstrip())
    return f"Left out, and not approved: {', '.join(parts)}." if parts else ""


def command_for(review: Review) -> str:
    """The command that prints all of a review, for a format that had to cut some."""
    if review.is_from_patch:
        return "hostlib review --from-patch PATCH"
    if review.since and review.head:
        return f"hostlib review --since {review.since[:_ID_CHARS]} BASE {review.head[:_ID_CHARS]}"
    commits = (commit[:_ID_CHARS] for commit in (review.base, review.head) if commit)
    return " ".join(("hostlib review", *commits)) if review.base else "hostlib diff BEFORE AFTER"
