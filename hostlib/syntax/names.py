"""The names of definitions and mapping entries, as a profile says to find them."""

import tree_sitter

from hostlib.syntax.node import Node
from hostlib.syntax.profile import Naming
from hostlib.syntax.tree import SyntaxTree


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
    """The name by which a node pairs with its other version, layout aside."""
    if node.raw is None or node.kind not in node.tree.profile.namings:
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


def is_definition(node: Node) -> bool:
    return definition_in(node.tree, node.raw) is not None


def _follow_any(raw: tree_sitter.Node, naming: Naming) -> tree_sitter.Node | None:
    return next(filter(None, (_follow(raw, path) for path in naming.paths)), None)


def _follow(raw: tree_sitter.Node, path: tuple[str, ...]) -> tree_sitter.Node | None:
    for step in path:
        if step.isdigit():
            found = raw.named_child(int(step)) if int(step) < raw.named_child_count else None
        else:
            found = raw.child_by_field_name(step) or next(
                (child for child in raw.named_children if child.type == step), None
            )
        if found is None:
            return None
        raw = found
    return raw
