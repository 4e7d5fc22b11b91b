"""The profiles whose oracles are in `benches/oracle/parsers/programming.py`."""

# For each oracle: a text, the same laid out otherwise, another meaning, and an invalid text.
TEXTS = {
    "ocaml": ("let a = b ** c", "(** D *)\nlet a =\n  b**c", "let a = b * c", "let a = b * * c"),
}  # fmt: skip
