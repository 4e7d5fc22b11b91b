"""The definitions of a parsed file: all of them, or those around one place."""

from collections.abc import Iterator
from functools import cache, partial
from typing import Final

import tree_sitter

from hostlib.records import NamedTuple
from hostlib.syntax.names import body_of, definition_in, name_range, naming_of
from hostlib.syntax.node import SyntaxTree
from hostlib.syntax.source import Range
from hostlib.syntax.spacing import BLANK
from hostlib.syntax.tree_sitter_0_25 import child_from

TYPES: Final = ("class", "struct", "interface", "impl", "enum")
_MAX_NAME_CHARS: Final = 80


class Definition(NamedTuple):
    name: str
    #: What the profile calls the definition: "function", "class" and so on.
    category: str
    name_range: Range
    raw: tree_sitter.Node


def definition_at(tree: SyntaxTree, raw: tree_sitter.Node) -> Definition | None:
    naming = naming_of(tree, raw) if raw.type in tree.profile.namings else None
    if not naming or not naming.category or not (found := name_range(tree, raw)):
        return None
    name = " ".join(tree.text[slice(*found)].decode(errors="replace").split())
    if naming.category == "function":  # Some grammars name a function by its whole head.
        name = name.partition("(")[0].strip() or name
    return Definition(name[:_MAX_NAME_CHARS], naming.category, found, raw)


def definition_of(tree: SyntaxTree, raw: tree_sitter.Node | None) -> Definition | None:
    """The definition that a node is, or that it wraps as a decorator or an export does."""
    inner = definition_in(tree, raw)
    return inner and definition_at(tree, inner)


class DefinitionFinder:
    """Finds the definitions around a range.

    Each search starts from the path of the last, since a walk from the root is slow in deep code.
    """

    def __init__(self, tree: SyntaxTree) -> None:
        self._tree = tree
        # Finding a node's name may search all of its children, so the result is cached.
        self._definition_of = cache(partial(definition_of, tree))
        #: Each node that held the last range, from the root down, with the definitions around it.
        self._path: list[tuple[tree_sitter.Node, list[Definition]]] = [(tree.raw_root, [])]

    def around(self, place: Range) -> list[Definition]:
        """The definitions that hold a range, or that the range is, outermost first."""
        (start, end), path = place, self._path

        def holds(raw: tree_sitter.Node) -> bool:
            return raw.start_byte <= start < raw.end_byte and end <= raw.end_byte

        while len(path) > 1 and not holds(path[-1][0]):
            path.pop()
        raw, found = path[-1]
        while (child := child_from(raw, start)) and holds(child):
            raw = child
            is_named = raw.type in self._tree.profile.namings
            definition = self._definition_of(raw) if is_named else None
            if definition and not (found and found[-1].raw == definition.raw):
                found = [*found, definition]
            path.append((raw, found))
        return found


def all_definitions(tree: SyntaxTree) -> Iterator[tuple[Definition, tuple[Definition, ...]]]:
    """Yield each definition in the order of the text, with the definitions around it."""
    assert tree.root.raw is not None
    stack: list[tuple[tree_sitter.Node, tuple[Definition, ...]]] = [(tree.root.raw, ())]
    while stack:
        raw, holders = stack.pop()
        if definition := definition_at(tree, raw):
            # In Dart, a body takes its name from the head before it, which was already yielded.
            if definition.name_range[0] >= raw.start_byte:
                yield definition, holders
            holders = (*holders, definition)
        stack += [(child, holders) for child in reversed(raw.named_children) if child.child_count]


def signature_text(tree: SyntaxTree, definition: Definition) -> str:
    """A definition's text up to its body, on one line and without comments.

    If it has no body, the text ends with the line of its name.
    """
    raw = definition.raw
    body = body_of(tree, raw)
    line_end = tree.text.find(b"\n", definition.name_range[1], raw.end_byte)
    end = body.start_byte if body else line_end if line_end >= 0 else raw.end_byte
    pieces, at = [], raw.start_byte
    stack = [raw]
    while stack:
        node = stack.pop()
        if node.is_extra and node.end_byte <= end:
            pieces.append(tree.text[at : node.start_byte])
            at = node.end_byte
        else:
            stack += [child for child in reversed(node.children) if child.start_byte < end]
    text = b" ".join([*pieces, tree.text[at:end]]).decode(errors="replace")
    return " ".join(text.split()).rstrip(" {:;")


def head_of(tree: SyntaxTree, definition: Definition) -> Definition:
    """The definition with its head as its node. In Dart, the head and the body are siblings."""
    head = definition.raw.prev_named_sibling
    is_body = definition.name_range[0] < definition.raw.start_byte
    return definition._replace(raw=head) if head and is_body else definition


def file_range_of(tree: SyntaxTree, definition: Definition) -> Range:
    """A definition's range in the file, with its export or attributes, but not its comments."""
    raw, attached = definition.raw, tree.profile.attached
    while (outer := raw.parent) and outer.type in tree.profile.namings:
        if definition_in(tree, outer) != definition.raw:
            break
        raw = outer
    first = last = raw
    while attached and (above := first.prev_named_sibling) and above.type in attached:
        if above.next_sibling != first:  # A `;` ends a head that has no body.
            break
        first = above
    if raw.type in attached and (body := raw.next_named_sibling):
        own = definition_at(tree, body)
        last = body if own and own.name_range == definition.name_range else raw
    start, end = first.start_byte, last.end_byte
    while end > start and tree.text[end - 1] in BLANK:
        end -= 1
    return tree.source.file_range((start, end))


def is_exported(
    tree: SyntaxTree, definition: Definition, holders: tuple[Definition, ...], access: bytes | None
) -> bool | None:
    """Whether a definition is public, or None if neither its name nor its syntax says.

    `access` is its access modifier, such as `private`, if it has one.
    """
    if tree.profile.exported:
        return all(
            tree.profile.exported.match(each.name.encode()) for each in (*holders, definition)
        )
    conventions = tree.profile.conventions
    if access:
        return bool(conventions.public_access.fullmatch(access))
    parent = (*holders, definition)[0].raw.parent
    kinds = (node.type.encode() for node in (parent, parent and parent.parent) if node)
    return any(map(conventions.export_kinds.search, kinds)) or None
