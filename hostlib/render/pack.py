"""The readable views of a sealed pack and of the difference between two.

Free text is shown by `repr`, which escapes whatever a terminal would act on.
"""

from collections.abc import Iterator
from typing import Final

from hostlib.pack import PackDiff, PackFile, PackItem
from hostlib.pack.ledger import Degradation, DerivedAsset, PackRecord
from hostlib.pack.report import Cause, ChangedItem, LedgerDiff, UntrustedRecord, VerifiedRecord
from hostlib.render.terminal import Style

_COLORS: Final = {"+": "32", "-": "31", "~": "33"}
_CAUSES: Final[dict[Cause, str]] = {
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


def pack_diff_lines(report: PackDiff, style: Style) -> Iterator[str]:
    data, diff = report.data, report.data.diff
    sections = [
        [f"A  {_pack(data.pack_a)}", f"B  {_pack(data.pack_b)}"],
        [_CAUSES[cause] for cause in diff.likely_causes],
        [
            *(f"+ {_item(item)}" for item in diff.added),
            *(f"- {_item(item)}" for item in diff.removed),
            *(f"~ {item.memory_id}  {', '.join(_item_changes(item))}" for item in diff.changed),
        ],
        list(_circumstances(diff)),
    ]
    text = "\n\n".join("\n".join(lines) for lines in sections if lines)
    return (style.paint(line, _COLORS.get(line[:1], "")) for line in text.split("\n"))


def _pack(record: VerifiedRecord | UntrustedRecord) -> str:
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


def _circumstances(diff: LedgerDiff) -> Iterator[str]:
    yield from (f"+ {_degradation(entry)}" for entry in diff.degradation_changes.added)
    yield from (f"- {_degradation(entry)}" for entry in diff.degradation_changes.removed)
    for change in diff.derived_asset_changes:
        yield f"~ {change.asset}  {_asset(change.old)} -> {_asset(change.new)}"


def _degradation(entry: Degradation) -> str:
    # The rest may be all that tells two entries apart.
    rest = entry.model_dump(exclude={"code", "message", "severity"})
    line = f"degradation {entry.code!r} ({entry.severity}): {entry.message!r}"
    return f"{line} {rest!r}" if rest else line


def _asset(asset: DerivedAsset) -> str:
    known = asset.manifest_hash
    return f"{asset.status} ({known[:_SHOWN_HASH_CHARS]})" if known else asset.status
