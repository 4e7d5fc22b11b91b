"""Which oracle stands for which files. One entry in `LANGUAGES` adds a language."""

import re
from typing import Final

from benches.oracle.parsers import (
    building,
    components,
    data,
    dumps,
    markup,
    preprocessor,
    programming,
    served,
    settings,
)
from benches.oracle.parsers.language import HASH, MARKUP, SLASHES, Comments, Language
from benches.oracle.parsers.tools import ParserFailedError, UnavailableError

LANGUAGES: Final = {
    "python": Language("*.py", dumps.python, HASH),
    "javascript": Language("*.js *.mjs *.cjs", served.babel, SLASHES),
    "typescript": Language("*.ts *.mts *.cts", served.babel, SLASHES),
    "jsx": Language("*.jsx *.tsx", served.babel, SLASHES),
    "ruby": Language("*.rb", served.ruby, Comments("#", "\n=begin\n", "\n=end\n")),
    "php": Language("*.php", served.php, SLASHES),
    "go": Language("*.go", served.go, SLASHES),
    "java": Language("*.java", served.java, SLASHES),
    "c": Language("*.c *.h", preprocessor.c, SLASHES),
    "cpp": Language("*.cpp *.cc *.cxx *.hpp *.hh *.hxx", preprocessor.cpp, SLASHES),
    "csharp": Language("*.cs", served.csharp, SLASHES),
    "kotlin": Language("*.kt *.kts", served.kotlin, SLASHES),
    "scala": Language("*.scala", served.scala, SLASHES),
    "swift": Language("*.swift", served.swift, SLASHES),
    "elixir": Language("*.ex *.exs", served.elixir, HASH),
    "haskell": Language("*.hs", served.haskell, Comments("--", "{-", "-}")),
    "r": Language("*.R *.r", served.r, HASH),
    "zig": Language("*.zig", served.zig, Comments("//")),
    "rust": Language("*.rs", dumps.rust, SLASHES),
    "lua": Language("*.lua", dumps.lua, Comments("--", "--[[", "]]")),
    "bash": Language("*.sh *.bash", dumps.bash, HASH),
    "sql": Language("*.sql", data.sql, Comments("--", "/*", "*/")),
    "yaml": Language("*.yml *.yaml", data.yaml, HASH),
    "toml": Language("*.toml", data.toml, HASH),
    # JSON has no comments, but its grammar takes these.
    "json": Language("*.json", data.json_value, SLASHES),
    "markdown": Language("*.md", markup.markdown, MARKUP),
    "mkdocs": Language("*.md", markup.mkdocs, MARKUP),
    "myst": Language("*.md", markup.myst, MARKUP),
    "html": Language("*.html", markup.html, MARKUP),
    "css": Language("*.css", markup.css, Comments("", "/*", "*/")),
    **components.LANGUAGES,
    **settings.LANGUAGES,
    **building.LANGUAGES,
    **programming.LANGUAGES,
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
