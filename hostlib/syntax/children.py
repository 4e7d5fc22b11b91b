"""Making a node's children from the grammar's children and the text between them."""

import re
from functools import cache
from typing import Final

import tree_sitter

from hostlib.syntax.grammar import load_grammar
from hostlib.syntax.node import Node, SyntaxTree
from hostlib.syntax.profile import PLAIN, Profile
from hostlib.syntax.spacing import BLANK, VANISHING_STYLES

# Splits text that the grammar did not: a macro's body, or what a parser skipped. Operators take the
# longest match, so that `+ +` never equals `++`.
_LEXEME: Final = rb"""(?x)\w*+"(?:[^"\\\n]|\\[\s\S]){0,2000}+"|\w*+'(?:[^'\\\n]|\\.){0,2000}+'
    |//.*|(?:%s)
    |\.\.\.|<<=?|>>=?|->|\+\+|--|&&|\|\||\#\#|::|/\*|\*/|[-+*/%%&|^<>=!]=|\\(?!\n)|[^ \t\n\f\r\\]"""
_WORD: Final = rb"[\w\x80-\xff]+"
_NOT_PLAIN: Final = ("", None)
_SPACE: Final = ord(" ")
_CONTINUATION: Final = b"\\\n"
_DELIMITER_SUFFIXES: Final = ("_start", "_end")


def children_of(node: Node, raw: tree_sitter.Node) -> list[Node]:
    profile, kind = node.tree.profile, node.kind
    if kind in profile.lexed:
        return _lexemes(node, node.start, node.end, "verbatim")
    if style := profile.treatments[kind].style:
        return _text_children(node, raw, style)
    return code_children(node, _chained_children(raw, kind), node.start, node.end)


def code_children(node: Node, raws: list[tree_sitter.Node], at: int, stop: int) -> list[Node]:
    """The children of ordinary code between two offsets. `raws` are the grammar's nodes there."""
    tree = node.tree
    profile, text = tree.profile, tree.text
    blank_may_count = profile.blanks_may_count or node.kind in profile.spaced
    plain = tree.plain_kinds
    children: list[Node] = []
    for child in raws:
        start, end = child.byte_range
        if start == end:
            continue
        if start > at and (blank_may_count or text[at:start].strip(BLANK)):
            children += _gap_tokens(node, at, start, child.type)
        at = end
        # More of a diff's time goes here than anywhere, so the usual cases skip `_child`.
        kind, leaf_size = plain.get(child.kind_id, _NOT_PLAIN)
        if kind and child.child_count:
            children.append(Node(tree, node, child, kind, start, end, None))
        elif kind and text[start] > _SPACE and leaf_size in (None, end - start):
            children.append(Node(tree, node, child, kind, start, end, "code"))
        elif made := _child(node, child, start, end):
            children.append(made)
    if at < stop:
        children += _gap_tokens(node, at, stop, "")
    return children


def _child(parent: Node, raw: tree_sitter.Node, start: int, end: int) -> Node | None:
    """Wrap one of the grammar's nodes, or return None if its text is all layout."""
    tree = parent.tree
    kind, profile = raw.type, tree.profile
    style, is_atomic, verbatim_when = profile.treatments[kind]
    if verbatim_when and verbatim_when.match(tree.text, start, end):
        style = None if style and not is_atomic else "verbatim"
    elif style:
        if not raw.is_named:
            style = "trimmed" if style == "trimmed" else "code"
        elif not is_atomic and raw.child_count:
            style = None
    elif not (raw.child_count or kind == "ERROR" or kind in profile.lexed):
        style = "code"
        if tree.text[start] in BLANK or not (raw.is_named or end - start == len(kind)):
            style = _padded_leaf_style(tree, raw, start, end)
    node = Node(tree, parent, raw, kind, start, end, style)
    return None if style in VANISHING_STYLES and not node.key else node


def _padded_leaf_style(tree: SyntaxTree, raw: tree_sitter.Node, start: int, end: int) -> str:
    """The style of a leaf that may include whitespace from beside it."""
    if tree.profile.layout != "unknown":
        return "code" if raw.is_named else "trimmed"
    own = tree.text[start:end]
    return "space" if b"\n" in own and not own.strip(BLANK) else "code"


def _text_children(node: Node, raw: tree_sitter.Node, style: str) -> list[Node]:
    """The children of a string or similar text.

    Delimiters and embedded code stay nodes, and each stretch between them is one token.
    """
    tree = node.tree
    children: list[Node | None] = []
    verbatim_when = tree.profile.treatments[node.kind].verbatim_when
    is_verbatim = verbatim_when and verbatim_when.match(tree.text, node.start, node.end)
    style = "verbatim" if is_verbatim else style
    covered: list[tree_sitter.Node] = []
    at = node.start
    for child in raw.children:
        start, end = child.start_byte, child.end_byte
        if start == end:
            continue
        at_edge = start == node.start or end == node.end
        if child.type in tree.profile.embedded and (at_edge or not is_verbatim):
            # A grammar may count the space before embedded code as a part of it.
            while tree.text[start] in BLANK and start < end - 1:
                start += 1
            made = _child(node, child, start, end)
        elif at_edge and _is_delimiter(child):
            made = Node(tree, node, child, child.type, start, end, "code")
        else:
            covered.append(child)
            continue
        children += _text_run(node, at, start, style, covered), made
        at, covered = end, []
    children.append(_text_run(node, at, node.end, style, covered))
    return list(filter(None, children))


def _text_run(
    parent: Node, start: int, end: int, style: str, covered: list[tree_sitter.Node]
) -> Node | None:
    tree = parent.tree
    if start >= end:
        return None
    run = Node(tree, parent, None, parent.kind, start, end, style)
    if len(covered) == 1 and tree.text[slice(*covered[0].byte_range)].strip() == run.text.strip():
        run.kind = covered[0].type
    return run if run.key else None


def _gap_tokens(parent: Node, start: int, end: int, next_kind: str) -> list[Node]:
    """Tokens for text that no child covers. They take the parent's kind."""
    tree = parent.tree
    profile, gap = tree.profile, tree.text[start:end]
    if profile.continuation and not (gap == _CONTINUATION and profile.continuation == "joins"):
        gap = gap.replace(_CONTINUATION, b"  ")
    visible = gap.strip(BLANK)
    if visible and parent.raw is not None and parent.raw.has_error:
        return _lexemes(parent, start, end, "code")
    if not visible:
        found = _significant_blank(parent, start, end, next_kind)
        return [Node(tree, parent, None, parent.kind, *found)] if found else []
    if profile.layout != "unknown" or b"\n" in gap:
        start += len(gap) - len(gap.lstrip(BLANK))
        # A final backslash escapes the space after it.
        size = len(visible) + 1 if visible.endswith(b"\\") else len(visible)
        end = min(start + size, end)
    return [Node(tree, parent, None, parent.kind, start, end, "code")]


def _significant_blank(
    parent: Node, start: int, end: int, next_kind: str
) -> tuple[int, int, str] | None:
    """The range and style of the part of a blank gap that is not layout, if any."""
    tree = parent.tree
    profile, text = tree.profile, tree.text
    first_break = text.find(b"\n", start, end)
    if next_kind in profile.verbatim_before:
        return max(first_break, start), end, "verbatim"
    if (counts := profile.spaced.get(parent.kind)) and counts.match(text, start):
        return start, end, "separator"
    if profile.layout == "unknown":
        at_line_edge = start == 0 or b"\n" in text[start - 1 : end + 1]
        return None if at_line_edge else (start, end, "verbatim")
    last_break = text.rfind(b"\n", start, end)
    if last_break > start > 0 and profile.verbatim_after:
        end = start + len(_owned_by_last_token(tree, start, text[start:last_break]))
        return (start, end, "verbatim") if end > start else None
    return None


def _owned_by_last_token(tree: SyntaxTree, offset: int, blank: bytes) -> bytes:
    """The part of some blank lines that belongs to the token before them, as after YAML's `|+`."""
    raw = tree.raw_root.descendant_for_byte_range(offset - 1, offset)
    for candidate in (raw, raw and raw.parent):
        if candidate and (keeps_lines := tree.profile.verbatim_after.get(candidate.type)):
            return (
                blank if keeps_lines.match(tree.text, candidate.start_byte) else blank.rstrip(b"\n")
            )
    return b""


def _lexemes(parent: Node, start: int, end: int, style: str) -> list[Node]:
    tree = parent.tree
    tokens = []
    for match in _lexer(tree.profile).finditer(tree.text, start, end):
        own_style = "comment" if match[0].startswith(b"//") and style != "code" else style
        tokens.append(Node(tree, parent, None, parent.kind, *match.span(), own_style))
    return tokens


@cache
def _lexer(profile: Profile) -> re.Pattern[bytes]:
    return re.compile(_LEXEME % (profile.lexed_word.pattern if profile.lexed_word else _WORD))


@cache
def plain_kinds(profile: Profile) -> dict[int, tuple[str, int | None]]:
    """Map the id of each kind that has no special treatment to its name and expected length.

    Only an anonymous kind, such as a keyword, has an expected length.
    """
    grammar = load_grammar(profile)
    names = {
        number: grammar.node_kind_for_id(number) or "" for number in range(grammar.node_kind_count)
    }
    return {
        number: (kind, None if grammar.node_kind_is_named(number) else len(kind))
        for number, kind in names.items()
        if profile.treatments[kind] is PLAIN and kind not in profile.lexed
    }


def _chained_children(raw: tree_sitter.Node, kind: str) -> list[tree_sitter.Node]:
    """A node's children, with `a | b | c` as one list and not as the grammar's `(a | b) | c`.

    Nested, a member added in the middle would shift every later one a level.
    """
    children = raw.children
    tails = []
    while len(children) > 2 and children[0].type == kind and not children[1].is_named:
        inner = children[0].children
        if len(inner) < 3 or inner[1].type != children[1].type or not inner[-1].is_named:
            break
        tails.append(children[1:])
        children = inner
    return children + [child for tail in reversed(tails) for child in tail] if tails else children


def _is_delimiter(raw: tree_sitter.Node) -> bool:
    return not raw.child_count and (not raw.is_named or raw.type.endswith(_DELIMITER_SUFFIXES))
