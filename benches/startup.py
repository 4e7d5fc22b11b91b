"""The start of `hostlib diff --format json`, beside a process that loads one grammar and parses."""

import subprocess
import sys
from argparse import Namespace
from functools import partial
from pathlib import Path

from benches.generated import sized_pair
from benches.inputs import on_disk
from benches.measure import print_table, seconds
from benches.peers.process import compile_hostlib

_BARE = (
    "import sys; from tree_sitter_language_pack import get_parser; parser = get_parser('python'); "
    "[parser.parse(open(path, 'rb').read()) for path in sys.argv[1:]]"
)


def run(_args: Namespace) -> None:
    compile_hostlib()
    commands = (
        [sys.executable, "-c", _BARE],
        [str(Path(sys.executable).with_name("hostlib")), "diff", "--format", "json"],
    )
    with on_disk(sized_pair("one edit", 1)) as paths:
        runs = [
            partial(subprocess.run, [*command, *paths], capture_output=True, check=True)
            for command in commands
        ]
        bare, own = map(
            min, zip(*([seconds(each, 1) for each in runs] for _ in range(25)), strict=True)
        )
    print_table(
        "Start-up",
        ("Bare ms", "hostlib ms", "Ratio"),
        [(round(bare * 1000), round(own * 1000), own / bare)],
    )
