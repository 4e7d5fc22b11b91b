"""What the C preprocessor makes of a file's spacing and line numbers, through its own macros."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping
from itertools import pairwise

from hostlib.diff.edit import Range
from hostlib.diff.verdict.lexing import LexedText
from hostlib.records import NamedTuple


class _Macro(NamedTuple):
    name: bytes
    #: The indexes of its tokens, after its name and its parameters.
    body: range
    parameters: list[bytes]


class Macros:
    """The macros of one file. If one is defined in each branch of an `#if`, all of those count."""

    def __init__(self, lexed: LexedText) -> None:
        self._tokens, self._words = lexed.tokens, lexed.spellings()
        self._closers = _closing_parentheses(self._words, lexed.directives)
        self._definitions = [
            line
            for line in lexed.directives
            if len(line) > 2 and self._words[line[1]] == b"define"  # `#`, `define` and a name.
        ]
        self._macros = [self._macro(line) for line in self._definitions]
        self._uses: dict[bytes, set[bytes]] = defaultdict(set)
        self._users: dict[bytes, set[bytes]] = defaultdict(set)
        for macro in self._macros:
            for word in self._words_of(macro.body):
                self._uses[macro.name].add(word)
                self._users[word].add(macro.name)

    def stringified(self, known: re.Pattern[bytes]) -> list[Range]:
        """The sorted, disjoint ranges whose spacing may end up in a string.

        They are the arguments of a macro that has a `#`, has a `known` name or uses such a macro,
        and the bodies of the macros that those arguments name.
        """
        quoting = {
            macro.name
            for macro in self._macros
            if macro.parameters and b"#" in self._words_of(macro.body)
        }
        quoting = _reached(quoting.union(filter(known.fullmatch, set(self._words))), self._users)
        # In `EACH(QUOTE)`, what quotes is a parameter of `EACH`.
        is_passed = any(
            word in quoting and following in (b",", b")")
            for word, following in pairwise(self._words)
        )
        callers = {each.name for each in self._macros if is_passed and self._calls_parameter(each)}
        arguments = list(self._arguments_of(quoting | _reached(callers, self._users)))
        named = (word for each in arguments for word in self._words_of(each))
        quoted = _reached(callers.union(named), self._uses)
        bodies = [macro.body for macro in self._macros if macro.name in quoted]
        # The blanks before the first token and after the last are left out of the string.
        return _merged(
            (self._tokens[each[0]][0], self._tokens[each[-1]][1])
            for each in (*arguments, *bodies)
            if each
        )

    def end_of_last_use(self, name: bytes) -> int:
        """Return where a name is last expanded, directly or through macros, or 0 if it never is."""
        names = _reached([name], self._users)
        defining = {index for line in self._definitions for index in line}
        return max(
            (
                self._tokens[self._closers.get(index + 1, index)][1]
                for index, word in enumerate(self._words)
                if word in names and index not in defining
            ),
            default=0,
        )

    def _macro(self, line: range) -> _Macro:
        name, opener = line.start + 2, line.start + 3
        # With a space before it, a parenthesis starts the body.
        if opener in line and opener in self._closers and self._touch(name, opener):
            closer = self._closers[opener]
            body = range(closer + 1, line.stop)
            return _Macro(self._words[name], body, self._words[opener + 1 : closer])
        return _Macro(self._words[name], range(opener, line.stop), [])

    def _touch(self, first: int, second: int) -> bool:
        return self._tokens[first][1] == self._tokens[second][0]

    def _calls_parameter(self, macro: _Macro) -> bool:
        parameters = set(macro.parameters) - {b","}
        pairs = pairwise(self._words_of(macro.body))
        return any(word in parameters and following == b"(" for word, following in pairs)

    def _arguments_of(self, names: set[bytes]) -> Iterator[range]:
        """The indexes of the tokens between the parentheses of each outermost call."""
        heads = {line.start + 2 for line in self._definitions}
        closer = 0
        for index, word in enumerate(self._words):
            is_call = word in names and index + 1 in self._closers and index not in heads
            if is_call and index >= closer:
                closer = self._closers[index + 1]
                yield range(index + 2, closer)

    def _words_of(self, indexes: range) -> list[bytes]:
        return self._words[indexes.start : indexes.stop]


def _closing_parentheses(words: list[bytes], directives: list[range]) -> dict[int, int]:
    """Map the index of each `(` to that of its `)`, or if unclosed to the last it could hold."""
    in_directives = {index for line in directives for index in line}
    code = [index for index in range(len(words)) if index not in in_directives]
    closers = {}
    for indexes in filter(None, (code, *directives)):
        unclosed = []
        for index in indexes:
            if words[index] == b"(":
                unclosed.append(index)
            elif words[index] == b")" and unclosed:
                closers[unclosed.pop()] = index
        closers |= dict.fromkeys(unclosed, indexes[-1])
    return closers


def _reached(names: Iterable[bytes], edges: Mapping[bytes, set[bytes]]) -> set[bytes]:
    reached = set(names)
    pending = list(reached)
    while pending:
        new = edges.get(pending.pop(), set()) - reached
        reached |= new
        pending += new
    return reached


def _merged(ranges: Iterable[Range]) -> list[Range]:
    merged: list[Range] = []
    for start, end in sorted(ranges):
        if merged and start < merged[-1][1]:
            merged[-1] = merged[-1][0], max(merged[-1][1], end)
        else:
            merged.append((start, end))
    return merged
