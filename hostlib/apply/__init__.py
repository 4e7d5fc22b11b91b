"""Undoing some of a diff's changes, and keeping the bytes of all else."""

from hostlib.apply.reverting import revert_changes

__all__ = ["revert_changes"]
