"""The readable views of memories, of writes and of packs."""
