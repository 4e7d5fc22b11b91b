"""Time and memory at 1, 10 and 100 times the size."""

from argparse import Namespace
from collections.abc import Iterator
from functools import partial

from benches.generated import EDITS, sized_pair
from benches.inputs import Paths, on_disk
from benches.measure import in_new_process, peak_mib, print_table, seconds
from benches.peers.commands import GIT
from benches.peers.library import by_difflib, ours, two_parses


def _by_syntax(paths: Paths) -> None:
    # With a time limit, a slow machine would measure the line diff instead.
    assert ours(paths, max_seconds=0)["mode"] == "structural"


def _peak(edit: str, times: int) -> float:
    with on_disk(sized_pair(edit, times)) as paths:
        _by_syntax(paths)
    return peak_mib()


def _rows() -> Iterator[tuple[object, ...]]:
    for edit in EDITS:
        last = None
        for times in (1, 10, 100):
            pair = sized_pair(edit, times)
            with on_disk(pair) as paths:
                floor, own = (seconds(partial(tool, paths)) for tool in (two_parses, _by_syntax))
                others = seconds(partial(by_difflib, paths), 1), GIT.run(pair, paths).seconds
            memory = in_new_process(_peak, edit, times)
            growth = (own / last[0], memory / last[1]) if last else ("", "")
            yield edit, times, *(each / floor for each in (own, *others)), round(memory), *growth
            last = own, memory


def run(_args: Namespace) -> None:
    tools = ("hostlib", "difflib", GIT.name)
    heads = ("Edit", "Size", *tools, "Peak MiB", "Time growth", "Memory growth")
    print_table("Scaling, as time over two parses", heads, _rows())
