"""Which oracle stands for which files. One entry in `LANGUAGES` adds a language."""

import re
from collections.abc import Callable
from fnmatch import fnmatch
from typing import Final, NamedTuple

from benches.oracle.parsers import data, dumps, markup, preprocessor, served
from benches.oracle.parsers.tools import ParserFailedError, UnavailableError


class Language(NamedTuple):
    #: File names, with spaces between them.
    patterns: str
    #: From a file's name and text to its meaning. It raises if the text is not valid.
    #: It parses or compiles, and never runs the text.
    oracle: Callable[[str, str], object]

    def matches(self, name: str) -> bool:
        return any(fnmatch(name, pattern) for pattern in self.patterns.split())


LANGUAGES: Final = {
    "python": Language("*.py", dumps.python),
    "javascript": Language("*.js *.mjs *.cjs", served.babel),
    "typescript": Language("*.ts", served.babel),
    "jsx": Language("*.jsx *.tsx", served.babel),
    "ruby": Language("*.rb", served.ruby),
    "php": Language("*.php", served.php),
    "go": Language("*.go", served.go),
    "java": Language("*.java", served.java),
    "c": Language("*.c *.h", preprocessor.c),
    "cpp": Language("*.cpp *.cc *.cxx *.hpp *.hh *.hxx", preprocessor.cpp),
    "csharp": Language("*.cs", served.csharp),
    "kotlin": Language("*.kt *.kts", served.kotlin),
    "scala": Language("*.scala", served.scala),
    "swift": Language("*.swift", served.swift),
    "elixir": Language("*.ex *.exs", served.elixir),
    "haskell": Language("*.hs", served.haskell),
    "r": Language("*.R *.r", served.r),
    "zig": Language("*.zig", served.zig),
    "rust": Language("*.rs", dumps.rust),
    "lua": Language("*.lua", dumps.lua),
    "bash": Language("*.sh *.bash", dumps.bash),
    "sql": Language("*.sql", data.sql),
    "yaml": Language("*.yml *.yaml", data.yaml),
    "toml": Language("*.toml", data.toml),
    "json": Language("*.json", data.json_value),
    "markdown": Language("*.md", markup.markdown),
    "html": Language("*.html", markup.html),
    "css": Language("*.css", markup.css),
    "make": Language("Makefile *.mk", dumps.make),
    "dockerfile": Language("Dockerfile", data.dockerfile),
    "xml": Language("*.xml *.svg", data.xml),
    "csv": Language("*.csv", data.table),
    "ini": Language("*.ini *.cfg", data.ini),
    "properties": Language("*.properties", served.java),
    "rst": Language("*.rst", markup.rst),
    "vue": Language("*.vue", served.vue),
    "ocaml": Language("*.ml", dumps.ocaml),
    "nix": Language("*.nix", dumps.nix),
}


def meaning(language: str, file_name: str, text: str) -> object:
    """What the text means, with its shebang as the kernel reads it; None if it is not valid.

    Raises `UnavailableError` or `ParserFailedError` if the parser cannot say.
    """
    oracle = LANGUAGES[language].oracle
    shebang = re.match(r"#![ \t]*(/[^ \t\n]*)[ \t]*([^\n]*)", text)
    try:
        found = oracle(file_name, text)
    except (UnavailableError, ParserFailedError):
        raise
    except ImportError as error:
        raise UnavailableError(error) from error
    except OSError as error:
        raise ParserFailedError(error) from error
    except Exception:  # Each parser has errors of its own.
        return None
    return shebang and (shebang[1], shebang[2].rstrip(" \t")), found
