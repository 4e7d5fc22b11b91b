"""Reviews to draw, hostile ones among them."""

from dataclasses import replace
from html.parser import HTMLParser

import hostlib
from hostlib import FileChange
from hostlib.review.results.review import Example, Group
from tests.support import ROOT

NASTY = "</pre><script>alert(1)</script> \x1b[2J \u202e ``` @name | \x9b"


def review_of(*files):
    return hostlib.review_diff(files=[FileChange(*file) for file in files], jobs=0)


def example_review():
    def text(side, name):
        path = ROOT / "examples" / side / name
        return path.read_text() if path.exists() else None

    return review_of(
        *(
            (name, text("before", name), text("after", name))
            for name in ("orders.py", "taxes.py", "display.py")
        )
    )


class Page(HTMLParser):
    def __init__(self, text):
        super().__init__()
        self.tags, self.text = [], ""
        self.feed(text)

    def handle_starttag(self, tag, attrs):
        self.tags.append((tag, dict(attrs)))

    def handle_data(self, data):
        self.text += data


def nasty_review():
    function = f'def f(rows):\n    return [print("{NASTY}", row) for row in rows]\n'
    return review_of(
        (f"{NASTY}\n.py", function + f"# {NASTY}\n", "x = 1\n", f"old {NASTY}.py"),
        ("b.py", "", function),
        ("c.md", f"# {NASTY}\n\none\n", f"# {NASTY}\n\ntwo {NASTY}\n"),
        ("d.txt", "", "````\n" + NASTY),
    )


def renamed_review():
    """A rename in three files, of which the last also has another edit."""
    files = {
        "a.py": "def load(x):\n    return x\n\nload(1)\n",
        "b.py": "from a import load\nload(2)\n",
        "c.py": "from a import load\nload(3)\n\nlimit = 41\n",
    }
    return review_of(
        *((p, text, text.replace("load", "fetch").replace("41", "42")) for p, text in files.items())
    )


def hostile_groups():
    review, text = nasty_review(), f"{NASTY}\nmore"
    example = Example(review.files[0].path, 1, text, f"{text} {text}")
    return replace(review, groups=(Group("repeat", text, 2, (example.path,), example),))
