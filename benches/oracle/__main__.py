"""Judge hostlib's "safe to approve unread" verdict against each language's own parser.

Sampled files get small edits, and the parser says what each did. No edited text is run.

    MISS    the meaning changed, and hostlib approves, or calls every change cosmetic
    BROKE   the file stopped being valid, and hostlib approves, or calls every change cosmetic
    WIRE    the meaning changed or the file broke, and the wire's `changed` is false
    NOISE   the meaning is the same, and hostlib says changed

Exits with 1 on any MISS or WIRE, or if 1% or more of the broken files are approved.
Exits with 2 if a parser fails, if nothing was judged, or if --require is not met.
"""

import argparse
import random
import sys
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from itertools import islice
from typing import Final

from benches.oracle import report
from benches.oracle.comments import comment_edits
from benches.oracle.judging import Judgement, judge
from benches.oracle.mutations import mutants
from benches.oracle.options import positive, sampling_options
from benches.oracle.parsers import LANGUAGES, ParserFailedError, UnavailableError
from benches.oracle.sampling import File, files_in, samples
from benches.oracle.style import style_edits
from benches.oracle.whitespace import whitespace_edits

EDITS: Final = {"whitespace": whitespace_edits, "comments": comment_edits, "style": style_edits}


def parse_arguments(argv: Sequence[str] | None) -> argparse.Namespace:
    parser = sampling_options("benches.oracle", __doc__, LANGUAGES)
    parser.add_argument("--edits", choices=EDITS, default="whitespace")
    parser.add_argument("--mutations", type=positive, default=50, help="edits to each file")
    parser.add_argument("--hide-noise", action="store_true", help="count noise, but do not show it")
    return parser.parse_args(argv)


def judged_files(
    language: str, files: list[File], args: argparse.Namespace
) -> Iterator[list[Judgement]]:
    # A generator for each language, so that --only does not change what the others draw.
    rng = random.Random(f"{args.seed}/{language}")
    edits = EDITS[args.edits](language)
    for sample in islice(samples(language, files, rng), args.limit):
        judgements = list(judge(sample, mutants(sample.text, edits, args.mutations, rng)))
        for each in judgements:
            if each.faults and not (args.hide_noise and each.faults == ["noise"]):
                report.print_fault(sample, each)
        yield judgements


def main(argv: Sequence[str] | None = None) -> int:
    args = parse_arguments(argv)
    files = [file for source in args.sources for file in files_in(source, args.max_bytes)]
    by_language: dict[str, Counter[str]] = defaultdict(Counter)
    by_edit: dict[str, Counter[str]] = defaultdict(Counter)
    skips, errors = [], []
    for language in filter(EDITS[args.edits], args.only):
        try:
            for judgements in judged_files(language, files, args):
                by_language[language]["files"] += 1
                for edit in {each.edit for each in judgements}:
                    by_edit[edit]["files"] += 1
                for each in judgements:
                    by_language[language] += report.tally(each)
                    by_edit[each.edit] += report.tally(each)
            if language not in by_language:
                skips.append(f"{language}: no valid file in the sources")
        except UnavailableError as error:
            skips.append(f"{language}: {error}")
        except ParserFailedError as error:
            errors.append(f"{language}: {error}")
    report.print_totals(by_edit, by_language)
    if not by_edit:
        errors.append("nothing was judged")
    failures = report.failures(report.total(by_language.values()))
    return report.conclude(skips, errors, failures, require=args.require)


if __name__ == "__main__":
    sys.exit(main())
