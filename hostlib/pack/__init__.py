"""Context packs: sealing the ledger of what was chosen, and saying why two packs differ."""

from hostlib.pack.diff import pack_diff, pack_verify
from hostlib.pack.draft import DraftAssets, DraftItem, PackDraft
from hostlib.pack.ledger import Degradation, DerivedAsset, PackFile, PackItem, Scores
from hostlib.pack.report import PackDiff
from hostlib.pack.seal import pack_seal

__all__ = [
    "Degradation",
    "DerivedAsset",
    "DraftAssets",
    "DraftItem",
    "PackDiff",
    "PackDraft",
    "PackFile",
    "PackItem",
    "Scores",
    "pack_diff",
    "pack_seal",
    "pack_verify",
]
