"""The whole text: a summary, the groups, and then the files by importance.

Each line starts with the format's own sign or number, and a file's text never holds a line break.
So nothing in a file can pass for a heading, or for another line.
"""

from collections import defaultdict
from collections.abc import Iterator
from itertools import accumulate
from operator import itemgetter
from typing import Final

from hostlib.render.importance import FileRank, rank_of, rank_of_lines, share_out
from hostlib.render.llm.budget import TextPart, size_of
from hostlib.render.llm.groups import GroupWriter
from hostlib.render.llm.lines import LEGEND, quoted_path
from hostlib.render.llm.sections import TextHunk, hunks_of
from hostlib.render.loose_ends import interface_lines, loose_end_entries
from hostlib.render.readable import ReadableReview
from hostlib.render.summary import left_out
from hostlib.render.text import count, facts, some_of, totals, visible
from hostlib.render.top import warnings_in
from hostlib.review.results.review import FileReview, Review

# Under a budget, the summary and the names of what is left out each get this share at first.
_SUMMARY_SHARE: Final = 0.25
_LOOSE_END_SHARE: Final = 0.5
_MIN_NAMES_CHARS: Final = 40
_IN_PART: Final = "some of "
_NO_ROOM: Final = "! Left out: all, for lack of room\n"
_NO_ROOM_LEFT: Final = "\n! Left out: the rest\n"


def llm_text(
    review: Review,
    context: int,
    max_chars: int | None,
    *,
    expand: bool,
    has_definitions: bool = False,
) -> str:
    readable = ReadableReview(review, context, expand=expand)
    groups = GroupWriter(readable)
    summary = TextPart("the groups", None, list(groups.hunks()), FileRank.CODE)
    packages = groups.dependencies()
    parts = []
    if packages:
        parts.append(TextPart("the dependencies", None, [TextHunk("", packages)], FileRank.TEST))
    interface = [f"* {effect}: {visible(text)}" for effect, text in interface_lines(review)]
    parts += _files(readable, groups, has_definitions)
    if interface:
        parts.append(
            TextPart(
                "the interface", "## Public interface", [TextHunk("", interface)], FileRank.TEST
            )
        )
    parts = [part for part in (summary, *parts) if part.size]
    lines = [line for part in parts for line in part.lines()]
    head = _head(review, {sign for part in parts for sign in part.signs})
    # A file's heading has its other warnings, but under a budget the file may be left out.
    warnings = _warnings(review)
    first = warnings if any(file.lock_warnings for file in review.files) else []
    loose_ends = _loose_ends(review)
    if not max_chars or size_of([*loose_ends, *head, *first, *lines]) <= max_chars:
        return _joined([*loose_ends, *head, *first, *lines])
    loose_ends = _within(loose_ends, int(max_chars * _LOOSE_END_SHARE))
    head = [*loose_ends, *head]
    text = _fitted(head, warnings, parts, summary, max_chars)
    if len(text) <= max_chars:
        return text
    return _only_warnings(_loose_ends(review) + warnings, max_chars)


def _joined(lines: list[str]) -> str:
    return "".join(f"{line}\n" for line in lines)


def _head(review: Review, used: set[str]) -> list[str]:
    legend = ", ".join(words for sign, words in LEGEND.items() if sign in used)
    first = totals(review) if review.files else "No changes"
    lines = [f"{first}. Lines: {legend}" if legend else f"{first}."]
    if sentence := left_out(review):
        lines.append(sentence)
    return lines


def _files(readable: ReadableReview, groups: GroupWriter, has_definitions: bool) -> list[TextPart]:
    """Files with no lines to show are listed together, by what there is to say of them."""
    listed: dict[tuple[str, FileRank, FileRank], list[str]] = defaultdict(list)
    parts: list[tuple[FileRank, TextPart]] = []
    for file in readable.review.files:
        hunks = list(hunks_of(readable, file, has_definitions))
        path, place, rank = quoted_path(file.path), rank_of(file), rank_of_lines(file)
        about = "; ".join(_about(file, readable, groups))
        if hunks or file.conflict:
            title = f"## {path} ({about})" if about else f"## {path}"
            parts.append((place, TextPart(path, title, hunks, rank)))
        elif readable.is_explained(file) and place != FileRank.ALARMING:
            listed[about, FileRank.MINOR, FileRank.MINOR].append(path)
        else:
            listed[about or "all left out", place, rank].append(path)
    for (about, place, rank), paths in listed.items():
        if len(paths) == 1:
            part = TextPart(paths[0], f"## {paths[0]} ({about})", [], rank)
        else:
            name = f"{count(len(paths), 'file')} ({about})"
            part = TextPart(
                name, f"## {name}", [TextHunk("", [f"* {path}" for path in paths])], rank
            )
        parts.append((place, part))
    return [part for _, part in sorted(parts, key=itemgetter(0))]


def _loose_ends(review: Review) -> list[str]:
    found = (
        f"Loose end: {each.message}: {each.places()}"
        for each in loose_end_entries(review.loose_ends)
    )
    return [f"! {visible(text)}" for text in (*found, review.loose_end_search.remark) if text]


def _within(loose_ends: list[str], room: int) -> list[str]:
    kept = max(sum(size <= room for size in accumulate(len(line) + 1 for line in loose_ends)), 1)
    more = len(loose_ends) - kept
    return (
        [*loose_ends[:kept], f"! And {count(more, 'more such line')}"] if more > 0 else loose_ends
    )


def _warnings(review: Review) -> list[str]:
    return [
        f"! Warning in {some_of(list(map(quoted_path, paths)))}: {visible(text)}"
        for text, paths in warnings_in(review)
    ]


def _only_warnings(warnings: list[str], max_chars: int) -> str:
    """Return as many warnings as fit in `max_chars`, or else the start of the first."""
    note = f"! Left out: {count(len(warnings), 'warning')}, and all else"
    sizes = accumulate(len(line) + 1 for line in warnings)
    if kept := sum(size + len(note) < max_chars for size in sizes):
        more = f"{count(len(warnings) - kept, 'warning')}, and " if warnings[kept:] else ""
        return _joined([*warnings[:kept], f"! Left out: {more}all else"])
    if not warnings:
        return _NO_ROOM[:max_chars]
    room = max_chars - len(_NO_ROOM_LEFT)
    start = warnings[0] if len(warnings[0]) <= room else warnings[0][: max(room - 1, 0)] + "…"
    return (
        (start + _NO_ROOM_LEFT)[:max_chars] if room > len("! Warning") else "! Warning…"[:max_chars]
    )


def _about(file: FileReview, readable: ReadableReview, groups: GroupWriter) -> Iterator[str]:
    yield from (visible(fact.text) for fact in facts(file) if not fact.is_evident)
    if grouped := groups.in_file(file):
        yield f"{'only' if readable.is_explained(file) else 'also'} {grouped}"


def _fitted(
    head: list[str], warnings: list[str], parts: list[TextPart], summary: TextPart, max_chars: int
) -> str:
    """Cut the parts to fit `max_chars`, and say what was left out.

    The result is still too long if the head and the warnings leave no room to say that.
    """
    room = max_chars - size_of(head) - size_of(warnings)
    files = [part for part in parts if part is not summary]
    kept_back = int(room * _SUMMARY_SHARE)
    all_names = size_of([_cut_line(parts, room)]) + len(_IN_PART) * len(parts)
    names_room = min(all_names, max(kept_back, _MIN_NAMES_CHARS))
    claims = [(part.rank, part.size) for part in files]
    files_room = room - names_room - summary.cut_to(kept_back)
    room -= share_out(claims, files_room, lambda index, share: files[index].cut_to(share))
    # The summary gets what the files could not use, and the names what it could not.
    room -= summary.cut_to(room - names_room)
    cut = [_cut_line([part for part in parts if not part.is_whole], room)]
    return _joined([*head, *cut, *warnings, *(line for part in parts for line in part.lines())])


def _cut_line(parts: list[TextPart], room: int) -> str:
    """Return the "Left out" line: the names that fit, wholly missing parts first, then a count."""
    start, names = "! Left out: ", []
    room -= len(f"{start}, and {len(parts):,} more\n")
    for part in sorted(parts, key=lambda part: part.is_shown):
        name = f"{_IN_PART}{part.name}" if part.is_shown and not part.is_whole else part.name
        if (room := room - len(name) - len(", ")) < 0:
            break
        names.append(name)
    if more := len(parts) - len(names):
        names.append(f"and {more:,} more" if names else f"{more:,} more")
    return start + ", ".join(names)
