"""Lock files, read as the packages that changed."""

from hostlib.review.locks.explaining import LockReading, is_lock_file, read_lock

__all__ = ["LockReading", "is_lock_file", "read_lock"]
