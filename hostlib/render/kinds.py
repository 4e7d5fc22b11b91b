"""A grammar's kind of node, in the words of a person who has never seen the grammar."""

from typing import Final

_WORDS: Final = {
    "block_mapping": "group of entries",
    "block_mapping_pair": "entry",
    "block_sequence": "list",
    "block_sequence_item": "list item",
    "expression_statement": "statement",
    "fenced_code_block": "code block",
    "flow_pair": "entry",
    "indented_code_block": "code block",
    "inline": "paragraph",
    "lexical_declaration": "declaration",
    "pair": "entry",
    "table_array_element": "table",
}
# These parts of a kind's name only tell one syntax for a thing from another, and are dropped.
_JARGON: Final = frozenset({"atx", "setext", "pipe", "jsx", "preproc", "node", "expr"})


def kind_in_words(kind: str) -> str:
    """Name a node kind in plain words with an article: `pipe_table_row` is "a table row"."""
    parts = [part for part in kind.lower().split("_") if part and part not in _JARGON]
    words = _WORDS.get(kind) or " ".join(parts)
    # A user's grammar may call a kind anything, and these words go unquoted into Markdown.
    if not (words.isascii() and words.replace(" ", "").isalnum()):
        return "some code"
    return f"{'an' if words[0] in 'aeio' else 'a'} {words}"
