"""Be git's pager: git config core.pager 'hostlib pager'.

Each patch on standard input is shown as a review. All other text passes through as it is.
"""

import argparse
import os
import select
import sys
from collections import deque
from collections.abc import Iterator
from typing import Final

from hostlib.cli.arguments import add_choice_options, add_diff_options
from hostlib.cli.display import add_display_options
from hostlib.cli.paging import Output
from hostlib.errors import HostlibError
from hostlib.sources.patch.stream import holds_a_diff, parts_of

_CHUNK_BYTES: Final = 1 << 16


def configure(parser: argparse.ArgumentParser) -> None:
    parser.set_defaults(format="terminal")
    add_choice_options(parser)
    add_display_options(parser)
    add_diff_options(parser)


def run(args: argparse.Namespace) -> int:
    if os.isatty(0):
        raise HostlibError(
            "invalid_parameter", "the pager reads standard input, as in `git diff | hostlib pager`"
        )
    reviews = None
    heading = deque[bytes](maxlen=2)
    with Output(is_paged=sys.stdout.isatty() and not args.no_pager, asks_git=True) as output:
        for part in parts_of(_read):
            pieces: Iterator[bytes] = iter([part.data])
            if holds_a_diff(part.files):
                from hostlib.cli.paged_review import PagedReviews  # Most text needs no parser.

                reviews = reviews or PagedReviews(args)
                pieces = reviews.shown(part, b"".join(heading), show_progress=not output.has_begun)
            else:
                heading.append(part.data)
            if not all(map(output.send, pieces)):
                break
    if reviews and reviews.error:
        raise reviews.error
    return 0


def _read(seconds: float | None) -> bytes | None:
    try:
        # Windows cannot wait for a pipe, and so always waits for the next commit.
        if os.name == "posix" and not select.select([0], [], [], seconds)[0]:
            return None
        return os.read(0, _CHUNK_BYTES)
    except OSError as error:
        raise HostlibError("backend_error", f"cannot read the input: {error.strerror}") from None
