"""Lock files, read as the packages that changed."""

from hostlib.review.locks.explaining import Dependency, LockReading, read_lock

__all__ = ["Dependency", "LockReading", "read_lock"]
