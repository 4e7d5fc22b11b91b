"""Typing a statement into a 2,500-line file, through `hostlib lsp`: reply time and memory."""

import statistics
import tempfile
import time
from argparse import Namespace
from functools import partial
from importlib.util import find_spec
from itertools import cycle, islice
from pathlib import Path

from benches.inputs import STANDARD_LIBRARY
from benches.measure import print_table, seconds
from benches.peers import parser_for
from hostlib.syntax.guards import resident_bytes
from tests.repository import Repo

_STATEMENT = 'self.record(action.dest, [values[0], "seen"], {"count": 1})'
_REQUESTS = 5000
_STAGES = 5


def _drafts(text: str) -> list[str]:
    """The file at each keystroke, for the statement typed at a few places."""
    lines = text.splitlines(keepends=True)
    places = [row for row, line in enumerate(lines) if line.startswith("        return ")]
    return [
        "".join([*lines[:row], f"        {_STATEMENT[:typed]}\n", *lines[row:]])
        for row in places[:: len(places) // 4]
        for typed in range(1, len(_STATEMENT) + 1)
    ]


def run(_args: Namespace) -> None:
    if not (find_spec("pygls") and find_spec("pytest")):
        print("\nThe editor benchmark needs `make dev`.")
        return
    from tests.servers.rpc import Editor

    text = (STANDARD_LIBRARY / "argparse.py").read_text()
    parse = partial(parser_for(".py").parse, text.encode())
    drafts, rows = cycle(enumerate(_drafts(text), 2)), []
    with tempfile.TemporaryDirectory() as folder, Editor() as editor:
        repo = Repo(Path(folder, "repo"))
        repo.commit({"a.py": text})
        editor.open((repo.path / "a.py").as_uri(), text)
        editor.diff()
        for stage in range(1, _STAGES + 1):
            replies, parses = [], []
            for version, draft in islice(drafts, _REQUESTS // _STAGES):
                start = time.perf_counter()
                editor.type(draft, version)
                assert editor.diff()["mode"] == "structural"
                replies.append(time.perf_counter() - start)
                if version % 10 == 0:
                    parses.append(seconds(parse, 1))
            slow, bare = statistics.quantiles(replies, n=20)[-1], statistics.median(parses)
            memory = sum(map(resident_bytes, (editor.process.pid, *editor.children()))) / (1 << 20)
            rows.append(
                (stage * _REQUESTS // _STAGES, slow * 1000, bare * 1000, slow / bare, memory)
            )
    heads = ("Requests", "p95 reply, ms", "One parse, ms", "Ratio", "MiB, server and worker")
    print_table(f"Typing into {text.count(chr(10)):,} lines", heads, rows)
