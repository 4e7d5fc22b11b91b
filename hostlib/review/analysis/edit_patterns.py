"""What an edit to some text has in common with the same edit made elsewhere.

    self.assertEqual(total(cart), 3)   ->   assert total(cart) == 3

has the pattern `self.assertEqual($1, $2)` -> `assert $1 == $2`. A hole stands for the same text on
both sides, and all around the pattern is equal, so the pattern says all that was done.
"""

from collections.abc import Iterator
from itertools import accumulate, islice, product
from typing import Final

from rapidfuzz.distance import Postfix, Prefix

from hostlib.lazy import regex
from hostlib.records import NamedTuple

# While a pattern is made, each `$1` is one private-use character. Text that has such a character
# itself gets no `$1`.
_FIRST_HOLE: Final = 0xE000
_HOLE: Final = regex("[\ue000-\ue0ff]")
_MAX_HOLES: Final = 40
_MAX_NAME_TOKENS: Final = 8
# A date and a version are one token each, and the `\n` of `\nUsage` is no part of that word.
_TOKEN: Final = regex(
    r"(?s)\d{4}-\d\d-\d\d(?:T[\d:]++Z?)?|\d++(?:\.\d++)++|\\[nrt]|\w++|[=!<>&|]++|."
)
_BRACKET_OR_STRING: Final = regex(r"""[()\[\]{},]|"(?:\\.|[^"\\])*+"|'(?:\\.|[^'\\])*+'""")
NAME: Final = regex(r"[^\W\d]\w*+")
_WORD: Final = regex(r"\w")
_ESCAPE: Final = regex(r"\\[nrt]")
_ARGUMENTS: Final = regex(r"\$\d+(?:.*, \$\d+)?")
_KEY: Final = r"(?<![\w-])([^\W\d]\w*+(?:[-./]\w++)*+)"
_KEY_NAME: Final = regex(_KEY)
# The separator between a key and its value, as in `"a": 1`, `a: int = 1`, `a==1`, `a@1` and `<a>1`.
_KEY_SEPARATOR: Final = r"""["'\]]*+(?:\s*+(?::=?(?![:/])|=[=>]?|<-)|[@>])"""
_KEY_BEFORE: Final = regex(rf"""{_KEY}{_KEY_SEPARATOR}[\s"'\[^~]*+\Z""")
_KEY_OF_ITEM: Final = regex(rf"""[^=:(\[{{,]*?{_KEY}{_KEY_SEPARATOR}""")
_OBJECT: Final = regex(r"(?<!\w)([^\W\d]\w*+)(?:[?&]?\.|->|::)\Z")
# The last of the words that a declaration starts with: `total` in `final int total = 0`.
_DECLARED: Final = regex(
    r" ?(?:[\w.]++(?:<[^=(;{]*>)?[\[\]*&?]*+ [*&]*+){0,4}([^\W\d]\w*+)(?:<[^=(]*>)? ?[=:(;{]"
)
_MODIFIERS: Final = regex(r"(?:\s|[a-z]|\([a-z]+\))*+")
# A name that is neither a constant in capitals nor a literal such as `true` or `null`.
_VARIABLE: Final = regex(r"\b(?!(?i:true|false|none|null|nil)\b)(?=[^\W\d])\w*?[a-z]")
_ITEM_END: Final = regex(r"""["']?\s*+(?:[,;)\]}#]|//|\Z)""")
_CONTEXT_CHARS: Final = 200


class EditPattern(NamedTuple):
    old: str
    new: str
    has_holes: bool = False


class EditContext(NamedTuple):
    """The name beside an edit, which tells `verbose=True` from `verify=True`."""

    #: Where the edit is relative to `name`, in a title's words: "after", "before" or "in". For
    #: whole lines it is "at", and `name` is their indentation.
    relation: str = ""
    name: str = ""
    #: The edit is not about this name, which only happens to stand there.
    is_incidental: bool = False


class PatternedEdit(NamedTuple):
    pattern: EditPattern
    context: EditContext = EditContext()
    #: For an edit to a value, the keys that it is under in its line, the nearest first. In
    #: `docs = Bucket(acl="private")` those are `acl` and `docs`.
    keys: tuple[str, ...] = ()


def pattern_of(old: str | None, new: str | None, margin: str) -> PatternedEdit | None:
    """Find the pattern of an edit, given a site's lines without their shared `margin`.

    Returns None where a summary would tell a reader nothing: for an edit to whitespace or
    punctuation alone, or to a bracket whose partner is on another line.
    """
    if not (old and new and old.strip() and new.strip()):
        lines = max(old or "", new or "", key=lambda text: len(text.strip()))
        if any(_depths(lines)) or not NAME.search(lines):
            return None
        # The pattern keeps its line end, so that it is not taken for a part of a line.
        texts = (f"{lines}\n", "") if lines == old else ("", f"{lines}\n")
        return PatternedEdit(EditPattern(*texts), EditContext("at", margin))
    # Edits of several lines are not trimmed: two are the same edit only if all their lines are
    # equal.
    is_multiline = "\n" in old + new
    lead, *cores = ("", old, new) if is_multiline else _trimmed(old, new)
    if _is_punctuation(*cores) or _depths(cores[0]) != _depths(cores[1]):
        return None
    if is_multiline:
        return PatternedEdit(EditPattern(old, new))
    tail = old[len(lead) + len(cores[0]) :]
    repeated = _repeated_replacement(*cores)
    if not repeated and (found := _with_holes(old, new, cores)):
        # `$1` -> `[$1]` is about the call that it is in, and `$1[0]` -> `first($1)` is not.
        is_shuffle = _ARGUMENTS.fullmatch(found.old) or not NAME.search(found.old + found.new)
        return PatternedEdit(found, _enclosing_call(lead) if is_shuffle else EditContext())
    pattern = repeated or EditPattern(cores[0], cores[1])
    lead = _ESCAPE.sub(" ", lead[-_CONTEXT_CHARS:])
    context = _context(lead, pattern, tail)
    if not (context.name or NAME.search(pattern.old + pattern.new) or all(map(str.strip, cores))):
        return None  # Only a symbol came or went, such as a `#`.
    return PatternedEdit(pattern, context, _keys(lead) if _is_value(lead, pattern, tail) else ())


def _is_punctuation(old: str, new: str) -> bool:
    """True if two texts differ only in whitespace, or have nothing but brackets and separators."""
    return old.split() == new.split() or not (old + new).strip("()[]{},; \t\n")


def _trimmed(old: str, new: str) -> tuple[str, str, str]:
    """Cut off the tokens that both texts start and end with.

    Returns the shared start, and what is left of the old and of the new text.
    """
    olds, news = _TOKEN.findall(old), _TOKEN.findall(new)
    head = int(Prefix.similarity(olds, news))
    tail = int(Postfix.similarity(olds[head:], news[head:]))
    # Take in the closing bracket of one that the pattern opens: `f(a)` reads better than `f(a`.
    is_open = all(_open_bracket(" " + "".join(each[head:-tail])) for each in (olds, news))
    if is_open and olds[-tail] == ")":
        tail -= 1
    return (
        "".join(olds[:head]),
        "".join(olds[head : len(olds) - tail]),
        "".join(news[head : len(news) - tail]),
    )


def _repeated_replacement(old: str, new: str) -> EditPattern | None:
    """Find one replacement that was made several times in a line.

    `Old a = new Old` -> `New a = new New` has the pattern `Old` -> `New`.
    """
    if old.endswith(")") and new.endswith(")"):  # `_trimmed` kept it only to close a bracket.
        old, new = old[:-1], new[:-1]
    for gone, added in product(_prefixes_that_are_suffixes(old), _prefixes_that_are_suffixes(new)):
        if _WORD.search(gone) and gone != old and added.join(_split_at(old, gone)) == new:
            return EditPattern(gone, added)
    return None


def _prefixes_that_are_suffixes(text: str) -> list[str]:
    """The runs of a text's first few tokens that it also ends with."""
    starts = accumulate(found[0] for found in islice(_TOKEN.finditer(text), _MAX_NAME_TOKENS))
    return list(filter(text.endswith, starts))


def _context(lead: str, pattern: EditPattern, tail: str) -> EditContext:
    """Find the name that an edit is about, in the text before it (`lead`) or after (`tail`)."""
    text, bracket = pattern.old + pattern.new, _open_bracket(lead)
    callee = _last_name(lead[:bracket])
    if text.strip(" ").startswith(",") or text.endswith(", "):
        # An argument came or went. Its neighbour differs from call to call.
        return EditContext("in", callee)
    if found := _OBJECT.search(lead):
        return EditContext("after", found[1])
    # A modifier such as `export` is about what it declares, and a prefix such as `!` about the
    # name that follows it.
    is_modifier = _MODIFIERS.fullmatch(f"{lead} {pattern.old} {pattern.new}")
    if is_modifier and (text.endswith(" ") or tail[:1] == " ") and (found := _DECLARED.match(tail)):
        return EditContext("before", found[1])
    is_one_sided = not (pattern.old and pattern.new)
    if is_one_sided and not text.endswith(" ") and (found := _KEY_NAME.match(tail)):
        return EditContext("before", found[1])
    # If a name is replaced, the name beside it adds nothing. The exception is a keyword argument,
    # whose call does matter.
    is_incidental = bool(NAME.search(pattern.old)) and not tail.startswith(("=", ":"))
    if found := _KEY_BEFORE.search(lead):
        return EditContext("after", found[1], is_incidental)
    if bracket and lead.rstrip("\"'` ").endswith(("(", "[", ",")):
        return EditContext("in", callee, is_incidental)
    if lead.rstrip(".").endswith((")", "]")):  # The name before is only some argument.
        return EditContext()
    return EditContext("after", _last_name(lead), is_incidental=True)


def _is_value(lead: str, pattern: EditPattern, tail: str) -> bool:
    """True if an edit changes a key's value, as in `size=1`, and not code that computes one."""
    unquoted = _BRACKET_OR_STRING.sub("", lead)
    is_in_string = '"' in unquoted or "'" in unquoted
    is_constant = not _VARIABLE.search(f"{pattern.old} {pattern.new}")
    ends_item = _ITEM_END.match(tail) and "(" not in pattern.old + pattern.new
    if "(" in lead.rpartition("=")[2] and not _KEY_BEFORE.search(lead):
        # Of a call's arguments, only a whole literal counts.
        return bool(ends_item) and (is_constant or lead.endswith(("'", '"')))
    return bool(is_in_string or is_constant or ends_item)


def _keys(lead: str) -> tuple[str, ...]:
    """The keys that the end of `lead` is under, the innermost first."""
    if lead.lstrip().startswith("<"):  # No commas separate the attributes of a tag.
        return tuple(_KEY_BEFORE.findall(lead))
    starts = [0]
    for found in _BRACKET_OR_STRING.finditer(lead):
        if found[0] in "([{":
            starts.append(found.end())
        elif found[0] in ")]}" and len(starts) > 1:
            starts.pop()
        elif found[0] == ",":
            starts[-1] = found.end()
    keys = (_KEY_OF_ITEM.match(lead, start) for start in reversed(starts))
    return tuple(key[1] for key in keys if key)


def _enclosing_call(lead: str) -> EditContext:
    """The context of an edit that only rearranges: its call, or else the line's first name.

    `$1, $2` -> `$2, $1` merely sorts the names of an import, but is a real edit in a call.
    """
    bracket = _open_bracket(lead)
    names = NAME.findall(lead[:bracket]) or [""]
    return EditContext("in", names[-1] if lead[bracket : bracket + 1] == "(" else names[0])


def _depths(text: str) -> list[int]:
    """For each kind of bracket, how many more the text opens than it closes."""
    return [text.count(pair[0]) - text.count(pair[1]) for pair in ("()", "[]", "{}")]


def _last_name(text: str) -> str:
    names = NAME.findall(text)
    return names[-1] if names else ""


def closers(text: str) -> str:
    """The brackets that would close those which a text leaves open."""
    opened = []
    for found in _BRACKET_OR_STRING.finditer(text):
        if found[0] in "([{":
            opened.append(")]}"["([{".index(found[0])])
        elif found[0] in ")]}" and opened:
            opened.pop()
    return "".join(reversed(opened))


def _open_bracket(text: str) -> int:
    """The offset of the innermost bracket that a text leaves open, or 0 if there is none."""
    opened = [0]
    for found in _BRACKET_OR_STRING.finditer(text):
        if found[0] in "([{":
            opened.append(found.start())
        elif found[0] in ")]}" and len(opened) > 1:
            opened.pop()
    return opened[-1]


def _with_holes(old: str, new: str, cores: list[str]) -> EditPattern | None:
    """Make a pattern in which each argument that both lines share is a hole such as `$1`.

    `cores` are the parts of the two lines that differ. Returns None if they need no hole.
    """
    if not all(cores) or _HOLE.search(old + new):
        return None
    shared = {text for text in (*_arguments(old), *_arguments(new)) if text in old and text in new}
    if not any(text in cores[0] or text in cores[1] for text in shared):
        return None
    arguments = sorted(shared, key=lambda text: (-len(text), text))
    for number, argument in enumerate(arguments[:_MAX_HOLES]):
        olds, news = _split_at(old, argument), _split_at(new, argument)
        if len(olds) == len(news) > 1:
            old, new = (chr(_FIRST_HOLE + number).join(parts) for parts in (olds, news))
    _, old, new = _trimmed(old, new)
    holes = dict.fromkeys(_HOLE.findall(old))
    if not holes or holes.keys() != set(_HOLE.findall(new)) or "$" in old + new:
        return None
    names = {ord(hole): f"${number}" for number, hole in enumerate(holes, 1)}
    return EditPattern(old.translate(names), new.translate(names), has_holes=True)


def _arguments(line: str) -> Iterator[str]:
    """Yield each text between two brackets or commas, at any depth."""
    starts: list[int] = []
    for found in _BRACKET_OR_STRING.finditer(line):
        token = found[0]
        if token in ",)]}" and starts:
            if argument := line[starts.pop() : found.start()].strip():
                yield argument
            if token == ",":
                starts.append(found.end())
        elif token in "([{":
            starts.append(found.end())


def _split_at(text: str, argument: str) -> list[str]:
    """Split a text at each `argument` that is not a part of a longer word."""
    first, *rest = text.split(argument)
    parts = [first]
    for part in rest:
        if _is_one_word(parts[-1][-1:], argument[0]) or _is_one_word(argument[-1], part[:1]):
            parts[-1] += argument + part
        else:
            parts.append(part)
    return parts


def _is_one_word(left: str, right: str) -> bool:
    return bool(left and right) and (left + right).replace("_", "a").isalnum()
