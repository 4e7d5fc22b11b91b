"""Telling revisions from paths on a command line that has no `--`, by git's own rule."""

import os
import re
from typing import Final

from hostlib.errors import HostlibError
from hostlib.files import path_label
from hostlib.sources.git.repository import Repository

ADVICE: Final = "revisions go before `--`, and paths after it"


def revisions_and_paths(
    repository: Repository, folder: str, words: list[str]
) -> tuple[list[str], list[str]]:
    """Split the words into revisions and paths. The paths are relative to `folder`.

    They start at the first word that could be a path and that git does not know as a revision.
    """
    for at, word in enumerate(words):
        exists = _exists(repository, folder, word)
        if not (exists or _is_pattern(word)):
            if word.startswith("../"):  # It would be read as a range.
                raise _refusal(word, "is not in the work tree")
            continue
        asked = repository.attempt(
            "rev-parse", "--is-inside-work-tree", "--end-of-options", word, "--"
        )
        if asked.returncode:
            for path in words[at:]:
                if not (_exists(repository, folder, path) or _is_pattern(path)):
                    raise _refusal(path, "follows a path, but is none in the work tree")
            return words[:at], words[at:]
        # Two cases are not ambiguous. A bare repository always has a file `HEAD`. And a change that
        # adds a file named `main...HEAD` must not stop a bot from reviewing it.
        if exists and asked.stdout.startswith(b"true") and ".." not in word:
            raise _refusal(word, "is both a revision and a path")
    return words, []


def _exists(repository: Repository, folder: str, word: str) -> bool:
    """True if the word names a file. `:/` starts a path from the top, and `:!` or `:^` excludes."""
    if word.startswith((":/", ":!", ":^")):
        return os.path.lexists(os.path.join(repository.top if word[1] == "/" else folder, word[2:]))
    return bool(word) and os.path.lexists(os.path.join(folder, word))


def _is_pattern(word: str) -> bool:
    unescaped = re.sub(r"(?s)\\.", "", word) if "\\" in word else word
    return word.startswith(":(") or any(sign in unescaped for sign in "*?[")


def _refusal(word: str, cause: str) -> HostlibError:
    return HostlibError("invalid_parameter", f"'{path_label(word)}' {cause}: {ADVICE}")
