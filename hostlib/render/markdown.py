"""A review as one Markdown comment."""

import re
from bisect import bisect_left
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from itertools import accumulate
from textwrap import indent
from typing import Final

from hostlib.lazy import regex
from hostlib.render.importance import abridged, rank_of_lines, share_out
from hostlib.render.kinds import kind_in_words
from hostlib.render.loose_ends import interface_lines, loose_end_entries
from hostlib.render.readable import ReadableReview
from hostlib.render.summary import command_for, extent, left_out, summary_parts
from hostlib.render.terminal import Style, hunk_lines
from hostlib.render.text import FileFact, count, edit_count, facts, some_of, totals, visible
from hostlib.render.top import MAX_FILES, GroupEntry, Top, top_of
from hostlib.review.results.review import CrossFileMove, FileReview, Group, Review
from hostlib.view.readable import ReadableDiff

#: A bot searches for this marker to find its earlier comment and update it.
MARKER: Final = "<!-- hostlib-review -->"
#: A forge takes 65,536 characters.
MAX_BYTES: Final = 60_000

# Warnings take all the room that they need. The top, and the groups that follow it, each get a
# fifth of what is left. The files' lines come next, and the long lists last.
_LIST_SHARE: Final = 0.2
_LOOSE_END_SHARE: Final = 0.5
# Kept back for the sentence that says what was cut.
_CUT_NOTE_BYTES: Final = 1500
_NAMED_CUT_FILES: Final = 5
# These give the least size of a drawn row: its gutter, and the part of its text that is never cut.
_GUTTER_BYTES: Final = 5
_NEVER_CUT_CHARS: Final = 160
_REST_IS_CUT: Final = "@@ The rest is cut."
_TABLE_HEAD: Final = "\n\n| File | What happened |\n|---|---|"
_NEEDS_NO_ESCAPE: Final = regex(r"[^`|@<>&\\\s]([^`|@<>&\\\t]*[^`|@<>&\\\s])?")
_SENTENCE_WORDS: Final = regex(r"(?:[A-Za-z0-9 ,'()]|[.:](?![^ ]))+")
_PLAIN_WORDS: Final = regex(r"[A-Za-z0-9 ,'()]+")


def code(text: str) -> str:
    """Inert text as inline code, safe in a table cell: no tag, mention or link comes of it."""
    if _NEEDS_NO_ESCAPE.fullmatch(text):
        return f"`{text}`"
    return (
        "<code>" + re.sub(r"[!-/:-@\[-`{-~\t]", lambda char: f"&#{ord(char[0])};", text) + "</code>"
    )


def escaped_sentence(sentence: str) -> str:
    """Turn a sentence with names in backticks into safe Markdown.

    A name may itself hold a backtick, so all but plain words go into code spans.
    """
    parts = enumerate(visible(abridged(sentence)).split("`"))
    return "".join(
        part if index % 2 == 0 and _SENTENCE_WORDS.fullmatch(part) else code(part)
        for index, part in parts
        if part
    )


def fenced(lines: list[str], language: str) -> str:
    body = "\n".join(lines)
    fence = "`" * max([3, *(len(run) + 1 for run in re.findall("`+", body))])
    return f"{fence}{language}\n{body}\n{fence}"


def markdown(review: Review, context: int, *, expand: bool = False) -> str:
    writer = _MarkdownWriter(ReadableReview(review, context, expand=expand))
    return writer.text(writer.hunks_of_files())


def summary_with_details(review: Review, details: Iterable[str]) -> str:
    """Return the summary, with as many `details` as fit in place of the files' lines."""
    writer = _MarkdownWriter(ReadableReview(review))
    return writer.text(writer.room.take(list(filter(None, details)), "more detail"))


class _ByteBudget:
    """The bytes that are left, and what had to be cut for lack of them."""

    def __init__(self, size: int) -> None:
        self.left = size
        #: The number of items that were cut, by their noun, such as "warning".
        self.cut = Counter[str]()

    def take(
        self, items: Sequence[str], noun: str, head: str = "", tail: str = "", share: float = 1
    ) -> str:
        """Spend up to `share` of what is left on the items that fit, and return them as text.

        An item that is too long is skipped, so shorter ones after it still get in.
        """
        room, kept = int(self.left * share) - _bytes(head + tail), []
        for item in items:
            if _bytes(item) <= room:
                kept.append(item)
                room -= _bytes(item)
        self.cut[noun] += len(items) - len(kept)
        text = head + "".join(kept) + tail if kept else ""
        self.left -= _bytes(text)
        return text


class _MarkdownWriter:
    """Builds the comment's parts in order of importance, each in the bytes that are left."""

    def __init__(self, readable: ReadableReview) -> None:
        self._readable, review = readable, readable.review
        self._top = top = top_of(readable)
        self._title = f"{MARKER}\n### Structural review\n\n{totals(review)}. {left_out(review)}"
        self.room = room = _ByteBudget(MAX_BYTES - _CUT_NOTE_BYTES - _bytes(self._title))
        self._cut_files: list[FileReview] = []
        warnings = [
            f"\n- **Warning** in {some_of(list(map(_path, paths)))}: {code(visible(text))}"
            for text, paths in top.warnings
        ]
        loose_ends = [
            f"\n- **Loose end:** {escaped_sentence(each.message)}: {code(visible(each.places()))}"
            for each in loose_end_entries(review.loose_ends)
        ]
        if remark := review.loose_end_search.remark:
            loose_ends.append(f"\n- {escaped_sentence(remark)}")
        self._warnings = room.take(loose_ends, "loose end", "\n", share=_LOOSE_END_SHARE)
        self._warnings += room.take(warnings, "warning", "\n")
        listed = set(map(id, (*top.files, *top.later_files)))
        quiet = [file for file in review.files if id(file) not in listed]
        files = [*top.files, *top.later_files, *quiet]
        self._later_files = files[MAX_FILES:]
        rows = self._rows(files[:MAX_FILES])
        self._first = room.take(rows, "file name", _TABLE_HEAD, share=_LIST_SHARE)
        self._first += room.take(list(map(_group, top.groups)), "group", "\n", share=_LIST_SHARE)
        self._first += room.take(list(map(_move, top.moves)), "move", "\n", share=_LIST_SHARE)
        interface = [
            f"\n- {effect.capitalize()}: {escaped_sentence(text)}"
            for effect, text in interface_lines(review)
        ]
        self._first += room.take(
            interface, "interface change", "\n\n**Public interface**\n", share=_LIST_SHARE
        )
        later = [_group(entry) for entry in top.later_groups if entry.group.kind != "dependency"]
        self._later_groups = self._folded(later, "group", "The other groups", share=_LIST_SHARE)

    def hunks_of_files(self) -> str:
        files = [*self._top.files, *self._top.later_files]
        drawn = [""] * len(files)

        def take(index: int, share: int) -> int:
            drawn[index], is_whole = _details(self._readable, files[index], share)
            if not is_whole:
                self._cut_files.append(files[index])
            return _bytes(drawn[index])

        claims = [(rank_of_lines(file), sum(self._readable.size(file))) for file in files]
        self.room.left -= share_out(claims, self.room.left, take)
        return "".join(drawn)

    def text(self, details: str) -> str:
        rest = self._long_lists(self._top)
        parts = self._title.rstrip(), self._warnings, self._cut_note(), self._first, details
        return "".join((*parts, self._later_groups, rest, "\n"))

    def _long_lists(self, top: Top) -> str:
        rows = self._rows(self._later_files)
        packages = [_group(each) for each in top.later_groups if each.group.kind == "dependency"]
        return (
            self._folded(rows, "file name", count(len(rows), "other file"), _TABLE_HEAD)
            + self._folded(list(map(_move, top.later_moves)), "move", "The other moves")
            + self._folded(packages, "package", count(len(packages), "more package"))
        )

    def _folded(
        self, items: Sequence[str], noun: str, title: str, head: str = "\n", share: float = 1
    ) -> str:
        opening = f"\n\n<details><summary>{title}</summary>{head}"
        return self.room.take(items, noun, opening, "\n\n</details>", share)

    def _rows(self, files: Iterable[FileReview]) -> list[str]:
        rows = []
        for file in files:
            notes = [*map(_inert, facts(file)), str(self._readable.size(file))]
            notes.append(self._readable.explanation(file))
            rows.append(f"\n| {_path(file.path)} | {', '.join(filter(None, notes)) or 'changed'} |")
        return rows

    def _cut_note(self) -> str:
        cut = [count(number, noun) for noun, number in self.room.cut.items() if number]
        if files := self._cut_files:
            names = [_path(file.path) for file in files[:_NAMED_CUT_FILES]]
            while sum(map(_bytes, names)) > _CUT_NOTE_BYTES // 2:
                names.pop()
            named = ", ".join(names if len(names) == len(files) else [*names, "…"])
            cut.insert(0, f"lines of {count(len(files), 'file')} ({named})")
        command = command_for(self._readable.review)
        return f"\n\n**Cut to fit:** {', '.join(cut)}. To see all, run `{command}`." if cut else ""


def _bytes(text: str) -> int:
    return len(text.encode())


def _path(path: str) -> str:
    return code(visible(path))


def _move(move: CrossFileMove) -> str:
    old, new = (f"{_path(s.path)} line {s.start_row + 1}" for s in (move.before, move.after))
    name = code(visible(move.name)) if move.name else kind_in_words(move.node_kind)
    return f"\n- Moved {name} from {old} to {new}, {edit_count(move.changes)}."


def _inert(fact: FileFact) -> str:
    needs_code = fact.quotes and not _PLAIN_WORDS.fullmatch(fact.text)
    return code(visible(fact.text)) if needs_code else fact.text


def summary_of(group: Group) -> str:
    return "".join(code(part) if is_code else part for part, is_code in summary_parts(group))


def _group(entry: GroupEntry) -> str:
    name, group, example, relocations = entry
    text = f"\n- {name and f'{name}: '}{summary_of(group)}"
    text += f" ({size})" if (size := extent(group)) else ""
    for each in relocations:
        names = code(abridged(visible(each.names)))
        text += f"\n  - {_path(each.old_path)} to {_path(each.new_path)}: {names}"
    if example:
        text += f", as in {_path(example.path)} line {example.line}"
    if lines := [f"{'-+'[side]} {visible(line.text)}" for side, line in entry.example_lines()]:
        text += ":\n" + indent(fenced(lines, "diff"), "  ")
    return text


def _details(readable: ReadableReview, file: FileReview, room: int) -> tuple[str, bool]:
    """Draw as many of a file's lines as fit in `room` bytes, and say whether that is all."""
    if (diff := readable.unfolded_diff(file)) is None:
        return "", True
    name = re.sub(r"[&<>@\"`|]", lambda char: f"&#{ord(char[0])};", visible(file.path))

    def block(lines: list[str]) -> str:
        body = fenced(lines, "diff")
        return f"\n\n<details><summary><code>{name}</code></summary>\n\n{body}\n\n</details>"

    hunks = diff.hunks(readable.context)
    first = list(_first_rows(diff, hunks, room))
    style, names = Style(context=readable.context), readable.group_names
    lines = list(hunk_lines(diff, style, file, names, hunks=first, gutter=_sign_and_number))
    if first == hunks and (not lines or _bytes(block(lines)) <= room):
        return block(lines) if lines else "", True
    lines = list(map(abridged, lines))
    if first == hunks and _bytes(block(lines)) <= room:
        return block(lines), False
    while lines and (excess := _bytes(block([*lines, _REST_IS_CUT])) - room) > 0:
        sizes = accumulate(_bytes(line) + 1 for line in reversed(lines))
        too_few = bisect_left(list(sizes), excess)  # To drop this many lines would not be enough.
        del lines[-too_few - 1 :]
    return block([*lines, _REST_IS_CUT]) if len(lines) > 1 else "", False


def _first_rows(diff: ReadableDiff, hunks: list[range], room: int) -> Iterator[range]:
    """Cut hunks to the rows that could fit, so that a huge file is not drawn in full first."""
    for hunk in hunks:
        for index in hunk:
            old, new = diff.pairs[index]
            text = diff.view.lines(0)[old or 0] if new is None else diff.view.lines(1)[new]
            if (room := room - _GUTTER_BYTES - min(len(text), _NEVER_CUT_CHARS)) < 0:
                if index > hunk.start:
                    yield range(hunk.start, index)
                return
        yield hunk


def _sign_and_number(number: str, sign: str) -> str:
    """A forge colours a line by its first character, and has one colour for both ends of a move."""
    return f"{'!' if sign in '<>' else sign} {number} "
