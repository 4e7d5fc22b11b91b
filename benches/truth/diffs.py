"""hostlib's diff, and the diffs that the benchmark stores for other tools, as pairs of tokens."""

import json
import re
from collections import defaultdict
from collections.abc import Iterable, Iterator
from typing import Final, NamedTuple

import hostlib
from benches.truth.tokens import Pairs, Side, line_diff, replaced, token_diff

# A stored match is described as `IfStatement[120-180]:IfStatement[131-191]`.
_OFFSET: Final = re.compile(r"(?<=[\[-])\d+")
# These say nothing of the tokens in them: their statements are stored apart.
_CONTAINERS: Final = {"Block", "TypeDeclaration", "EnumDeclaration", "MethodDeclaration"}


class _Region(NamedTuple):
    kind: str
    left: range
    right: range


def hostlib_pairs(old: Side, new: Side) -> Pairs:
    diff = hostlib.diff_text(old.text, new.text, language="java", on_parse_error="tolerate")
    if diff.mode != "structural":
        print(f"scored as a line diff: {diff.fallback_reason}")
        return line_diff(old, new)
    # What lies in no change pairs off as a move's tokens do. Starting at -1 keeps this region
    # apart from a change that covers the whole file.
    regions = [_Region("move", range(-1, len(old.tokens)), range(-1, len(new.tokens)))]
    regions += [_Region(c.kind, _under(old, c.before), _under(new, c.after)) for c in diff.changes]
    lefts = _own_tokens(region.left for region in regions)
    rights = _own_tokens(region.right for region in regions)
    pairs: Pairs = set()
    for kind, left, right in regions:
        if kind == "move":
            pairs.update(zip(lefts[left], rights[right], strict=True))
        elif kind == "replace":
            pairs |= replaced(old, new, left, right)
    return pairs - {(-1, -1)}


def stored_pairs(old: Side, new: Side, stored: str, untouched: Pairs) -> Pairs:
    """Only statements, moves and updates are stored.

    The equal tokens in them are paired, and so are untouched lines that lie outside them all.
    """
    regions = list(_stored_regions(old, new, stored))
    lefts = _own_tokens(region.left for region in regions)
    rights = _own_tokens(region.right for region in regions)
    in_left, in_right = ({i for own in side.values() for i in own} for side in (lefts, rights))
    pairs = {(i, j) for i, j in untouched if i not in in_left and j not in in_right}
    for kind, left, right in regions:
        is_leaf = kind.endswith(("Name", "Literal"))
        pairs |= token_diff(old, new, lefts[left], rights[right], replaces=is_leaf)
    return pairs


def _stored_regions(old: Side, new: Side, stored: str) -> Iterator[_Region]:
    groups = json.loads(stored, strict=False)["intraFileMappings"]
    for match in (match for group in groups.values() for match in group):
        kind = match["info"].partition("[")[0]
        if kind in _CONTAINERS:
            continue
        old_start, old_end, new_start, new_end = map(int, _OFFSET.findall(match["info"]))
        if kind.endswith(("Statement", "Clause")):
            # Its text is stored without its body, which the offsets take in.
            old_end, new_end = old_start + len(match["left"]), new_start + len(match["right"])
        yield _Region(kind, old.between(old_start, old_end), new.between(new_start, new_end))


def _under(side: Side, span: hostlib.Span | None) -> range:
    if span is None:
        return range(0)
    data = side.text.encode()
    return side.between(len(data[: span.start_byte].decode()), len(data[: span.end_byte].decode()))


def _own_tokens(nested: Iterable[range]) -> dict[range, list[int]]:
    """The tokens of each range that no smaller one holds."""
    largest_first = sorted(set(nested), key=len, reverse=True)
    owners = {index: tokens for tokens in largest_first for index in tokens}
    found = defaultdict(list)
    for index in sorted(owners):
        found[owners[index]].append(index)
    return found
