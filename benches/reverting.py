"""`revert_changes` on real edits, beside `git apply -R` of the same hunk."""

import re
from argparse import Namespace
from collections import Counter
from collections.abc import Iterator
from itertools import islice
from typing import Final, NamedTuple

import hostlib
from benches.git import git
from benches.inputs import Pair, edited_library, on_disk, real_pairs
from benches.measure import print_table

_SUFFIXES: Final = {".py", ".rs", ".go", ".ts", ".js", ".java", ".c", ".rb", ".yml", ".json", ".md"}
_HUNKS_PER_FILE: Final = 3
_HUNK: Final = re.compile(rb"(?m)^@@ -(\d+)(?:,(\d+))? \+(\d+)(?:,(\d+))? @@.*\n(?:[-+ \\].*\n)*")
_OUTCOMES: Final = ("Right, but for layout", "Refused", "Wrong")


class Trial(NamedTuple):
    name: str
    changes: tuple[hostlib.Change, ...]
    expected: bytes


def run(args: Namespace) -> None:
    pairs = real_pairs(args.sources, args.limit, _SUFFIXES) or edited_library(args.limit)
    counts: Counter[tuple[str, str]] = Counter()
    for pair in pairs:
        diff = hostlib.diff_text(pair.before, pair.after, path_b=pair.name)
        counts.update((trial.name, outcome(pair, diff, trial)) for trial in trials(pair, diff))
    names = dict.fromkeys(name for name, _ in counts)
    rows = {name: [counts[name, each] for each in _OUTCOMES] for name in names}
    print_table(
        "Reverting",
        ("What is reverted", "Trials", *_OUTCOMES),
        ((name, sum(row), *row) for name, row in rows.items()),
    )


def trials(pair: Pair, diff: hostlib.StructuralDiff) -> Iterator[Trial]:
    if diff.changes:
        yield Trial("Every change", diff.changes, pair.before)
        yield from islice(_hunks(pair, diff), _HUNKS_PER_FILE)


def outcome(pair: Pair, diff: hostlib.StructuralDiff, trial: Trial) -> str:
    right, refused, wrong = _OUTCOMES
    try:
        given = hostlib.revert_changes(pair.before, pair.after, diff, trial.changes)
    except hostlib.HostlibError as error:
        if error.kind != "conflict":
            raise
        return refused
    compared = hostlib.diff_text(trial.expected, given, path_b=pair.name, on_parse_error="tolerate")
    return wrong if compared.changed else right


def _hunks(pair: Pair, diff: hostlib.StructuralDiff) -> Iterator[Trial]:
    """The hunks of git's diff that hold some changes whole, and no part of any other."""
    with on_disk(pair) as (before, after):
        patch = git(before.parent, "diff", "--no-index", "--no-color", str(before), str(after))
        for hunk in _HUNK.finditer(patch):
            starts, sizes = hunk.group(1, 3), hunk.group(2, 4)
            rows = [
                range(int(start) - 1, int(start) - 1 + int(size or 1))
                for start, size in zip(starts, sizes, strict=True)
            ]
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
            if 0 < len(inside) < len(diff.changes) and all(all(ends_inside[c]) for c in inside):
                file, own_patch = (after.parent / name for name in ("file", "hunk.patch"))
                file.write_bytes(pair.after)
                own_patch.write_bytes(b"--- a/file\n+++ b/file\n" + hunk[0])
                git(after.parent, "apply", "-R", "--whitespace=nowarn", own_patch.name, check=True)
                yield Trial("The changes of one hunk", inside, file.read_bytes())
