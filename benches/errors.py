"""Syntax errors: how often valid code is taken for broken, and how often broken code is told.

Committed code counts as valid. Each file's after side is then broken in a few ways.
"""

import re
from argparse import Namespace
from collections import Counter, defaultdict
from collections.abc import Iterator
from itertools import islice
from pathlib import Path
from random import Random
from typing import Final

import hostlib
from benches.inputs import Pair, history
from benches.measure import print_table
from hostlib.diff.attempt import Attempt
from hostlib.diff.options import Options
from hostlib.syntax.languages import resolve
from hostlib.syntax.source import Source

SUFFIXES: Final = {
    ".c",
    ".h",
    ".cc",
    ".cpp",
    ".hpp",
    ".cs",
    ".go",
    ".java",
    ".js",
    ".jsx",
    ".kt",
    ".php",
    ".py",
    ".rb",
    ".rs",
    ".ts",
    ".tsx",
}
#: For each slip, the tokens that it befalls and what it makes of one. All break any language here.
SLIPS: Final = {
    "Bracket": (re.compile(rb"[(){}\[\]]"), b""),
    "Quote": (re.compile(rb"""["']"""), b""),
    "Operator": (re.compile(rb"="), b"= = ="),
}
_TRIES: Final = 200


def run(args: Namespace) -> None:
    repositories = [source for source in args.sources if ":" not in source]
    pairs = (
        pair
        for repository in repositories
        for pair in islice(history(repository, _is_code), args.limit)
    )
    report(pairs)


def _is_code(path: str) -> bool:
    return Path(path).suffix in SUFFIXES


def report(pairs: Iterator[Pair]) -> None:
    tallies: dict[str, Counter[str]] = defaultdict(Counter)
    rng = Random(0)
    for pair in pairs:
        diff = hostlib.diff_text(pair.before, pair.after, path_b=pair.name)
        if not (pair.before and pair.after and diff.language):
            continue
        tally = tallies[diff.language]
        tally["edits"] += 1
        tally["with errors"] += bool(diff.syntax_errors)
        tally["fell back"] += diff.mode == "line"
        tally["respaced"] += diff.mode == "line" and _squeezed(pair.before) == _squeezed(pair.after)
        tally["called broken"] += _is_called_broken(diff)
        for slip, broken in _broken_forms(pair.after, diff.language, rng):
            found = hostlib.diff_text(pair.after, broken, language=diff.language)
            tally[slip] += 1
            tally[f"{slip} fell back"] += found.fallback_code == "parse_error"
            tally[f"{slip} told"] += _is_called_broken(found)
    heads = "Edits", "With errors", "Fell back", "Of which only respaced", "Called broken"
    rows = (_row(language, tally) for language, tally in sorted(tallies.items()))
    title = "Real edits, and planted slips that fell back / were called a syntax error"
    print_table(title, ("Language", *heads, *SLIPS), rows)


def _squeezed(text: bytes) -> bytes:
    return b"".join(text.split())


def _is_called_broken(diff: hostlib.StructuralDiff) -> bool:
    return any(error.introduced and error.confirmed for error in diff.syntax_errors)


def _broken_forms(data: bytes, language: str, rng: Random) -> Iterator[tuple[str, bytes]]:
    """The text with one slip of each kind, at a token that is in no comment, string or macro."""
    source = Source(data, None)
    text, root = source.text, Attempt(Options()).tree(source, resolve(language)).raw_root
    for slip, (token, damaged) in SLIPS.items():
        places = [match.start() for match in token.finditer(text)]
        for at in rng.sample(places, min(_TRIES, len(places))):
            node = root.descendant_for_byte_range(at, at + 1)
            if not node or node.byte_range != (at, at + 1) or not node.parent:
                continue
            is_delimiter = not node.is_named or node.type.endswith(("_start", "_end"))
            if is_delimiter and not re.search(
                "interpol|substitution|token_|preproc|lifetime|label", node.parent.type
            ):
                yield slip, text[:at] + damaged + text[at + 1 :]
                break


def _row(language: str, tally: Counter[str]) -> tuple[object, ...]:
    def share(part: str, whole: str, digits: int = 0) -> str:
        return f"{tally[part] / tally[whole]:.{digits}%}" if tally[whole] else "-"

    return (
        *(language, tally["edits"], share("with errors", "edits")),
        *(share("fell back", "edits", 1), tally["respaced"], tally["called broken"]),
        *(f"{share(f'{slip} fell back', slip)} / {share(f'{slip} told', slip)}" for slip in SLIPS),
    )
