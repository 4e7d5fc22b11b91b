"""What a change did to each declaration. `interface` and `loose_ends/` both start from this."""

from collections import defaultdict
from collections.abc import Collection, Iterator, Sequence
from typing import Final, get_args

from hostlib.records import NamedTuple
from hostlib.review.analysis.file import Analysis
from hostlib.review.analysis.outline import DeclarationOutline
from hostlib.review.results.findings import DefinitionChangeKind
from hostlib.syntax.declarations import Declaration, Reach
from hostlib.syntax.languages import resolve

_REACHES: Final[tuple[Reach, ...]] = get_args(Reach)
_Overloads = Sequence[Declaration]


class DefinitionChange(NamedTuple):
    kind: DefinitionChangeKind
    #: The declarations of one name in one scope, which are several if it is overloaded.
    before: _Overloads
    after: _Overloads
    outline: DeclarationOutline
    #: The after side's path of the file that held `before`, which may have been renamed.
    path: str

    @property
    def subject(self) -> Declaration:
        """The first old declaration, or the first new one if it was added."""
        return (self.before or self.after)[0]


def definition_changes(analyses: Collection[Analysis]) -> list[DefinitionChange]:
    """List the changes to declarations in all files.

    A declaration that was removed in one place and added in exactly one other is one change.
    """
    changes = [
        change for each in analyses if each.outline for change in _in_file(each, each.outline)
    ]
    changes += _lost_modules(analyses)
    arrivals = defaultdict(list)
    for change in changes:
        if change.kind == "added" and change.subject.kind != "import":
            arrivals[_identity(change.subject)].append(change)
    found, arrived = [], set[int]()
    for change in changes:
        places = arrivals.get(_identity(change.subject), []) if change.kind == "removed" else []
        if len(places) == 1 and change.subject.reach != "local":
            arrived.add(id(places[0]))
            found.append(_classified(change._replace(after=places[0].after)))
        else:
            found.append(change)
    return [change for change in found if change and id(change) not in arrived]


def _lost_modules(analyses: Collection[Analysis]) -> Iterator[DefinitionChange]:
    """Yield the files that an import no longer finds, because they were deleted or renamed.

    A file is not lost if another answers to the same imports, as `tax/index.ts` does for `tax.js`.
    """
    outlines = [(each.diff.path_b, each.outline) for each in analyses if each.outline]
    present = {new.addresses for _, outline in outlines if (new := outline.files[1])}
    for path, outline in outlines:
        old, new = outline.files
        if old and old.addresses not in present:
            yield DefinitionChange(
                kind="moved" if new else "removed",
                before=[old],
                after=[new] if new else (),
                outline=outline,
                path=path,
            )


def _reach_of(declarations: _Overloads) -> int:
    return max(_REACHES.index(each.reach) for each in declarations)


def _identity(declaration: Declaration) -> tuple[str, str, bool]:
    return declaration.name, declaration.kind, declaration.is_member


def _in_file(analysis: Analysis, outline: DeclarationOutline) -> Iterator[DefinitionChange]:
    olds, news = _by_owner_and_name(outline.before), _by_owner_and_name(outline.after)
    path, alignment = analysis.diff.path_b, analysis.alignment
    by_offset = {own[0].offset: key for key, own in news.items() if key not in olds}
    for key, before in olds.items():
        after = news.pop(key, None)
        # It was renamed if the diff puts a new name of the same kind where its name stood.
        if not after and (place := alignment.counterpart(before[0].offset)):
            other = by_offset.get(place[0])
            if other in news and news[other][0].kind == before[0].kind:
                after = news.pop(other)
        change = DefinitionChange("removed", before, after or (), outline, path)
        if not after:
            yield change
        elif found := _classified(change):
            yield found
    yield from (DefinitionChange("added", (), after, outline, path) for after in news.values())


def _by_owner_and_name(
    declarations: Sequence[Declaration],
) -> dict[tuple[str, str], list[Declaration]]:
    found = defaultdict(list)
    for each in declarations:
        if each.kind != "key":
            found[each.owner, each.name].append(each)
    return dict(found)


def _classified(change: DefinitionChange) -> DefinitionChange | None:
    """Give a change that has both sides its most specific kind. None if nothing changed."""
    before, after = change.before, change.after
    old, new = before[0], after[0]
    if old.name != new.name:
        return change._replace(kind="renamed")
    if old.kind != "import" and new.kind == "import":
        return None  # The module now re-exports what it used to define.
    if _reach_of(after) < _reach_of(before) and new.path == change.path:
        return change._replace(kind="hidden")
    # When a type moves, only the type is reported, and not each of its members.
    is_with_owner = old.owner and (old.owner == new.owner or old.path == change.path == new.path)
    is_anywhere = resolve(change.outline.language).interface.includes and old.owner == new.owner
    if old.addresses - new.addresses and not (is_with_owner or is_anywhere):
        return change._replace(kind="moved")
    if _reach_of(after) > _reach_of(before) and old.reach != "public" and new.reach == "public":
        return change._replace(kind="added", before=())
    if set(map(_normalized_heads, before)) != set(map(_normalized_heads, after)):
        return change._replace(kind="changed")
    return None


def _normalized_heads(declaration: Declaration) -> tuple[str, ...]:
    """A declaration's head and its parameter lists, without whitespace or a trailing comma."""
    signatures = declaration.signatures or ()
    texts = declaration.head, *(",".join(p.text for p in each.parameters) for each in signatures)
    return tuple("".join(text.split()).replace(",)", ")") for text in texts)
