"""Oracles for harn, and for the programming languages that it has no name for."""

import re
from typing import Final

from benches.oracle.parsers import preprocessor
from benches.oracle.parsers.language import SLASHES, Comments, Language
from benches.oracle.parsers.server import Server
from benches.oracle.parsers.tools import PROGRAMS, Command, installed, on_path, pipe, run

WIDTH: Final = 50
HARN: Final = "harn/target/debug/parse"
VERBATIM: Final = r"%.*|\\%|(\\verb\*?(\W).*?\2|\\begin\{verbatim\*?\}(?s:.*?)\\end\{verbatim)"


def objc(name: str, text: str) -> object:
    """As for C, the tokens of the preprocessor."""
    included = re.sub(r"(#(?:[ \t]|/\*.*?\*/)*)import\b", r"\1include", text)
    return preprocessor.C_TOKEN.findall(preprocessor.preprocessed("clang -x objective-c", included))


@Server
def perl() -> Command:
    on_path("perltidy")  # Most machines have Perl without PPI, which is installed with this.
    return "perl", PROGRAMS / "parse.pl"


@Server
def powershell() -> Command:
    quiet = ("env", "POWERSHELL_TELEMETRY_OPTOUT=1", "DOTNET_SYSTEM_GLOBALIZATION_INVARIANT=1")
    pwsh = installed("programming/bin/pwsh")
    return *quiet, pwsh, "-NoProfile", "-NonInteractive", "-File", PROGRAMS / "parse.ps1"


@Server
def ocaml() -> Command:
    return "ocaml", "-I", "+compiler-libs", "ocamlcommon.cma", PROGRAMS / "parse.ml"


@Server
def clojure() -> Command:
    return "clojure", PROGRAMS / "parse.clj"


@Server
def erlang() -> Command:
    return installed("programming/bin/escript"), PROGRAMS / "parse.escript"


@Server
def julia() -> Command:
    return installed("programming/bin/julia"), "--startup-file=no", PROGRAMS / "parse.jl"


@Server
def solidity() -> Command:
    return "node", PROGRAMS / "parse_solidity.js", installed("solidity/node_modules/solc")


def latex(name: str, text: str) -> object:
    """TeX's tokens under the usual category codes, and the text of LaTeX's own verbatim forms."""
    command = "pdftex -ini -etex -no-shell-escape -interaction=nonstopmode tokens.tex"
    out = run(command, text, "source.txt", TEXINPUTS=f".:{PROGRAMS}", max_print_line="100000")
    verbatim = [found for found, _ in re.findall(VERBATIM, text.replace("\r\n", "\n")) if found]
    return "".join(re.findall(r"(?m)^>(.*)<$", out)), verbatim


@Server
def harn() -> Command:
    return [installed(HARN)]


def clang_format(name: str, text: str) -> str:
    style = (
        f"{{BasedOnStyle: WebKit, ColumnLimit: {WIDTH}, BreakStringLiterals: false,"
        " ReflowComments: false, SortIncludes: Never}"
    )
    return pipe(("clang-format", f"--style={style}", "--assume-filename=a.m"), text)


def perltidy(name: str, text: str) -> str:
    options = (f"--maximum-line-length={WIDTH}", "--noadd-semicolons", "--nodelete-semicolons")
    return pipe(("perltidy", "--noprofile", "--standard-output", *options), text)


def ocp_indent(name: str, text: str) -> str:
    return pipe(("ocp-indent", "--config=base=3,with=2"), text)


def prettier_solidity(name: str, text: str) -> str:
    plugin = installed("solidity/node_modules/prettier-plugin-solidity/dist/index.js")
    options = (f"--plugin={plugin}", f"--print-width={WIDTH}", "--tab-width=3")
    program = installed("solidity/node_modules/.bin/prettier")
    return pipe((program, "--no-config", *options, "--stdin-filepath", name), text)


def harn_fmt(name: str, text: str) -> str:
    return pipe((installed(HARN), str(WIDTH)), text)


STARS: Final = Comments("", "(*", "*)")
LANGUAGES: Final = {
    "objc": Language("*.m", objc, SLASHES, {"clang-format-objc": clang_format}),
    "perl": Language(
        "*.pl *.pm *.t", perl, Comments("#", "\n=pod\n", "\n=cut\n"), {"perltidy": perltidy}
    ),
    "powershell": Language("*.ps1 *.psm1 *.psd1", powershell, Comments("#", "<#", "#>")),
    "ocaml": Language("*.ml", ocaml, STARS, {"ocp-indent": ocp_indent}),
    "ocaml_interface": Language("*.mli", ocaml, STARS, {"ocp-indent": ocp_indent}),
    "clojure": Language("*.clj *.cljs *.cljc *.edn", clojure, Comments(";")),
    "erlang": Language("*.erl *.hrl", erlang, Comments("%")),
    "julia": Language("*.jl", julia, Comments("#", "#=", "=#")),
    "solidity": Language("*.sol", solidity, SLASHES, {"prettier-solidity": prettier_solidity}),
    "latex": Language("*.tex *.sty", latex, Comments("%")),
    "harn": Language("*.harn", harn, SLASHES, {"harn-fmt": harn_fmt}),
}
"""The profiles whose oracles are in `benches/oracle/parsers/programming.py`."""
