"""The differences between two trusted ledgers, in their wire form."""

from collections.abc import Callable, Hashable
from operator import itemgetter
from typing import Any, Final

from hostlib.diff.sequence import pair_by_key
from hostlib.pack.canonical import canonical, hash_bytes
from hostlib.records import NamedTuple

PackJson = dict[str, Any]

# Score deltas are rounded, so that 0.3 - 0.1 reads 0.2 and not 0.19999999999999998.
_DELTA_PLACES: Final = 9
_ASSETS: Final = ("searchIndex", "graphSnapshot")


class _PairedEntries(NamedTuple):
    added: list[PackJson]
    removed: list[PackJson]
    paired: list[tuple[PackJson, PackJson]]


def compare_ledgers(old: PackJson, new: PackJson) -> PackJson:
    ranked = (sorted(ledger["items"], key=itemgetter("rank")) for ledger in (old, new))
    items = _pair_entries(*ranked, key=itemgetter("memoryId"))
    changed = [_changed_item(*pair) for pair in items.paired if _differ(*pair)]
    degradations = _pair_entries(old["degraded"], new["degraded"], key=canonical)
    assets = [
        {"asset": name, "old": old["derivedAssets"][name], "new": new["derivedAssets"][name]}
        for name in _ASSETS
        if old["derivedAssets"][name] != new["derivedAssets"][name]
    ]
    diff = _listing(items, changed, degradations, assets)
    a, b = old["record"], new["record"]
    diff["summary"] |= {
        "hashMatch": a["packHash"] == b["packHash"],
        "queryMatch": _is_same_query(a["query"], b["query"]),
        "profileMatch": a["profile"] == b["profile"],
        "tokenDelta": b["usedTokens"] - a["usedTokens"],
        "replayable": True,
    }
    return {**diff, "likelyCauses": _causes(diff, a["maxTokens"] != b["maxTokens"])}


def unreplayable() -> PackJson:
    """The fixed, empty diff that is returned when either pack is untrusted."""
    nothing = _PairedEntries(added=[], removed=[], paired=[])
    diff = _listing(items=nothing, changed=[], degradations=nothing, assets=[])
    diff["summary"] |= dict.fromkeys(("hashMatch", "queryMatch", "profileMatch", "tokenDelta"))
    diff["summary"]["replayable"] = False
    return {**diff, "likelyCauses": ["ledger_unavailable_or_untrusted"]}


def _is_same_query(a: PackJson, b: PackJson) -> bool:
    """Whether two packs were made for the same query.

    A stored pack may have the hash of its query before redaction, where a new pack has that of the
    redacted text. Between two such packs, only the redacted texts can be compared.
    """
    hashes, text = {a["hash"], b["hash"]}, a["redactedText"]
    if text is not None and text == b["redactedText"] and hash_bytes(text.encode()) in hashes:
        return True
    return len(hashes) == 1


def _pair_entries(
    old: list[PackJson], new: list[PackJson], *, key: Callable[[PackJson], Hashable]
) -> _PairedEntries:
    pairs = pair_by_key(map(key, old), map(key, new))
    old_paired, new_paired = {i for i, _ in pairs}, {j for _, j in pairs}
    return _PairedEntries(
        added=[entry for j, entry in enumerate(new) if j not in new_paired],
        removed=[entry for i, entry in enumerate(old) if i not in old_paired],
        paired=[(old[i], new[j]) for i, j in pairs],
    )


def _differ(old: PackJson, new: PackJson) -> bool:
    a, b = ({**item, "redactionClasses": set(item["redactionClasses"])} for item in (old, new))
    return a != b


def _changed_item(old: PackJson, new: PackJson) -> PackJson:
    return {
        "memoryId": new["memoryId"],
        "old": old,
        "new": new,
        "rankDelta": new["rank"] - old["rank"],
        "scoreDelta": {
            # Adding zero turns -0.0 into 0.0.
            name: round(score - old["scores"][name], _DELTA_PLACES) + 0.0
            for name, score in new["scores"].items()
        },
        "sectionChanged": old["section"] != new["section"],
        "trustChanged": any(old[key] != new[key] for key in ("trustClass", "trustSubclass")),
        "whyChanged": old["whyHash"] != new["whyHash"],
        "redactionChanged": set(old["redactionClasses"]) != set(new["redactionClasses"]),
    }


def _listing(
    items: _PairedEntries,
    changed: list[PackJson],
    degradations: _PairedEntries,
    assets: list[PackJson],
) -> PackJson:
    redactions = [
        {
            "memoryId": item["memoryId"],
            "oldClasses": item["old"]["redactionClasses"],
            "newClasses": item["new"]["redactionClasses"],
        }
        for item in changed
        if item["redactionChanged"]
    ]
    return {
        "summary": {
            "addedCount": len(items.added),
            "removedCount": len(items.removed),
            "changedCount": len(changed),
            "redactionChangeCount": len(redactions),
            "degradationAddedCount": len(degradations.added),
            "degradationRemovedCount": len(degradations.removed),
            "derivedAssetChangeCount": len(assets),
        },
        "added": items.added,
        "removed": items.removed,
        "changed": changed,
        "redactionChanges": redactions,
        "degradationChanges": {"added": degradations.added, "removed": degradations.removed},
        "derivedAssetChanges": assets,
    }


def _causes(diff: PackJson, budget_changed: bool) -> list[str]:
    summary = diff["summary"]
    applies = {
        "query_changed": not summary["queryMatch"],
        "profile_changed": not summary["profileMatch"],
        "budget_changed": budget_changed,
        "derived_asset_changed": diff["derivedAssetChanges"],
        "degradation_changed": any(diff["degradationChanges"].values()),
        "redaction_changed": diff["redactionChanges"],
        "selection_changed": diff["added"] or diff["removed"] or diff["changed"],
    }
    unexplained = "no_change" if summary["hashMatch"] else "memory_or_index_state_changed"
    return [cause for cause, found in applies.items() if found] or [unexplained]
