"""What a file's own text says of its language: a shebang, a mode line, or telling syntax."""

import re
from typing import Final

from hostlib.syntax.index import Index

# These are compiled when first used, since most files are known by their names.
_SHEBANG: Final = rb"#![ \t]*(?:\S*/)?(?:env[ \t]+(?:-\S+[ \t]+|\S+=\S*[ \t]+)*)?([A-Za-z]+)"
_EMACS: Final = rb"(?i)-\*-[ \t]*(?:(?:.*;[ \t]*)?mode:[ \t]*)?([\w+#-]+?)[ \t]*(?:;.*)?-\*-"
_VIM: Final = rb"(?:^|\s)(?:vim?|ex):.*?\b(?:ft|filetype|syntax)=([\w+#-]+)"
# Where the two editors look: Emacs in the first lines, and Vim at both ends.
_EMACS_LINES: Final = 2
_VIM_LINES: Final = 5
_MODE_LINE_BYTES: Final = 300
# How much of a file is searched. It leaves room for a long licence before the code.
_SEARCHED_BYTES: Final = 1 << 15


def by_shebang(text: bytes, index: Index) -> str | None:
    found = text.startswith(b"#!") and re.match(_SHEBANG, text[:_MODE_LINE_BYTES])
    return index.run_by(found[1].decode()) if found else None


def by_mode_line(text: bytes, index: Index) -> str | None:
    first = text[:_SEARCHED_BYTES].splitlines()[:_VIM_LINES]
    last = text[-_SEARCHED_BYTES:].splitlines()[-_VIM_LINES:]
    for pattern, lines in ((_EMACS, first[:_EMACS_LINES]), (_VIM, first + last)):
        for line in lines:
            found = re.search(pattern, line[:_MODE_LINE_BYTES])
            if found and (language := index.called(found[1].decode())):
                return language
    return None


def by_syntax(text: bytes, extension: str, index: Index) -> str | None:
    """The language of the first clue for an extension that is found in the text."""
    clues = index.clues.get(extension, ())
    start = b"\n" + text[:_SEARCHED_BYTES] if clues else b""
    return next((name for name, pattern in clues if re.search(pattern.encode(), start)), None)
