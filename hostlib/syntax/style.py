"""A profile's `[style]` and `[order]` tables. `docs/profiles.md` describes every key."""

import re
from collections.abc import Mapping
from typing import Any, Final

from hostlib.records import NamedTuple
from hostlib.syntax.bindings import PlaceSet
from hostlib.syntax.rules import Rule, pattern, read_rules
from hostlib.syntax.tables import check_table

_SPELLING_KEYS: Final = {"spelled", "drops"}
_OPTIONAL_KEYS: Final = {"optional", "position", "items", "not_items", "without"}
_KEYS: Final = {"kinds", "places", "not_given_to", "reads_as"} | _SPELLING_KEYS | _OPTIONAL_KEYS
_TYPES: Final[dict[str, type]] = {**dict.fromkeys(_KEYS, str), "reads_as": dict}
_POSITIONS: Final = ("first", "last", "last of several")


class StyleScope(NamedTuple):
    """Where a style rule applies."""

    #: The rule's name, and its conditions on the surrounding text.
    rule: Rule
    #: Where the node must stand; None for anywhere.
    places: PlaceSet | None
    #: Matches a callee, such as a macro, in whose arguments the rule does not apply.
    not_given_to: re.Pattern[bytes] | None


class Spelling(NamedTuple):
    """A way to write a value. Two nodes with one value can stand for each other."""

    scope: StyleScope
    spelled: re.Pattern[bytes]
    drops: re.Pattern[bytes] | None

    def value_of(self, text: bytes) -> tuple[bytes, bytes] | None:
        if not (found := self.spelled.fullmatch(text)):
            return None
        parts = found.groupdict(b"")
        exact = parts.get("text", b"")
        if self.drops:
            exact = self.drops.sub(lambda match: b"".join(match.groups(b"")), exact)
        return parts.get("caseless", b"").lower(), exact


class Omissible(NamedTuple):
    """A token, or a pair of brackets, that a node means the same without."""

    scope: StyleScope
    tokens: tuple[bytes, ...]
    position: str | None
    #: The kinds allowed for the item before the token, or for all between the brackets. None allows
    #: any.
    items: frozenset[str] | None
    not_items: frozenset[str]
    #: What must come next in the text that lacks the token.
    without: re.Pattern[bytes] | None


class StyleRules:
    """The `[style]` rules by kind of node, in the profile's order. A bad one is a ValueError."""

    def __init__(self, tables: Mapping[str, Any]) -> None:
        self.spellings: dict[str, list[Spelling]] = {}
        self.omissibles: dict[str, list[Omissible]] = {}
        #: What a kind counts as when two trees' shapes are compared; "" for nothing.
        self.reads_as: dict[str, str] = {}
        for name, forms in tables.items():
            for form in forms if isinstance(forms, list) else [forms]:
                self._add(name, form)

    def _add(self, name: str, form: Any) -> None:
        _check_form(name, form)
        [rule] = read_rules({name: {key: form[key] for key in form.keys() - _KEYS}})
        places = PlaceSet(form["places"]) if "places" in form else None
        scope = StyleScope(rule, places, _pattern_at(form, "not_given_to"))
        self.reads_as |= form.get("reads_as", {})
        for kind in form["kinds"].split():
            if "spelled" in form:
                spelling = Spelling(scope, pattern(form["spelled"]), _pattern_at(form, "drops"))
                self.spellings.setdefault(kind, []).append(spelling)
            else:
                self.omissibles.setdefault(kind, []).append(_read_omissible(scope, form))


def _read_omissible(scope: StyleScope, form: Mapping[str, Any]) -> Omissible:
    return Omissible(
        scope=scope,
        tokens=tuple(form["optional"].encode().split()),
        position=form.get("position"),
        items=frozenset(form["items"].split()) if "items" in form else None,
        not_items=frozenset(form.get("not_items", "").split()),
        without=_pattern_at(form, "without"),
    )


def _check_form(name: str, form: Any) -> None:
    def refuse(fault: str) -> ValueError:
        return ValueError(f"the style rule '{name}' {fault}")

    if not isinstance(form, dict):
        raise refuse("must be a table, or a list of tables")
    # The other keys are conditions, which `read_rules` checks.
    check_table({key: form[key] for key in _KEYS & form.keys()}, _TYPES, f"the style rule '{name}'")
    if "kinds" not in form or ("spelled" in form) == ("optional" in form):
        raise refuse("needs 'kinds', and one of 'spelled' and 'optional'")
    if unusable := form.keys() & (_OPTIONAL_KEYS if "spelled" in form else _SPELLING_KEYS):
        raise refuse(f"has no use for '{min(unusable)}'")
    if "optional" in form and len(form["optional"].split()) not in (1, 2):
        raise refuse("must have one token, or two brackets, as its 'optional'")
    if "position" in form and form["position"] not in _POSITIONS:
        raise refuse(f"must have as its 'position' one of: {', '.join(_POSITIONS)}")
    if unknown := pattern(form.get("spelled", "")).groupindex.keys() - {"text", "caseless", "q"}:
        raise refuse(f"has an unknown group, '{min(unknown)}'")


class OrderRules(NamedTuple):
    """The entries of a data file whose order among their siblings means nothing."""

    entries: frozenset[str]
    #: Order does count in a mapping whose text contains this pattern.
    unless: re.Pattern[bytes] | None
    #: Order does count under these keys, at any depth.
    not_under: frozenset[bytes]


def read_order(table: Mapping[str, Any]) -> OrderRules:
    check_table(table, dict.fromkeys(OrderRules._fields, str), "[order]")
    return OrderRules(
        entries=frozenset(table.get("entries", "").split()),
        unless=_pattern_at(table, "unless"),
        not_under=frozenset(table.get("not_under", "").encode().split()),
    )


def _pattern_at(table: Mapping[str, Any], key: str) -> re.Pattern[bytes] | None:
    return pattern(table[key]) if key in table else None
