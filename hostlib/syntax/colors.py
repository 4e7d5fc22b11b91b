"""Which nodes have which syntax colour: a profile's `[colors]`, or else a guess from the kind."""

import re
from collections.abc import Mapping
from functools import cache
from typing import Final

from hostlib.syntax.rules import pattern

#: The syntax colours are few, since each competes with the colours of the edits. `kept` paints
#: nothing.
COLORS: Final = ("plain", "keyword", "name", "literal", "comment", "kept")
#: The colour of a whole node, or a pattern whose groups are named for the colours of its parts.
ColorRule = str | re.Pattern[bytes]

_NAMED_KINDS: Final = r"""(?x) (?P<comment> (\w*_)? (comment|shebang|hash_bang_line) )
    | (?P<keyword> keyword_(?!argument|parameter|pattern|separator|declarator)\w+
        | this | self | super | (primitive|predefined|builtin|void)_type )
    | (?P<plain> \w* (interpolation|substitution) ) | (?P<name> tag_name )
    | (?P<literal> (\w*_)? (string|str|char|character|rune|regex|number|num|numeric|integer|int|hex
        |float|floating_point|real|boolean|bool|true|false|null|nil|none)
        (_literal|_lit|_value|_scalar|_content|_fragment)? )"""
# The kind of an anonymous node is its text.
_WORDS: Final = r'(?P<literal>"|true|false|null|nil)|(?P<keyword>[@#\\]?_*[a-z][\w -]+[!?]?)'


class ColorRules:
    def __init__(self, table: Mapping[str, str | Mapping[str, str]]) -> None:
        self.rules: dict[str, ColorRule] = {}
        for places, rule in table.items():
            self.rules |= dict.fromkeys(places.split(), _read_rule(rule))
        self.rule_for = cache(self._rule_for)

    def _rule_for(
        self, parent: str, field: str | None, kind: str, is_named: bool
    ) -> ColorRule | None:
        """A node's rule, or None if it keeps its parent's colour. The root's `parent` is ""."""
        for place in (f"{parent}.{field}" if parent else "*", f"{parent}:{kind}", kind):
            if place in self.rules:
                return self.rules[place]
        guess = re.fullmatch(_NAMED_KINDS if is_named else _WORDS, kind.lower())
        return guess.lastgroup if guess else None


def _read_rule(rule: str | Mapping[str, str]) -> ColorRule:
    if unknown := ({rule} if isinstance(rule, str) else rule.keys()) - set(COLORS):
        raise ValueError(f"'{min(unknown)}' is no colour: use one of {', '.join(COLORS)}")
    if isinstance(rule, str):
        return rule
    return pattern("|".join(f"(?P<{color}>{part})" for color, part in rule.items()), re.VERBOSE)
