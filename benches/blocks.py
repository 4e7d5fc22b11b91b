"""Components and notebooks, beside the parses that they need: both sides of the file, and of each
block that differs."""

from argparse import Namespace
from collections.abc import Iterator
from statistics import median
from typing import Final
from unittest.mock import patch

from tree_sitter import Parser

import hostlib
from benches.inputs import Pair, real_pairs
from benches.measure import print_table, seconds
from hostlib.diff.attempt import Attempt
from hostlib.syntax.grammar import load_grammar

SUFFIXES: Final = (".vue", ".svelte", ".astro", ".ipynb")
HEADS: Final = ("Files", "Edits", "Parses (ms)", "Time / parses", "Median")


def run(args: Namespace) -> None:
    print_table("Components and notebooks", HEADS, _rows(args))


def _rows(args: Namespace) -> Iterator[tuple[object, ...]]:
    for suffix in SUFFIXES:
        times = [_times(pair) for pair in real_pairs(args.sources, args.limit, {suffix})]
        if times:
            ours, parses = map(sum, zip(*times, strict=True))
            middle = median(own / bare for own, bare in times)
            yield suffix, len(times), 1000 * parses / len(times), ours / parses, middle


def _times(pair: Pair) -> tuple[float, float]:
    def diff() -> None:
        hostlib.diff_text(pair.before, pair.after, path_b=pair.name, on_parse_error="tolerate")

    with patch.object(Attempt, "compare", autospec=True, side_effect=Attempt.compare) as compare:
        diff()
    needed = [
        (Parser(load_grammar(profile)), source.text)
        for _, before, after, profile, *_ in (call.args for call in compare.call_args_list)
        for source in (before, after)
    ]
    return seconds(diff), seconds(lambda: [parser.parse(text) for parser, text in needed])
