"""Counting judgements, printing them, and deciding whether a run passes."""

import difflib
import json
import re
import subprocess
import sys
from collections import Counter
from collections.abc import Iterable, Mapping
from typing import Final

from benches.measure import print_table
from benches.oracle.judging import Judgement
from benches.oracle.sampling import Sample

#: No tree-sitter grammar refuses all that its compiler does, and a build catches a broken file.
MAX_BROKE_PERCENT: Final = 1
#: Most of their whitespace is in running text, so their noise is another matter than code's.
PROSE_LANGUAGES: Final = {"markdown", "mkdocs", "myst", "html"}
HEADS: Final = {
    "files": "Files",
    "edits": "Edits",
    "changed": "Meaning changed",
    "miss": "and approved",
    "invalid": "Broken",
    "broke": "and approved",
    "wire": "Either, and `changed` false",
    "same": "Harmless",
    "noise": "and called changed",
}


def tally(judgement: Judgement) -> Counter[str]:
    return Counter(("edits", judgement.truth, *judgement.faults))


def total(counts: Iterable[Counter[str]]) -> Counter[str]:
    return sum(counts, Counter())


def print_fault(sample: Sample, judgement: Judgement) -> None:
    faults = "+".join(judgement.faults).upper()
    print(faults, sample.language, judgement.edit, judgement.classification, sample.label)
    old, new = (re.findall(r"[^\n]*\n|[^\n]+", text) for text in (sample.text, judgement.after))
    for line in list(difflib.unified_diff(old, new, n=1))[2:9]:
        print(f"    {line.strip()}" if line[0] == "@" else f"    {line[0]}{line[1:161]!a}")
    sys.stdout.flush()


def profiled_languages() -> set[str]:
    command = [sys.executable, "-m", "hostlib", "languages", "--json"]
    listing = json.loads(subprocess.run(command, capture_output=True, check=True).stdout)
    return {language["name"] for language in listing if language["has_profile"]}


def row(name: str, counts: Counter[str]) -> list[object]:
    noise_rate = f"{counts['noise'] / counts['same']:.1%}" if counts["same"] else ""
    return [name, *(counts[key] for key in HEADS), noise_rate]


def print_totals(
    by_edit: Mapping[str, Counter[str]], by_language: Mapping[str, Counter[str]]
) -> None:
    heads = [*HEADS.values(), "Noise"]
    print_table("By edit", ["Edit", *heads], (row(*each) for each in sorted(by_edit.items())))
    code = profiled_languages() - PROSE_LANGUAGES
    rows = {
        **by_language,
        "**all**": total(by_language.values()),
        "**profiled code and data**": total(by_language[name] for name in code & {*by_language}),
    }
    print_table("By language", ["Language", *heads], (row(*each) for each in rows.items()))


def failures(counts: Counter[str]) -> list[str]:
    """Why a run with these totals fails; nothing if it passes."""
    found = []
    if counts["miss"]:
        found.append(f"{counts['miss']} edits changed the meaning and were approved")
    if counts["wire"]:
        found.append(f"{counts['wire']} edits changed or broke a file, with `changed` false")
    if counts["broke"] and 100 * counts["broke"] >= MAX_BROKE_PERCENT * counts["invalid"]:
        found.append(f"{counts['broke']} of {counts['invalid']} broken files were approved")
    return found


def conclude(skips: list[str], errors: list[str], failed: list[str], *, require: bool) -> int:
    """Print what was left out and what went wrong, and return the exit status."""
    if require:
        skips, errors = [], skips + errors
    print()
    for word, reasons in (("skipped", skips), ("error", errors), ("failed", failed)):
        for reason in reasons:
            print(f"{word}: {reason}")
    return 2 if errors else 1 if failed else 0
