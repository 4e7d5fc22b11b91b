"""A change of many real files on two cores, beside parsing them on one."""

import subprocess
import sys
import tempfile
from argparse import Namespace
from functools import partial
from pathlib import Path

from benches.inputs import Pair, edited_library, real_pairs
from benches.measure import print_table, seconds
from benches.peers import parser_for
from tests.repository import Repo

_FILES = 600


def _parse_all(pairs: list[Pair]) -> None:
    for name, *sides in pairs:
        for side in sides:
            parser_for(Path(name).suffix).parse(side)


def run(args: Namespace) -> None:
    limit = _FILES // max(len(args.sources), 1) + 1
    pairs = real_pairs(args.sources, limit) or edited_library(_FILES)
    with tempfile.TemporaryDirectory() as folder:
        repo = Repo(Path(folder, "repo"))
        for side in (1, 2):
            repo.commit({f"{n}-{Path(pair.name).name}": pair[side] for n, pair in enumerate(pairs)})
        command = [
            sys.executable,
            "-m",
            "hostlib",
            "review",
            "HEAD~",
            "HEAD",
            "-C",
            repo.path,
            "--jobs=2",
            "--format=json",
        ]
        parsing = seconds(partial(_parse_all, pairs), 2)
        reviewing = seconds(partial(subprocess.run, command, capture_output=True, check=True), 2)
    heads = ("Files", "Parsing on one core, s", "hostlib review on two, s", "Ratio")
    print_table("A whole change", heads, [(len(pairs), parsing, reviewing, reviewing / parsing)])
