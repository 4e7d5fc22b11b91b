"""Does an incremental parse give the tree that a fresh one does? A profile may say
`incremental = true` only if no tree differs here."""

import random
from argparse import Namespace
from collections import Counter, defaultdict
from collections.abc import Iterator

import tree_sitter

from benches.inputs import edited_library, real_pairs
from benches.measure import print_table
from hostlib.diff.reparsing import reparse
from hostlib.errors import Fallback
from hostlib.syntax.languages import all_languages, resolve
from hostlib.syntax.parsing import Deadline, parse, parser_input
from hostlib.syntax.profile import Profile
from hostlib.syntax.source import Source

_MADE_UP_EDITS = 6
_MAX_BYTES = 60_000
_SECONDS = 2


def shape(tree: tree_sitter.Tree) -> list[tuple[str, int, int, int]]:
    """Each node's kind, range and number of children."""
    nodes = [tree.root_node]
    for node in nodes:
        nodes += node.children
    return [(node.type, *node.byte_range, node.child_count) for node in nodes]


def _made_up_edits(text: bytes, chance: random.Random) -> Iterator[bytes]:
    """Real edits seldom disturb a scanner's state. These cut, copy, indent and join lines."""
    for _ in range(_MADE_UP_EDITS):
        lines = text.splitlines(keepends=True)
        for _ in range(chance.randint(1, 2)):
            row, size = chance.randrange(len(lines) or 1), chance.randint(1, 3)
            taken = lines[row : row + size]
            lines[row : row + size] = chance.choice(
                [
                    [],
                    taken + chance.sample(lines, min(len(lines), 1)),
                    [b"  " + line for line in taken],
                    [line.lstrip(b" \t") for line in taken],
                    [b"".join(taken).replace(b"\n", b" ", 1)],
                    [b"".join(taken).replace(b" ", b"\n", 1)],
                ]
            )
        yield Source(b"".join(lines)).text


def _outcomes(before: bytes, afters: list[bytes], profile: Profile) -> Iterator[str]:
    """For each edit whose incremental tree a diff would use, whether it is the fresh one."""
    old = parse(before, profile, Deadline(_SECONDS))
    for after in [] if old.tree.root_node.has_error else afters:
        quick = reparse(
            old, parser_input(after, profile, old.is_masked), profile, Deadline(_SECONDS)
        )
        if quick and not quick.root_node.has_error:
            fresh = parse(after, profile, Deadline(_SECONDS), old.is_masked)
            yield "same" if shape(quick) == shape(fresh.tree) else "differs"


def run(args: Namespace) -> None:
    suffixes = {s for each in all_languages() if each.has_profile for s in each.extensions}
    pairs = real_pairs(args.sources, args.limit, suffixes) or edited_library(args.limit)
    chance = random.Random(0)
    counts: dict[Profile, Counter[str]] = defaultdict(Counter)
    for pair in pairs:
        before, after = Source(pair.before).text, Source(pair.after).text
        if len(before) <= _MAX_BYTES:
            profile = resolve(None, (pair.name, before))
            afters = [after, *_made_up_edits(before, chance)]
            try:
                counts[profile].update(_outcomes(before, afters, profile))
            except Fallback:
                counts[profile]["stopped"] += 1
    rows = (
        (profile.name, found["same"] + found["differs"], found["differs"], profile.incremental)
        for profile, found in sorted(counts.items(), key=lambda each: each[0].name)
    )
    print_table("Incremental parsing", ("Language", "Edits", "Trees that differ", "In use"), rows)
