"""Which edits only move an entry of a data file among its siblings."""

from collections import Counter, defaultdict
from collections.abc import Iterator
from functools import cache
from typing import Final

from hostlib.diff.align.alignment import Alignment
from hostlib.diff.edit import Edit, levels_of
from hostlib.lazy import regex
from hostlib.syntax.names import name_range
from hostlib.syntax.node import Node, SyntaxTree
from hostlib.syntax.parsing import Deadline
from hostlib.syntax.style import OrderRules

# What may differ between two spellings of one key. Removing too much is safe: more keys then look
# like duplicates, and duplicates are never called reordered.
_SPELLING: Final = regex(rb"""[\s"']""")


def reordering_edits(alignment: Alignment, rules: OrderRules, deadline: Deadline) -> Iterator[int]:
    edits = alignment.edits
    ordered_keys, is_unordered = cache(_ordered_keys), cache(_is_unordered)
    are_counterparts = cache(alignment.are_counterparts)
    reordered: dict[Node, Node] = {}
    for index, edit in enumerate(deadline.checking(edits)):
        entries = [node for node in edit.nodes if not (node.is_separator or node.is_comment)]
        if edit.kind != "move" or not entries or any(n.kind not in rules.entries for n in entries):
            continue
        old, new = entries[0].parent, entries[-1].parent
        if not (old and new and {node.parent for node in entries} == {old, new}):
            continue
        if (
            _path(old) == _path(new)
            and are_counterparts(alignment.owners[index], *((n.start, n.end) for n in (old, new)))
            and is_unordered(old, rules)
            and is_unordered(new, rules)
            and not any(_must_keep_order(node, ordered_keys(node.parent)) for node in entries)
        ):
            reordered[old] = reordered[new] = old
            yield index
    commas = defaultdict(list)
    for index, edit in enumerate(edits if reordered else ()):
        if _is_comma(edit) and (mapping := edit.nodes[0].parent) in reordered:
            commas[reordered[mapping]].append(index)
    for indexes in commas.values():
        # A comma too many, or too few, goes with an entry that came or went.
        kinds = Counter(edits[index].kind for index in indexes)
        if kinds["insert"] == kinds["delete"]:
            yield from indexes


def shifted_commas(alignment: Alignment, trees: tuple[SyntaxTree, SyntaxTree]) -> set[int]:
    """Return the edits of JSON commas that went in one place and came in another as items moved.

    In valid JSON such a comma means nothing by itself, even where the order of the items does.
    """
    commas: dict[int, str] = {}
    for index, edit in enumerate(alignment.edits if alignment.moves else ()):
        *_, (own, old, new) = levels_of(edit, trees)
        if _is_comma(own) and new.profile.reported_as == "json":
            if old.has_error or new.has_error:
                return set()
            commas[index] = edit.kind
    kinds = Counter(commas.values())
    return set(commas) if kinds["insert"] == kinds["delete"] else set()


def _is_comma(edit: Edit) -> bool:
    return bool(edit.nodes) and all(node.style and node.key == b"," for node in edit.nodes)


def _key(node: Node) -> bytes | None:
    rules = node.tree.profile.key_paths
    if rules and (pattern := rules.names.get(node.kind)):
        found = pattern.match(node.tree.text, node.start, node.end)
        place = found and found.span(1)
    else:
        place = node.raw and name_range(node.tree, node.raw)
    return place and _SPELLING.sub(b"", node.tree.text[slice(*place)]).lower()


def _path(node: Node | None) -> list[tuple[str, bytes | None]]:
    steps = []
    while node:
        steps.append((node.kind, _key(node)))
        node = node.parent
    return steps


def _is_unordered(mapping: Node, rules: OrderRules) -> bool:
    if rules.unless and rules.unless.search(mapping.tree.text, mapping.start, mapping.end):
        return False
    keys = (_key(node) or b"" for node in mapping.children)
    # An escape can spell another entry's key.
    is_plain = not any(b"\\" in key for key in keys)
    return is_plain and rules.not_under.isdisjoint(key for _, key in _path(mapping))


def _ordered_keys(mapping: Node) -> set[bytes]:
    """Return the keys whose order counts: duplicates, and list items such as TOML's `[[bin]]`."""
    rules = mapping.tree.profile.key_paths
    keys = [(node.kind, key) for node in mapping.children if (key := _key(node)) is not None]
    repeated = {key for key, count in Counter(key for _, key in keys).items() if count > 1}
    return repeated | {key for kind, key in keys if rules and kind in rules.labelled}


def _must_keep_order(entry: Node, ordered_keys: set[bytes]) -> bool:
    """True for an entry with no key, or at or under an ordered key: `[bin.extra]` of `[[bin]]`."""
    if (key := _key(entry)) is None:
        return True
    steps = key.split(b".")
    return any(b".".join(steps[: depth + 1]) in ordered_keys for depth in range(len(steps)))
