"""Reads the files of a change from git, a patch, two directories or memory.

Each source gives a list of `Entry`, one for each changed path.
"""
