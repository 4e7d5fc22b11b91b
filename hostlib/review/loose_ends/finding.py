"""One search of the after side, and the judging of what it finds."""

import re
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from fnmatch import fnmatchcase
from functools import cache
from itertools import starmap
from typing import Final

from hostlib.diff.options import Options
from hostlib.errors import Fallback
from hostlib.review.analysis.file import Analysis
from hostlib.review.definitions import DefinitionChange
from hostlib.review.groups.candidates import FileSite
from hostlib.review.loose_ends.calls import misfit_calls
from hostlib.review.loose_ends.evidence import Evidence, is_common
from hostlib.review.loose_ends.mentions import Mentions, mentions_in
from hostlib.review.loose_ends.names import dangling_uses
from hostlib.review.loose_ends.twins import (
    MIN_EDITED_PLACES,
    Twin,
    TwinPattern,
    matching_rows,
    roles_at,
    twin_loose_ends,
    twin_pattern_of,
)
from hostlib.review.results.findings import LooseEnd, LooseEndSearch
from hostlib.review.results.review import Group
from hostlib.review.runner import Runner
from hostlib.sources.after_side import AfterSide
from hostlib.sources.entry import Version
from hostlib.syntax.declarations import whole_word
from hostlib.syntax.interface import InterfaceRules
from hostlib.syntax.languages import resolve
from hostlib.syntax.modules import Address, package_address
from hostlib.syntax.uses import Use

# Files are parsed up to these limits, for the rarest names first.
_MAX_PARSED_FILES: Final = 400
_MAX_PARSED_BYTES: Final = 8 << 20
# More files than this are not even read for one word.
_MAX_READ_FILES: Final = 2000
_NAMED_IN_REMARK: Final = 5


class LooseEndFinder:
    def __init__(
        self, after_side: AfterSide, analyses: Sequence[Analysis], options: Options, runner: Runner
    ) -> None:
        self._after_side, self._options = after_side, options
        self._runner = runner._replace(progress=None)
        self._analyses = {each.diff.path_b: each for each in analyses}
        self._written = cache(self._find_written)
        self._hits: Mapping[str, set[str]] = {}
        self._files: dict[str, Version] = {}
        self._unsearched: list[str] = []

    def find(
        self,
        changes: Sequence[DefinitionChange],
        repeats: Sequence[tuple[Group, Sequence[FileSite]]],
    ) -> tuple[tuple[LooseEnd, ...], LooseEndSearch]:
        """Return the loose ends in order of path and line, and how much was searched."""
        twin_patterns = list(filter(None, starmap(twin_pattern_of, repeats)))
        wide = [change for change in changes if not _is_only_for_its_file(change)]
        words = {_word(change.subject.name) for change in wide} | {
            each.word for each in twin_patterns
        }
        words = words.union(*(_rules(c).global_import_words for c in wide if c.kind == "moved"))
        globs = set[str]().union(*map(_globs, wide), *(each.globs for each in twin_patterns))
        search = self._after_side.search(words, globs)
        self._hits = search.paths_by_word
        found = {(end.path, end.line, end.name): end for end in self._of_definitions(changes)}
        taken = {key[:2] for key in found}
        twins = (end for sought in twin_patterns for end in self._twins(sought))
        found |= {(e.path, e.line, e.name): e for e in twins if (e.path, e.line) not in taken}
        return tuple(found[key] for key in sorted(found)), self._extent(bool(words), search.gap)

    def _extent(self, has_sought: bool, gap: str | None) -> LooseEndSearch:
        if names := list(dict.fromkeys(self._unsearched)):
            more = len(names) - _NAMED_IN_REMARK
            listed = ", ".join(names[:_NAMED_IN_REMARK])
            if more > 0:
                listed += f" and {more:,} more"
            gap = f"it did not read all the files that have {listed}"
        if gap:
            return LooseEndSearch(
                extent="cut_short", remark=f"The search for loose ends was cut short: {gap}."
            )
        if self._after_side.is_whole:
            return LooseEndSearch(extent="whole")
        remark = "The search for loose ends saw only the given files."
        return LooseEndSearch(extent="given_files", remark=remark if has_sought else None)

    def _of_definitions(self, changes: Sequence[DefinitionChange]) -> Iterator[LooseEnd]:
        wanted = self._within_limits([(change, self._paths_for(change)) for change in changes])
        modules = {change.subject.name for change, _ in wanted if change.subject.kind == "file"}
        mentions = self._mentions(
            [(change.subject.name, paths) for change, paths in wanted], modules
        )
        for change, paths in wanted:
            own = {path: each for path in paths if isinstance(each := mentions[path], Mentions)}
            lost = [each.code for path in paths if isinstance(each := mentions[path], Fallback)]
            if set(lost) - {"unsupported_language"}:
                self._unsearched.append(change.subject.name)
            if lost and change.kind not in ("changed", "renamed"):
                continue  # A file that could not be parsed may define the name now.
            evidence = Evidence(change, own, self._is_newly_written, self._global_imports(change))
            if change.kind != "changed":
                yield from dangling_uses(evidence)
            if change.kind in ("changed", "moved"):
                yield from misfit_calls(evidence)

    def _global_imports(self, change: DefinitionChange) -> set[Address]:
        rules = _rules(change)
        words = rules.global_import_words if change.kind == "moved" else ()
        paths = (path for word in words for path in self._with_word(word, _globs(change)))
        texts = (self._files[path].side.source(self._options).text for path in paths)
        return {
            package_address(name) for text in texts for name in rules.global_import.findall(text)
        }

    def calls_of(self, names: Sequence[str], globs: set[str]) -> Iterator[Use]:
        """Yield the calls of some names in files that fit `globs`, matching by name alone."""
        self._hits = self._after_side.search(set(map(_word, names)), globs).paths_by_word
        wanted = [(name, self._with_word(_word(name), globs)[:_MAX_PARSED_FILES]) for name in names]
        for each in self._mentions(wanted, set()).values():
            if isinstance(each, Mentions):
                yield from (use for use in each.uses if use.is_call)

    def _mentions(
        self, wanted: Sequence[tuple[str, list[str]]], modules: set[str]
    ) -> dict[str, Mentions | Fallback]:
        """Parse each file once, and read its mentions of all the names that are wanted from it."""
        names: dict[str, set[str]] = defaultdict(set)
        for name, paths in wanted:
            for path in paths:
                names[path].add(name)
        tasks = [
            (self._files[path].side, sorted(own), own & modules, self._options)
            for path, own in names.items()
        ]
        results = self._runner.map(mentions_in, tasks, self._options.max_seconds)
        return dict(zip(names, results, strict=True))

    def _paths_for(self, change: DefinitionChange) -> list[str]:
        """List the files that may use a changed definition, and load them into `_files`."""
        old = change.subject
        if _is_only_for_its_file(change):
            source = self._analyses[change.path].alignment.sources[1]
            if not whole_word(old.name).search(source.text):
                return []
            self._files[change.path] = Version(change.path, source.utf8, is_utf8=True)
            return [change.path]
        paths = self._with_word(_word(old.name), _globs(change))
        if old.is_member and is_common(old.name) and old.owner:
            # A common name such as `close` counts only on an object that is known to be of the
            # type, so a file that never names the type can be skipped.
            owner = whole_word(old.owner.rpartition(".")[2])
            paths = [path for path in paths if owner.search(self._files[path].data)]
        # If the name occurs only once, that is the definition itself, and nothing calls it.
        uses = sum(len(whole_word(old.name).findall(self._files[path].data)) for path in paths[:2])
        return [] if change.kind == "changed" and uses < 2 else paths

    def _with_word(self, word: str, globs: set[str]) -> list[str]:
        """List the files that have a word and fit `globs`, and load them into `_files`.

        If there are too many, or one cannot be read, the word is noted as unsearched instead.
        """
        paths = [
            p for p in sorted(self._hits.get(word, ())) if any(fnmatchcase(p, g) for g in globs)
        ]
        if len(paths) > _MAX_READ_FILES:
            self._unsearched.append(word)
            return []
        self._files |= self._after_side.read([path for path in paths if path not in self._files])
        if any(self._files[path].problem for path in paths):
            self._unsearched.append(word)
            return []
        return paths

    def _within_limits(
        self, wanted: list[tuple[DefinitionChange, list[str]]]
    ) -> list[tuple[DefinitionChange, list[str]]]:
        """Keep the changes whose files fit the parsing limits, and note the rest as unsearched."""
        kept, parsed, size = [], set[str](), 0
        for change, paths in sorted(wanted, key=lambda each: len(each[1])):
            new = set(paths) - parsed
            more = sum(len(self._files[path].data) for path in new)
            if len(parsed) + len(new) > _MAX_PARSED_FILES or size + more > _MAX_PARSED_BYTES:
                self._unsearched.append(change.subject.name)
            elif paths:
                kept.append((change, paths))
                parsed, size = parsed | new, size + more
        return kept

    def _twins(self, sought: TwinPattern) -> Iterator[LooseEnd]:
        # With so many files that have the word, the edit was not made nearly everywhere.
        if len(self._hits.get(sought.word, ())) > _MAX_READ_FILES:
            return
        places = {}
        for path in self._with_word(sought.word, sought.globs):
            source = self._files[path].side.source(self._options)
            rows = matching_rows(sought, path, source.text.decode(errors="surrogateescape"))
            if own := {row: at for row, at in rows if row not in self._written(path)}:
                places[path] = own
        # Skip the parsing if far too many are left. The bound is generous, since some matches may
        # turn out to be in comments.
        left = sum(map(len, places.values()))
        if not left or left > len(sought.places) // 2 + MIN_EDITED_PLACES:
            return
        file, site = sought.places[0]
        old = file.alignment.sources[0]
        start = old.text.find(sought.word.encode(), old.line_starts[site.rows[0][0]])
        sides = [(Version(file.analysis.diff.path_a, old.utf8, is_utf8=True).side, [start])]
        sides += [(self._files[path].side, list(own.values())) for path, own in places.items()]
        tasks = [(*each, sought.new_words, self._options) for each in sides]
        edited, *results = self._runner.map(roles_at, tasks, self._options.max_seconds)
        twins = [
            Twin(path, row, role)
            for (path, own), roles in zip(places.items(), results, strict=True)
            if not isinstance(roles, Fallback)
            for row, role in zip(own, roles, strict=True)
        ]
        if not isinstance(edited, Fallback):
            yield from twin_loose_ends(sought, twins, edited[0])

    def _is_newly_written(self, use: Use) -> bool:
        return any(
            whole_word(use.name).search(text) for text in self._written(use.path).get(use.row, ())
        )

    def _find_written(self, path: str) -> dict[int, list[bytes]]:
        """Map each row of a file's after side to the texts that edits wrote there."""
        written: dict[int, list[bytes]] = defaultdict(list)
        if analysis := self._analyses.get(path):
            alignment = analysis.alignment
            for index, edit in enumerate(alignment.edits):
                lines = () if edit.kind == "move" else alignment.texts(index)[1].split(b"\n")
                for row, line in zip(alignment.rows(index, 1), lines, strict=False):
                    written[row].append(line)
        return written


def _is_only_for_its_file(change: DefinitionChange) -> bool:
    old = change.subject
    if old.kind == "import":
        return old.reach != "public"
    return old.reach == "local"


def _globs(change: DefinitionChange) -> set[str]:
    return set(_rules(change).files)


def _rules(change: DefinitionChange) -> InterfaceRules:
    return resolve(change.outline.language).interface


def _word(name: str) -> str:
    """The word to search for: the longest in a name such as `empty?` or `#size`."""
    return max(re.findall(r"\w+", name), key=len, default=name)
