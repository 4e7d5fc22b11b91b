"""Stage 2: pairing the nodes of the before and the after tree. Start at `passes`."""
