"""Context packs: sealing the ledger of what was chosen, and saying why two packs differ."""

from hostlib.pack.diff import pack_diff
from hostlib.pack.ledger import PackFile, PackItem
from hostlib.pack.report import PackDiff
from hostlib.pack.seal import pack_seal

__all__ = ["PackDiff", "PackFile", "PackItem", "pack_diff", "pack_seal"]
