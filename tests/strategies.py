"""Random edits to real code, for the property tests."""

import argparse
import re
import textwrap
from pathlib import Path

from hypothesis import strategies as st

EXTRAS = [
    " ",
    "\n",
    "  ",
    "\r\n",
    "(",
    ")",
    "{",
    "}",
    '"',
    ",",
    "#",
    "é",
    "x",
    "// c\n",
    "\\\n",
    "\t",
]
REAL_PYTHON = [Path(module.__file__).read_text()[-9000:] for module in (argparse, textwrap)]


@st.composite
def edited(draw, text):
    """Text after a few cuts, copies, moves and insertions, of tokens or of whole lines."""
    by_line = draw(st.booleans())
    parts = text.splitlines(keepends=True) if by_line else re.findall(r"\w+|\s+|.", text)
    for _ in range(draw(st.integers(1, 4))):
        start, to = (draw(st.integers(0, len(parts))) for _ in range(2))
        end = start + draw(st.integers(1, 6))
        action, taken = draw(st.sampled_from(["cut", "copy", "move", "add"])), parts[start:end]
        if action in ("cut", "move"):
            del parts[start:end]
        if action != "cut":
            parts[to:to] = [draw(st.sampled_from(EXTRAS))] if action == "add" else taken
    return "".join(parts)
