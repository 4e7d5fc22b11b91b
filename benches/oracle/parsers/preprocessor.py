"""C and C++, by the tokens of gcc's preprocessor: a parse would need each file's headers."""

import re
from collections.abc import Iterator
from typing import Final

from benches.oracle.parsers.tools import run

# Spacing counts after a macro's name, and inside a header's.
DIRECTIVE: Final = r"\#define\ \w+\(|(?<=_include\ )<[^>\n]*>|<[\w/.-]+\.h>"
QUOTED: Final = r"""(?:u8|[LuU])?(?:"(?:\\.|[^"\\\n])*"|'(?:\\.|[^'\\\n])*')"""
RAW_STRING: Final = r'(?:u8|[LuU])?R"(?P<fence>[^ ()\\\n]*)\((?s:.*?)\)(?P=fence)"'
OPERATOR: Final = r"\.\.\.|<<=?|>>=?|->|\+\+|--|&&|\|\||\#\#|[-+*/%&|^<>=!]=|[^ \t\n\f\v]"
C_TOKEN: Final = re.compile(rf"{DIRECTIVE}|{QUOTED}|\.?\d(?:[eEpP][-+]|[\w.])*|\w+|{OPERATOR}")
# A literal's suffix is part of it, and so is a quote between digits.
CPP_TOKEN: Final = re.compile(
    rf"{DIRECTIVE}|(?:{RAW_STRING}|{QUOTED})(?:_\w*|(?:sv|s)\b)?"
    rf"|\.?\d(?:[eEpP][-+]|'?\w|\.)*|\w+|::|<=>|->\*|\.\*|{OPERATOR}"
)


def preprocessed(compiler: str, text: str) -> str:
    """Includes and conditions become pragmas, so that all branches are seen."""
    gap = r"(?:[ \t\f\v]|/\*(?:(?!\*/).)*\*/)*"
    inert = re.sub(rf"#{gap}(?=include|if|el|endif|error|warning)", "#pragma _", text)
    out = run(f"{compiler} -E -P -dD -undef -nostdinc -w -D__LINE__=0", inert)
    out = out.replace("#pragma _include<", "#pragma _include <")
    return re.sub(r"(?m)^#.*", "\\g<0> \0", out)  # The end of a directive is a token.


def split_template_ends(tokens: list[str]) -> Iterator[str]:
    """`>>` is two tokens where two `<` are open, as in `set<set<int>>`, and else a shift."""
    open_angles = [0]  # One count for each open bracket.
    for token in tokens:
        if token in ("(", "[", "{"):
            open_angles.append(0)
        elif token in (")", "]", "}") and len(open_angles) > 1:
            open_angles.pop()
        elif token in (";", "\0"):
            open_angles[-1] = 0
        elif token == "<":
            open_angles[-1] += 1
        elif token in (">", ">>") and open_angles[-1] >= len(token):
            open_angles[-1] -= len(token)
            yield from token
            continue
        yield token


def without_last_commas(tokens: list[str]) -> list[str]:
    """One after the last item in braces is nothing, but in parentheses a macro may count it."""
    kept: list[str] = []
    depth = 0
    for token in tokens:
        depth += (token == "(") - (token == ")")
        if token == "}" and not depth and kept[-1:] == [","] and kept[-2] not in ("{", ","):
            kept.pop()
        kept.append(token)
    return kept


def c(name: str, text: str) -> object:
    return without_last_commas(C_TOKEN.findall(preprocessed("gcc -x c", text)))


def cpp(name: str, text: str) -> object:
    out = preprocessed("g++ -x c++ -std=gnu++20", text)
    tokens = without_last_commas([match[0] for match in CPP_TOKEN.finditer(out)])
    return list(split_template_ends(tokens))
