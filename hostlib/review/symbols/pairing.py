"""Pairing the symbols of two sides, to tell what became of each."""

import re
from collections import Counter
from collections.abc import Callable, Hashable, Iterator, Mapping

from hostlib.diff.sequence import pair_by_key
from hostlib.review.results.symbols import Symbol, SymbolChange, SymbolChangeKind


def symbol_changes(
    olds: list[Symbol],
    news: list[Symbol],
    new_paths: Mapping[str, str] | None = None,
    *,
    renames_cross_files: bool = False,
) -> list[SymbolChange]:
    """By path and line. `new_paths` gives that of each file which was renamed, by its old one."""
    return sorted(_paired(olds, news, new_paths or {}, renames_cross_files), key=_place)


def _paired(
    olds: list[Symbol], news: list[Symbol], new_paths: Mapping[str, str], renames_cross_files: bool
) -> Iterator[SymbolChange]:
    """Surest evidence first. Overloads pair by signature before they pair by name."""
    passes: list[tuple[SymbolChangeKind | None, Callable[[str, Symbol], Hashable]]] = [
        (None, lambda file, s: (file, s.kind, s.container, s.name, _shape(s))),
        ("signature_changed", lambda file, s: (file, s.kind, s.container, s.name)),
        ("moved", lambda _, s: (s.kind, s.container, s.name, _shape(s))),
        ("renamed", lambda file, s: (file, s.kind, s.container, _shape(s, nameless=True))),
    ]
    if renames_cross_files:
        passes.append(("renamed", lambda _, s: (s.kind, s.container, _shape(s, nameless=True))))
    for kind, key in passes:
        old_keys = [key(new_paths.get(symbol.path, symbol.path), symbol) for symbol in olds]
        new_keys = [key(symbol.path, symbol) for symbol in news]
        pairs = pair_by_key(old_keys, new_keys)
        if kind == "renamed":
            uses = Counter(old_keys + new_keys)
            pairs = [(i, j) for i, j in pairs if uses[old_keys[i]] == 2]
        yield from (
            SymbolChange(kind=kind, before=olds[i], after=news[j]) for i, j in pairs if kind
        )
        paired_old, paired_new = {i for i, _ in pairs}, {j for _, j in pairs}
        olds = [symbol for i, symbol in enumerate(olds) if i not in paired_old]
        news = [symbol for j, symbol in enumerate(news) if j not in paired_new]
    yield from (SymbolChange(kind="removed", before=symbol) for symbol in olds)
    yield from (SymbolChange(kind="added", after=symbol) for symbol in news)


def _shape(symbol: Symbol, *, nameless: bool = False) -> str:
    """A signature without its layout, or the comma that a formatter adds when it wraps one."""
    text = symbol.signature
    if nameless:
        text = re.sub(rf"(?<!\w){re.escape(symbol.name)}(?!\w)", "\0", text, count=1)
    return re.sub(r"""("[^"]*"|'[^']*')|\s+|,\s*(?=\))""", r"\1", text)


def _place(change: SymbolChange) -> tuple[str, int, str]:
    symbol = change.after or change.before
    assert symbol is not None
    return symbol.path, symbol.line, change.kind
