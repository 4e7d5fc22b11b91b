"""Two sources in, one response out. `engine` runs the stages in turn.

1. `inputs` and `reparsing`: from bytes to two trees.
2. `matching/`: which node is which.
3. `edits/`: what that leaves inserted, deleted, replaced or moved.
4. `verdict/`: whether the rest is proven to be layout.
5. `align/`: the result, which says what is the same as well as what differs.
6. `responses`: that result in the caller's own offsets, or as a `patch`.
"""
