"""`revert_changes` on real edits, beside undoing the same lines as a line diff would."""

import difflib
from argparse import Namespace
from collections import Counter
from collections.abc import Iterator
from itertools import islice
from typing import Final

import hostlib
from benches.inputs import Pair, edited_library, real_pairs
from benches.measure import print_table

_SUFFIXES: Final = {".py", ".rs", ".go", ".ts", ".js", ".java", ".c", ".rb", ".yml", ".json", ".md"}
_HUNKS_PER_FILE: Final = 3


def run(args: Namespace) -> None:
    pairs = real_pairs(args.sources, args.limit, _SUFFIXES) or edited_library(args.limit)
    outcomes = Counter((name, is_right) for pair in pairs for name, is_right, *_ in trials(pair))
    print_table(
        "Reverting",
        ("What is reverted", "Trials", "Right, but for layout"),
        (
            (name, outcomes[name, True] + outcomes[name, False], outcomes[name, True])
            for name in dict.fromkeys(name for name, _ in outcomes)
        ),
    )


def trials(pair: Pair) -> Iterator[tuple[str, bool, bytes, bytes]]:
    """For each, its name, whether it came out right, the text expected and the text given."""
    diff = hostlib.diff_text(pair.before, pair.after, path_b=pair.name)
    if not diff.changes:
        return
    wanted = [("Every change", diff.changes, pair.before)]
    wanted += islice(_hunks(pair, diff), _HUNKS_PER_FILE)
    for name, changes, expected in wanted:
        given = hostlib.revert_changes(pair.before, pair.after, diff, changes)
        yield (
            name,
            not hostlib.diff_text(expected, given, path_b=pair.name).changed,
            expected,
            given,
        )


def _hunks(
    pair: Pair, diff: hostlib.StructuralDiff
) -> Iterator[tuple[str, tuple[hostlib.Change, ...], bytes]]:
    """The hunks that hold some whole changes, and leave code that parses when they are undone."""
    olds, news = pair.before.splitlines(True), pair.after.splitlines(True)
    for group in difflib.SequenceMatcher(None, olds, news).get_grouped_opcodes(3):
        rows = range(group[0][1], group[-1][2]), range(group[0][3], group[-1][4])
        ends_inside = {
            change: [
                row in own
                for span, own in zip((change.before, change.after), rows, strict=True)
                if span
                for row in (span.start_row, span.last_row)
            ]
            for change in diff.changes
        }
        inside = tuple(change for change, ends in ends_inside.items() if any(ends))
        if 0 < len(inside) < len(diff.changes) and all(all(ends_inside[each]) for each in inside):
            lines = (
                *news[: rows[1].start],
                *olds[rows[0].start : rows[0].stop],
                *news[rows[1].stop :],
            )
            expected = b"".join(lines)
            if hostlib.diff_text(expected, pair.after, path_b=pair.name).mode == "structural":
                yield "The changes of one hunk", inside, expected
