"""Check that what real formatters do is still approved, and is not reported as changes.

Sampled files are laid out anew. One is "layout only" if its parser reads the same meaning and all
but its whitespace is equal. A "blank change" is one that hostlib reports, with only whitespace on
each side. Neither is a wrong approval, so they are counted and do not fail the run.

Exits with 1 if a file is approved though its meaning changed.
Exits with 2 if a program fails, if nothing was judged, or if --require is not met.
"""

import argparse
import random
import sys
from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import islice
from typing import Final

import hostlib
from benches.measure import print_table
from benches.oracle import report
from benches.oracle.judging import APPROVED, reviews, truth
from benches.oracle.options import sampling_options
from benches.oracle.parsers import ParserFailedError, UnavailableError
from benches.oracle.reformatting import FORMATTERS, Formatter
from benches.oracle.sampling import File, Sample, files_in, samples

HEADS: Final = {
    "files": "Files",
    "same": "Same meaning",
    "layout": "Layout only",
    "approved": "and approved",
    "blank": "Blank changes",
    "needless": "of them, with the same meaning",
    "fallback": "Not compared as trees",
    "miss": "Meaning changed and approved",
}


def reformatted(formatter: Formatter, found: Iterator[Sample]) -> Iterator[tuple[Sample, str]]:
    """Passes over the files that the formatter refuses, or leaves as they are."""
    for sample in found:
        try:
            before, after = formatter.reformat(sample)
        except ValueError:
            continue
        if before != after:
            yield sample._replace(text=before), after


def is_blank(change: hostlib.Change, entry: hostlib.FileReview) -> bool:
    """By the spans, because a change holds only the start of a long text."""
    sides = ((change.before, entry.before), (change.after, entry.after))
    return not any(text[span.start_byte : span.end_byte].strip() for span, text in sides if span)


def print_place(change: hostlib.Change, entry: hostlib.FileReview) -> None:
    print(f"  {change.kind} {change.node_kind}")
    for sign, span, text in (("-", change.before, entry.before), ("+", change.after, entry.after)):
        if span:
            start, end = span.start_byte, span.end_byte
            parts = (text[max(start - 30, 0) : start], text[start:end][:60], text[end : end + 30])
            shown = (ascii(part.decode(errors="replace")) for part in parts)
            print(f"    {sign}{span.start_row + 1}:", *shown)


def check(sample: Sample, after: str, show: bool) -> Counter[str]:
    [entry] = reviews(sample, [after])
    diff = entry.structural_diff
    changes = diff.changes if diff else ()
    blank = [change for change in changes if is_blank(change, entry)]
    effect = truth(sample, after)
    is_same, is_approved = effect == "same", entry.classification in APPROVED
    is_layout = is_same and "".join(sample.text.split()) == "".join(after.split())
    is_miss, is_refused = is_approved and not is_same, is_layout and not is_approved
    if is_miss or (show and (blank or is_refused)):
        fault = "MISS" if is_miss else "REFUSED" if is_refused else "BLANK"
        remark = "with errors" if entry.errors_tolerated else diff and diff.fallback_reason
        print(fault, sample.language, effect, sample.label, remark or "")
        for change in changes if is_refused else blank:
            print_place(change, entry)
    return Counter(
        files=1,
        same=int(is_same),
        layout=int(is_layout),
        approved=int(is_layout and is_approved),
        blank=len(blank),
        needless=len(blank) if is_same else 0,
        fallback=int(diff is None or diff.mode != "structural"),
        miss=int(is_miss),
    )


def check_language(
    formatter: Formatter, language: str, files: list[File], args: argparse.Namespace
) -> Counter[str]:
    found = samples(language, files, random.Random(f"{args.seed}/{language}"))
    pairs = islice(reformatted(formatter, found), args.limit)
    return report.total(check(sample, after, args.show) for sample, after in pairs)


def main(argv: Sequence[str] | None = None) -> int:
    parser = sampling_options("benches.oracle.formatters", __doc__, FORMATTERS)
    parser.add_argument("--show", action="store_true", help="print refusals and blank changes")
    args = parser.parse_args(argv)
    files = [file for source in args.sources for file in files_in(source, args.max_bytes)]
    counts: dict[tuple[str, str], Counter[str]] = {}
    skips, errors = [], []
    for name in args.only:
        for language in FORMATTERS[name].languages.split():
            try:
                if found := check_language(FORMATTERS[name], language, files, args):
                    counts[name, language] = found
                else:
                    skips.append(f"{name} on {language}: no file in the sources that it changes")
            except UnavailableError as error:
                skips.append(f"{name} on {language}: {error}")
            except ParserFailedError as error:
                errors.append(f"{name} on {language}: {error}")
    by_formatter = {
        name: report.total(each for (own, _), each in counts.items() if own == name)
        for name, _ in counts
    }
    total = report.total(counts.values())
    for title, rows in (
        ("Language", {language: each for (_, language), each in counts.items()}),
        ("Formatter", by_formatter | {"**all**": total}),
    ):
        cells = ([name, *(each[key] for key in HEADS)] for name, each in rows.items())
        print_table(f"By {title.lower()}", [title, *HEADS.values()], cells)
    if not counts:
        errors.append("nothing was judged")
    failed = [f"{total['miss']} files changed meaning and were approved"] if total["miss"] else []
    return report.conclude(skips, errors, failed, require=args.require)


if __name__ == "__main__":
    sys.exit(main())
