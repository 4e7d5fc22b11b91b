"""A change that is given as a patch.

1. `stream` finds the patches among other text, and `parsing` reads each one.
2. `bases` finds the files that they apply to, and `applying` applies them.
3. `entries` gives what a review compares: whole files, or else just the hunks.
"""
