"""What a change forgot. Start at `finding`.

1. The after side is searched once, for the words of the changed definitions and repeated edits.
2. `mentions` parses the files that have such a word.
3. `names`, `calls` and `twins` each judge one kind. Where there is doubt, they say nothing.
"""
