"""Blind edits to quotes, commas, semicolons, parentheses and numbers, and to the order of lines."""

import random
import re
from collections.abc import Callable
from typing import Final

from benches.oracle.mutations import BOUNDARY, Mutation, splice

_QUOTED: Final = r"""(["'])((?:\\.|(?!\1)[^\\\n])*)\1"""
_MAX_WRAPPED_WORDS: Final = 8


def rewrite(pattern: str, change: Callable[[re.Match[str]], str]) -> Mutation:
    """Change one match. Those with other signs in and around them are as likely as plain ones."""

    def mutate(text: str, rng: random.Random) -> str:
        by_signs: dict[frozenset[str], list[re.Match[str]]] = {}
        for match in re.finditer(pattern, text):
            signs = re.findall(r"\W", text[max(match.start() - 1, 0) : match.end() + 1])
            by_signs.setdefault(frozenset(signs), []).append(match)
        if not by_signs:
            return text
        match = rng.choice(rng.choice(list(by_signs.values())))
        return text[: match.start()] + change(match) + text[match.end() :]

    return mutate


def flipped(match: re.Match[str]) -> str:
    quote = "'" if match[1] == '"' else '"'
    return quote + match[2] + quote


def flipped_with_escapes(match: re.Match[str]) -> str:
    old, new = match[1], flipped(match)[0]
    changes = {"\\" + old: old, new: "\\" + new}
    return new + re.sub(r"\\?.", lambda each: changes.get(each[0], each[0]), match[2]) + new


def parentheses(text: str) -> list[tuple[int, int]]:
    pairs, waiting = [], []
    for match in re.finditer(r"[()]", text):
        if match[0] == "(":
            waiting.append(match.start())
        elif waiting:
            pairs.append((waiting.pop(), match.start()))
    return pairs


def unwrap(text: str, rng: random.Random) -> str:
    """Those of a call, which are most, get no more turns than the others."""
    pairs = parentheses(text)
    free = [pair for pair in pairs if not text[pair[0] - 1].isalnum()]
    if not (chosen := rng.choice([pairs, free, free])):
        return text
    start, end = rng.choice(chosen)
    inner = text[start + 1 : end]
    return text[:start] + rng.choice([inner, inner.strip()]) + text[end + 1 :]


def wrap(text: str, rng: random.Random) -> str:
    """Some words of one line, with their own brackets closed."""
    starts = [match.start() for match in re.finditer(r"(?<=[ (\[])[^\s=,)\]}]", text)]
    start, depth, ends = rng.choice(starts or [0]), 0, []
    for token in re.compile(r"\w+|\S|\n").finditer(text, start):
        depth += (token[0] in "([{") - (token[0] in ")]}")
        if depth < 0 or len(ends) == _MAX_WRAPPED_WORDS or (token[0] == "\n" and not depth):
            break
        if not depth and re.match(r"""[\w)\]}"'`]""", token[0]):
            ends.append(token.end())
    end = rng.choice([*ends, *ends[-1:] * 2] or [start])
    gap = rng.choice(["", "", "\n"])
    return f"{text[:start]}({gap}{text[start:end]}{gap}){text[end:]}"


SINGLE: Final[dict[str, Mutation]] = {
    "flip-quotes": rewrite(_QUOTED, flipped),
    "flip-quotes-and-escapes": rewrite(_QUOTED, flipped_with_escapes),
    "flip-all-quotes": lambda text, _: re.sub(_QUOTED, flipped_with_escapes, text),
    "flip-one-quote": splice("[\"']", '"', "'", "`"),
    "unquote": rewrite(_QUOTED, lambda match: match[2]),
    "quote": rewrite(r"[\w.]+(?=:|$|\n)", lambda match: f'"{match[0]}"'),
    "insert-last-comma": splice(r"(?<=\S)(?=\s*[)\]}>])", ","),
    "insert-comma": splice(BOUNDARY, ","),
    "delete-last-comma": splice(r",(?=\s*[)\]}>])", ""),
    "delete-comma": splice(",", "", ";"),
    "insert-semicolon": splice(r"(?<=\S)(?=\n|\s*\})", ";"),
    "delete-semicolon": splice(r";\s?", "", "\n", " ", ","),
    "delete-all-semicolons": lambda text, _: text.replace(";\n", "\n"),
    "insert-parentheses": wrap,
    "delete-parentheses": unwrap,
    "pad-number": splice(r"(?<=\d)\b|(?<=\D)(?=\.?\d)", "0", ".0", "."),
    "swap-case": rewrite(r"""\b\d\w+|#\w+|\b\w\w?(?=["'])""", lambda match: match[0].swapcase()),
    "swap-lines": rewrite(r"(?m)^(.+\n)(?=.)(.+\n)", lambda match: match[2] + match[1]),
}


def several(text: str, rng: random.Random) -> str:
    """A few edits in a few lines, so that each can spoil the proof of another."""
    lines = text.splitlines(keepends=True)
    row = rng.randrange(len(lines))
    part = "".join(lines[row : row + 3])
    for mutate in rng.choices(list(SINGLE.values()), k=3):
        part = mutate(part, rng)
    return "".join([*lines[:row], part, *lines[row + 3 :]])


def style_edits(language: str) -> dict[str, Mutation]:
    """They are the same for every language, and most of them are harmful in most."""
    return SINGLE | {"several": several}
