"""The line fallback on 100,000 lines with 1% changed, beside git's diff and `patch`."""

import random
import subprocess
from argparse import Namespace
from functools import partial

import hostlib
from benches.inputs import Pair, on_disk
from benches.measure import print_table, seconds

_LINES = 100_000


def _row(name: str) -> tuple[object, ...]:
    rng = random.Random(0)
    pick = {"all different": int, "20 distinct, at random": lambda _: rng.randrange(20)}.get(
        name, lambda n: n % 20
    )
    before = [b"row %d\n" % pick(n) for n in range(_LINES)]
    after = [
        b"row %d\n" % pick(n + _LINES + 7) if rng.random() < 0.01 else row
        for n, row in enumerate(before)
    ]
    with on_disk(Pair("a.txt", b"".join(before), b"".join(after))) as paths:
        taken = seconds(partial(hostlib.structural_diff, *paths))
        lines = hostlib.structural_diff(*paths).line_diff
        assert lines is not None
        counts = subprocess.run(
            ["git", "diff", "--no-index", "--numstat", *paths], capture_output=True, check=False
        )
        subprocess.run(["patch", "-s", paths[0]], input=lines.diff.encode(), check=True)
        applies = paths[0].read_bytes() == paths[1].read_bytes()
    size = (lines.lines_added + lines.lines_removed) / sum(map(int, counts.stdout.split()[:2]))
    return name, taken, size, "yes" if applies else "NO"


def run(_args: Namespace) -> None:
    names = ("all different", "20 distinct, at random", "20 distinct, in turn")
    print_table(
        "Line fallback",
        ("Lines", "Seconds", "Changed lines over git's", "patch applies it"),
        map(_row, names),
    )
