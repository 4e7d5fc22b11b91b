"""A second reading of a text, by a lexer from `grammars/_lexers.toml` and not by its grammar."""

import re
from bisect import bisect_left
from collections.abc import Mapping
from functools import cache
from typing import Final

from hostlib.diff.edit import Range
from hostlib.syntax.catalogue import shared_table
from hostlib.syntax.rules import pattern

_NESTED: Final = "(?&nested)"
# `re` has no recursion, so the pattern is written out. This is enough for `"$(a "$(b "${c}")")"`.
_MAX_NESTING: Final = 3


class Lexer:
    def __init__(self, table: Mapping[str, str]) -> None:
        token, unsure = table["token"], table.get("unsure", "(?!)")
        for inner in [table.get("nested", "")] * _MAX_NESTING + ["(?!)"]:
            token = token.replace(_NESTED, f"(?:{inner})")
        #: This pattern matches at any offset. It skips blanks, and its named group says what
        #: follows.
        self.step = pattern(
            rf"""(?: {table["blank"]} )*+
            (?: (?P<line_end> \n | \Z )
              | (?P<comment> {table["comment"]} )
              | (?P<token> (?! {unsure} ) (?: {token} ) | (?s:.+) ) )""",
            re.VERBOSE,
        )
        self.directive = pattern(table.get("directive", "(?!)"), re.VERBOSE)


@cache
def lexer_for(language: str) -> Lexer | None:
    tables = shared_table("lexers").values()
    return next((Lexer(each) for each in tables if language in each["languages"].split()), None)


class LexedText:
    """Where the tokens and the comments of a text lie."""

    def __init__(self, text: bytes, lexer: Lexer) -> None:
        self.text = text
        self.tokens: list[Range] = []
        self.comments: list[Range] = []
        #: The preprocessor's lines, each as a range of indexes into `tokens`.
        self.directives: list[range] = []
        first_in_line = 0
        for match in lexer.step.finditer(text):
            if match.lastgroup == "token":
                self.tokens.append(match.span("token"))
            elif match.lastgroup == "comment":
                self.comments.append(match.span("comment"))
            elif line := range(first_in_line, len(self.tokens)):
                if lexer.directive.fullmatch(text, *self.tokens[line.start]):
                    self.directives.append(line)
                first_in_line = line.stop

    def spellings(self) -> list[bytes]:
        return [self.text[start:end] for start, end in self.tokens]

    def comment_words(self) -> list[list[bytes]]:
        return [self.text[start:end].split() for start, end in self.comments]

    def has_token_in(self, start: int, end: int) -> bool:
        """True if a token overlaps a range. An empty range must lie strictly inside the token."""
        return overlaps(self.tokens, start, end)

    def is_in_comment(self, offset: int) -> bool:
        return overlaps(self.comments, offset, offset)


def overlaps(ranges: list[Range], start: int, end: int) -> bool:
    """True if one of some sorted, disjoint ranges starts before `end` and ends after `start`."""
    index = bisect_left(ranges, (end, 0))
    return index > 0 and ranges[index - 1][1] > start
