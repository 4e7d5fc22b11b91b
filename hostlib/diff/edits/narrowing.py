"""Narrowing the change of a long token to the words that differ."""

from hostlib.diff.edit import Edit, OffsetPair, Range
from hostlib.diff.sequence import common_ends, gaps_between
from hostlib.diff.words import Words, differing_words, kept_words
from hostlib.syntax.node import Node, is_long_text
from hostlib.syntax.spacing import PROSE_STYLES


def edits_inside_token(before: Node, after: Node) -> list[Edit]:
    """The edits of a pair in which a node is a token. A token has no holes to show them."""
    are_equal_tokens = before.style and after.style and before.key == after.key
    if are_equal_tokens or not (before.style or after.style):
        return []
    return token_edits(before, after)


def token_edits(before: Node, after: Node) -> list[Edit]:
    """As `text_edits`, but two scripts or the like get one edit with `may_hold_code` set."""
    are_alike = before.style and after.style and before.kind == after.kind
    if not (are_alike and before.kind in before.tree.profile.hosts):
        return text_edits(before, after)
    ranges = (before.start, before.end), (after.start, after.end)
    edit = Edit.between(before.kind, *ranges, OffsetPair(0, 0), before, after)
    return [edit._replace(may_hold_code=True)]


def text_edits(before: Node, after: Node) -> list[Edit]:
    """The edits that turn one token into another: word by word if it is long, else one replace."""
    are_alike = before.style and after.style and before.kind == after.kind
    is_long = are_alike and (is_long_text(before) or is_long_text(after))
    if is_long and (narrowed := word_edits(before, after)):
        return narrowed
    ranges = before.visible_range(), after.visible_range()
    return [
        Edit.between(before.kind, *ranges, OffsetPair(before.start, after.start), before, after)
    ]


def word_edits(before: Node, after: Node) -> list[Edit]:
    """The words that differ in two tokens; none if they have too little in common."""
    old, new = differing_words(before.text, after.text, before.start, after.start)
    if not (pairs := kept_words(old, new)):
        return []
    is_spacing_exact = before.style not in ("comment", *PROSE_STYLES)
    gaps = [
        (olds, news)
        for olds, news in gaps_between(pairs, len(old.words), len(new.words))
        if olds or news or old.spaces[olds.start] != new.spaces[news.start]
    ]
    old_spaces, new_spaces = old.spaces, new.spaces
    if is_spacing_exact or not all(olds or news for olds, news in gaps):
        old_spaces, new_spaces = _spaces_that_count(before, old), _spaces_that_count(after, new)
    if not (old_spaces and new_spaces):
        return []
    edits = []
    for olds, news in gaps:
        leading = old_spaces[olds.start] != new_spaces[news.start]
        trailing = old_spaces[olds.stop] != new_spaces[news.stop]
        if olds or news:
            # New words bring one of their two spaces with them; the other must be the old one.
            if not (olds and news):
                leading = trailing = leading and trailing
            leading, trailing = leading and is_spacing_exact, trailing and is_spacing_exact
        gone = old.range(olds, leading=leading, trailing=trailing)
        added = new.range(news, leading=leading, trailing=trailing)
        if gone and added and not (olds or news):
            gone, added = _without_shared_break(before, gone, after, added)
        if gone or added:
            place = OffsetPair(old.end_of(olds.start), new.end_of(news.start))
            edits.append(Edit.between(before.kind, gone, added, place, before, after))
    return edits


def _without_shared_break(
    before: Node, gone: Range, after: Node, added: Range
) -> tuple[Range | None, Range | None]:
    """Trim the line breaks that both ranges start with, so a new margin marks no line above it."""
    old, new = before.tree.text[slice(*gone)], after.tree.text[slice(*added)]
    size = old.rfind(b"\n", 0, common_ends(old, new)[0]) + 1
    rests = [(start + size, end) if start + size < end else None for start, end in (gone, added)]
    return rests[0], rests[1]


def _spaces_that_count(token: Node, part: Words) -> list[bytes]:
    """The whitespace of a part of a token, as the token's style reads it.

    The list is empty if the style changes the words too.
    """
    if token.key == token.text:
        return part.spaces
    canonical = Words(token.key)
    first = len(Words(token.tree.text[token.start : part.start]).words)
    stop = first + len(part.words)
    # A style may fold the line break of a continuation, which is a part of that word.
    if [*map(bytes.rstrip, canonical.words[first:stop])] != [*map(bytes.rstrip, part.words)]:
        return []
    return canonical.spaces[first : stop + 1]
