"""Reviews that give the page something of every kind to show."""

from dataclasses import replace
from functools import cache

from tests.render.helpers import review_of


def numbered(count, word="line"):
    return "".join(f"{word} {n}\n" for n in range(1, count + 1))


def function(name, steps=6):
    return f"def {name}(order):\n" + "".join(f"    {name}_{n}(order, {n})\n" for n in range(steps))


def one_edit_in(count, line, edit="is edited"):
    """Both sides of a text file."""
    text = numbered(count)
    return text, text.replace(f"line {line}\n", f"line {line} {edit}\n")


@cache
def tangled_review():
    """A split, an extraction, a move that lost a line, and a rename deep inside a fold."""
    filler = "".join(f"value_{n} = {n}\n" for n in range(150))
    uses = f"limit = 1\n{filler}def load(x):\n    return x\n\nload(1)\nload(2)\nload(3)\nload(4)\n"
    checks = "".join(f"    check_{n}(order.items, order.buyer, {n})\n" for n in range(4))
    ship = function("ship", 30)
    return review_of(
        ("all.py", "".join(map(function, ("pack", "weigh", "bill", "refund"))), None),
        ("parts/money.py", None, function("bill") + function("refund")),
        ("parts/parcels.py", None, function("pack") + function("weigh")),
        (
            "submit.py",
            f"{filler}def submit(order):\n{checks}    return store(order)\n",
            f"def validate(order):\n{checks}\n{filler}def submit(order):\n    validate(order)\n    return store(order)\n",
        ),
        ("here.py", f"a = 1\n{ship}", "a = 1\n"),
        ("there.py", "b = 2\n", "b = 2\n" + ship.replace("    ship_15(order, 15)\n", "")),
        ("uses.py", uses, uses.replace("load", "fetch").replace("limit = 1", "limit = 2")),
    )


def with_mode_change(review, path):
    files = (
        replace(file, old_mode="100644", new_mode="100755", classification="changed")
        if file.path == path
        else file
        for file in review.files
    )
    return replace(review, files=tuple(files))
