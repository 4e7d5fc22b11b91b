"""Oracles for the languages that describe builds, interfaces and styles."""

import json
import re
from collections.abc import Iterator
from typing import Any, Final

from benches.oracle.parsers.language import HASH, SLASHES, Comments, Language
from benches.oracle.parsers.served import JAVA
from benches.oracle.parsers.server import Server
from benches.oracle.parsers.tools import PROGRAMS, Command, built, installed, pipe, run

_CMAKE_CALL: Final = re.compile(r"(?m)^([ \t\r\ufeff]*)([A-Za-z_]\w*)(?=[ \t\r]*\()")
_DART_TOKEN: Final = re.compile(
    r"""(?x) //[^\r\n]* | /\* | r?(?:"{3}|'{3}|["']) | [\w$]+ | \+\+ | -- | [<>=!]= | \S"""
)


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


def cmake(name: str, text: str) -> object:
    """CMake's trace of the text, with each command renamed to a function that does nothing."""
    names = {call[2].lower() for call in _CMAKE_CALL.finditer(text)}
    functions = "".join(f"function(inert_{each})\nendfunction()\n" for each in names)
    inert = _CMAKE_CALL.sub(r"\1inert_\2", text.removeprefix("\ufeff"))
    out = run("cmake --trace-format=json-v1 -P", functions + inert)
    steps = [json.loads(line) for line in out.split("\n") if line.startswith('{"args"')]
    calls = [[step["cmd"], *step["args"]] for step in steps if step["cmd"].startswith("inert_")]
    return [[word.replace("inert_", "") for word in call] for call in calls]


def dart(name: str, text: str) -> object:
    """The tokens that `dart format` prints. It refuses a text that does not parse."""
    tokens = " ".join(_dart_tokens(dart_format(name, text)))
    # It puts a comma at the end of a list that it splits.
    return re.sub(r", (?=[)\]}])", "", tokens)


def _dart_tokens(text: str) -> Iterator[str]:
    """All but comments, of a text that is valid."""
    at, open_quotes = 0, []
    while found := _DART_TOKEN.search(text, at):
        token, at = found[0], found.end()
        is_quote = token[-1] in "\"'" and not token.startswith("//")
        quote = open_quotes.pop() if token == "}" else token if is_quote else ""
        if token == "{":
            open_quotes.append("")
        elif token == "/*":
            depth = 1
            while depth:
                [mark, *_] = re.finditer(r"/\*|\*/", text[at:])
                depth, at = depth + (1 if mark[0] == "/*" else -1), at + mark.end()
        elif quote:
            rest = f".*?{quote[1:]}" if quote[0] == "r" else rf"(?:\\.|.)*?(?:{quote}|\$\{{)"
            [string] = re.findall(rf"(?s)\A{rest}", text[at:])
            open_quotes += [quote] * string.endswith("{")
            token, at = repr(token + string), at + len(string)
        if not re.match(r"/\*|//(?! *@dart *=)", token):
            yield token


@Server
def node() -> Command:
    modules = installed("building/node_modules/graphql").parent
    return "node", PROGRAMS / "parse_sheets.js", modules


@Server
def groovy() -> Command:
    return *JAVA, "-cp", installed("building/groovy-*.jar"), PROGRAMS / "ParseGroovy.java"


@Server
def proto() -> Command:
    installed("building/protobuf")
    compiler = ("g++", "-o", "parse", "parse_proto.cc", "-lprotobuf")
    return [built("parse_proto.cc", compiler) / "parse"]


@Server
def starlark() -> Command:
    library = ("env", "GO111MODULE=off", f"GOPATH={installed('building/gocode')}")
    compiler = (*library, "go", "build", "-o", "parse", "parse_starlark.go")
    return [built("parse_starlark.go", compiler) / "parse"]


def dart_format(name: str, text: str) -> str:
    """At the last version whose style adds no commas, unless the text needs a later one."""
    command = (installed("building/conda/bin/dart"), "format", "--page-width=50")
    try:
        return pipe((*command, "--language-version=3.6"), text)
    except ValueError:
        return pipe((*command, "--language-version=latest"), text)


def buf_format(name: str, text: str) -> str:
    return run(f"{installed('building/conda/bin/buf')} format", text, "input.proto")


def buildifier(name: str, text: str) -> str:
    return pipe((installed("building/conda/bin/buildifier"), "-type=default"), text)


def prettier(name: str, text: str) -> str:
    options = ("--no-config", "--print-width=50", "--tab-width=3", "--trailing-comma=none")
    return pipe((installed("node_modules/.bin/prettier"), *options, "--stdin-filepath", name), text)


def gersemi(name: str, text: str) -> str:
    options = ("--quiet", "--line-length=50", "--indent=3", "-")
    return pipe((installed("building/python/bin/gersemi"), *options), text)


LANGUAGES: Final = {
    "make": Language("Makefile *.mk", make, HASH),
    "dockerfile": Language("Dockerfile", dockerfile, HASH),
    "nix": Language("*.nix", nix, Comments("#", "/*", "*/")),
    "cmake": Language(
        "*.cmake CMakeLists.txt", cmake, Comments("#", "#[[", "]]"), {"gersemi": gersemi}
    ),
    "dart": Language("*.dart", dart, SLASHES, {"dart-format": dart_format}),
    "graphql": Language("*.graphql *.gql", node, HASH, {"prettier-graphql": prettier}),
    "groovy": Language("*.groovy *.gradle Jenkinsfile", groovy, SLASHES),
    "less": Language("*.less", node, SLASHES, {"prettier-less": prettier}),
    "proto": Language("*.proto", proto, SLASHES, {"buf": buf_format}),
    "scss": Language("*.scss", node, SLASHES, {"prettier-scss": prettier}),
    "starlark": Language("*.bzl *.bazel *.star", starlark, HASH, {"buildifier": buildifier}),
}
