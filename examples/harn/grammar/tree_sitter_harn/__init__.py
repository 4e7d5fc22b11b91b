"""harn's grammar, under the name at which hostlib's profile looks for it."""

from pathlib import Path

from hostlib.syntax.grammar import library_binding


def language() -> object:
    [library] = Path(__file__).parent.glob("_grammar.*")
    return library_binding(str(library), "tree_sitter_harn")
