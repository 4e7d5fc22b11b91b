"""Hard inputs under the default limits: each must get a true answer within 15 s and 2 GiB."""

import resource
import sys
import time
from argparse import Namespace

import hostlib
from benches.generated import HARD
from benches.measure import in_new_process, peak_mib, print_table
from hostlib.diff.align.alignment import OUTSIDE_MOVES
from hostlib.diff.spans import from_changes
from hostlib.render.text import count
from hostlib.syntax.source import Source

_MAX_BYTES = 2 << 30
_MAX_SECONDS = 15


def _is_true(sides: list[bytes], diff: hostlib.StructuralDiff) -> bool:
    """Rule 1 for a structural answer; for a line diff, that its counts add up."""
    if diff.line_diff:
        growth = len(sides[1].splitlines()) - len(sides[0].splitlines())
        return diff.changed and diff.line_diff.lines_added - diff.line_diff.lines_removed == growth
    alignment = from_changes(*map(Source, sides), diff.changes)
    segments = (
        each for move in (OUTSIDE_MOVES, *alignment.moves) for each in alignment.segments(move)
    )
    return all(segment.edit is not None for segment in segments if segment.kind == "replace")


def _measure(case: str) -> tuple[object, ...]:
    if sys.platform == "linux":
        resource.setrlimit(resource.RLIMIT_AS, (_MAX_BYTES, _MAX_BYTES))
    name, make = HARD[case]
    sides = [text.encode() for text in make()]
    start = time.perf_counter()
    diff = hostlib.diff_text(*sides, path_a=name, on_parse_error="tolerate")
    diff.to_dict()
    seconds, memory = time.perf_counter() - start, round(peak_mib())
    answer = (diff.fallback_reason or "").partition(":")[0] or count(len(diff.changes), "change")
    holds = seconds <= _MAX_SECONDS and _is_true(sides, diff)
    return case, answer, seconds, memory, "yes" if holds else "NO"


def run(_args: Namespace) -> None:
    heads = ("Input", "Answer", "Seconds", "Peak MiB", "True, in 15 s and 2 GiB")
    print_table("Hard inputs", heads, (in_new_process(_measure, case) for case in HARD))
