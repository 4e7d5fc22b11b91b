"""Oracles for the programming languages that harn has no name for."""

import re
from typing import Final

from benches.oracle.parsers.language import Comments, Language
from benches.oracle.parsers.tools import run


def ocaml(name: str, text: str) -> object:
    out = run("ocamlc -stop-after parsing -dsource -w -a", text, "input.ml")
    return re.sub(r'(?s)\[@+ocaml\.(doc|text)\s+"(\\.|[^"\\])*"\]', "", out).split()


LANGUAGES: Final = {
    "ocaml": Language("*.ml", ocaml, Comments("", "(*", "*)")),
}
