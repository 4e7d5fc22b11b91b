"""Where a change lies in a file of settings or data: `jobs.test.steps[checkout].with`."""

from bisect import bisect_left
from collections import deque
from collections.abc import Iterator
from typing import Final

import tree_sitter

from hostlib.lazy import regex
from hostlib.syntax.names import name_range
from hostlib.syntax.node import SyntaxTree
from hostlib.syntax.source import Range
from hostlib.syntax.tree_sitter_0_25 import child_from

_MAX_STEP_CHARS: Final = 60
_MAX_PATH_CHARS: Final = 160
# How many nodes of an item are searched for its label, which is usually near its start.
_MAX_SEARCHED_NODES: Final = 60
# The group is the value after a key: the `a` of `: a`, `="a"` or `>a<`.
_VALUE: Final = regex(rb"""["']?[ \t]*[:=>][ \t]*["']?([^\s"'<{\[|>&*][^"'<\n,}#]*)""")
# The group is the `checkout` of `actions/checkout@v4`.
_ACTION: Final = regex(r"[\w./-]*/([\w.-]+)@\S+")


class KeyPaths:
    """Reads the paths of one tree, as its profile's `[key_paths]` says."""

    def __init__(self, tree: SyntaxTree) -> None:
        assert tree.profile.key_paths
        self._tree, self._rules = tree, tree.profile.key_paths
        self._steps: dict[int, str] = {}
        self._item_starts: dict[int, list[int]] = {}

    def at(self, place: Range) -> str | None:
        """The path of the innermost entry that holds a range, or that the range is."""
        start, end = place
        holder, path = self._tree.raw_root, ""
        while (raw := child_from(holder, start)) and raw.start_byte <= start:
            if raw.end_byte < end or not raw.child_count:
                break
            if raw.id not in self._steps:
                self._steps[raw.id] = self._step(holder, raw)
            holder, path = raw, path + self._steps[raw.id]
            if len(path) > 2 * _MAX_PATH_CHARS:
                path = _shortened(path)
        return _shortened(path.removeprefix(".")) or None

    def _step(self, holder: tree_sitter.Node, raw: tree_sitter.Node) -> str:
        """What a node adds to the path: `.key`, `.key[label]`, `[label]`, `[index]` or nothing."""
        if key := self._key(raw):
            is_root = raw == holder.child_by_field_name("root")  # XML's root needs no label.
            label = raw.type in self._rules.labelled and not is_root and self._label(raw)
            return f".{key[0]}[{label}]" if label else f".{key[0]}"
        if holder.type not in self._rules.lists or not raw.is_named or raw.is_extra:
            return ""
        starts = self._items(holder)
        is_only_document = holder.parent is None and len(starts) == 1
        if is_only_document or next(self._entries(raw), None) is None:
            return ""
        return f"[{self._label(raw) or bisect_left(starts, raw.start_byte)}]"

    def _items(self, holder: tree_sitter.Node) -> list[int]:
        if holder.id not in self._item_starts:
            items = (child for child in holder.named_children if not child.is_extra)
            self._item_starts[holder.id] = [child.start_byte for child in items]
        return self._item_starts[holder.id]

    def _key(self, raw: tree_sitter.Node) -> tuple[str, int] | None:
        """An entry's key, and the offset at which the key ends."""
        tree = self._tree
        if pattern := self._rules.names.get(raw.type):
            if not (found := pattern.match(tree.text, *raw.byte_range)):
                return None
            return ".".join(_cleaned(part) for part in found.groups() if part), found.end()
        place = name_range(tree, raw) if raw.type in tree.profile.namings else None
        return place and (_cleaned(tree.text[slice(*place)]), place[1])

    def _entries(self, raw: tree_sitter.Node) -> Iterator[tuple[str, int]]:
        """Yield the key and its end for each of a node's entries, but not for nested ones."""
        waiting, left = deque([raw]), _MAX_SEARCHED_NODES
        while waiting and left > 0:
            holder = waiting.popleft()
            for index in range(min(holder.named_child_count, left)):
                child, left = holder.named_child(index), left - 1
                if key := self._key(child):
                    yield key
                elif child.type not in self._rules.lists:
                    waiting.append(child)

    def _label(self, raw: tree_sitter.Node) -> str | None:
        """The value that identifies an item, such as that of its `name` or `id`."""
        ends = {key.lower(): end for key, end in self._entries(raw)}
        for key in filter(ends.__contains__, self._rules.labels):
            if value := _VALUE.match(self._tree.text, ends[key], ends[key] + 4 * _MAX_STEP_CHARS):
                label = _cleaned(value[1])
                return action[1] if (action := _ACTION.fullmatch(label)) else label
        return None


def _cleaned(key: bytes) -> str:
    text = " ".join(key[: 4 * _MAX_STEP_CHARS].decode(errors="replace").split())
    if len(text) > 2 and text[0] == text[-1] and text[0] in "\"'" and text[0] not in text[1:-1]:
        text = text[1:-1]
    return text if len(text) <= _MAX_STEP_CHARS else text[: _MAX_STEP_CHARS - 1] + "…"


def _shortened(path: str) -> str:
    half = _MAX_PATH_CHARS // 2
    return path if len(path) <= _MAX_PATH_CHARS else f"{path[: half - 1]}…{path[-half:]}"
