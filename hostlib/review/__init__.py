"""A whole change at once: many files, and what moved between them. Start at `diffing`.

1. `analysis/` compares each file, and then looks across them for moves and renames.
2. `groups/` finds what explains many changes at once.
3. `results/` holds what a caller gets back.

`assembly` runs these in turn, and `runner` decides in which process. `symbols/` answers a question
of its own: what happened to each definition.
"""
