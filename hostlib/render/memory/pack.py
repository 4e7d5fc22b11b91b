"""The readable views of a sealed pack and of the difference between two.

Free text is shown by `repr`, which escapes whatever a terminal would act on.
"""

from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING, Final

from hostlib.pack import PackDiff, PackFile, PackItem
from hostlib.pack.canonical import hash_bytes
from hostlib.pack.ledger import Degradation, DerivedAsset, PackRecord, RedactedQuery
from hostlib.pack.report import (
    ChangedItem,
    LedgerDiff,
    LikelyCause,
    UntrustedRecord,
    VerifiedRecord,
)
from hostlib.render.screen import Style
from hostlib.validation import listed

if TYPE_CHECKING:
    from hostlib.render.memory.pack_texts import ItemTexts

AnyRecord = VerifiedRecord | UntrustedRecord

_COLORS: Final = {"+": "32", "-": "31", "~": "33"}
_CAUSES: Final[dict[LikelyCause, str]] = {
    "ledger_unavailable_or_untrusted": "Not compared: both packs must pass verification.",
    "query_changed": "The query changed.",
    "profile_changed": "The profile changed.",
    "budget_changed": "The token budget changed.",
    "derived_asset_changed": "An index changed.",
    "degradation_changed": "The degradations changed.",
    "redaction_changed": "A redaction changed.",
    "selection_changed": "The selection changed.",
    "no_change": "No change.",
    "memory_or_index_state_changed": "Only the pack's hash differs: a memory or an index changed.",
}
_FAULTS: Final = {
    "missing": "it has no ledger",
    "malformed": "its ledger is malformed",
    "hash_mismatch": "its record and its ledger do not match",
}
_SHOWN_HASH_CHARS: Final = len("blake3:") + 8


def render_sealed(pack: PackFile) -> str:
    return f"Sealed {_record(pack.record)}\n"


def redaction_notice(pack: PackFile) -> str:
    """What a seal took out, and from where: `Redacted EMAIL from query, createdBy.`"""
    places: dict[str, list[str]] = {}
    for place, kinds in pack.redacted.items():
        for kind in dict.fromkeys(kinds):
            places.setdefault(kind, []).append(place)
    taken = "; ".join(f"{kind} from {listed(each)}" for kind, each in places.items())
    return f"Redacted {taken}. --no-redact keeps the text."


def pack_diff_lines(
    report: PackDiff, style: Style, texts: "ItemTexts | None" = None, kept: Sequence[PackItem] = ()
) -> Iterator[str]:
    """Yield the report. With `texts`, items show their text, and `kept` items are listed too."""
    data, diff = report.data, report.data.diff
    yield from f"A  {pack_text(data.pack_a)}\nB  {pack_text(data.pack_b)}\n".split("\n")
    yield from _causes(diff, data.pack_a, data.pack_b)
    items = _items_with_texts(diff, kept, texts, style) if texts else _items(diff, style)
    for section in (
        list(items),
        [_marked(line, style) for line in _degradations_and_indexes(diff)],
    ):
        if section:
            yield from ("", *section)


def _causes(diff: LedgerDiff, a: AnyRecord, b: AnyRecord) -> Iterator[str]:
    delta, words = diff.summary.token_delta, dict(_CAUSES)
    redacted = [record.query for record in (a, b) if isinstance(record.query, RedactedQuery)]
    if len(redacted) == 1:
        words["query_changed"] = "The query changed, or only its redaction did."
    yield from (words[cause] for cause in diff.likely_causes if cause != "no_change")
    is_partly_hashed = any(
        each.hash == hash_bytes(each.redacted_text.encode()) for each in redacted
    )
    if is_partly_hashed and diff.summary.query_match and a.ledger_hash != b.ledger_hash:
        yield "The queries read the same, but what was redacted from them may differ."
    elif diff.likely_causes == ["no_change"] and not delta:
        yield words["no_change"]
    if delta:
        yield f"The tokens used went from {a.used_tokens} to {b.used_tokens} ({delta:+})."


def _item_titles(diff: LedgerDiff) -> dict[str, str]:
    return {
        **{item.memory_id: f"+ {_item(item)}" for item in diff.added},
        **{item.memory_id: f"- {_item(item)}" for item in diff.removed},
        **{
            item.memory_id: f"~ {item.memory_id}  {', '.join(_item_changes(item))}"
            for item in diff.changed
        },
    }


def _items(diff: LedgerDiff, style: Style) -> Iterator[str]:
    return (_marked(title, style) for title in _item_titles(diff).values())


def _items_with_texts(
    diff: LedgerDiff, kept: Sequence[PackItem], texts: "ItemTexts", style: Style
) -> Iterator[str]:
    titles = _item_titles(diff) | {item.memory_id: f"= {_item(item)}" for item in kept}
    removed, added = ([item.memory_id for item in side] for side in (diff.removed, diff.added))
    successors = texts.successors(removed, added)
    blocks = [
        ([titles[old], titles[new]], texts.replacement_lines(old, new))
        for old, new in successors.items()
    ]
    paired = {*successors, *successors.values()}
    blocks += [([title], texts.lines(each)) for each, title in titles.items() if each not in paired]
    for index, (heading, lines) in enumerate(blocks):
        if index > 0:
            yield ""
        yield from (_marked(title, style) for title in heading)
        yield from lines


def _marked(line: str, style: Style) -> str:
    return style.paint(line, _COLORS.get(line[0], ""))


def pack_text(record: AnyRecord) -> str:
    if isinstance(record, UntrustedRecord):
        return f"{record.id}  untrusted ({record.ledger_status}): {_FAULTS[record.ledger_status]}"
    return _record(record)


def _record(record: PackRecord) -> str:
    query = record.query
    asked = f"{query.redacted_text!r} (redacted)" if query.redacted else repr(query.text)
    return (
        f"{record.id}  {record.created_at}\n   {asked}\n"
        f"   {record.profile}, {record.used_tokens} of {record.max_tokens} tokens, "
        f"{record.item_count} chosen, {record.omitted_count} omitted"
    )


def _item(item: PackItem) -> str:
    scores = f"relevance {item.scores.relevance:g}, utility {item.scores.utility:g}"
    return f"{item.memory_id}  rank {item.rank}, {item.section}, {scores}, {item.trust_class}"


def _item_changes(item: ChangedItem) -> Iterator[str]:
    old, new = _item_fields(item.old), _item_fields(item.new)
    yield from (f"{name} {old[name]} -> {new[name]}" for name in old if old[name] != new[name])
    if item.why_changed:
        yield "chosen for another reason"


def _item_fields(item: PackItem) -> dict[str, object]:
    return {
        "rank": item.rank,
        "section": item.section,
        "relevance": item.scores.relevance,
        "utility": item.scores.utility,
        "trust": item.trust_class,
        "trust subclass": repr(item.trust_subclass),
        "redacted": sorted(item.redaction_classes),
    }


def _degradations_and_indexes(diff: LedgerDiff) -> Iterator[str]:
    yield from (f"+ {_degradation(entry)}" for entry in diff.degradation_changes.added)
    yield from (f"- {_degradation(entry)}" for entry in diff.degradation_changes.removed)
    for change in diff.derived_asset_changes:
        yield f"~ {change.asset}  {_asset(change.old)} -> {_asset(change.new)}"


def _degradation(entry: Degradation) -> str:
    # The other fields may be all that tells two entries apart.
    rest = entry.model_dump(exclude={"code", "message", "severity"})
    line = f"degradation {entry.code!r} ({entry.severity}): {entry.message!r}"
    return f"{line} {rest!r}" if rest else line


def _asset(asset: DerivedAsset) -> str:
    known = asset.manifest_hash
    return f"{asset.status} ({known[:_SHOWN_HASH_CHARS]})" if known else asset.status
