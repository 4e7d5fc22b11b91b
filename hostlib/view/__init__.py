"""The aligned view of a diff: old and new lines paired, with their marked ranges.

Every renderer draws from it, and so can an editor.
"""

from hostlib.diff.align.notices import Notice
from hostlib.view.aligned import AlignedView, Row
from hostlib.view.painting import Line, Mark

__all__ = ["AlignedView", "Line", "Mark", "Notice", "Row"]
