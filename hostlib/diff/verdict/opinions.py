"""Asking the language's own parser or a second lexer before an approval, where there is one."""

import operator
import re
from collections.abc import Callable, Iterator
from typing import TYPE_CHECKING, Any, Final

from hostlib.diff.edit import Edit
from hostlib.diff.verdict.surroundings import Surroundings
from hostlib.process import ignoring_warnings_from
from hostlib.records import NamedTuple
from hostlib.syntax.node import SyntaxTree
from hostlib.syntax.parsing import Deadline

if TYPE_CHECKING:
    from markdown_it.token import Token

# These parsers recurse, and `ast` can overflow the stack of a thread.
_MAX_DEPTH: Final = 400
_FILE_NAME: Final = "<hostlib>"


def _python(text: bytes, _deadline: Deadline) -> object:
    import ast

    with ignoring_warnings_from(_FILE_NAME):
        return ast.parse(text, _FILE_NAME)


def _are_same_python(old: Any, new: Any) -> bool:
    """Walk two ASTs in step. `ast.dump` is far slower, and would recurse once for each `elif`."""
    olds, news = [old], [new]
    while olds:
        old, new = olds.pop(), news.pop()
        if (kind := type(old)) is not type(new):
            return False
        if kind is list:
            if len(old) != len(new):
                return False
            olds += old
            news += new
        elif hasattr(kind, "_fields"):
            for name in kind._fields:
                # Two equal names are one object, as are two operators.
                if (one := getattr(old, name)) is not (other := getattr(new, name)):
                    olds.append(one)
                    news.append(other)
        elif old != new:
            return False
    return True


def _json(text: bytes, _deadline: Deadline) -> object:
    import json

    return json.loads(text.decode(), parse_int=str, parse_float=str, parse_constant=str)


def _toml(text: bytes, _deadline: Deadline) -> object:
    import tomllib

    return tomllib.loads(text.decode(), parse_float=str)


def _commonmark(text: bytes, deadline: Deadline) -> object:
    from markdown_it import MarkdownIt

    def check_time(*_state: object) -> bool:
        deadline.check()
        return False

    parser = MarkdownIt("commonmark", {"maxNesting": 100}).enable(["table", "strikethrough"])
    # The parser has no timeout, so a rule that never matches checks the deadline. A text of nothing
    # but `[` takes a hundred times the usual time.
    parser.inline.ruler.before("text", "deadline", check_time)
    parser.block.ruler.before("table", "deadline", check_time)
    return list(_rendered(parser.parse(text.decode("utf-8-sig"))))


def _rendered(tokens: "list[Token]") -> Iterator[object]:
    """Yield what the tokens would render as, with each run of spaces in running text collapsed."""
    words = ""
    for token in tokens:
        if token.type in ("text", "softbreak"):
            words += token.content if token.type == "text" else " "
            continue
        yield re.sub(r"[ \t]+", " ", words)
        words = ""
        content = list(_rendered(token.children or [])) if token.type == "inline" else token.content
        if token.type == "html_block":
            content = token.content.strip()
        yield token.type, token.tag, token.attrs, token.hidden, token.info.strip(), content
    yield re.sub(r"[ \t]+", " ", words)


class _RealParser(NamedTuple):
    name: str
    #: Parses a text. It raises ValueError or SyntaxError if the text is not valid.
    read: Callable[[bytes, Deadline], object]
    #: Most parsers cannot be interrupted, so none is given more than it reads in a second or two.
    max_bytes: int
    has_comments: bool = True
    are_same: Callable[[Any, Any], bool] = operator.eq


PARSERS: Final = {
    "python": _RealParser("Python's own parser", _python, 2 << 20, are_same=_are_same_python),
    "json": _RealParser("a strict JSON parser", _json, 64 << 20, has_comments=False),
    "toml": _RealParser("Python's TOML parser", _toml, 4 << 20),
    "commonmark": _RealParser("a CommonMark parser", _commonmark, 1 << 20),
}


def real_parser_objection(
    old: SyntaxTree, new: SyntaxTree, covers: list[Edit], deadline: Deadline
) -> str | None:
    """Say why the language's own parser finds two sides different, or return None.

    The blocks under `covers` have been judged already, and the parser would take their layout for
    text. So it is shown the old blocks on both sides.
    """
    if not (parser := PARSERS.get(new.profile.second_opinion or "")):
        return None
    too_much = f"the file is too large or too deeply nested for {parser.name} to confirm it"
    meanings = []
    for tree in (old, new):
        deadline.check()
        if len(tree.text) > parser.max_bytes or is_too_deep(tree):
            return too_much
        bom = "\ufeff".encode() if tree.source.bom_bytes else b""
        try:
            text = _with_old_blocks(old, tree, covers) if covers else tree.source.utf8
            meanings.append(parser.read(bom + text, deadline))
        except (RecursionError, MemoryError):
            return too_much
        except (SyntaxError, ValueError) as error:
            if tree is old:
                return None  # The old text may be a dialect, or newer than this parser.
            return (
                f"{parser.name} refuses the new text: {str(error).replace(_FILE_NAME + ', ', '')}"
            )
    return None if parser.are_same(*meanings) else f"{parser.name} reads the new text otherwise"


def second_lexer_objection(
    old: Surroundings, new: Surroundings, *, has_same_comments: bool
) -> str | None:
    """If a side has a syntax error, say why a second lexer does not confirm that they agree."""
    if not (old.tree.has_error or new.tree.has_error):
        return None
    if not (old.lexed and new.lexed):
        return "nothing vouches for a file that does not parse"
    agrees = (
        old.lexed.spellings() == new.lexed.spellings()
        and old.lexed.directives == new.lexed.directives
        and not (has_same_comments and old.lexed.comment_words() != new.lexed.comment_words())
    )
    return None if agrees else "the file does not parse, and a second lexer reads it otherwise"


def forbids_comments(tree: SyntaxTree) -> bool:
    """True for strict JSON, say: the grammar accepts comments, but the file's reader may not."""
    parser = PARSERS.get(tree.profile.second_opinion or "")
    if parser is None or parser.has_comments:
        return False
    try:
        parser.read(tree.source.utf8, Deadline(0))
    except (RecursionError, MemoryError):
        return True
    except ValueError:
        return False
    return True


def _with_old_blocks(old: SyntaxTree, tree: SyntaxTree, covers: list[Edit]) -> bytes:
    """Return a tree's text with each block replaced by the one that it was on the old side."""
    pieces: list[bytes] = []
    at = 0
    for cover in sorted(covers, key=lambda cover: cover.place) if tree is not old else ():
        assert cover.before and cover.after
        pieces += tree.text[at : cover.after[0]], old.text[slice(*cover.before)]
        at = cover.after[1]
    return b"".join(pieces) + tree.text[at : tree.source.own_end]


def is_too_deep(tree: SyntaxTree) -> bool:
    stack = [(tree.raw_root, _MAX_DEPTH)]
    while stack:
        raw, room = stack.pop()
        if not room:
            return True
        stack += [(child, room - 1) for child in raw.children if child.descendant_count >= room]
    return False
