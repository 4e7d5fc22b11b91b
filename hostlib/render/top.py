"""What the top of a review says, in about a screen: warnings, the files to read, then groups."""

from collections import Counter, defaultdict
from operator import itemgetter
from typing import Final

from hostlib.diff.align.edited_lines import alike_lines
from hostlib.lazy import regex
from hostlib.records import NamedTuple
from hostlib.render.importance import rank_of, warnings_of
from hostlib.render.kinds import kind_in_words
from hostlib.render.readable import ReadableReview
from hostlib.review.results.review import CrossFileMove, Example, FileReview, Group, Quote, Review
from hostlib.view import Line, Mark
from hostlib.view.word_marks import word_marks

_SCREEN_LINES: Final = 30
MAX_FILES: Final = 12
_MAX_MOVES: Final = 5
# However long the list of files is, groups get this many lines.
_MIN_GROUP_LINES: Final = 10
# A longer list of packages would look more important than the code below it.
_MAX_PACKAGES: Final = 5
# Warnings that differ only in their line number are printed as one.
_LINE_NUMBER: Final = regex(r" \(line \d+\)$| at line \d+$")


class Relocation(NamedTuple):
    """What a split or a merge took from one file to another."""

    old_path: str
    new_path: str
    moves: list[CrossFileMove]

    @property
    def names(self) -> str:
        """The names of what moved, as a list in words. The text is not inert."""
        counts = Counter(map(move_name, self.moves))
        return ", ".join(name if n == 1 else f"{name} ({n} times)" for name, n in counts.items())


class GroupEntry(NamedTuple):
    #: Such as "G1". It is empty for a dependency, and for a lone group that folds no line.
    name: str
    group: Group
    #: None if the group's lines are all in the files' hunks.
    example: Example | None
    relocations: list[Relocation]

    def example_lines(self) -> list[tuple[int, Line]]:
        """Return the example's lines, or none if the group's title already quotes it in full."""
        if self.example is None:
            return []
        texts = [text for text in (self.example.before, self.example.after) if text is not None]
        is_quoted = len(texts) == 1 and Quote(texts[0]) in self.group.phrase
        return [] if is_quoted else example_lines(self.example)

    @property
    def line_count(self) -> int:
        return 1 + len(self.example_lines()) + len(self.relocations)


class Top(NamedTuple):
    #: Each warning's text, which is not inert, with the paths that it applies to.
    warnings: list[tuple[str, list[str]]]
    #: The files with real edits: the most important first, and of those the largest.
    files: list[FileReview]
    later_files: list[FileReview]
    groups: list[GroupEntry]
    #: The groups that did not fit. Their lines are folded, so a format must print them later.
    later_groups: list[GroupEntry]
    #: The moves between files that are in no listed group.
    moves: list[CrossFileMove]
    later_moves: list[CrossFileMove]


def top_of(readable: ReadableReview) -> Top:
    review = readable.review
    warnings = warnings_in(review)
    files = [file for file in review.files if needs_reading(readable, file)]
    files.sort(key=lambda file: (rank_of(file), -sum(readable.size(file))))
    moves = [move for move in review.cross_file_moves if move.group not in readable.groups]
    moves = [move for move in moves if review.keeps(move.group)]
    room = _SCREEN_LINES - len(warnings) - len(files[:MAX_FILES]) - len(moves[:_MAX_MOVES])
    room = max(room, _MIN_GROUP_LINES)
    first, later = list[GroupEntry](), list[GroupEntry]()
    entries = group_entries(readable)
    packages = [entry for entry in entries if entry.group.kind == "dependency"]
    for entry in entries[: len(entries) - len(packages)]:
        if room and (line_count := entry.line_count) <= room:
            first.append(entry)
            room -= line_count
            continue
        later.append(entry)
        if room:  # Its title may still fit.
            first.append(entry._replace(example=None, relocations=[]))
            room -= 1
    # The line that counts the rest would take the place of one more package.
    if files and len(packages) > _MAX_PACKAGES + 1:
        room = min(room, _MAX_PACKAGES)
    first += packages[:room]
    later += packages[room:]
    return Top(
        warnings=warnings,
        files=files[:MAX_FILES],
        later_files=files[MAX_FILES:],
        groups=first,
        later_groups=later,
        moves=moves[:_MAX_MOVES],
        later_moves=moves[_MAX_MOVES:],
    )


def warnings_in(review: Review) -> list[tuple[str, list[str]]]:
    """Return each warning with its paths. Every file's first comes before any file's second."""
    found: dict[str, list[tuple[str, str]]] = defaultdict(list)
    files = sorted(review.files, key=lambda file: not file.lock_warnings)
    turns = [(n, text, file.path) for file in files for n, text in enumerate(warnings_of(file))]
    for _, text, path in sorted(turns, key=itemgetter(0)):
        found[_LINE_NUMBER.sub("", text)].append((text, path))
    return [
        (own[0][0] if len(own) == 1 else shared, [path for _, path in own])
        for shared, own in found.items()
    ]


def needs_reading(readable: ReadableReview, file: FileReview) -> bool:
    """Whether a file has a warning, a new name, or edits that are neither layout nor folded."""
    if warnings_of(file) or file.status == "renamed" or file.side:
        return True
    if readable.review.choice.only and file.structural_diff and not any(readable.size(file)):
        return False
    return file.classification in ("changed", "comments_only") and not readable.is_explained(file)


def group_entries(readable: ReadableReview) -> list[GroupEntry]:
    moves: dict[int | None, dict[tuple[str, str], list[CrossFileMove]]] = defaultdict(dict)
    for move in readable.review.cross_file_moves:
        moves[move.group].setdefault((move.before.path, move.after.path), []).append(move)
    # Among several groups each has its number, by which `--only` chooses it.
    numbered = [index for index, group in readable.groups.items() if group.kind != "dependency"]
    names = {index: f"G{index + 1}" for index in numbered} if numbered[1:] else readable.group_names
    entries = []
    for index, group in readable.groups.items():
        example = group.example if index in readable.folded else None
        by_paths = moves[index] if group.kind in ("split", "merge") else {}
        relocations = [Relocation(*paths, own) for paths, own in by_paths.items()]
        entries.append(GroupEntry(names.get(index, ""), group, example, relocations))
    return entries


def move_name(move: CrossFileMove) -> str:
    """Return the name of what moved, or else its kind in words. The text is not inert."""
    return move.name or kind_in_words(move.node_kind)


def example_lines(example: Example) -> list[tuple[int, Line]]:
    """The old lines of an example, then the new: each with its side, and its edits marked."""
    olds, news = (
        [] if text is None else text.split("\n") for text in (example.before, example.after)
    )
    marks = (
        [[Mark("delete", 0, len(text), None)] for text in olds],
        [[Mark("insert", 0, len(text), None)] for text in news],
    )
    for i, j in [(0, 0)] if len(olds) == len(news) == 1 else alike_lines(olds, news):
        marks[0][i], marks[1][j] = word_marks(olds[i], news[j]) or (marks[0][i], marks[1][j])
    return [
        (side, Line(example.line - 1 + row, text, tuple(marks[side][row])))
        for side, texts in enumerate((olds, news))
        for row, text in enumerate(texts)
    ]
