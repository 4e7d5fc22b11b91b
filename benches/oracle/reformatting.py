"""Real formatters, set to lay a file out anew and to change as little else as they can."""

import json
import re
import sys
from collections.abc import Callable
from importlib.util import find_spec
from typing import Final, NamedTuple

from benches.oracle.parsers import LANGUAGES, UnavailableError, meaning
from benches.oracle.parsers.tools import installed, pipe
from benches.oracle.sampling import Sample

WIDTH: Final = 50
CLANG_STYLE: Final = {
    "BasedOnStyle": "WebKit",
    "ColumnLimit": WIDTH,
    "IndentWidth": 3,
    "BreakStringLiterals": False,
    "FixNamespaceComments": False,
    "ReflowComments": False,
    "SortIncludes": "Never",
    "SortUsingDeclarations": False,
}
RUSTFMT_STYLE: Final = (
    f"max_width={WIDTH},tab_spaces=2,reorder_imports=false,reorder_modules=false,"
    "match_arm_blocks=false,merge_derives=false,trailing_comma=Never"
)


class Formatter(NamedTuple):
    languages: str
    #: The text before and after. It raises ValueError if the formatter refuses the file.
    reformat: Callable[[Sample], tuple[str, str]]


def black(sample: Sample) -> tuple[str, str]:
    if find_spec("black") is None:
        raise UnavailableError("no black")
    options = ("--quiet", "--skip-string-normalization", f"--line-length={WIDTH}", "-")
    return sample.text, pipe((sys.executable, "-m", "black", *options), sample.text)


def prettier(sample: Sample) -> tuple[str, str]:
    """The file's own habits decide quotes and semicolons, which would otherwise change in most."""
    text = sample.text
    options = [f"--print-width={WIDTH}", "--tab-width=3", "--quote-props=preserve"]
    options += ["--trailing-comma=" + ("all" if re.search(r",\s*[]})]", text) else "none")]
    options += ["--single-quote"] * (text.count("'") > text.count('"'))
    options += ["--no-semi"] * (";\n" not in text)
    program = installed("node_modules/.bin/prettier")
    return text, pipe((program, "--no-config", *options, "--stdin-filepath", sample.name), text)


def gofmt(sample: Sample) -> tuple[str, str]:
    """It has no settings and most Go obeys it, so margins and alignment are taken out first."""
    # The odd parts are raw strings, unless a backquote stands elsewhere.
    parts = sample.text.split("`")
    parts[::2] = [re.sub(r"(?<=\n)\t+|(?<= ) +", "", part) for part in parts[::2]]
    untidy = "`".join(parts)
    before = untidy if meaning("go", sample.name, untidy) == sample.meaning else sample.text
    return before, pipe(["gofmt"], before)


def rustfmt(sample: Sample) -> tuple[str, str]:
    return sample.text, pipe(("rustfmt", "--edition=2021", "--config", RUSTFMT_STYLE), sample.text)


def clang_format(sample: Sample) -> tuple[str, str]:
    options = (f"--style={json.dumps(CLANG_STYLE)}", f"--assume-filename={sample.name}")
    return sample.text, pipe(("clang-format", *options), sample.text)


def shfmt(sample: Sample) -> tuple[str, str]:
    options = ("--indent=3", "--case-indent", "--space-redirects", "--func-next-line")
    return sample.text, pipe(("shfmt", *options), sample.text)


def own_formatter(name: str) -> Formatter:
    """One that is listed with its languages."""

    def reformat(sample: Sample) -> tuple[str, str]:
        return sample.text, LANGUAGES[sample.language].formatters[name](sample.name, sample.text)

    return Formatter(
        " ".join(key for key, each in LANGUAGES.items() if name in each.formatters), reformat
    )


FORMATTERS: Final = {
    "black": Formatter("python", black),
    "prettier": Formatter("javascript typescript jsx css json yaml", prettier),
    "gofmt": Formatter("go", gofmt),
    "rustfmt": Formatter("rust", rustfmt),
    "clang-format": Formatter("c cpp java csharp", clang_format),
    "shfmt": Formatter("bash", shfmt),
    **{name: own_formatter(name) for each in LANGUAGES.values() for name in each.formatters},
}
