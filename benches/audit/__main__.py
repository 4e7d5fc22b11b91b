"""Judge `ast.structural_diff` from outside, through hostlib's public names alone.

    cases FILE.json...   acceptance cases
    pairs SOURCE...      truth, reading cost and speed on real edits
    moves SOURCE...      a definition is moved and edited: is that what is reported?
    mutate SOURCE...     one character is changed: is it found, and nothing else?

A SOURCE is a git repository, whose newest modified files are used, or OLD_DIR:NEW_DIR.
The last line printed is the result. The exit status is 1 on a miss.
"""

import argparse
import sys
from math import inf

from benches.audit.cases import judge_cases
from benches.audit.pairs import judge_pairs
from benches.audit.planted import judge_moves, judge_mutations
from benches.audit.running import GRAMMARS, Finding
from benches.inputs import CODE, real_pairs


def _parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(
        prog="python -m benches.audit",
        description=__doc__,
        formatter_class=argparse.RawDescriptionHelpFormatter,
    )
    add = parser.add_argument
    add("check", choices=("cases", "pairs", "moves", "mutate"))
    add("sources", nargs="+", metavar="SOURCE")
    add("--limit", type=int, default=100, help="edited files from each source")
    add("--all", action="store_true", help="data and Markdown files too")
    add("--tolerate", action="store_true", help="pairs: ask for syntax errors to be tolerated")
    add("--seed", type=int, default=0, help="moves, mutate: picks the edits")
    add("--allow", type=int, default=0, help="cases: how many may fail")
    add("--max-time", type=float, default=inf, help="pairs: the most time over two parses")
    add("--max-cost", type=float, default=inf, help="pairs: the most cost over the token diff")
    return parser


def _judge(args: argparse.Namespace) -> Finding:
    if args.check == "cases":
        return judge_cases(args.sources, args.allow)
    pairs = real_pairs(args.sources, args.limit, GRAMMARS if args.all else CODE)
    if args.check == "pairs":
        return judge_pairs(pairs, args.tolerate, args.max_time, args.max_cost)
    return (judge_moves if args.check == "moves" else judge_mutations)(pairs, args.seed)


def main(argv: list[str] | None = None) -> int:
    finding = _judge(_parser().parse_args(argv))
    print(finding.summary)
    return 0 if finding.holds else 1


if __name__ == "__main__":
    sys.exit(main())
