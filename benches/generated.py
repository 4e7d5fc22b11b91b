"""Files made to a size, and files made to be hard."""

import random
from collections.abc import Callable

from benches.inputs import Pair


def _function(number: int, limit: int = 10) -> str:
    return (
        f"def step_{number}(rows, scale={number}):\n"
        f"    found = [row.value_{number} * scale for row in rows if row.size > {limit}]\n"
        f"    return summarise(found, label='step {number}')\n\n\n"
    )


def _shuffled(items: list[str]) -> list[str]:
    return random.Random(0).sample(items, len(items))


#: Ways to edit a list of functions.
EDITS: dict[str, Callable[[list[str]], list[str]]] = {
    "one edit": lambda old: [
        _function(n, 11) if n == len(old) // 2 else f for n, f in enumerate(old)
    ],
    "scattered edits": lambda old: [
        _function(n, 11) if n % 10 == 0 else f for n, f in enumerate(old)
    ],
    "full reformat": lambda old: [f.replace("    ", "  ").replace(", ", ",") for f in old],
    "shuffled definitions": _shuffled,
}


def sized_pair(edit: str, times: int) -> Pair:
    """A Python file of 50 functions (8 KB) times `times`, and an edit of it."""
    old = [_function(number) for number in range(50 * times)]
    return Pair("sized.py", "".join(old).encode(), "".join(EDITS[edit](old)).encode())


def _numbers(seed: int) -> str:
    rng = random.Random(seed)
    return str([rng.randrange(10**6) for _ in range(200_000)])


def _text(seed: int, lines: int, vocabulary: int, words: int = 9) -> str:
    rng = random.Random(seed)
    return "".join(
        " ".join(f"w{rng.randrange(vocabulary)}" for _ in range(words)) + "\n" for _ in range(lines)
    )


def _with_edit(text: str, old: str, new: str) -> tuple[str, str]:
    middle = text.index(old, len(text) // 2)
    return text, text[:middle] + new + text[middle + len(old) :]


def _statements() -> tuple[str, str]:
    lines = [f"value_{n} = compute({n}, scale)\n" for n in range(40_000)]
    return "".join(lines), "".join(_shuffled(lines))


def _lock_file() -> tuple[str, str]:
    entries = (
        f"  pkg-{n}:\n    version: 1.{n}.0\n    needs:\n      - pkg-{n + 1}\n"
        for n in range(12_000)
    )
    return _with_edit("packages:\n" + "".join(entries), "version: 1.", "version: 2.")


_SIDE = (4 << 20) - 16

#: Inputs that are hard for a parser or a matcher: a file name, and what makes its two sides.
HARD: dict[str, tuple[str, Callable[[], tuple[str, ...]]]] = {
    "4 MiB a side of dense YAML": (
        "a.yaml",
        lambda: _with_edit("[" + "1," * (_SIDE // 2) + "1]", "1", "2"),
    ),
    "4 MiB a side of one-letter Python lines": (
        "a.py",
        lambda: _with_edit("a\n" * (_SIDE // 2), "a", "b"),
    ),
    "4 MiB a side of Markdown bullets": (
        "a.md",
        lambda: _with_edit("- a\n" * (_SIDE // 4), "a", "b"),
    ),
    "JSON nested 100,000 deep": (
        "a.json",
        lambda: tuple("[" * 100_000 + n + "]" * 100_000 for n in "12"),
    ),
    "a 1 MB line of JavaScript": ("a.js", lambda: _with_edit("f(a,1);" * 143_000, "1", "2")),
    "a 1 MB line of JSON, read as Lua": (
        "a.lua",
        lambda: _with_edit('{"a":[1,2]},' * 84_000, "1", "3"),
    ),
    "a 1 MB string": (
        "a.json",
        lambda: tuple(f'"{_text(s, 1, 5000, 170_000).strip()}"' for s in (1, 2)),
    ),
    "40,000 shuffled statements": ("a.py", _statements),
    "two unrelated arrays of 200,000 numbers": ("a.json", lambda: (_numbers(1), _numbers(2))),
    "20,000 identical siblings": (
        "a.js",
        lambda: ("f(a, b);\n" * 20_000, "g();\n" + "f(a, b);\n" * 20_000 + "h();\n"),
    ),
    "20,000 identical siblings, all edited": (
        "a.js",
        lambda: ("f(a, b);\n" * 20_000, "f(a, c);\n" * 20_001),
    ),
    "two unrelated texts of 3 MB, as Markdown": (
        "a.md",
        lambda: tuple(_text(s, 60_000, 5000).replace("1\n", "\n\n") for s in (1, 2)),
    ),
    "two unrelated texts of 3 MB, by line": (
        "a.txt",
        lambda: (_text(1, 60_000, 5000), _text(2, 60_000, 5000)),
    ),
    "1,390,000 lines a side, of two kinds": (
        "a.txt",
        lambda: (_text(1, 1_390_000, 2, 1), _text(2, 1_390_000, 2, 1)),
    ),
    "a YAML lock file of 48,000 lines": ("a.yaml", _lock_file),
    "10,000 nested tags, read as shell": (
        "a.sh",
        lambda: _with_edit("<div>" * 10_000 + "</div>" * 10_000, "div", "dav"),
    ),
}
