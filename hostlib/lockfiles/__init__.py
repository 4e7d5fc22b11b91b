"""Lock files, read as the packages that changed."""

from hostlib.lockfiles.reading import format_of, is_lock_file, not_checked, read_lock
from hostlib.lockfiles.results import LockReading, LockWarning

__all__ = ["LockReading", "LockWarning", "format_of", "is_lock_file", "not_checked", "read_lock"]
