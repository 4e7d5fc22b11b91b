"""Which swapped names are renames: those whose definition or binding is renamed in this change.

Calling `md5` in place of `sha256` is none, however often it is done.
"""

import re
from bisect import bisect_right
from collections import defaultdict
from collections.abc import Sequence
from typing import NamedTuple

from hostlib.diff.result import Span
from hostlib.review.analysis.file import Analysis
from hostlib.review.results.review import Rename
from hostlib.syntax.swaps import Swap


class _Use(NamedTuple):
    swap: Swap
    span: Span


class Renames:
    def __init__(self, analyses: Sequence[Analysis]) -> None:
        self.found: list[Rename] = []
        self._indexes: dict[Span | None, int] = {}
        by_names = defaultdict(list)
        for analysis in analyses:
            for known, change in zip(analysis.known, analysis.diff.changes, strict=False):
                if (swap := known.swap) and change.after:
                    by_names[swap.old, swap.new].append(_Use(swap, change.after))
        for names, uses in by_names.items():
            binders = [use for use in uses if use.swap.binding]
            reach = _Reach(binders)
            renamed = [use for use in uses if use.swap.binding or reach.covers(use)]
            defined = [
                use for use in binders if use.swap.binding and use.swap.binding.is_definition
            ]
            # A variable needs a renamed use too. One that nothing reads may be a setting, such as
            # `DEBUG = True`, and to rename that is a real edit.
            if defined or len(renamed) > len(binders):
                self._indexes.update((use.span, len(self.found)) for use in renamed)
                self.found.append(Rename(*names, len(renamed), (defined or binders)[0].span))

    def index_at(self, span: Span | None) -> int | None:
        """The rename that the change with this after span is a part of."""
        return self._indexes.get(span)


class _Reach:
    """Where the names that some bindings give can be used."""

    def __init__(self, binders: list[_Use]) -> None:
        self._scopes: dict[str, list[tuple[int, int]]] = defaultdict(list)
        #: The files in which the name is bound for more than one function.
        self._files: set[str] = set()
        #: By family and reach, the words by which another file could import the name.
        self._homes: dict[tuple[str, str], set[str]] = defaultdict(set)
        for swap, span in sorted(binders, key=lambda use: use.swap.binding or ()):
            assert swap.binding
            self._homes[swap.family, swap.binding.reach].update(
                re.findall(r"\w+", span.path.rpartition(".")[0]), swap.binding.owners
            )
            scopes, (start, end) = self._scopes[span.path], swap.binding.scope
            if swap.binding.reach == "local":
                if scopes and start < scopes[-1][1]:
                    outer = scopes.pop()
                    start, end = outer[0], max(end, outer[1])
                scopes.append((start, end))
            else:
                self._files.add(span.path)

    def covers(self, use: _Use) -> bool:
        swap, span, family = *use, use.swap.family
        if swap.role == "label":
            return any((family, reach) in self._homes for reach in ("local", "member"))
        scopes = self._scopes[span.path]
        index = bisect_right(scopes, (swap.offset, float("inf")))
        if swap.role == "plain" and index and swap.offset < scopes[index - 1][1]:
            return True
        if swap.role == "plain" and span.path in self._files:
            return True
        for reach in ("module", "member"):
            if (homes := self._homes.get((family, reach))) is None:
                continue
            if swap.imported_by is not None:
                if not homes.isdisjoint(swap.imported_by):
                    return True
            elif swap.role == "plain" or reach == "member" or swap.qualifier in homes:
                return True
        return False
