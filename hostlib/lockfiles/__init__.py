"""Lock files, read as the packages that changed.

`sides.py` cuts both texts into blocks, and has a reader from `formats/` parse those that matter
into entries. `package.py` pairs each package's old and new entries, and words its summary.
`origins.py` looks for changed sources and checksums, and `requirements.py` follows who requires
what. `judging.py` then gives each changed row to a summary that explains it, or leaves it to be
shown.
"""

from hostlib.lockfiles.reading import format_of, is_lock_file, not_checked, read_lock
from hostlib.lockfiles.results import LockReading, LockWarning

__all__ = ["LockReading", "LockWarning", "format_of", "is_lock_file", "not_checked", "read_lock"]
