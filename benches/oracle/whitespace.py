"""Edits to whitespace alone. Figures compare only while this table and its order stay the same."""

import re
from typing import Final

from benches.oracle.mutations import BOUNDARY, Mutation, splice

ODD_SPACES: Final = "\u00a0\u2003\u200b\u2028\u3000\ufeff\x85\v"

EVERYDAY: Final[dict[str, Mutation]] = {
    "insert-space": splice(BOUNDARY, " "),
    "delete-space": splice(r"(?<=\S) +", ""),
    "insert-tab": splice(BOUNDARY, "\t"),
    "insert-break": splice(BOUNDARY, "\n", "\n    "),
    "wrap": splice(r"(?<=\S) +", "\n", "\n  ", "\n        "),
    "join": splice(r"\n[ \t]*", " ", ""),
    "insert-blank-line": splice(r"(?m)^", "\n"),
    "delete-blank-line": splice(r"(?m)^\n", ""),
    "indent": splice(r"(?m)^(?=.)", " ", "  ", "    ", "\t"),
    "dedent": splice(r"(?m)^(?: {1,4}|\t)", ""),
    "spaces-to-tab": splice(r"(?m)^ {1,8}", "\t"),
    "tab-to-spaces": splice(r"(?m)^\t", "    "),
    "trailing-space": splice(r"(?m)$", " ", "  "),
    "crlf": lambda text, _: re.sub(r"\r?\n", "\r\n", text),
    "final-newline": lambda text, _: text.removesuffix("\n"),
}
EXOTIC: Final[dict[str, Mutation]] = {
    "unicode-space": splice(r" |(?m:$)", *ODD_SPACES),
    "form-feed": splice(r" |(?m:$)", "\f"),
    "lone-cr": splice(r"[ \n]", "\r"),
    "bom": lambda text, _: "\ufeff" + text,
}


def whitespace_edits(language: str) -> dict[str, Mutation]:
    """They are the same for every language."""
    return EVERYDAY | EXOTIC
