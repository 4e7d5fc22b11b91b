"""Twins: the few places that look like those of a repeated edit, but were not edited."""

import posixpath
import re
from collections.abc import Iterator, Sequence
from contextlib import closing
from typing import Final, Literal

from rapidfuzz.distance import Postfix, Prefix

from hostlib.diff.attempt import Attempt
from hostlib.diff.inputs import DiffSide, Inputs
from hostlib.diff.options import Options
from hostlib.errors import Fallback
from hostlib.lazy import regex
from hostlib.records import NamedTuple
from hostlib.review.groups.candidates import FileSite
from hostlib.review.results.findings import Cause, LooseEnd
from hostlib.review.results.review import Group
from hostlib.sources.patterns import is_history
from hostlib.syntax.declarations import Declarations

# Twins are reported only if the edit was made in nearly all places: five of six. If several were
# left, that is more likely on purpose, so each further twin needs ten more edited places.
MIN_EDITED_PLACES: Final = 5
_EDITED_PER_FURTHER_TWIN: Final = 10
_TOKEN: Final = regex(r"\$\d+|\w+|\S")
_WORD: Final = regex(r"[^\W\d]\w{2,}")


class TwinPattern(NamedTuple):
    """What the places of a repeated edit had in common, by which to find one that was missed."""

    group: Group
    places: Sequence[FileSite]
    #: A word that each such place has, to search for.
    word: str
    old_form: re.Pattern[str]
    #: A place with this has the edit already.
    new_form: re.Pattern[str] | None
    #: The name beside the edit, if all places have the same one.
    context: str
    #: The words that the edit brought.
    new_words: frozenset[str]

    @property
    def globs(self) -> set[str]:
        names = (posixpath.basename(path) for path in self.group.paths)
        return {"*" + (posixpath.splitext(name)[1] or name) for name in names}


class Twin(NamedTuple):
    path: str
    row: int
    #: "code", "import", "comment" or "string". It is "definition" for a definition's own name, and
    #: inside a definition that the edit now names.
    role: str


def twin_pattern_of(group: Group, places: Sequence[FileSite]) -> TwinPattern | None:
    """Make the pattern for a repeat's twins. None if its places are too few or share too little."""
    pattern = places[0].site.pattern
    olds = [_TOKEN.findall(place.site.texts[0] or "") for place in places]
    news = [_TOKEN.findall(place.site.texts[1] or "") for place in places]
    if len(places) < MIN_EDITED_PLACES or not (pattern and all(olds)):
        return None
    core, new_core = _TOKEN.findall(pattern.old), _TOKEN.findall(pattern.new)
    heads = [_edit_start(old, new, core) for old, new in zip(olds, news, strict=True)]
    lead, tail, start, end = list[str](), list[str](), "", ""
    if not pattern.has_holes and None not in heads:
        leads = [old[:at] for old, at in zip(olds, heads, strict=True)]
        tails = [old[len(own) + len(core) :] for old, own in zip(olds, leads, strict=True)]
        shared = min(int(Postfix.similarity(leads[0], each)) for each in leads)
        lead = leads[0][len(leads[0]) - shared :]
        tail = tails[0][: min(int(Prefix.similarity(tails[0], each)) for each in tails)]
        start = r"^[ \t]*" if all(each == lead for each in leads) else ""
        end = r"[ \t]*\r?$" if all(each == tail for each in tails) else ""
    old, new = lead + core + tail, lead + new_core + tail
    words = [token for token in old if _WORD.fullmatch(token)]
    if not words or not (core or tail or end):
        return None
    is_inside = " ".join(new) in " ".join(old)
    contexts = {place.site.context.name for place in places if place.site.context.relation != "at"}
    return TwinPattern(
        group=group,
        places=places,
        word=max(words, key=len),
        old_form=re.compile(start + _regex_for(old) + end, re.MULTILINE),
        new_form=None if is_inside else re.compile(_regex_for(new)),
        context=contexts.pop() if len(contexts) == 1 else "",
        new_words=frozenset(new_core).difference(core),
    )


def _edit_start(old: list[str], new: list[str], core: list[str]) -> int | None:
    """The index of the last `core` in `old` that starts no later than the first difference."""
    starts = range(int(Prefix.similarity(old, new)), -1, -1)
    return next((at for at in starts if old[at : at + len(core)] == core), None)


def _regex_for(tokens: list[str]) -> str:
    """A regex for some tokens, however they are spaced. A hole matches any text in its line."""
    parts = []
    for token in tokens:
        if token[0] == "$" and token[1:].isdecimal():
            parts.append(r"[^\s].{0,200}?")
        elif token[0].isalnum() or token[0] == "_":
            parts.append(rf"\b{re.escape(token)}\b")
        else:
            parts.append(re.escape(token))
    return r"\s*+".join(parts)


def matching_rows(sought: TwinPattern, path: str, text: str) -> Iterator[tuple[int, int]]:
    """The row of each place that has the old form, and the offset of its word in bytes."""
    if is_history(path):
        return
    row = at = offset = 0
    for found in sought.old_form.finditer(text):
        line_start = text.rfind("\n", 0, found.start()) + 1
        line = text[line_start : text.find("\n", found.end()) + 1 or len(text)]
        if sought.context in line and not (sought.new_form and sought.new_form.search(line)):
            word = text.index(sought.word, found.start())
            row += text.count("\n", at, word)
            offset, at = offset + len(text[at:word].encode(errors="surrogateescape")), word
            yield row, offset


def roles_at(
    side: DiffSide, offsets: Sequence[int], new_words: frozenset[str], options: Options
) -> list[str]:
    """The `Twin.role` of each offset in a file. A file that cannot be parsed is all "code"."""
    inputs = Inputs(side, side, options)
    with closing(Attempt(options)) as attempt:
        try:
            reader = Declarations(attempt.tree(inputs.new, inputs.profile()), side.path)
        except Fallback:
            return ["code"] * len(offsets)
        return [_role_at(reader, offset, new_words) for offset in offsets]


def _role_at(reader: Declarations, offset: int, new_words: frozenset[str]) -> str:
    scopes, token = reader.references.scopes, reader.tree.root
    leaf = scopes.leaf_at(offset)
    # If the edit replaced some code with a call of a helper, the helper's body has that code on
    # purpose.
    holders = (scope.definition.name for scope in scopes.around(leaf).outward() if scope.definition)
    binder = scopes.binder(leaf) if scopes.is_name(leaf) else None
    if not new_words.isdisjoint(holders) or (binder and binder.role == "definition"):
        return "definition"
    while not (token.is_comment or token.is_text) and (child := token.child_at(offset)):
        token = child
    if token.is_comment or token.is_text:
        return "comment" if token.is_comment else "string"
    line = reader.tree.text[reader.tree.text.rfind(b"\n", 0, offset) + 1 :].lstrip()
    return "import" if reader.tree.profile.conventions.import_statement.match(line) else "code"


def twin_loose_ends(sought: TwinPattern, twins: Sequence[Twin], role: str) -> Iterator[LooseEnd]:
    """Report the twins that have the same `role` as the edited places, if they are few enough."""
    left = [twin for twin in twins if twin.role == role]
    made, group = len(sought.places), sought.group
    # An import that was removed from many files is probably still needed in the others.
    is_needed = role == "import" and not sought.new_words
    is_nearly_all = MIN_EDITED_PLACES + (len(left) - 1) * _EDITED_PER_FURTHER_TWIN <= made
    if is_nearly_all and not is_needed and group.example:
        side: Literal["before", "after"] = "before" if group.example.after is None else "after"
        cause = Cause(
            summary=group.summary, path=group.example.path, line=group.example.line, side=side
        )
        message = f"{group.summary}: made in {made} of {made + len(left)} places"
        yield from (
            LooseEnd(
                kind="twin",
                name=sought.word,
                path=each.path,
                line=each.row + 1,
                message=message,
                cause=cause,
            )
            for each in left
        )
