"""What the page says above its files, and the tree of them at its side."""

import shlex
from collections import defaultdict
from collections.abc import Iterator, Sequence
from itertools import groupby
from typing import Final

from rapidfuzz.distance import Prefix

from hostlib.records import NamedTuple
from hostlib.render.kinds import kind_in_words
from hostlib.render.page.files import FileLine, PageFile
from hostlib.render.readable import ReadableReview
from hostlib.render.summary import command_for
from hostlib.render.text import count, edit_count
from hostlib.render.top import GroupEntry, group_entries, move_name
from hostlib.review.results.review import CrossFileMove, Example, Review

# Unique in all but the largest repositories.
_SHORT_ID_DIGITS: Final = 10
# Deeper folders would leave no width for a name, so their files are listed by path.
_MAX_TREE_DEPTH: Final = 8


class LinkedMove(NamedTuple):
    name: str
    before: FileLine
    after: FileLine
    #: "unchanged" or "with 2 edits", where that is known.
    state: str


class LinkedGroup(NamedTuple):
    entry: GroupEntry
    example: FileLine | None
    moves: list[LinkedMove]


class Leaf(NamedTuple):
    name: str
    file: PageFile


class Folder(NamedTuple):
    name: str
    entries: list["Folder | Leaf"]


def short_id(commit: str) -> str:
    return commit[:_SHORT_ID_DIGITS]


def title(review: Review, to_read: Sequence[PageFile]) -> str:
    """Return a title that tells this page from others in a row of tabs."""
    if review.commits:
        subject = review.commits[0].subject or short_id(review.commits[0].id)
        return subject if len(review.commits) == 1 else f"{subject}, and earlier commits"
    if not review.files:
        return "No changes to show" if review.left_out else "No changes"
    what = (to_read[0].file if to_read else review.files[0]).path
    if others := len(review.files) - 1:
        what += f" and {count(others, 'other file')}"
    if review.head:
        return f"{what} at {short_id(review.head)}"
    return f"{what} since {short_id(review.base)}" if review.base else what


def terminal_command(review: Review, files: Sequence[PageFile] = (), *options: str) -> str:
    """A command that shows some files whole, or all. Only a review of commits takes paths."""
    paths = [path for each in files for path in (each.file.old_path, each.file.path) if path]
    rest = [*options, "--", *paths] if paths and review.base else options
    return f"{command_for(review)} {shlex.join(rest)}".rstrip()


def move_between_files(move: CrossFileMove) -> LinkedMove:
    ends = FileLine.of(move.before, 0), FileLine.of(move.after, 1)
    return LinkedMove(move_name(move), *ends, edit_count(move.changes))


def linked_groups(readable: ReadableReview) -> list[LinkedGroup]:
    """Return the listed groups, each with the places of its example and of its moves."""
    moves = _moves_by_group(readable.review)
    return [
        LinkedGroup(entry, _place_of(entry.example) if entry.example else None, moves[index])
        for index, entry in zip(readable.groups, group_entries(readable), strict=True)
    ]


def _place_of(example: Example) -> FileLine:
    side = 0 if example.after is None else 1
    return FileLine(example.path, side, example.line - 1)


def _moves_by_group(review: Review) -> dict[int | None, list[LinkedMove]]:
    found: dict[int | None, list[LinkedMove]] = defaultdict(list)
    for move in review.cross_file_moves:
        found[move.group].append(move_between_files(move))
    extractions = {
        n for n, group in enumerate(review.groups) if group.kind in ("extract", "inline")
    }
    for file in review.files:
        changes = file.structural_diff.changes if file.structural_diff else ()
        for change, note in zip(changes, file.notes, strict=False):
            if note.group in extractions and change.before and change.after:
                ends = FileLine.of(change.before, 0), FileLine.of(change.after, 1)
                found[note.group].append(LinkedMove(kind_in_words(change.node_kind), *ends, ""))
    return found


def linked_places(groups: list[LinkedGroup], moves: list[LinkedMove]) -> Iterator[FileLine]:
    yield from (group.example for group in groups if group.example)
    for move in (*(move for group in groups for move in group.moves), *moves):
        yield from (move.before, move.after)


def tree(files: Sequence[PageFile], start: int = 0, depth: int = 0) -> list[Folder | Leaf]:
    """Build a folder tree. `files` are sorted by path and share their first `start` characters."""

    def folder_of(file: PageFile) -> str:
        name, slash, _ = file.file.path[start:].partition("/")
        return name + slash if slash and depth < _MAX_TREE_DEPTH else ""

    entries: list[Folder | Leaf] = []
    for folder, group in groupby(files, folder_of):
        own = list(group)
        if folder:
            # Folders that hold just one folder are shown as one: `src/main/java`.
            first, last = own[0].file.path, own[-1].file.path
            stop = first.rindex("/", 0, int(Prefix.similarity(first, last)))
            entries.append(Folder(first[start:stop], tree(own, stop + 1, depth + 1)))
        else:
            entries += [Leaf(file.file.path[start:], file) for file in own]
    return entries
