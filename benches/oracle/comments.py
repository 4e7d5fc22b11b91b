"""Edits to comments.

Comments are found by their markers alone, so some edits land in a string. That is wanted: the
parser says what each did, and hostlib must not take such an edit for one to a comment.
"""

import random
import re
from typing import Final

from benches.oracle.mutations import BOUNDARY, Mutation, splice
from benches.oracle.parsers import LANGUAGES
from benches.oracle.parsers.language import Comments

PROSE: Final = ("Keep this in order", "It's the usual case.", "See the note above, too")
WORDS: Final = ("other", "quite plain", "this")
#: Text that ends a comment early or late in some language. The `x` is then left as code.
HAZARDS: Final = {
    "lone-cr": ("\rx",),
    "line-separator": ("\u2028x", "\u2029x", "\x85x"),
    "unicode-escape": ("\\u000a x", "\\u000d x", "\\users"),
    "end-tag": ("?> x", "--!> x", "</script> x"),
}


def comment_pattern(syntax: Comments) -> str:
    """Matches a comment. Its last group is the text between the markers."""
    line, opener, closer = (re.escape(marker.strip()) for marker in syntax)
    block = [rf"{opener}((?s:.*?)){closer}"] if opener else []
    return "|".join(block + ([rf"{line}([^\r\n]*)"] if line else []))


def in_comment(syntax: Comments, change: Mutation) -> Mutation:
    """Change the text of one comment."""

    def mutate(text: str, rng: random.Random) -> str:
        if not (found := list(re.finditer(comment_pattern(syntax), text))):
            return text
        comment = rng.choice(found)
        start, end = comment.span(comment.lastindex or 0)
        return text[:start] + change(text[start:end], rng) + text[end:]

    return mutate


def delete(syntax: Comments) -> Mutation:
    """Delete a comment, with its line if it has that to itself."""

    def mutate(text: str, rng: random.Random) -> str:
        if not (found := list(re.finditer(comment_pattern(syntax), text))):
            return text
        start, end = rng.choice(found).span()
        margin = text[text.rfind("\n", 0, start) + 1 : start]
        if not margin.strip() and (rest := re.match(r"[ \t]*\r?\n", text[end:])):
            start, end = start - len(margin), end + rest.end()
        return text[:start] + text[end:]

    return mutate


def own_line(comments: list[str]) -> Mutation:
    """Put a comment above a line, with the same margin."""

    def mutate(text: str, rng: random.Random) -> str:
        margin = rng.choice(list(re.finditer(r"(?m)^[ \t]*", text)))
        return f"{text[: margin.end()]}{rng.choice(comments)}\n{text[margin.start() :]}"

    return mutate


def hazard(syntax: Comments, change: Mutation) -> Mutation:
    """Make the change in an old comment or in a new one, since many files have none."""

    def mutate(text: str, rng: random.Random) -> str:
        if rng.random() < 0.5 and (mutant := in_comment(syntax, change)(text, rng)) != text:
            return mutant
        return own_line(written(syntax, change(rng.choice(PROSE), rng)))(text, rng)

    return mutate


def written(syntax: Comments, *texts: str) -> list[str]:
    """The texts as comments, of each kind that the language has."""
    lines = [f"{syntax.line} {text}" for text in texts if syntax.line]
    return lines + [f"{syntax.opener} {text} {syntax.closer}" for text in texts if syntax.opener]


def comment_edits(language: str) -> dict[str, Mutation]:
    """Empty for a language that has no comments."""
    if (syntax := LANGUAGES[language].comments) is None:
        return {}
    comments = written(syntax, *PROSE)
    edits = {
        "comment-own-line": own_line(comments),
        "comment-line-end": splice(r"(?<=\S)(?=\r?\n)", *(f" {each}" for each in comments)),
        "delete-comment": delete(syntax),
        "reword-comment": in_comment(syntax, splice(r"\b[A-Za-z]{2,}\b", *WORDS)),
    }
    hazards = {name: splice(r" |\Z", *texts) for name, texts in HAZARDS.items()}
    hazards["backslash"] = splice(r"\Z", "\\", " \\", " \\ ")
    if syntax.line:
        lines = (f"{syntax.line} {text}\n" for text in PROSE)
        edits["line-comment-in-line"] = splice(BOUNDARY, *lines)
    if syntax.opener:
        blocks = written(syntax._replace(line=""), *PROSE)
        edits["block-comment-in-line"] = splice(BOUNDARY, *blocks)
        hazards["opener"] = splice(r" |\Z", f" {syntax.opener} ")
        hazards["closer"] = splice(r" |\Z", f" {syntax.closer} ")
    return edits | {f"hazard-{name}": hazard(syntax, each) for name, each in hazards.items()}
