"""A whole change at once: many files, and what moved between them. Start at `diffing`.

1. `analysis/` compares each file, and then looks across them for moves and renames.
2. `groups/` finds what explains many changes at once.
3. `results/` holds what a caller gets back.

`assembly` runs these in turn, and `runner` decides in which process. It then lists the changes to
declarations (`definitions`, `interface`) and searches for the uses that were missed
(`loose_ends/`). `symbols/` serves `signature_changes` and `changeset_summary`, and is no part of a
review.
"""
