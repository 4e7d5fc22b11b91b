"""Lock files, read as the packages that changed."""

from hostlib.review.analysis.locks.explaining import is_lock_file, read_lock
from hostlib.review.analysis.locks.reading import LockReading

__all__ = ["LockReading", "is_lock_file", "read_lock"]
