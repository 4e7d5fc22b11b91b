"""The names that lead to each language, as `grammars/_index.txt` writes them."""

from collections.abc import Iterator
from typing import Final

#: Stands in for a language: the file is to be compared by line.
TEXT: Final = "text"
# Stands in for a language, for endings such as `.bak`: the name before the ending decides.
_COPY: Final = "copy"


class Index:
    def __init__(self, names: str, clues: str) -> None:
        #: By language, its entries as they were written.
        self.entries: dict[str, list[str]] = {}
        self._languages: dict[str, str] = {}
        #: For each pattern, the text before its star, the text after it, and the language.
        self._patterns: list[tuple[str, str, str]] = []
        for line in _lines(names.replace("\n ", " ")):
            language, *entries = line.split()
            self._add(language, entries)
        del self.entries[TEXT], self.entries[_COPY]
        #: By extension, each language that may have it, with a pattern that identifies its text.
        self.clues: dict[str, list[tuple[str, str]]] = {}
        for line in _lines(clues):
            extension, language, pattern = line.split(maxsplit=2)
            self.clues.setdefault(extension, []).append((language, pattern))

    def _add(self, language: str, entries: list[str]) -> None:
        self.entries.setdefault(language, []).extend(entries)
        for entry in entries:
            key = entry.strip('"') if entry.startswith('"') else entry.lower()
            if "*" in key and not key.startswith("*."):
                start, _, end = key.partition("*")
                self._patterns.insert(0, (start, end, language))
            else:
                self._languages[key] = language

    def claim(
        self,
        language: str,
        aliases: list[str],
        extensions: list[str],
        filenames: list[str],
        interpreters: list[str],
    ) -> None:
        """Add the names from a user's profile. They override any that are already here."""
        marked = ("=", aliases), ("*", extensions), ("", filenames), ("!", interpreters)
        self._add(language, [mark + name for mark, names in marked for name in names])
        for name in (*extensions, *filenames):
            self.clues.pop(name.lower(), None)

    def named(self, name: str) -> str | None:
        """The language with this name or alias, which must be in lower case."""
        return name if name in self.entries else self._languages.get("=" + name)

    def called(self, word: str) -> str | None:
        """The language for what a fence or a mode line says: a name, an alias or an extension."""
        word = word.lower()
        found = self.named(word) or self._languages.get("*." + word)
        return found if found in self.entries else None

    def run_by(self, interpreter: str) -> str | None:
        return self._languages.get("!" + interpreter.lower())

    def of_file(self, directory: str, name: str) -> tuple[str | None, str]:
        """The language and the extension of a file's name, ignoring an ending such as `.bak`."""
        find, lower = self._languages.get, name.lower()
        found = None if name.startswith(("=", "!", "*")) else find(name) or find(lower)
        found = found or self._matching(directory.lower(), lower, is_last_resort=False)
        parts = lower.split(".")
        for count in (2, 1):
            if not found and len(parts) > count:
                found = find(".".join(["*", *parts[-count:]]))
        if found == _COPY:
            stem = name.rpartition(".")[0]
            # Only one ending is taken off, however many there are.
            is_copy = find("*." + stem.rpartition(".")[2].lower()) == _COPY
            return (None, "") if is_copy else self.of_file(directory, stem)
        return found, f".{parts[-1]}" if len(parts) > 1 else ""

    def of_variant(self, name: str) -> str | None:
        """The language of a known name with anything after it, such as `Dockerfile.dev`."""
        return self._matching("", name.lower(), is_last_resort=True)

    def _matching(self, directory: str, name: str, *, is_last_resort: bool) -> str | None:
        """The language of the first pattern that fits. One that ends in a star is a last resort."""
        for start, end, language in self._patterns:
            if name.endswith(end) and is_last_resort == (end == ""):
                subject = f"{directory}/{name}" if "/" in start else name
                if subject.startswith(start):
                    return language
        return None


def _lines(text: str) -> Iterator[str]:
    return (line for line in text.splitlines() if line and not line.startswith("#"))
