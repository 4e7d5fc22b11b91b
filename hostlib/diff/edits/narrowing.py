"""Narrowing the change of a long token to the words that differ."""

from hostlib.diff.edits.edit import Edit, Place
from hostlib.diff.sequence import gaps_between
from hostlib.diff.words import Words, kept_words
from hostlib.syntax.node import Node, is_long_text
from hostlib.syntax.spacing import PROSE_STYLES


def edits_inside_token(before: Node, after: Node) -> list[Edit]:
    """The edits of two paired nodes that no hole shows, because one of them is a token."""
    are_equal_tokens = before.style and after.style and before.key == after.key
    if are_equal_tokens or not (before.style or after.style):
        return []
    return token_edits(before, after)


def token_edits(before: Node, after: Node) -> list[Edit]:
    """The edits that make one token of another: word by word if it is long, else one replace."""
    are_alike = before.style and after.style and before.kind == after.kind
    is_long = are_alike and (is_long_text(before) or is_long_text(after))
    if is_long and (narrowed := word_edits(before, after)):
        return narrowed
    ranges = before.visible_range(), after.visible_range()
    return [Edit.between(before.kind, *ranges, Place(before.start, after.start), before, after)]


def word_edits(before: Node, after: Node) -> list[Edit]:
    """The words that differ in two tokens; none if they have too little in common."""
    old, new = Words(before.text, before.start), Words(after.text, after.start)
    old_spaces, new_spaces = _spaces_that_count(before, old), _spaces_that_count(after, new)
    if not (old_spaces and new_spaces and (pairs := kept_words(old, new))):
        return []
    is_spacing_exact = before.style not in ("comment", *PROSE_STYLES)
    edits = []
    for olds, news in gaps_between(pairs, len(old.words), len(new.words)):
        leading = old_spaces[olds.start] != new_spaces[news.start]
        trailing = old_spaces[olds.stop] != new_spaces[news.stop]
        if not (olds or news):
            # If the blanks are as they were, the margin that they are measured from is marked.
            if not leading or old.spaces[olds.start] == new.spaces[news.start]:
                continue
        elif not is_spacing_exact:
            leading = trailing = False
        elif not (olds and news):
            # New words bring one of their two spaces with them; the other must be the old one.
            leading = trailing = leading and trailing
        gone = old.range(olds, leading=leading, trailing=trailing)
        added = new.range(news, leading=leading, trailing=trailing)
        if gone or added:
            place = Place(old.end_of(olds.start), new.end_of(news.start))
            edits.append(Edit.between(before.kind, gone, added, place, before, after))
    return edits


def _spaces_that_count(token: Node, own: Words) -> list[bytes] | None:
    """The whitespace of a token's canonical text. None if that has other words than the token."""
    if token.key == token.text:
        return own.spaces
    canonical = Words(token.key)
    # A style may fold the line break of a continuation, which is a part of that word.
    words = ([word.rstrip() for word in each.words] for each in (canonical, own))
    return canonical.spaces if next(words) == next(words) else None
