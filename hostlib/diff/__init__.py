"""The diff engine. `engine.py` runs these stages in turn.

1. `inputs` and `reparsing` turn the bytes into two trees.
2. `matching/` pairs the nodes of the two trees.
3. `edits/` turns the pairs and the unpaired nodes into inserts, deletes, replaces and moves.
4. `verdict/` decides whether the remaining differences are only layout.
5. `align/` holds the result, which says what is the same as well as what differs.
6. `responses` gives that result in the caller's own offsets, or as a `patch`.
"""
