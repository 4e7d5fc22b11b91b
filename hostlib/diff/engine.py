"""One diff from start to finish: the limits, the parse, the match, or else the fallback."""

import gc
from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from typing import Final, NamedTuple

import tree_sitter

from hostlib.diff.edits.derive import edits_of, in_reading_order
from hostlib.diff.edits.edit import Edit
from hostlib.diff.edits.spans import to_changes
from hostlib.diff.edits.unfinished import unfinished_edits
from hostlib.diff.matching.passes import match
from hostlib.diff.options import Budget, Options
from hostlib.diff.reparsing import Parsed, Parser
from hostlib.diff.result import StructuralDiff, Summary, SyntaxProblem
from hostlib.diff.syntax_errors import syntax_errors
from hostlib.diff.verdict.decision import decide, may_be_approved, unproven_edits
from hostlib.errors import Fallback, FallbackCode
from hostlib.syntax import languages
from hostlib.syntax.node import Node
from hostlib.syntax.parsing import Deadline, parse
from hostlib.syntax.profile import Profile
from hostlib.syntax.source import Source
from hostlib.syntax.spacing import has_same_characters
from hostlib.syntax.tree import SyntaxTree

# Writing the response cannot be interrupted, so its time must be left.
_SECONDS_PER_CHANGE: Final = 1e-5


class Side(NamedTuple):
    """One of the two inputs. The path is only a label, and a hint at the language."""

    path: str
    data: bytes
    #: The caller gave text, or git converted it, so no declared encoding applies.
    is_utf8: bool = False
    #: False for the empty stand-in for a file that was added or deleted.
    exists: bool = True

    def source(self, options: Options) -> Source:
        return Source(self.data, None if self.is_utf8 else options.encoding)


class Comparison(NamedTuple):
    """A response, and for a structural one what it was made from: an edit for each change."""

    diff: StructuralDiff
    trees: tuple[SyntaxTree, SyntaxTree] | None = None
    edits: tuple[Edit, ...] = ()


_PARSER: Final = Parser()


def diff(before: Side, after: Side, options: Options, parser: Parser = _PARSER) -> StructuralDiff:
    with collector_paused():
        with comparing(before, after, options, parser) as comparison:
            result = comparison.diff
        del comparison
    return result


@contextmanager
def collector_paused() -> Iterator[None]:
    """A diff makes many nodes and frees them all itself: to collect meanwhile is pure cost."""
    if not gc.isenabled():  # The caller's choice, or another thread's pause: not ours to end.
        yield
        return
    gc.disable()
    try:
        yield
    finally:
        gc.enable()


@contextmanager
def comparing(
    before: Side, after: Side, options: Options, parser: Parser = _PARSER
) -> Iterator[Comparison]:
    """Compare two sides. The trees and the edits are good only inside the block."""
    attempt = _Attempt(before, after, options, parser)
    try:
        try:
            comparison = attempt.compare()
        except Fallback as stop:
            reason = stop
        else:
            yield comparison
            return
    finally:
        attempt.close()
    yield Comparison(replace(give_up(before, after, options, reason), syntax_errors=attempt.errors))


class _Attempt:
    """One try at a structural diff. Any step may raise `Fallback`."""

    def __init__(self, before: Side, after: Side, options: Options, parser: Parser) -> None:
        self._sides, self._options, self._parser = (before, after), options, parser
        self._sources = before.source(options), after.source(options)
        self._deadline = Deadline(options.max_seconds)
        self._trees: list[SyntaxTree] = []
        self.errors: tuple[SyntaxProblem, ...] = ()

    def close(self) -> None:
        for tree in self._trees:
            tree.close()

    def compare(self) -> Comparison:
        profile = _admit(*self._sides, self._sources, self._options)
        old_text, text = (source.text for source in self._sources)
        parsed = self._parser.fresh(old_text, profile, self._deadline)
        old = self._tree(0, profile, parsed)
        if text == old_text:
            return self._judged(old, *self._edits(old, parsed))
        if not has_same_characters(old_text, text) and (
            quick := self._parser.incremental(
                Parsed(old_text, parsed), text, profile, self._deadline
            )
        ):
            new, edits, budget = self._edits(old, quick, is_fresh=False)
            # No approval rests on a tree that was built from another.
            if not may_be_approved(edits):
                return self._judged(old, new, edits, budget)
        return self._judged(old, *self._edits(old, parse(text, profile, self._deadline)))

    def _tree(self, side: int, profile: Profile, parsed: tree_sitter.Tree) -> SyntaxTree:
        source, exists = self._sources[side], self._sides[side].exists
        self._trees.append(SyntaxTree(source, profile, parsed, self._deadline, exists=exists))
        return self._trees[-1]

    def _edits(
        self, old: SyntaxTree, parsed: tree_sitter.Tree, *, is_fresh: bool = True
    ) -> tuple[SyntaxTree, list[Edit], Budget]:
        options, new = self._options, self._tree(1, old.profile, parsed)
        self.errors = syntax_errors(old, new)
        if self.errors and options.on_parse_error == "fallback":
            raise Fallback("parse_error")
        nodes = max(old.node_count, new.node_count)
        _check_limit("node_limit_exceeded", "node", nodes, options.max_nodes)
        budget = Budget(options.max_graph_edges, self._deadline)
        if old.text == new.text:
            return new, [], budget
        edits = unfinished_edits(old, new)
        if not edits and (is_fresh or not new.has_error):
            edits = edits_of(match(old.root, new.root, budget))
        return new, edits or [], budget

    def _judged(
        self, old: SyntaxTree, new: SyntaxTree, edits: list[Edit], budget: Budget
    ) -> Comparison:
        return _compare(*self._sides, old, new, self.errors, self._options, edits, budget)


def _admit(before: Side, after: Side, sources: tuple[Source, Source], options: Options) -> Profile:
    """The profile to parse with, if the input passes the checks that come before parsing."""
    if any(source.is_binary for source in sources):
        raise Fallback("binary_input")
    _check_limit(
        "byte_limit_exceeded", "byte", len(before.data) + len(after.data), options.max_bytes
    )
    sides = (before.path, sources[0].utf8), (after.path, sources[1].utf8)
    return languages.resolve(options.language, *sides)


def give_up(before: Side, after: Side, options: Options, reason: Fallback) -> StructuralDiff:
    """The line diff for an attempt that stopped. A reason that comes before parsing goes first."""
    from hostlib.diff.lines import line_diff  # Most diffs never need difflib.

    sources = before.source(options), after.source(options)
    try:
        language = _admit(before, after, sources, options).name
    except Fallback as stop:
        reason, language = stop, None
    if reason.code == "byte_limit_exceeded":
        language = languages.canonical_name(options.language)
    elif reason.code == "unsupported_language":
        language = None
    path = before.path if before.path == after.path else f"{before.path}..{after.path}"
    lines = line_diff(*sources, path)
    return StructuralDiff(
        result="fallback",
        mode="line",
        changed=before.data != after.data,
        path_a=before.path,
        path_b=after.path,
        language=language,
        fallback_reason=str(reason),
        fallback_code=reason.code,
        changes=(),
        line_diff=lines,
        summary=Summary(0, 0, 0, 0, 0, lines.lines_added, lines.lines_removed, 0, 0),
        limits=options.limits,
        identical=before.data == after.data,
        encodings=(sources[0].encoding, sources[1].encoding),
        remark=None if reason.code == "binary_input" else _remark(*sources),
    )


def _check_limit(code: FallbackCode, unit: str, count: int, limit: int) -> None:
    if 0 < limit < count:
        raise Fallback(code, f"{count} {unit}s, over {limit}; raise max_{unit}s")


def _compare(
    before: Side,
    after: Side,
    old: SyntaxTree,
    new: SyntaxTree,
    errors: tuple[SyntaxProblem, ...],
    options: Options,
    edits: list[Edit],
    budget: Budget,
) -> Comparison:
    verdict = decide(old, new, edits, budget)
    edits = in_reading_order(verdict.edits)
    budget.deadline.check(len(edits) * _SECONDS_PER_CHANGE)
    kinds = Counter(edit.kind for edit in edits)
    result = StructuralDiff(
        result="ok",
        mode="structural",
        changed=bool(edits),
        path_a=before.path,
        path_b=after.path,
        language=old.profile.name,
        fallback_reason=None,
        changes=to_changes(edits, (before.path, old.source), (after.path, new.source)),
        line_diff=None,
        summary=Summary(
            *(len(edits), kinds["insert"], kinds["delete"], kinds["replace"], kinds["move"]),
            *(0, 0, old.node_count, new.node_count),
        ),
        limits=options.limits,
        identical=verdict.classification == "unchanged",
        formatting_only=verdict.classification == "formatting_only",
        comments_only=verdict.classification == "comments_only",
        reason=verdict.reason,
        remark=_remark(old.source, new.source),
        errors_tolerated=bool(errors),
        syntax_errors=errors,
        encodings=(old.source.encoding, new.source.encoding),
    )
    return Comparison(result, (old, new), tuple(edits))


def _remark(*sources: Source) -> str | None:
    if failed := [source.encoding for source in sources if not source.is_decoded]:
        return f"not valid {failed[0]}, so compared as bytes: pass --encoding"
    if any(b"\n" not in source.utf8 and source.utf8.count(b"\r") > 1 for source in sources):
        return "lines end in a lone CR, so the file is read as one line"
    return None


def edits_between(before: Node, after: Node, budget: Budget) -> list[Edit]:
    """The edits inside two containers of one kind, from different files, in reading order."""
    edits = edits_of(match(before, after, budget))
    return in_reading_order(edits + unproven_edits(before, after, edits, budget))
