"""The names of definitions, records and mapping entries, as a profile says to find them."""

from __future__ import annotations

from typing import TYPE_CHECKING, Final

if TYPE_CHECKING:
    import tree_sitter

    from hostlib.syntax.node import Node
    from hostlib.syntax.profile import Naming
    from hostlib.syntax.tree import SyntaxTree

CALLABLES: Final = ("function", "method", "test")
# A record says what it is near its start. A name further down is that of one of its parts.
_RECORD_HEAD_BYTES: Final = 400


def naming_of(tree: SyntaxTree, raw: tree_sitter.Node) -> Naming | None:
    for naming in tree.profile.namings.get(raw.type, ()):
        if not naming.when or naming.when.match(tree.text, raw.start_byte, raw.end_byte):
            return naming
    return None


def name_range(tree: SyntaxTree, raw: tree_sitter.Node) -> tuple[int, int] | None:
    """Where the name of a node is written. A path that leads to a named kind goes on from there."""
    found = None
    while naming := naming_of(tree, raw):
        found = _follow_any(raw, naming)
        if found is None:
            return None
        raw = found
    return found.byte_range if found else None


def name_of(node: Node) -> bytes | None:
    profile = node.tree.profile
    if node.kind in profile.records:
        end = min(node.end, node.start + _RECORD_HEAD_BYTES)
        # From the byte before, since the pattern looks at what precedes a key.
        entry = profile.conventions.record_name.search(node.tree.text, node.start - 1, end)
        return entry[1].strip() if entry else None
    if node.raw is None or node.kind not in profile.namings:
        return None
    found = name_range(node.tree, node.raw)
    return b"".join(node.tree.text[slice(*found)].split()) if found else None


def definition_in(tree: SyntaxTree, raw: tree_sitter.Node | None) -> tree_sitter.Node | None:
    """A function, a class or the like, if a node is one or wraps one (a decorator, an export)."""
    while raw is not None and (naming := naming_of(tree, raw)):
        if naming.category:
            return raw
        raw = _follow_any(raw, naming)
    return None


def is_function(node: Node) -> bool:
    if node.raw is None or node.kind not in node.tree.profile.namings:
        return False
    naming = naming_of(node.tree, node.raw)
    return naming is not None and naming.category in CALLABLES


def body_of(tree: SyntaxTree, raw: tree_sitter.Node) -> tree_sitter.Node | None:
    """A definition's body. In `f = (a) => b`, it is that of the value."""
    bodies, suffixes = tree.profile.bodies, tree.profile.conventions.body_suffixes
    for holder in (raw, *raw.named_children[-1:]):
        kinds = (c for c in holder.named_children if c.type in bodies or c.type.endswith(suffixes))
        if found := holder.child_by_field_name("body") or next(kinds, None):
            return found
    return None


def signature_of(node: Node) -> bytes | None:
    """A definition from its name to its body, layout aside. It tells overloads apart."""
    tree = node.tree
    raw = definition_in(tree, node.raw)
    if not (raw and (name := name_range(tree, raw)) and (body := body_of(tree, raw))):
        return None
    return b"".join(tree.text[name[0] : body.start_byte].split())


def _follow_any(raw: tree_sitter.Node, naming: Naming) -> tree_sitter.Node | None:
    return next(filter(None, (_follow(raw, path) for path in naming.paths)), None)


def _follow(raw: tree_sitter.Node, path: tuple[str, ...]) -> tree_sitter.Node | None:
    for step in path:
        if step == "<":
            found = raw.prev_named_sibling
        elif step.isdigit():
            found = raw.named_child(int(step)) if int(step) < raw.named_child_count else None
        else:
            found = raw.child_by_field_name(step) or next(
                (child for child in raw.named_children if child.type == step), None
            )
        if found is None:
            return None
        raw = found
    return raw
