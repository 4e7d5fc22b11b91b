"""Reading each format back on real edits, to see that it shows all that changed."""

from argparse import Namespace
from collections import Counter
from typing import Final

import hostlib
from benches.inputs import CODE, edited_library, real_pairs
from benches.measure import print_table
from tests.readback import READERS, assert_context_is_shared, assert_tells_all, can_be_read_back

_SUFFIXES: Final = CODE | {".html", ".json", ".md", ".rst", ".sh", ".toml", ".txt", ".xml", ".yml"}
_OUTCOMES: Final = ("Read back", "Cut short, and says so", "Wrong")


def run(args: Namespace) -> None:
    counts: Counter[tuple[str, str]] = Counter()
    for name, *sides in real_pairs(args.sources, args.limit, _SUFFIXES) or edited_library(
        args.limit
    ):
        file = hostlib.FileChange(name, *(side.decode(errors="replace") for side in sides))
        if not can_be_read_back(name, file.before, file.after):
            continue
        review = hostlib.review_diff(files=[file], jobs=0, generated=True)
        for format in READERS:
            try:
                outcome = _OUTCOMES[0] if read_back(review, file, format) else _OUTCOMES[1]
            except AssertionError as error:
                print(f"{name}, {format}: {error}")
                outcome = _OUTCOMES[2]
            counts[format, outcome] += 1
    rows = ((format, *(counts[format, each] for each in _OUTCOMES)) for format in READERS)
    print_table("What is shown", ("Format", *_OUTCOMES), rows)


def read_back(review: hostlib.Review, file: hostlib.FileChange, format: str) -> bool:
    """Raises AssertionError at a fault. False if the text says that it was cut short."""
    folded = hostlib.render_review(review, format, syntax=False, context=3)
    assert_context_is_shared(format, folded, file.before, file.after)
    whole = hostlib.render_review(review, format, syntax=False, context=0, expand=True)
    return assert_tells_all(format, whole, file.before, file.after)
