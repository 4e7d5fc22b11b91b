"""Oracles for the languages that describe builds, interfaces and styles."""

import re
from typing import Any, Final

from benches.oracle.parsers.language import HASH, Comments, Language
from benches.oracle.parsers.tools import run


def dockerfile(name: str, text: str) -> object:
    """By BuildKit's parser. Outside quotes, a run of spaces in a shell form is one space."""
    import dockerfile

    def words(step: Any) -> object:
        found = re.findall(r"""(?:"[^"]*"|'[^']*'|[^ \t])+""", " ".join(step.value))
        return step.value if step.json else found

    steps = dockerfile.parse_string(text)
    return [(step.cmd.upper(), step.flags, words(step), step.heredocs) for step in steps]


def make(name: str, text: str) -> object:
    """make's database. All that could run a command or read a file is renamed first."""
    inert = re.sub(r"shell|guile|file|load", lambda match: match[0].upper(), text)
    inert = re.sub(r"-?s?include", "unexport", inert).replace("!=", ":=")
    out = run("make -pnrR --eval=input:; --eval=.nothing:; .nothing -f", inert)
    lines = [line for line in re.sub(r"\\\n\t?", "", out).split("\n") if not line.startswith("#")]
    return [line.split() if line.startswith("\t") else line for line in lines if line.strip()]


def nix(name: str, text: str) -> object:
    return run("nix-instantiate --store dummy:// --parse", text)


LANGUAGES: Final = {
    "make": Language("Makefile *.mk", make, HASH),
    "dockerfile": Language("Dockerfile", dockerfile, HASH),
    "nix": Language("*.nix", nix, Comments("#", "/*", "*/")),
}
