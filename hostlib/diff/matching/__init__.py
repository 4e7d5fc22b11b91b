"""Stage 2: which node of the before tree is which of the after tree. Start at `passes`."""
