"""Edits that nobody would make on purpose."""

import json
import re
from random import Random

_TOKEN = re.compile(r"(?s)\w+|[ \t]+|.")
_ODDITIES = (
    " ",
    "\t",
    "\n",
    "\n\n",
    "\r",
    "\r\n",
    "\f",
    "\\",
    "\\\n",
    " \\\n",
    "\u00a0",
    "\u2028",
    *(
        "é",
        "😀",
        "\u200d",
        "'",
        '"',
        "`",
        "```",
        "```js\n",
        "---\n",
        ",",
        ";",
        "#",
        "//",
        "/*",
        "*/",
    ),
    *"()[]{}<>",
    *(
        "{{",
        "}}",
        "<%",
        "%>",
        "?>",
        "<?php ",
        "<script>",
        "</script>",
        "<!--",
        "-->",
        "\\n",
        "\\u0041",
    ),
)


def damaged(text: str, chance: Random) -> str:
    for _ in range(chance.choice((1, 1, 2, 3, 8))):
        text = chance.choice((_of_tokens, _of_tokens, _of_lines))(text, chance)
    return text


def _of_tokens(text: str, chance: Random) -> str:
    tokens = _TOKEN.findall(text) or [""]
    at = chance.randrange(len(tokens))
    new = chance.choice(chance.choice((_ODDITIES, tokens, [""])))
    tokens[at : at + chance.choice((0, 1, 1, 3))] = [new]
    return "".join(tokens)


def _of_lines(text: str, chance: Random) -> str:
    lines = text.splitlines(keepends=True) or [""]
    at = chance.randrange(len(lines))
    taken = lines[at : (end := at + chance.choice((1, 1, 2, 5, 12)))]
    way = chance.choice(("move", "move", "copy", "delete", "indent", "dedent", "join"))
    lines[at:end] = {
        "copy": taken,
        "indent": ["  " + line for line in taken],
        "dedent": [line.removeprefix("  ") for line in taken],
        "join": [" ".join("".join(taken).split()) + "\n"],
    }.get(way, [])
    if way in ("move", "copy"):
        lines.insert(chance.randint(0, len(lines)), "".join(taken))
    return "".join(lines)


def damaged_notebook(text: str, chance: Random) -> str:
    """Still JSON, so that its cells are compared, but perhaps spelled another way."""
    notebook = json.loads(text)
    cells = notebook["cells"]
    for cell in chance.sample(cells, min(len(cells), 2)):
        source = damaged("".join(cell["source"]), chance)
        cell["source"] = chance.choice((source, *[source.splitlines(keepends=True)] * 4))
    if cells and chance.random() < 0.4:
        cells.insert(chance.randrange(len(cells)), cells.pop(chance.randrange(len(cells))))
    if cells and chance.random() < 0.3:
        del cells[chance.randrange(len(cells))]
    indent = chance.choice((1, 1, 1, None))
    return json.dumps(notebook, indent=indent, ensure_ascii=chance.random() < 0.2)
