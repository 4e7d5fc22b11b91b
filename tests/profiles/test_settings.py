"""The profiles whose oracles are in `benches/oracle/parsers/settings.py`."""

# For each oracle: a text, the same laid out otherwise, another meaning, and an invalid text.
TEXTS = {
    "xml": ("<a><b>c</b></a>", "<a>\n  <b>c</b>\n</a>", "<a><b> c</b></a>", "< a/>"),
    "csv": ("a,b\n", "a,b\r\n\r\n", "a, b\n", '"a" ,b\n'),
    "ini": ("[a]\nb = 1\nc = 2\n", "[a]\n\nb=1\nc=2", "[a]\nb = 1\n c = 2\n", "[a]\nb\n= 1\n"),
    "properties": ("a = b\n", "# c\n  a=b", "a = b \n", "a = \\u 0041\n"),
    "rst": ("a b\n", "a\nb\n\n", "a\n  b\n", None),
}  # fmt: skip
