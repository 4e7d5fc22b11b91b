"""The names of definitions, records and mapping entries, as a profile says to find them."""

from typing import Final

import tree_sitter

from hostlib.syntax.parsed_file import ParsedFile
from hostlib.syntax.profile import Naming

CALLABLES: Final = ("function", "method", "test")
# A record, such as an object in a list, pairs by a `name` or `id` in this many bytes. One further
# down usually belongs to a nested object.
_RECORD_HEAD_BYTES: Final = 400


def naming_of(tree: ParsedFile, raw: tree_sitter.Node) -> Naming | None:
    """The first of the profile's ways to name a node that applies to it."""
    for naming in tree.profile.namings.get(raw.type, ()):
        if not naming.when or naming.when.match(tree.text, raw.start_byte, raw.end_byte):
            return naming
    return None


def name_range(tree: ParsedFile, raw: tree_sitter.Node) -> tuple[int, int] | None:
    """The range of a node's name. If its path ends at a node with a name, that name is used."""
    found = None
    while naming := naming_of(tree, raw):
        found = _follow_any(raw, naming)
        if found is None:
            return None
        raw = found
    return found.byte_range if found else None


def name_of(tree: ParsedFile, raw: tree_sitter.Node) -> bytes | None:
    """The name that a definition, a record or a mapping entry pairs by."""
    profile, kind = tree.profile, raw.type
    if kind in profile.records:
        start, end = raw.byte_range
        # Start one byte early, since the pattern matches the character before a key.
        head = start - 1, min(end, start + _RECORD_HEAD_BYTES)
        entry = profile.conventions.record_name.search(tree.text, *head)
        return entry[1].strip() if entry else None
    found = name_range(tree, raw) if kind in profile.namings else None
    return b"".join(tree.text[slice(*found)].split()) if found else None


def definition_in(tree: ParsedFile, raw: tree_sitter.Node | None) -> tree_sitter.Node | None:
    """A function, a class or the like, if a node is one or wraps one (a decorator, an export)."""
    while raw is not None and (naming := naming_of(tree, raw)):
        if naming.category:
            return raw
        raw = _follow_any(raw, naming)
    return None


def is_function(tree: ParsedFile, raw: tree_sitter.Node) -> bool:
    naming = naming_of(tree, raw)
    return naming is not None and naming.category in CALLABLES


def body_of(tree: ParsedFile, raw: tree_sitter.Node) -> tree_sitter.Node | None:
    """A definition's body. For `f = (a) => b`, that is the body of the arrow function."""
    bodies, suffixes = tree.profile.bodies, tree.profile.conventions.body_suffixes
    for holder in (raw, *raw.named_children[-1:]):
        kinds = (c for c in holder.named_children if c.type in bodies or c.type.endswith(suffixes))
        if found := holder.child_by_field_name("body") or next(kinds, None):
            return found
    return None


def signature_of(tree: ParsedFile, holder: tree_sitter.Node | None) -> bytes | None:
    """The text from a definition's name to its body, less whitespace, to tell overloads apart."""
    raw = definition_in(tree, holder)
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
