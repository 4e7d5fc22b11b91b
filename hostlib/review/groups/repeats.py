"""The same edit, made in several places."""

from collections import Counter, defaultdict
from collections.abc import Collection, Iterator, Sequence
from typing import Final

from hostlib.diff.result import Change
from hostlib.lazy import regex
from hostlib.lockfiles import is_lock_file
from hostlib.review.analysis.edit_patterns import EditPattern
from hostlib.review.analysis.edit_sites import EditedRun, Site
from hostlib.review.groups.candidates import ChangeKey, ComparedFile, FileSite, GroupCandidate
from hostlib.review.groups.examples import example_at
from hostlib.review.groups.titles import with_titles

_MIN_PLACES: Final = 3
# An edit this long is not made twice by chance.
_LONG_CHARS: Final = 160
# A run with more kinds of edited line than this is one block, such as a licence header. With fewer,
# each line is an edit of its own.
_FEW_LINES: Final = 3
# The name before an edit counts, so that one `verify=False` is not folded with many
# `verbose=False`. But if this share of the places have names of their own, the name is ignored.
_VARIED_SHARE: Final = 0.25
# `1` -> `2` under three different names is three decisions. Under this many it is one.
_MIN_VARIED_VALUES: Final = 10
_DISTINCTIVE_WORD: Final = regex(
    r"(?i)\b(?!(?:true|false|yes|off|none|null|nil|not|and)\b)[^\W\d]\w{2}"
)


def repeats(
    files: Sequence[ComparedFile], taken: Collection[ChangeKey]
) -> Iterator[GroupCandidate]:
    """Yield a group for each repeated edit. `taken` are changes that must not be in one."""

    def is_unexplained(file: ComparedFile, site: Site) -> bool:
        return not site.changes or any((file.number, each) not in taken for each in site.changes)

    runs = [
        (file, run)
        for file in files
        # A package's new source in a lock file must be read, however often it is repeated.
        if not is_lock_file(file.review.path)
        for run in file.analysis.sites.runs
        if is_unexplained(file, run.whole)
    ]
    blocks = [FileSite(file, run.whole) for file, run in runs if _is_block(run)]
    repeated = list(_repeated(blocks))
    settled = {id(place.site) for places in repeated for place in places}
    rest = [
        FileSite(file, site)
        for file, run in runs
        if id(run.whole) not in settled
        for site in run.lines or [run.whole]
        if is_unexplained(file, site)
    ]
    repeated += _repeated(rest)
    claimer = _Claims([place for places in repeated for place in places], taken)
    for places in repeated:
        claims = {id(place.site): list(claimer.claim(place)) for place in places}
        claiming = [place for place in places if claims[id(place.site)] or not place.site.changes]
        for title, own in with_titles(claiming) if len(claiming) > 1 else ():
            changes = [key for place in own for key in claims[id(place.site)]]
            rows = [(file.number, site.rows) for file, site in own if not site.changes]
            yield GroupCandidate(
                "repeat", title, changes, rows=rows, example=example_at(*own[0]), places=own
            )


def _is_block(run: EditedRun) -> bool:
    """True if a run should be matched as one edit before its lines are matched one by one.

    A replaced licence header is one edit. Ten migrated calls on ten lines in a row are ten.
    """
    is_line_by_line = all(len(rows) == len(run.lines) for rows in run.whole.rows)
    if not is_line_by_line:
        return bool(run.lines)
    return len({line.pattern for line in run.lines}) > _FEW_LINES


def _repeated(places: list[FileSite]) -> Iterator[list[FileSite]]:
    """Yield each list of places that share a pattern and are enough to count as a repeat."""
    by_pattern: dict[EditPattern, list[FileSite]] = defaultdict(list)
    for place in places:
        if place.site.pattern:
            by_pattern[place.site.pattern].append(place)
    for pattern, alike in by_pattern.items():
        enough = 2 if len(pattern.old + pattern.new) >= _LONG_CHARS else _MIN_PLACES
        if len(alike) < enough:
            continue
        is_distinctive = _DISTINCTIVE_WORD.search(f"{pattern.old} {pattern.new}")
        # "Replaced `3` with `1`" says nothing, unless a name tells which `3`.
        named = [place for place in alike if is_distinctive or place.site.context.name]
        contexts = Counter(place.site.context for place in named)
        usual = [place for place in named if contexts[place.site.context] >= enough]
        rare = len(alike) - len(usual)
        least = enough if is_distinctive else _MIN_VARIED_VALUES
        is_shuffle = pattern.has_holes and not is_distinctive
        if rare >= max(least, _VARIED_SHARE * len(alike)) and not is_shuffle:
            yield alike
        elif usual:
            yield usual


class _Claims:
    """Gives each change to the first repeated site that touches it.

    A change that also touches a line which is not repeated goes to none.
    """

    def __init__(self, places: list[FileSite], taken: Collection[ChangeKey]) -> None:
        self._claimed = set(taken)
        repeated = {id(site) for _, site in places}
        for file in {file.number: file for file, _ in places}.values():
            for whole, lines in file.analysis.sites.runs:
                if id(whole) not in repeated:
                    self._keep_out(file, whole, [line for line in lines if id(line) in repeated])

    def _keep_out(self, file: ComparedFile, whole: Site, repeated: list[Site]) -> None:
        """Keep out of all groups the changes that also touch a line which is not repeated."""
        rows = [{site.rows[side][0] for site in repeated} for side in (0, 1)]
        for index in whole.changes:
            if not _lies_in(file.changes[index], rows):
                self._claimed.add((file.number, index))

    def claim(self, place: FileSite) -> Iterator[ChangeKey]:
        file, site = place
        assert site.pattern
        for index in sorted(site.changes):
            key, change = (file.number, index), file.changes[index]
            # The text of a line need not show whitespace with a meaning, a line end or a BOM.
            if key in self._claimed or not b"".join(file.alignment.texts(index)).strip():
                continue
            # Holes show arguments that changed places. No pattern shows any other move.
            if change.kind != "move" or (site.pattern.has_holes and _lies_in(change, site.rows)):
                self._claimed.add(key)
                yield key


def _lies_in(change: Change, rows: Sequence[Collection[int]]) -> bool:
    return all(
        row in own
        for span, own in zip((change.before, change.after), rows, strict=True)
        if span
        for row in range(span.start_row, span.last_row + 1)
    )
