"""Reading a format back, to prove that it tells all that changed. It shares no code with hostlib.

Each reader gives the lines that a text shows of one file. `assert_tells_all` then takes what they
say went out of the before text, and what they say came out of the after text. The rest must be equal.
In `llm` that is the marked text. In the other formats it is each whole line that has a sign.
"""

import re
from collections import Counter
from dataclasses import dataclass, field
from html.parser import HTMLParser

_MARKS = re.compile(r"\[-(.+?)-\]|\{\+(.+?)\+\}")
_BRACKETS = {"-": ("[-", "-]"), "+": ("{+", "+}")}
_CUT = re.compile(r" … ([\d,]+) characters … ")
_ABRIDGED = re.compile(r" … [\d,]+ characters left out … ")
_UP_TO_A_SIGN = re.compile(r".(?:(?!\[-|-\]|\{\+|\+\}| … ).)*")
_NO_INK = re.compile(r"[\s\\]|↵|→|<BOM>|\ufeff")
# Formats spell these out, and a file may hold the same spelling as text.
_SPELLED_OUT = re.compile(
    r"[^\S \t\n\r]|\r(?!\n)|[\0-\x08\x0e-\x1f\x7f-\x9f\xad\u200b-\u200f\u202a-\u202e\u2060-\u206f]|(?s:.)\ufeff"
    r"|\s[\ufe00-\ufe0f]"
)


@dataclass
class Told:
    """What a text says of one file. Lines count from 1."""

    #: For each side, by line: its pieces, each with "kept", "old" or "new". None is text cut out.
    lines: tuple[dict, dict] = field(default_factory=lambda: ({}, {}))
    context: list = field(default_factory=list)
    #: The old line that each starts at, and its new lines where the text gives them all.
    moves: list = field(default_factory=list)
    is_cut_short: bool = False
    #: The side and the line of each that is printed as moved.
    moved_lines: set = field(default_factory=set)


def can_be_read_back(name, *texts):
    """A notebook is shown as its cells, and not as the lines of its file."""
    return not name.endswith(".ipynb") and not any(
        _SPELLED_OUT.search(text) or "\ufffd" in text for text in texts
    )


def ink(text):
    return _NO_INK.sub("", text)


def read_llm(text, sides):
    told, numbers = Told(), [0, 0]
    file = text.partition("\n## Public interface\n")[0].partition("\n## ")[2]
    for line in file.removesuffix("\n").split("\n")[1:]:
        if not (found := re.fullmatch(r"(\d*)([-+~^<> ])(.*)", line)):
            assert line.startswith(("@@", "! ")), line
            continue
        number, sign, rest = found.groups()
        side = int(sign not in "-^<")
        numbers[side] = row = int(number) if number else numbers[side] + 1
        if sign in "-+":
            assert row not in told.lines[side]
            told.lines[side][row] = [(("old", "new")[side], rest)]
        elif sign in "~^":
            assert row not in told.lines[side]
            told.lines[side][row] = list(_llm_pieces(rest, sides[side][row - 1]))
        elif sign == " ":
            told.context.append((row, rest))
        elif moved := re.match(r"\(from (\d+)(?:, (\d+) lines)?\)", rest):
            told.moves.append((int(moved[1]), range(row, row + int(moved[2] or 1))))
    return told


def _llm_pieces(text, real):
    if text == real:
        yield "kept", text
        return
    for index, part in enumerate(_MARKS.split(text)):
        role = ("kept", "old", "new")[index % 3]
        if role == "kept" and part[50:53] == " … " and len(part) == 103:
            yield from (("kept", part[:50]), ("kept", None), ("kept", part[53:]))
        elif part:
            yield role, part


def read_terminal(text, sides):
    rows = re.findall(r"(?m)^(?:G\d+)? *(\d+) ([-+<>~ ]) (.*)$", text)
    return _read_rows(text, sides, [(sign, number, rest) for number, sign, rest in rows])


def read_markdown(text, sides):
    told = _read_rows(
        text,
        sides,
        re.findall(r"(?m)^([-+!~ ]) (?:G\d+)? *(\d+) (.*)$", text.partition("<details>")[2]),
    )
    told.is_cut_short = bool(re.search(r"(?m)^\*\*Cut to fit", text))
    return told


def _read_rows(text, sides, rows):
    told = Told(
        moves=[(int(n), None) for n in re.findall(r"(?m)^ +┌ .*?moved from line (\d+)", text)]
    )
    for sign, number, rest in rows:
        side, row = int(sign == "+"), int(number)
        if sign == " ":
            told.context.append((row, rest))
        elif sign in "-+":
            assert row > next(reversed(told.lines[side]), 0), f"line {row} is out of order"
            if not _ABRIDGED.search(rest):
                _bracketed(rest, sides[side][row - 1], sign)
            told.lines[side][row] = [(("old", "new")[side], None)]
        elif sign in "<>!":
            told.moved_lines |= {(0, row), (1, row)} if sign == "!" else {(int(sign == ">"), row)}
    return told


def _whole(pieces, side):
    """In a line diff, all of a line goes or comes."""
    return [(("old", "new")[side], text) for _, text in pieces]


def _bracketed(text, real, sign):
    """The file's own line tells which brackets are marks, and which are its text."""
    marked, real = "old" if sign == "-" else "new", ink(real)
    waiting, tried = [(0, 0, "kept", ())], set()
    while waiting:
        place, at, role, pieces = waiting.pop()
        if (place, at, role) in tried:
            continue
        tried.add((place, at, role))
        if place == len(text):
            if at == len(real) and role == "kept":
                return list(pieces)
            continue
        part = _UP_TO_A_SIGN.match(text, place)[0]
        if real.startswith(ink(part), at):
            waiting.append((place + len(part), at + len(ink(part)), role, (*pieces, (role, part))))
        if text.startswith(_BRACKETS[sign][role != "kept"], place):
            waiting.append((place + 2, at, marked if role == "kept" else "kept", pieces))
        if role == "kept" and (cut := _CUT.match(text, place)):
            ends = range(at, min(at + int(cut[1].replace(",", "")), len(real)) + 1)
            waiting += [(cut.end(), end, role, (*pieces, (role, real[at:end]))) for end in ends]
    raise AssertionError(f"{text!r} is not the file's line")


class _Page(HTMLParser):
    """A line is its number in an `i`, and then its text in a `code`. Labels are links."""

    def __init__(self):
        super().__init__()
        #: Each is its number, its classes, whether it has a sign, and its text.
        self.lines, self.words = [], []
        self._open, self._follows_number = [], False

    def handle_starttag(self, tag, attrs):
        attributes = dict(attrs)
        if tag == "i":
            self.lines.append([None, attributes["class"].split(), "data-sign" in attributes, ""])
        if self._open or tag == "i" or (tag == "code" and self._follows_number):
            self._open.append(tag)

    def handle_endtag(self, tag):
        self._follows_number = tag == "i"
        if self._open:
            self._open.pop()

    def handle_data(self, data):
        if self._open == ["i"]:
            self.lines[-1][0] = int(data)
        elif self._open == ["i", "a"]:
            self.lines[-1][2] = True
        elif not self._open or {"a", "small"} & set(self._open):
            self.words.append(data)
        else:
            self.lines[-1][3] += data


def read_html(text, sides):
    page = _Page()
    page.feed(text.partition("<main>")[2].partition("</main>")[0])
    words = "\n".join(page.words)
    told = Told(moves=[(int(n), None) for n in re.findall(r"moved from line (\d+)", words)])
    told.is_cut_short = "did not fit" in words
    for row, classes, has_sign, shown in page.lines:
        side = int("new" in classes)
        role = ("old", "new")[side]
        if "edited" in classes:
            pieces = enumerate(_CUT.split(shown))
            told.lines[side][row] = [(role, None if n % 2 else each) for n, each in pieces]
        elif "moved" in classes:
            told.moved_lines.add((side, row))
        elif side and not has_sign:
            told.context.append((row, shown))
    return told


READERS = {"llm": read_llm, "terminal": read_terminal, "markdown": read_markdown, "html": read_html}


def _without(pieces, real, side):
    """A line without its side's edits, and with the old text that is written into a new line."""
    own = ("old", "new")[side]
    shown = [(role, text) for role, text in pieces if side or role != "new"]
    groups = (
        "()" if side and role == "old" else "(.*?)" if text is None else f"({re.escape(ink(text))})"
        for role, text in shown
    )
    found = re.fullmatch("".join(groups), ink(real))
    assert found, f"{pieces} is not the line {real!r}"
    return "".join(
        "" if role == own else ink(text) if role == "old" else part
        for (role, text), part in zip(shown, found.groups(), strict=True)
    )


def _lies_in_order(short, long):
    rest = iter(long)
    return all(char in rest for char in short)


def _read(format, text, before, after):
    sides = [
        each.removeprefix("\ufeff").replace("\r\n", "\n").split("\n") for each in (before, after)
    ]
    return READERS[format](text, sides), sides


def assert_context_is_shared(format, text, before, after):
    told, (olds, news) = _read(format, text, before, after)
    shared = {"", *map(ink, olds)}
    for row, shown in told.context:
        is_cut = _CUT.search(shown) or _ABRIDGED.search(shown)
        assert is_cut or ink(shown) == ink(news[row - 1]), f"line {row} is misquoted"
        assert ink(news[row - 1]) in shared, f"line {row} is new, and is printed as context"


def assert_tells_all(format, text, before, after):
    """False if the text says that it was cut short, and so only its lines could be checked."""
    told, sides = _read(format, text, before, after)
    olds, news = (
        [
            _without(told.lines[side][row], line, side) if row in told.lines[side] else ink(line)
            for row, line in enumerate(lines, 1)
        ]
        for side, lines in enumerate(sides)
    )
    if told.is_cut_short:
        return False
    old, new = "".join(olds), "".join(news)
    if told.moves and format != "llm":
        for side, (own, other) in enumerate(((olds, after), (news, before))):
            rest = (line for row, line in enumerate(own, 1) if (side, row) not in told.moved_lines)
            assert all(map(ink(other).__contains__, rest)), "a change beside a move is not shown"
        return True
    # Between two cuts in a line that repeats itself, an edit could lie in several places.
    lines = (pieces for side in told.lines for pieces in side.values())
    if not told.moves and all(pieces.count(("kept", None)) < 2 for pieces in lines):
        assert old == new, "a change is not shown"
        return True
    assert Counter(old) == Counter(new), "a change beside a move is not shown"
    if told.moves and all(rows for _, rows in told.moves):
        for start, own in [(1, range(len(news) + 2)), *told.moves]:
            inner = {
                row
                for _, rows in told.moves
                if rows is not own and not _holds(rows, own)
                for row in rows
            }
            kept = "".join(news[row - 1] for row in own[1:-1] if row not in inner)
            assert _lies_in_order(kept, "".join(olds[start - 1 :])), "a move is not shown"
    return True


def _holds(outer, inner):
    return outer != inner and outer.start <= inner.start and inner.stop <= outer.stop
