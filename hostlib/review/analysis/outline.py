"""The declarations that a file's edits may have changed, on each side."""

from collections.abc import Sequence

from hostlib.diff.attempt import Attempt
from hostlib.diff.edit import Edit, Range
from hostlib.diff.engine import Comparison
from hostlib.records import NamedTuple
from hostlib.syntax.declarations import Declaration, Declarations, code_blocks, whole_word
from hostlib.syntax.node import SyntaxTree


class DeclarationOutline(NamedTuple):
    """Every declaration of each name that an edit came near."""

    language: str
    before: Sequence[Declaration]
    after: Sequence[Declaration]
    #: Each side as a module, if it exists and others import it by its path.
    files: tuple[Declaration | None, Declaration | None]
    #: The after side re-exports all the names of some other module.
    reexports_all: bool


def outline_of(comparison: Comparison, paths: tuple[str, str]) -> DeclarationOutline | None:
    """Collect the declarations near a file's edits, or all of them if its module has moved.

    Returns None if the code did not change, has a confirmed syntax error, or is in a language whose
    profile has no `[interface]`.
    """
    diff, alignment, trees, attempt = comparison
    is_changed = diff.classification == "changed" or paths[0] != paths[1]
    # An open bracket puts all that follows it in the wrong place.
    if not (trees and attempt and is_changed) or any(each.confirmed for each in diff.syntax_errors):
        return None
    edits = alignment.edits
    olds, news = (_readers(tree, path, attempt) for tree, path in zip(trees, paths, strict=True))
    if not (olds or news):
        return None
    homes = {each.references.module.home for each in (*olds, *news) if each.tree.source.exists}
    has_moved = len(homes) > 1
    names = set[str]()
    for side, readers in enumerate((olds, news)):
        for reader in readers:
            is_whole = has_moved or reader.tree is not trees[side]
            places = [(0, len(reader.tree.text))] if is_whole else _lines(reader.tree, side, edits)
            # Locals are left out where files share names, as in a Go package: there a local's old
            # name may still refer to something in another file.
            with_locals = side == 0 and not (has_moved or reader.references.module.shared)
            names |= reader.names_in(places, with_locals=with_locals and trees[1].source.exists)
    names |= {_replaced_name(trees[0], edit) for edit in edits if edit.kind == "replace"} - {""}
    before, after = (
        [found for reader in side for name in sorted(names) for found in reader.named(name)]
        for side in (olds, news)
    )
    if any(tree.has_error for tree in trees):
        before = _without_misread(before, after, trees)
    old, new = (
        side[0].module() if side and tree.source.exists else None
        for side, tree in zip((olds, news), trees, strict=True)
    )
    return DeclarationOutline(
        language=(news or olds)[0].tree.profile.name,
        before=before,
        after=after,
        files=(old, new),
        reexports_all=any(
            each.tree.profile.interface.reexports_all.search(each.tree.text) for each in news
        ),
    )


def _without_misread(
    before: list[Declaration], after: list[Declaration], trees: Sequence[SyntaxTree]
) -> list[Declaration]:
    """Drop the old declarations that only seem removed, because a syntax error hides them.

    A real removal also makes the name occur less often in the file's text.
    """
    kept = {each.name for each in after}

    def is_rarer(name: str) -> bool:
        old, new = (len(whole_word(name).findall(tree.text)) for tree in trees)
        return new < old

    return [each for each in before if each.name in kept or is_rarer(each.name)]


def _readers(file: SyntaxTree, path: str, attempt: Attempt) -> list[Declarations]:
    """A reader of declarations for the file itself, or one for each script of a component."""
    is_component = file.profile.family == "html"
    trees = map(attempt.block_tree, code_blocks(file)) if is_component else [file]
    return [Declarations(tree, path) for tree in trees if tree and tree.profile.interface.files]


def _lines(tree: SyntaxTree, side: int, edits: Sequence[Edit]) -> list[Range]:
    """The whole lines of the edits, since an edited modifier or type changes the name beside it."""
    text, places = tree.text, []
    for edit in edits:
        start, end = edit.ranges[side] or (edit.place[side], edit.place[side])
        line_end = text.find(b"\n", max(end - 1, start, 0))
        places.append((text.rfind(b"\n", 0, max(start, 0)) + 1, line_end + 1 or len(text)))
    return places


def _replaced_name(tree: SyntaxTree, edit: Edit) -> str:
    """The identifier that an edit replaced, or "". This finds a local variable's old name."""
    text = tree.text[slice(*edit.before)].decode(errors="replace") if edit.before else ""
    return text if text.isidentifier() and not tree.profile.modules.shares else ""
