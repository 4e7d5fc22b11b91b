"""The changes to what a project exports, and whether each breaks a caller."""

from collections.abc import Iterator, Sequence

from hostlib.review.definitions import DefinitionChange
from hostlib.review.results.findings import InterfaceChange
from hostlib.sources.patterns import is_test
from hostlib.syntax.calls import Arguments, Signature
from hostlib.syntax.declarations import Declaration
from hostlib.syntax.languages import resolve


def interface_changes(changes: Sequence[DefinitionChange]) -> tuple[InterfaceChange, ...]:
    """List the changes to exported declarations, with those that break a caller first.

    The members of a type that was added or removed are not listed one by one.
    """
    whole = {
        (c.subject.path, c.subject.full_name) for c in changes if c.kind in ("added", "removed")
    }
    found = {
        # The key merges a C function's prototype and its definition into one change.
        (change.kind, change.subject.full_name, _distinguishing_path(change)): _interface_change(
            change
        )
        for change in changes
        if _is_exported(change.subject) and (change.subject.path, change.subject.owner) not in whole
    }
    ranks = {True: 0, None: 1, False: 2}
    return tuple(
        sorted(found.values(), key=lambda each: (ranks[each.breaks], each.path, each.line))
    )


def may_break_a_use(change: DefinitionChange) -> bool:
    """True if a change is worth a search for loose ends, whether or not the name is exported."""
    if change.kind != "changed":
        return change.kind != "added"
    olds, news = _signatures(change.before), _signatures(change.after)
    return bool(news) and (not olds or _breaks_a_call(olds, news))


def what_happened(change: DefinitionChange) -> str:
    """Describe a change in words that follow its name, such as "was renamed to `net`"."""
    if change.kind == "renamed":
        return f"was renamed to `{change.after[0].name}`"
    if change.kind == "moved":
        new = change.after[0]
        return f"moved to `{new.path if new.owner in ('', change.subject.owner) else new.owner}`"
    return {
        "added": "is new",
        "removed": "was removed",
        "hidden": "was made private",
        "changed": "has a new signature",
    }[change.kind]


def _distinguishing_path(change: DefinitionChange) -> str:
    """The path that tells equal names apart. Empty where a header and its source share them."""
    return "" if resolve(change.outline.language).interface.includes else change.subject.path


def _is_exported(declaration: Declaration) -> bool:
    return declaration.is_exported and not is_test(declaration.path)


def _interface_change(change: DefinitionChange) -> InterfaceChange:
    old, new = _signatures(change.before), _signatures(change.after)
    olds, news = (
        dict.fromkeys(each.name for signature in side for each in signature.parameters)
        for side in (old, new)
    )
    added = tuple(name for name in news if name not in olds) if old and new else ()
    removed = tuple(name for name in olds if name not in news) if old and new else ()
    words = what_happened(change)
    if change.kind == "changed" and (added or removed):
        words = " and ".join(
            f"{verb} " + ", ".join(f"`{name}`" for name in names)
            for verb, names in (("gained", added), ("lost", removed))
            if names
        )
    place = (change.after or change.before)[0]
    return InterfaceChange(
        kind=change.kind,
        name=change.subject.full_name,
        definition_kind="function" if place.kind == "prototype" else place.kind,
        path=place.path,
        line=place.row + 1,
        before=tuple(dict.fromkeys(each.head for each in change.before)),
        after=tuple(dict.fromkeys(each.head for each in change.after)),
        breaks=_breaks(change, old, new) if change.kind == "changed" else change.kind != "added",
        summary=f"`{change.subject.full_name}` {words}",
        added_parameters=added,
        removed_parameters=removed,
    )


def _breaks(change: DefinitionChange, olds: list[Signature], news: list[Signature]) -> bool | None:
    """True if an old call no longer fits, False if all surely do, and None if types decide."""
    if news and _breaks_a_call(olds, news):
        return True
    old_rest = set(map(_without_parameters, change.before))
    new_rest = set(map(_without_parameters, change.after))
    is_extended = all(any(_only_extends(old, new) for new in news) for old in olds)
    return False if is_extended and old_rest <= new_rest else None


def _breaks_a_call(olds: list[Signature], news: list[Signature]) -> bool:
    calls = (call for old in olds for call in _extreme_calls(old))
    return any(all(new.mismatch_reason(call) for new in news) for call in calls)


def _signatures(declarations: Sequence[Declaration]) -> list[Signature]:
    return [signature for each in declarations for signature in each.signatures or ()]


def _extreme_calls(signature: Signature) -> Iterator[Arguments]:
    """Yield calls that a signature accepts, to try them on its new version.

    They have the fewest and the most arguments, each passed by position and then by keyword.
    """
    for parameters in ([p for p in signature.parameters if p.is_required], signature.parameters):
        count = sum(each.is_positional for each in parameters)
        yield Arguments(count, tuple(each.name for each in parameters if not each.is_positional))
        count = sum(not each.is_keyword for each in parameters)
        yield Arguments(count, tuple(each.name for each in parameters if each.is_keyword))
    if signature.takes_rest or signature.takes_any_keyword:
        positional = sum(each.is_positional for each in signature.parameters)
        named = [each.name for each in signature.parameters if not each.is_positional]
        more = ["any other"] if signature.takes_any_keyword else []
        yield Arguments(positional + 1 if signature.takes_rest else positional, (*named, *more))


def _only_extends(old: Signature, new: Signature) -> bool:
    """True if `new` keeps every parameter of `old`. A positional-only one may have a new name."""
    olds, news = (
        [
            each.text if each.is_keyword else each.text.replace(each.name, "", 1)
            for each in side
            if each.is_positional
        ]
        for side in (old.parameters, new.parameters)
    )
    old_keywords, new_keywords = (
        {each.text for each in side.parameters if not each.is_positional} for side in (old, new)
    )
    return news[: len(olds)] == olds and old_keywords <= new_keywords


def _without_parameters(declaration: Declaration) -> str:
    """The rest of a declaration's head, such as modifiers and return type, without whitespace."""
    head = declaration.head
    start = head.find("(", max(head.find(declaration.name), 0))
    is_callable = declaration.signatures and start >= 0
    return "".join((head[:start] + head[head.rfind(")") :] if is_callable else head).split())
