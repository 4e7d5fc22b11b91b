"""The profiles whose oracles are in `benches/oracle/parsers/building.py`."""

# For each oracle: a text, the same laid out otherwise, another meaning, and an invalid text.
TEXTS = {
    "make": ("a = b\n", "# c\na=b\n\n", "a = b \n", "a:\n    b\n"),
    "dockerfile": ("FROM a\nRUN b c\n", "FROM  a\n\nRUN b \\\n  c", "FROM a\nRUN bc\n", "FROM a\nENV b\n"),
    "nix": ("a: a / a", "# b\na:\n  a  /  a", "a: a/a", "a: a/a/ a"),
}  # fmt: skip
