"""Stage 3: from the mapping to inserts, deletes, replaces and moves. Start at `derive`."""
