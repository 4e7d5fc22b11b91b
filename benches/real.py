"""Time and memory on real edits."""

from argparse import Namespace
from functools import partial

from benches.inputs import Pair, edited_library, real_pairs
from benches.measure import in_new_process, peak_mib, print_table, seconds
from benches.peers import TOOLS, on_disk


def _peak(tool: str, pairs: list[Pair]) -> int:
    for pair in pairs:
        with on_disk(pair) as paths:
            TOOLS[tool](paths)
    return round(peak_mib())


def run(args: Namespace) -> None:
    pairs = real_pairs(args.sources, args.limit) or edited_library(args.limit)
    totals = dict.fromkeys(TOOLS, 0.0)
    for pair in pairs:
        with on_disk(pair) as paths:
            for name, tool in TOOLS.items():
                totals[name] += seconds(partial(tool, paths), 2)
    largest = sorted(pairs, key=lambda pair: len(pair.after))[-10:]
    in_process = list(TOOLS)[:3]
    rows = (
        (
            name,
            total,
            total / totals["two bare parses"],
            in_new_process(_peak, name, largest) if name in in_process else "",
        )
        for name, total in totals.items()
    )
    print_table(
        f"{len(pairs)} edited files", ("Tool", "Seconds", "Over two parses", "Peak MiB"), rows
    )
