"""Evidence for and against pairing two children that stand in the same place."""

from collections.abc import Iterator
from typing import Final

from rapidfuzz.distance import Indel

from hostlib.diff.matching.similarity import equal_ends, kept_bytes, likeness
from hostlib.diff.options import MatchBudget
from hostlib.diff.sequence import Indexes, gaps_between, matching_blocks
from hostlib.syntax.names import signature_of
from hostlib.syntax.node import Node, split_words

# Two statements in the same place pair at once if they are this alike. Less alike ones wait for a
# later pass, since either may have a better partner elsewhere in the file.
_SURE_LIKENESS: Final = 0.7
# The likeness that pairs two parts of an expression. They seldom move, so less is enough.
_FRAGMENT_LIKENESS: Final = 0.5
# The likeness that pairs two elements with one tag, such as `<Row a>` and `<Row b c>`.
_ELEMENT_LIKENESS: Final = 0.3
_BRACKETS: Final = frozenset(zip(b"([{<\"'`", b")]}>\"'`", strict=True))
# Shorter code, such as `return 0`, occurs all over a file, so a copy of it proves nothing.
_MIN_SEARCHED_BYTES: Final = 12
# A block that is this much like the one in its place was edited there. If its old text now stands
# in another function, that is a copy, as when a test is duplicated and the original is changed.
_COPIED_LIKENESS: Final = 0.8
# Two signatures match if at most this share differs, as when a modifier was added. Overloads that
# differ more are paired by their bodies.
_SIGNATURE_SLACK: Final = 0.1
# Each overload is compared with every other, so more than this many are not paired by signature.
_MAX_OVERLOADS: Final = 40


def sure_likeness(before: Node, after: Node) -> float:
    """The likeness of two nodes if it is enough to pair them in place, else 0."""
    share = likeness(before, after)
    if before.spans_lines and after.spans_lines and _heading(before) == _heading(after) != []:
        return _SURE_LIKENESS + share * (1 - _SURE_LIKENESS)
    if share >= _ELEMENT_LIKENESS and before.key.startswith(b"<") and _have_one_tag(before, after):
        return share
    if not (_is_free_standing(before) and _is_free_standing(after)):
        if share >= _FRAGMENT_LIKENESS:
            return share
        target = assignment_target(before)
        return _FRAGMENT_LIKENESS if target and target == assignment_target(after) else 0
    return share if share >= _SURE_LIKENESS else 0


def _have_one_tag(before: Node, after: Node) -> bool:
    old, new = (node.tree.profile.conventions.tag.match(node.text) for node in (before, after))
    return bool(old and new and old[1] == new[1] and not before.style)


def assignment_target(node: Node) -> bytes | None:
    found = node.tree.profile.conventions.assignment.match(node.tree.text, node.start, node.end)
    return found[1] if found else None


def _is_free_standing(node: Node) -> bool:
    """True for a statement, unless it is just its parent without the semicolon."""
    parent = node.parent
    return node.is_statement and not (parent and parent.key == node.key + b";")


def _heading(node: Node) -> list[bytes]:
    """The words of a first line such as `test("empty", () => {`, which serve as a name."""
    text = node.tree.text
    words = split_words(text[node.start : text.find(b"\n", node.start, node.end)])
    return words if len(words) > 1 else []


def closest_overloads(olds: list[Node], news: list[Node]) -> Iterator[tuple[Node, Node]]:
    """Pair the definitions of one name whose signatures are each other's best match.

    A signature that callers use then stays in place, even if its body went to a new overload.
    """
    signatures = [
        [signature_of(node.tree, node.raw) or b"" for node in side] for side in (olds, news)
    ]
    for old, signature in zip(olds, signatures[0], strict=True):
        if signature and len(olds) + len(news) <= _MAX_OVERLOADS:
            j = _closest(signature, signatures[1])
            i = None if j is None else _closest(signatures[1][j], signatures[0])
            if i is not None and j is not None and olds[i] is old:
                yield old, news[j]


def _closest(signature: bytes, others: list[bytes]) -> int | None:
    distances = [Indel.distance(signature, other) for other in others]
    least = min(distances)
    is_close = distances.count(least) == 1 and least <= _SIGNATURE_SLACK * len(signature)
    return distances.index(least) if is_close else None


def fill_one_role(before: Node, after: Node) -> bool:
    """True if two nodes have the same role: two bodies, argument lists or only children."""
    if before.kind in before.tree.profile.bodies:
        return True
    if _is_bracketed(before) and _is_bracketed(after):
        small, large = sorted((before, after), key=lambda node: len(node.key))
        # In `(f)` and `(g (f))` the outer brackets are the new ones.
        return all(child.key != small.key for child in large.children)
    return _is_sole_part(before) and _is_sole_part(after) and not is_wrap(before, after)


def _is_bracketed(node: Node) -> bool:
    text = node.tree.text
    if (text[node.start], text[node.end - 1]) not in _BRACKETS:
        return False
    return bool(node.children and node.children[0].style and node.children[-1].style)


def _is_sole_part(node: Node) -> bool:
    """True for a multi-line part of a statement, and for an only child below the root."""
    parent = node.parent
    assert parent is not None and parent.raw is not None
    is_line = node.is_statement and node.starts_line
    if is_line and any(child.style and not child.is_named for child in node.children):
        return False
    return node.spans_lines or (parent.raw.child_count == 1 and parent.parent is not None)


def survives_elsewhere(before: Node, after: Node, budget: MatchBudget) -> bool:
    """True if either node may have gone elsewhere unchanged, so that the other only looks like it.

    That is so if the other side has as many copies of it as its own side does. A statement may
    have gone anywhere in the file, and a part of a line only within its parent.
    """
    goes_far = before.is_statement or before.spans_lines
    for node, partner in ((before, after), (after, before)):
        key = node.key
        if len(key) < _MIN_SEARCHED_BYTES or partner.key in key or not budget.may_search():
            continue
        copies = _surrounding(partner, goes_far).count(key) - partner.key.count(key)
        survives = copies and copies >= _surrounding(node, goes_far).count(key)
        if survives and not _was_copied(node, partner):
            return True
    return False


def _was_copied(node: Node, partner: Node) -> bool:
    """True for a block that is much like its partner, and whose twin is in another function."""
    if not (node.spans_lines and node.function and partner.function):
        return False
    has_left = partner.function.key.count(node.key) < node.function.key.count(node.key)
    return has_left and likeness(node, partner) >= _COPIED_LIKENESS


def _surrounding(node: Node, is_whole_file: bool) -> bytes:
    return node.tree.squeezed if is_whole_file or not node.parent else node.parent.key


def is_wrap(before: Node, after: Node) -> bool:
    """True if the smaller node is better paired with one inside the larger: `f(x)`, `g(f(x))`."""
    small, large = (before, after) if len(before.key) < len(after.key) else (after, before)
    size = len(small.key)
    inner, is_whole = large, small.key in large.key
    while children := inner.children:
        holder = is_whole and next((child for child in children if small.key in child.key), None)
        inner = holder or max(children, key=lambda node: node.end - node.start)
        if inner.end - inner.start < size / 2 or size - len(inner.key) >= len(large.key) - size:
            return False
        if inner.kind == small.kind and equal_ends(small, inner) >= equal_ends(small, large):
            inside, outside = (kept_bytes(small, n, likeness(small, n)) for n in (inner, large))
            if inside > outside:
                return True
    return False


def loses_words(olds: list[Node], news: list[Node], pairs: list[Indexes]) -> bool:
    """True if pairing the parts of an expression by their shape would leave a kept word unpaired.

    In `e.message()` and `Errors.describe(e)`, pairing the argument lists marks `e` on both sides.
    """
    edited = [olds[i] for i, j in pairs if olds[i].key != news[j].key]
    if not edited or any(node.is_statement or node.name or node.spans_lines for node in edited):
        return False

    def shared(old_range: range, new_range: range) -> int:
        old = [word for i in old_range for word in olds[i].words]
        new = [word for j in new_range for word in news[j].words]
        return sum(size for _, _, size in matching_blocks(old, new))

    kept = sum(shared(range(i, i + 1), range(j, j + 1)) for i, j in pairs)
    kept += sum(shared(*gap) for gap in gaps_between(pairs, len(olds), len(news)))
    return kept < shared(range(len(olds)), range(len(news)))
