"""Pairing the symbols of two sides, to tell what became of each."""

import re
from collections import Counter
from collections.abc import Callable, Hashable, Mapping

from hostlib.diff.sequence import Indexes, pair_by_key
from hostlib.review.results.symbols import Symbol, SymbolChange, SymbolChangeKind

#: Takes old and new symbols that are still unpaired, and returns the index pairs that match.
SymbolPairing = Callable[[list[Symbol], list[Symbol]], list[Indexes]]


def symbol_changes(
    olds: list[Symbol],
    news: list[Symbol],
    pair_the_rest: SymbolPairing,
    new_paths: Mapping[str, str] | None = None,
) -> list[SymbolChange]:
    """List what became of the symbols, in order of path and line.

    `pair_the_rest` pairs those whose names differ. `new_paths` maps each renamed file's old path to
    its new one.
    """
    new_paths = new_paths or {}

    def by(key: Callable[[str, Symbol], Hashable]) -> SymbolPairing:
        return lambda olds, news: pair_by_key(
            (key(new_paths.get(symbol.path, symbol.path), symbol) for symbol in olds),
            (key(symbol.path, symbol) for symbol in news),
        )

    pairs = []
    # Surest evidence first. Overloads pair by signature before they pair by name.
    for pairing in (
        by(lambda file, s: (file, s.kind, s.container, s.name, _normalized_signature(s))),
        by(lambda file, s: (file, s.kind, s.container, s.name)),
        by(lambda _, s: (s.kind, s.container, s.name, _normalized_signature(s))),
        pair_the_rest,
    ):
        found = pairing(olds, news)
        pairs += [(olds[i], news[j]) for i, j in found]
        olds, news = _unpaired(olds, news, found)
    new_names = {(old.path, _full_name(old)): _full_name(new) for old, new in pairs}
    changes = [
        SymbolChange(kind=kind, before=old, after=new)
        for old, new in pairs
        if (kind := _kind_of_change(old, new, new_paths, new_names))
    ]
    changes += [SymbolChange(kind="removed", before=symbol) for symbol in olds]
    changes += [SymbolChange(kind="added", after=symbol) for symbol in news]
    return sorted(changes, key=_place)


def by_signature(olds: list[Symbol], news: list[Symbol]) -> list[Indexes]:
    """Pair an old and a new symbol if only they have some signature, their names aside.

    This is harn's rule, which reads no body. Pairs within one file are made first.
    """
    pairs: dict[int, int] = {}
    for in_one_file in (True, False):
        old_keys, new_keys = (
            {
                index: (
                    in_one_file and s.path,
                    s.kind,
                    s.container,
                    _normalized_signature(s, nameless=True),
                )
                for index, s in enumerate(side)
                if index not in taken
            }
            for side, taken in ((olds, set(pairs)), (news, set(pairs.values())))
        )
        uses = Counter([*old_keys.values(), *new_keys.values()])
        places = {key: j for j, key in new_keys.items() if uses[key] == 2}
        pairs |= {i: places[key] for i, key in old_keys.items() if key in places}
    return list(pairs.items())


def _unpaired(
    olds: list[Symbol], news: list[Symbol], pairs: list[Indexes]
) -> tuple[list[Symbol], list[Symbol]]:
    old_indexes, new_indexes = {i for i, _ in pairs}, {j for _, j in pairs}
    return (
        [symbol for i, symbol in enumerate(olds) if i not in old_indexes],
        [symbol for j, symbol in enumerate(news) if j not in new_indexes],
    )


def _kind_of_change(
    old: Symbol, new: Symbol, new_paths: Mapping[str, str], new_names: Mapping[tuple[str, str], str]
) -> SymbolChangeKind | None:
    """How a paired symbol changed, if it did. Renaming its file or its class is no move."""
    if old.name != new.name:
        return "renamed"
    if _normalized_signature(old) != _normalized_signature(new):
        return "signature_changed"
    container = old.container and new_names.get((old.path, old.container), old.container)
    is_in_place = (new_paths.get(old.path, old.path), container) == (new.path, new.container)
    return None if is_in_place else "moved"


def _full_name(symbol: Symbol) -> str:
    return f"{symbol.container}.{symbol.name}" if symbol.container else symbol.name


def _normalized_signature(symbol: Symbol, *, nameless: bool = False) -> str:
    """A signature without its layout, or the comma that a formatter adds when it wraps one."""
    text = symbol.signature
    if nameless:
        text = re.sub(rf"(?<!\w){re.escape(symbol.name)}(?!\w)", "\0", text, count=1)
    return re.sub(r"""("[^"]*"|'[^']*')|\s+|,\s*(?=\))""", r"\1", text)


def _place(change: SymbolChange) -> tuple[str, int, str]:
    symbol = change.after or change.before
    assert symbol is not None
    return symbol.path, symbol.line, change.kind
