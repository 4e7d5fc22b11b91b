"""Scores hostlib's matching against a benchmark of true matches.

The benchmark is the work of Pouria Alikhanifard and Nikolaos Tsantalis, under the MIT licence.
It is read from clones of their repositories, and none of it is copied here.
"""
