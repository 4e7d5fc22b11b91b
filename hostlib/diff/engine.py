"""One diff from start to finish: the limits, the parse, the match, or else the fallback."""

import gc
from collections import Counter
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import replace
from typing import Final, NamedTuple

import tree_sitter

from hostlib.diff import broken
from hostlib.diff.edit import Edit
from hostlib.diff.matcher import find_edits, in_reading_order
from hostlib.diff.options import Budget, Options
from hostlib.diff.result import StructuralDiff, Summary, SyntaxProblem
from hostlib.diff.spans import to_changes
from hostlib.diff.syntax_errors import syntax_errors
from hostlib.diff.unfinished import unfinished_edits
from hostlib.diff.verdict.decision import decide, unproven_edits
from hostlib.errors import Fallback
from hostlib.syntax import languages
from hostlib.syntax.node import Node
from hostlib.syntax.parsing import Deadline, parse
from hostlib.syntax.profile import Profile
from hostlib.syntax.source import Source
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


#: `parsing.parse`, or something that remembers what it returned.
Parse = Callable[[bytes, Profile, Deadline], tree_sitter.Tree]


def diff(
    before: Side, after: Side, options: Options, parse_before: Parse = parse
) -> StructuralDiff:
    with collector_paused():
        with comparing(before, after, options, parse_before) as comparison:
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
    before: Side, after: Side, options: Options, parse_before: Parse = parse
) -> Iterator[Comparison]:
    """Compare two sides. The trees and the edits are good only inside the block."""
    sources = before.source(options), after.source(options)
    deadline = Deadline(options.max_seconds)
    trees: list[SyntaxTree] = []
    errors: tuple[SyntaxProblem, ...] = ()
    try:
        try:
            profile = _admit(before, after, sources, options)
            parsed = parse_before(sources[0].text, profile, deadline)
            trees.append(SyntaxTree(sources[0], profile, parsed, deadline, exists=before.exists))
            if sources[1].text != sources[0].text:
                parsed = parse(sources[1].text, profile, deadline)
            trees.append(SyntaxTree(sources[1], profile, parsed, deadline, exists=after.exists))
            del parsed
            errors = syntax_errors(*trees)
            comparison = _compare(before, after, trees[0], trees[1], errors, options, deadline)
        except Fallback as stop:
            reason = str(stop)
        else:
            yield comparison
            return
    finally:
        for tree in trees:
            tree.close()
    yield Comparison(replace(give_up(before, after, options, reason), syntax_errors=errors))


def _admit(before: Side, after: Side, sources: tuple[Source, Source], options: Options) -> Profile:
    """The profile to parse with, if the input passes the checks that come before parsing."""
    if any(source.is_binary for source in sources):
        raise Fallback("binary_input")
    _check_limit("byte", len(before.data) + len(after.data), options.max_bytes)
    sides = (before.path, sources[0].utf8), (after.path, sources[1].utf8)
    return languages.resolve(options.language, *sides)


def give_up(before: Side, after: Side, options: Options, reason: str) -> StructuralDiff:
    """The line diff for an attempt that stopped. A reason that comes before parsing goes first."""
    from hostlib.diff.lines import line_diff  # Most diffs never need difflib.

    sources = before.source(options), after.source(options)
    try:
        language = _admit(before, after, sources, options).name
    except Fallback as stop:
        reason, language = str(stop), None
    if reason.startswith("byte_limit_exceeded"):
        language = languages.canonical_name(options.language)
    elif reason.startswith("unsupported_language"):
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
        fallback_reason=reason,
        changes=(),
        line_diff=lines,
        summary=Summary(0, 0, 0, 0, 0, lines.lines_added, lines.lines_removed, 0, 0),
        limits=options.limits,
        identical=before.data == after.data,
        encodings=(sources[0].encoding, sources[1].encoding),
        remark=None if reason == "binary_input" else _remark(*sources),
    )


def _check_limit(unit: str, count: int, limit: int) -> None:
    if 0 < limit < count:
        raise Fallback(f"{unit}_limit_exceeded: {count} {unit}s, over {limit}; raise max_{unit}s")


def _compare(
    before: Side,
    after: Side,
    old: SyntaxTree,
    new: SyntaxTree,
    errors: tuple[SyntaxProblem, ...],
    options: Options,
    deadline: Deadline,
) -> Comparison:
    if errors and options.on_parse_error == "fallback":
        raise Fallback("parse_error")
    _check_limit("node", max(old.node_count, new.node_count), options.max_nodes)
    budget = Budget(options.max_graph_edges, deadline)
    verdict = decide(old, new, _edits(old, new, budget), budget)
    edits = in_reading_order(verdict.edits)
    deadline.check(len(edits) * _SECONDS_PER_CHANGE)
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


def _edits(old: SyntaxTree, new: SyntaxTree, budget: Budget) -> list[Edit]:
    if old.text == new.text:
        return []
    return unfinished_edits(old, new) or _matched(old.root, new.root, budget)


def _matched(before: Node, after: Node, budget: Budget) -> list[Edit]:
    edits = find_edits(before, after, budget)
    if before.tree.has_error or after.tree.has_error:
        return [edit for edit in edits if not broken.is_only_relexed(edit, before.tree, after.tree)]
    return edits


def edits_between(before: Node, after: Node, budget: Budget) -> list[Edit]:
    """The edits inside two containers of one kind, from different files, in reading order."""
    edits = _matched(before, after, budget)
    return in_reading_order(edits + unproven_edits(before, after, edits, budget))
