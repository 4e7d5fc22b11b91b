"""What a repeat is called: what went, what came, and the keys or names where that was done."""

from collections.abc import Iterator, Sequence
from typing import Final

from rapidfuzz.distance import Postfix, Prefix

from hostlib.lazy import regex
from hostlib.review.analysis.edit_patterns import NAME, EditPattern, closers
from hostlib.review.groups.candidates import FileSite, quoted_list
from hostlib.review.results.review import Phrase, Quote
from hostlib.syntax.spacing import margin_of

_MAX_QUOTED_CHARS: Final = 100
# Of a longer text, a title quotes this much. The group's example has all of it.
_EXCERPT_CHARS: Final = 60
# Of the words that two long texts share, this many stay on each side of what differs.
_CONTEXT_WORDS: Final = 2
# Every key is named, since each is a decision. More keys than this make several groups.
_MAX_KEYS: Final = 40
# At most this many other names are listed, such as those of the called functions.
_MAX_NAMES: Final = 12
# A word that merely stands before an edit is worth naming only if it does so this often.
_MIN_PLACES_PER_WORD: Final = 3
# Text is taken for sentences if this share of its words are nothing but letters.
_PROSE_SHARE: Final = 0.6
_LINE_BREAK: Final = " ⏎ "
_COMMENT: Final = regex(r"//|/\*|[#*](?:[ /]|\Z)|-- |<!--")
_STEP: Final = regex(r"\[[^\]]*\]|\.?[^.\[]+|.")
_DOTTED_NAME: Final = regex(r"[^\W\d]\w{2,}+(?:[-.]\w++)*+")


def with_titles(places: list[FileSite]) -> Iterator[tuple[Phrase, list[FileSite]]]:
    """Yield a title for places that share a pattern, with the places that it covers.

    Places under very many keys are divided among several titles.
    """
    pattern = places[0].site.pattern
    assert pattern
    is_lines = "\n" in pattern.old + pattern.new
    what, removed = _lines_edit(pattern) if is_lines else _inline_edit(pattern)
    near = _neighbour_phrase(places, pattern)
    if not (keys := _differing_keys(places)):
        if is_lines or not (near or (pattern.old and pattern.new)):
            near = _definition_phrase(places, pattern)
        yield (*what, *near, *removed), places
        return
    contexts = {site.context for _, site in places}
    if len(contexts) > 1 and any(site.context.name in site.keys for _, site in places):
        near = ()  # The list of keys already has these names.
    by_key: dict[str, list[FileSite]] = {}
    for key, place in zip(keys, places, strict=True):
        by_key.setdefault(key, []).append(place)
    keyless = by_key.pop("", [])
    names = list(by_key)
    for start in range(0, len(names), _MAX_KEYS):
        own = names[start : start + _MAX_KEYS]
        rest = (" and elsewhere",) if keyless else ()
        title = *what, *near, " for ", *quoted_list(own, _MAX_KEYS), *rest, *removed
        yield title, [place for key in own for place in by_key[key]] + keyless
        keyless = []


# What was done. `_inline_edit` and `_lines_edit` return two phrases: the edit, and an ending for
# the title, such as the removed names that the excerpt does not show.


def _inline_edit(pattern: EditPattern) -> tuple[Phrase, Phrase]:
    """Describe an edit inside a line."""
    old, new = pattern.old, pattern.new
    if not (old and new):
        return ("Inserted " if new else "Deleted ", _excerpt(old or new)), _removed_names(old, new)
    margins = margin_of(old), margin_of(new)
    indented: Phrase = ()
    if margins[0] != margins[1] and max(map(len, margins)) > 1 and old.strip() and new.strip():
        old, new, indented = old.lstrip(), new.lstrip(), (", indented anew",)
    if (ending := closers(old)) and ending == closers(new):  # `f(a` reads better as `f(a…)`.
        old, new = (f"{text}…{ending}" for text in (old, new))
    return ("Replaced ", _excerpt(old), " with ", _excerpt(new)), (
        *indented,
        *_removed_names(old, new),
    )


def _lines_edit(pattern: EditPattern) -> tuple[Phrase, Phrase]:
    """Describe an edit of whole lines, without the unchanged ones at its start and end."""
    olds, news = (
        list(filter(None, map(str.strip, text.split("\n")))) for text in (pattern.old, pattern.new)
    )
    if olds != news:
        head, tail = _shared_ends(olds, news)
        olds, news = (lines[head : len(lines) - tail] for lines in (olds, news))
    old, new = _on_one_line(olds), _on_one_line(news)
    if not (old and new):
        count = len(olds or news)
        lines = "the line " if count == 1 else f"the {count} lines "
        return (("Inserted " if new else "Deleted ") + lines, _excerpt(old or new)), _removed_names(
            old, new
        )
    if max(len(old), len(new)) > _MAX_QUOTED_CHARS:
        old, new = _where_they_differ(old, new)
    return ("Replaced ", _excerpt(old), " with ", _excerpt(new)), _removed_names(old, new)


def _where_they_differ(old: str, new: str) -> tuple[str, str]:
    """Cut the words that two long texts start and end with, so excerpts show the difference."""
    olds, news = (text.replace(_LINE_BREAK, " ").split() for text in (old, new))
    head, tail = (max(count - _CONTEXT_WORDS, 0) for count in _shared_ends(olds, news))
    if olds == news or not (head or tail):
        return old, new
    first, last = ["…"] if head else [], ["…"] if tail else []
    old, new = (" ".join(first + words[head : len(words) - tail] + last) for words in (olds, news))
    return old, new


def _shared_ends(olds: list[str], news: list[str]) -> tuple[int, int]:
    """How many items two lists both start with, and how many of the rest they both end with."""
    head = int(Prefix.similarity(olds, news))
    return head, int(Postfix.similarity(olds[head:], news[head:]))


def _on_one_line(lines: list[str]) -> str:
    """Join lines for a title. If they are too long, comment lines are left out."""
    code = [line for line in lines if not _COMMENT.match(line)]
    if code and code != lines and len(_LINE_BREAK.join(lines)) > _MAX_QUOTED_CHARS:
        return "… " + _LINE_BREAK.join(code)
    return _LINE_BREAK.join(lines)


def _excerpt(text: str) -> Quote:
    if len(text) <= _MAX_QUOTED_CHARS:
        return Quote(text)
    head = text[:_EXCERPT_CHARS]
    words = head.rpartition(" ")[0]
    return Quote((words if 2 * len(words) > len(head) else head).rstrip(_LINE_BREAK) + " …")


def _removed_names(old: str, new: str) -> Phrase:
    """The names that went, if the excerpt of the old code does not reach them."""
    words = [word.strip(".,") for word in old.split() if NAME.search(word)]
    plain_words = list(filter(str.isalpha, words))
    if len(old) <= _MAX_QUOTED_CHARS or len(plain_words) > _PROSE_SHARE * len(words):
        return ()
    known = set(NAME.findall(f"{new} {_excerpt(old).text}"))
    names = list(dict.fromkeys(_DOTTED_NAME.findall(old)))
    names = [name for name in names if not known.issuperset(NAME.findall(name))]
    return (", which removes ", *quoted_list(names, _MAX_NAMES)) if names else ()


# Where it was done.


def _differing_keys(places: list[FileSite]) -> list[str]:
    """The key of each place, or "" where it has none. Empty unless there are several keys."""
    paths = [_key_path(place) for place in places]
    nearest, furthest = (
        [place.site.keys[end] if place.site.keys else "" for place in places] for end in (0, -1)
    )
    if len(set(paths) - {""}) > 1:
        return [
            path or key for path, key in zip(_without_shared_steps(paths), nearest, strict=True)
        ]
    return next((keys for keys in (nearest, furthest) if len(set(keys) - {""}) > 1), [])


def _key_path(place: FileSite) -> str:
    """The path of an edit to settings or data, such as `buckets.docs.acl`. "" for code."""
    file, site = place
    facts = file.analysis.facts[min(site.changes)] if site.changes else None
    return (facts.definition or "") if facts and facts.is_key_path else ""


def _without_shared_steps(paths: Sequence[str]) -> list[str]:
    """Cut the steps that all paths share: `jobs.a.uses` and `jobs.b.uses` give `a` and `b`."""
    steps = [_STEP.findall(path) for path in paths]
    if not (known := [each for each in steps if each]):
        return list(paths)
    head = min(int(Prefix.similarity(known[0][:-1], each[:-1])) for each in known)
    # Keep the list's name before `[0]`.
    if head and any(each[head].startswith("[") for each in known):
        head -= 1
    tail = min(int(Postfix.similarity(known[0][head + 1 :], each[head + 1 :])) for each in known)
    return ["".join(each[head : len(each) - tail]).lstrip(".") for each in steps]


def _definition_phrase(places: list[FileSite], pattern: EditPattern) -> Phrase:
    """Name the definitions that the places are in, unless the edit itself names them all."""
    own = set(NAME.findall(pattern.old + pattern.new))
    names = [
        (file.analysis.facts[min(site.changes)].definition or "") if site.changes else ""
        for file, site in places
    ]
    distinct = list(dict.fromkeys(filter(None, names)))
    if own.issuperset(name.split(".")[-1] for name in distinct):
        return ()
    if len(distinct) > 1:
        distinct = _without_shared_steps(distinct)
    return _relation_phrase({"in": distinct}, is_all=all(names))


def _neighbour_phrase(places: list[FileSite], pattern: EditPattern) -> Phrase:
    """Name what stands beside the places, as in " after `verbose`"."""
    contexts = [place.site.context for place in places]
    named = [each for each in dict.fromkeys(contexts) if each.name and each.relation != "at"]
    is_all = all(each.name for each in contexts)
    incidental = len([each for each in named if each.is_incidental])
    if incidental and (not is_all or incidental * _MIN_PLACES_PER_WORD > len(contexts)):
        named, is_all = [each for each in named if not each.is_incidental], False
    by_relation: dict[str, list[str]] = {}
    for relation, name in dict.fromkeys((each.relation, each.name) for each in named):
        by_relation.setdefault(relation, []).append(name)
    if named:
        return _relation_phrase(by_relation, is_all=is_all)
    is_punctuation = pattern.old and not NAME.search(pattern.old + pattern.new)
    if is_punctuation and all((site.texts[0] or "").startswith(pattern.old) for _, site in places):
        return (" at the start of a line",)
    return ()


def _relation_phrase(by_relation: dict[str, list[str]], *, is_all: bool) -> Phrase:
    """Join names into a phrase such as " after `a`, `b` and in `f`".

    Without `is_all`, some places have no name, and the phrase ends in " and elsewhere".
    """
    parts: list[str | Quote] = []
    for relation, names in by_relation.items():
        parts.append(f" and {relation} " if parts else f" {relation} ")
        parts += quoted_list(names, _MAX_NAMES)
    is_cut = any(len(names) > _MAX_NAMES for names in by_relation.values())
    return tuple(parts) if is_all or is_cut else (*parts, " and elsewhere")
