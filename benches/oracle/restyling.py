"""Measure how much of a formatter's run is folded as style, and that no planted edit is.

Sampled files are formatted against their own habits. Blind edits are then planted in the result,
one at a time, and the file's parser says what each did. "Lines left" are those with a change that
is not style, as a share of the lines that differ.

Exits with 1 if every change is called cosmetic in a file whose meaning changed, or that broke.
Exits with 2 if a program fails, if nothing was judged, or if --require is not met.
"""

import argparse
import difflib
import random
import sys
from collections import Counter
from collections.abc import Sequence
from itertools import islice
from typing import Final

from benches.measure import print_table
from benches.oracle import report
from benches.oracle.formatters import print_place, reformatted
from benches.oracle.judging import judge, reviews
from benches.oracle.mutations import mutants, splice
from benches.oracle.options import positive, sampling_options
from benches.oracle.parsers import ParserFailedError, UnavailableError
from benches.oracle.parsers.tools import installed, pipe
from benches.oracle.reformatting import Formatter
from benches.oracle.sampling import Sample, files_in, samples
from benches.oracle.style import SINGLE

WIDTH: Final = 70
PLANTED: Final = SINGLE | {"reword": splice(r"\w+", "other"), "delete-sign": splice(r"[^\w\s]", "")}
HEADS: Final = {
    "files": "Files",
    "changes": "Changes",
    "style": "Style",
    "lines": "Lines that differ",
    "left": "Lines left",
    "harmful": "Harmful edits planted",
    "hidden": "and hidden",
}


def black(sample: Sample) -> tuple[str, str]:
    command = (sys.executable, "-m", "black", "--quiet", f"--line-length={WIDTH}", "-")
    return sample.text, pipe(command, sample.text)


def prettier(sample: Sample) -> tuple[str, str]:
    text = sample.text
    options = [f"--print-width={WIDTH}", "--stdin-filepath", sample.name]
    options += ["--single-quote"] * (text.count("'") < text.count('"'))
    options += ["--no-semi"] * (";\n" in text)
    return text, pipe((installed("node_modules/.bin/prettier"), "--no-config", *options), text)


def rustfmt(sample: Sample) -> tuple[str, str]:
    command = ("rustfmt", "--edition=2021", "--config", f"max_width={WIDTH}")
    return sample.text, pipe(command, sample.text)


FORMATTERS: Final = {
    "python": Formatter("python", black),
    "rust": Formatter("rust", rustfmt),
    **{
        language: Formatter(language, prettier)
        for language in ("javascript", "typescript", "jsx", "css", "scss", "yaml", "vue")
    },
}


def check(sample: Sample, after: str, args: argparse.Namespace, rng: random.Random) -> Counter[str]:
    [entry] = reviews(sample, [after])
    changes = entry.structural_diff.changes if entry.structural_diff else ()
    left = [one for one, note in zip(changes, entry.notes, strict=False) if note.aspect != "style"]
    for change in left if args.show else ():
        print_place(change, entry)
    rows = {
        (side, row)
        for change in left
        for side, span in enumerate((change.before, change.after))
        if span
        for row in range(span.start_row, span.end_row + 1)
    }
    diff = difflib.unified_diff(sample.text.split("\n"), after.split("\n"), n=0)
    lines = sum(line[0] in "+-" for line in islice(diff, 2, None))
    counts = Counter(files=1, changes=len(changes), style=len(changes) - len(left), lines=lines)
    counts["left"] = len(rows) if entry.notes or not changes else lines
    for each in judge(sample, {after: "none", **mutants(after, PLANTED, args.mutations, rng)}):
        counts["harmful"] += each.truth != "same"
        if {"miss", "broke"}.intersection(each.faults):
            counts["hidden"] += 1
            report.print_fault(sample._replace(text=after), each)
    return counts


def main(argv: Sequence[str] | None = None) -> int:
    parser = sampling_options("benches.oracle.restyling", __doc__, FORMATTERS)
    parser.add_argument("--mutations", type=positive, default=10, help="edits to each file")
    parser.add_argument("--show", action="store_true", help="print the changes that are left")
    args = parser.parse_args(argv)
    files = [file for source in args.sources for file in files_in(source, args.max_bytes)]
    counts, skips, errors = {}, [], []
    for language in args.only:
        rng = random.Random(f"{args.seed}/{language}")
        pairs = islice(reformatted(FORMATTERS[language], samples(language, files, rng)), args.limit)
        try:
            if found := report.total(check(*pair, args, rng) for pair in pairs):
                counts[language] = found
            else:
                skips.append(f"{language}: no file in the sources that its formatter changes")
        except UnavailableError as error:
            skips.append(f"{language}: {error}")
        except ParserFailedError as error:
            errors.append(f"{language}: {error}")
    total = report.total(counts.values())
    rows = (
        [name, *(each[key] for key in HEADS), f"{each['left'] / (each['lines'] or 1):.3f}"]
        for name, each in (counts | {"**all**": total}).items()
    )
    print_table("By language", ["Language", *HEADS.values(), "Share left"], rows)
    failed = [f"{total['hidden']} harmful edits were hidden"] if total["hidden"] else []
    errors += [] if counts else ["nothing was judged"]
    return report.conclude(skips, errors, failed, require=args.require)


if __name__ == "__main__":
    sys.exit(main())
