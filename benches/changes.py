"""Changes made to a size, one for each feature of a review. Each takes a number of lines."""

import json
import random
from collections.abc import Callable

from hostlib import FileChange
from tests.review.analysis.lock_samples import Pkg, npm

Files = list[FileChange]


def _lines(template: str, count: int) -> str:
    return "".join(template.replace("#", str(number)) for number in range(count))


def _edited(path: str, text: str, old: str, new: str) -> Files:
    return [FileChange(path, text, text.replace(old, new))]


def _functions(count: int) -> list[str]:
    template = (
        "def handler_#(request, context):\n"
        "    value = request.get('key_#', 0)\n"
        "    if value is None:\n"
        "        raise ValueError('key_# is missing')\n"
        "    return context.process(value, retries=3)\n\n"
    )
    return [template.replace("#", str(number)) for number in range(count)]


def _shuffled(items: list[str]) -> list[str]:
    return random.Random(0).sample(items, len(items))


def _rename(lines: int) -> Files:
    text = "def old_name(): pass\n" + _lines("register('route_#', old_name)\n", lines)
    return _edited("a.py", text, "old_name", "new_name")


def _distinct_edits(lines: int) -> Files:
    return [FileChange("a.py", *(_lines(f"limit_# = load({w}_#)\n", lines) for w in ("a", "b")))]


def _moves(lines: int) -> Files:
    old = _functions(lines // 6)
    return [FileChange("a.py", "".join(old), "".join(_shuffled(old)).replace("retries=3", "tries"))]


def _split(lines: int) -> Files:
    old = _functions(lines // 6)
    parts = ("".join(old[at : at + 10]).replace(", 0)", ", 1)", 1) for at in range(0, len(old), 10))
    return [
        FileChange("all.py", "".join(old), None),
        *(FileChange(f"part_{n}.py", None, part) for n, part in enumerate(parts)),
    ]


def _extractions(lines: int) -> Files:
    body = "    total_# = sum(row.price_# for row in rows)\n    audit(total_#, source='job #')\n"
    before = f"def job_#(rows):\n{body}    save(rows)\n"
    after = f"def job_#(rows):\n    check_#(rows)\n    save(rows)\ndef check_#(rows):\n{body}"
    return [FileChange("a.py", _lines(before, lines // 4), _lines(after, lines // 4))]


def _many_files(lines: int) -> Files:
    return [
        FileChange(f"src/m{n}.py", text, text.replace("retries=3", f"retries={n + 4}"))
        for n, text in enumerate(_functions(lines // 6))
    ]


def _reordered_keys(lines: int) -> Files:
    entries = [f'  "setting_{n}": {n}' for n in range(lines)]
    sides = ("{\n" + ",\n".join(each) + "\n}\n" for each in (entries, _shuffled(entries)))
    return [FileChange("a.json", *sides)]


def _lock_file(lines: int) -> Files:
    count = lines // 8
    sides = (
        npm([Pkg(f"p{n}", f"1.{minor}.0", (f"p{(n + 1) % count}",)) for n in range(count)])
        for minor in (0, 1)
    )
    return [FileChange("package-lock.json", *sides)]


def _notebook(lines: int) -> Files:
    cells = [
        {"cell_type": "code", "metadata": {}, "outputs": [], "source": text.splitlines(True)}
        for text in _functions(lines // 12)
    ]
    text = json.dumps({"cells": cells, "metadata": {}, "nbformat": 4}, indent=1)
    return _edited("a.ipynb", text, "retries=3", "retries=5")


def _component(lines: int) -> Files:
    items = _lines('  <Row :size="width(#, 41)">{{ label(#) }}</Row>\n', lines)
    return _edited("a.vue", f"<template>\n{items}</template>\n", ", 41", ", 42")


def _fences(lines: int) -> Files:
    text = _lines("Step #.\n\n```python\nrun(#, retries=3)\n```\n\n", lines // 6)
    return _edited("a.md", text, "=3", "=5")


def _settings(lines: int) -> Files:
    text = "steps:\n" + _lines("  - name: step #\n    with:\n      image: app-#:1.0\n", lines // 3)
    return _edited("a.yaml", text, ":1.0", ":2.0")


def _deep(lines: int) -> Files:
    text = _lines("function f#(a) { log(a, 41);\n", lines // 10) + "}\n" * (lines // 10)
    return _edited("a.js", text, ", 41", ", 42")


CHANGES: dict[str, Callable[[int], Files]] = {
    "An edit of its own on each line": _distinct_edits,
    "A rename": _rename,
    "Many renames": lambda n: _edited(
        "a.py", _lines("old_# = 1\nuse(old_#)\n", n // 2), "old", "new"
    ),
    "A repeated edit": lambda n: _edited(
        "a.py", _lines("send(#, quick=True)\n", n), "True", "False"
    ),
    "Quote style": lambda n: _edited("a.py", _lines("send('item #')\n", n), "'", '"'),
    "Comments": lambda n: _edited(
        "a.js", _lines("// Sends item #.\nsend(#);\n", n // 2), "Sends", "Posts"
    ),
    "A reformat": lambda n: _edited("a.py", "".join(_functions(n // 6)), "    ", "  "),
    "Line ends in a script": lambda n: _edited("a.sh", _lines("echo item#\n", n), "\n", "\r\n"),
    "Syntax errors": lambda n: _edited(
        "a.c", _lines("int f#(void) { g(#); }\n", n), "0); }", "0; }"
    ),
    "Moved and edited functions": _moves,
    "Extracted functions": _extractions,
    "A module that is split": _split,
    "Many small files": _many_files,
    "A new file": lambda n: [FileChange("a.py", None, "".join(_functions(n // 6)))],
    "Reordered keys": _reordered_keys,
    "Key paths in YAML": _settings,
    "A lock file": _lock_file,
    "A notebook": _notebook,
    "A Vue component": _component,
    "Fenced code": _fences,
    "All on one line": lambda n: _edited("a.js", _lines("f(a#,41);", n), ",41", ",b"),
    "Deep nesting": _deep,
    "A log, by line": lambda n: _edited(
        "a.log", _lines("#,2025-01-01,item #\n", n), "1,item", "2,entry"
    ),
}
