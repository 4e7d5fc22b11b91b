"""The review that the pager shows in place of one commit's patch."""

import argparse
import os
from collections.abc import Iterator, Sequence
from itertools import takewhile
from typing import Final

from hostlib.cli.display import in_batches, terminal_lines
from hostlib.cli.reporting import ProgressLine, check_choices, review_options
from hostlib.cli.settings import Settings
from hostlib.errors import HostlibError
from hostlib.review.excluding import review_remaining
from hostlib.review.results.ignoring import ignoring
from hostlib.review.runner import Runner
from hostlib.sources.after_side import AfterSide
from hostlib.sources.entry import Entry
from hostlib.sources.git.grep import GuessedGitFiles
from hostlib.sources.git.repository import repository_at
from hostlib.sources.patch.entries import patch_entries
from hostlib.sources.patch.model import FilePatch
from hostlib.sources.patch.stream import StreamPart, commit_named_in
from hostlib.sources.patterns import PathPatterns

_USUAL_CONTEXT: Final = 3


class PagedReviews:
    def __init__(self, args: argparse.Namespace) -> None:
        self._args, self._settings = args, Settings(".")
        #: What is wrong with the options. It is raised only once all input has passed through.
        self.error: HostlibError | None = None
        try:
            check_choices(args)
            review_options(args)
            self._repository = repository_at(".")
        except HostlibError as error:
            self.error = error

    def shown(self, patch: StreamPart, heading: bytes, *, show_progress: bool) -> Iterator[bytes]:
        """Yield the review of a patch, or the patch itself if anything goes wrong."""
        try:
            if not self.error:
                yield from in_batches(self._lines(patch.files, heading, show_progress))
                return
        except Exception:
            if os.environ.get("HOSTLIB_DEBUG"):
                raise
        yield patch.data

    def _lines(
        self, files: Sequence[FilePatch], heading: bytes, show_progress: bool
    ) -> Iterator[str]:
        commit = commit_named_in(heading)
        entries = patch_entries([files], self._repository, is_paged=True, commit=commit)
        args = self._settings.applied(self._args, entries)
        yield from self._settings.take_complaints()
        if args.context is None:
            args.context = _context_of(files)
        runner = Runner(args.jobs, progress=ProgressLine() if show_progress else None)
        # git printed the lines of generated files, so they are not hidden now.
        review = review_remaining(
            entries,
            PathPatterns.of_caller(args.exclude),
            review_options(args),
            runner,
            generated=True,
            after_side=self._after_side(entries, commit),
        )
        yield from terminal_lines(ignoring(review, args.ignore or (), args.only), args)

    def _after_side(self, entries: Sequence[Entry], commit: str | None) -> AfterSide | None:
        """Return where to look for loose ends: the commit in the heading, or else the work tree."""
        if not self._repository or any(
            version.unverified_reason for e in entries for version in e.versions
        ):
            return None
        return GuessedGitFiles(self._repository, commit, entries)


def _context_of(files: Sequence[FilePatch]) -> int:
    """Infer git's `-U` from the hunks. A hunk at the top of its file may have fewer lines."""
    hunks = [hunk for file in files if file.merged_hashes is None for hunk in file.hunks]
    above = [_leading_context(hunk.lines) for hunk in hunks if hunk.rows[0].start]
    most = max((_leading_context(h.lines[::step]) for h in hunks for step in (1, -1)), default=0)
    return most if above or most > _USUAL_CONTEXT else _USUAL_CONTEXT


def _leading_context(lines: Sequence[bytes]) -> int:
    return len(list(takewhile(lambda line: line.startswith(b" "), lines)))
