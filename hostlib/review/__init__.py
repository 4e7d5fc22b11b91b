"""A whole change at once: many files, and what moved between them. Start at `diffing`.

1. `sources/` reads the changed files from git, from two directories or from memory.
2. `analysis/` compares each file, and then looks across them for moves, renames and groups.
3. `results/` holds what a caller gets back.

`assembly` runs these in turn, and `runner` decides in which process. `symbols/` answers a question
of its own: what happened to each definition.
"""
