"""Lock files, read as the packages that changed."""

from hostlib.lockfiles.explaining import is_lock_file, read_lock
from hostlib.lockfiles.reading import LockReading

__all__ = ["LockReading", "is_lock_file", "read_lock"]
