"""What a review says beyond the diff: what the change forgot, and what it did to the interface."""

from typing import Literal

from hostlib.records import record

#: "hidden" means that a definition was made private, or otherwise less widely visible.
DefinitionChangeKind = Literal["added", "removed", "renamed", "moved", "hidden", "changed"]


@record
class Cause:
    """The part of the change that left a loose end."""

    #: One line. It quotes the files, so it is a stranger's text.
    summary: str
    path: str
    #: Counted from 1.
    line: int
    side: Literal["before", "after"]


@record
class LooseEnd:
    """A place that the change should probably have edited too."""

    #: A use of a name that went, a call that no longer fits, or one more place for a repeated edit.
    kind: Literal["name", "call", "twin"]
    name: str
    path: str
    #: On the after side, counted from 1.
    line: int
    #: One line. It quotes the files, so it is a stranger's text.
    message: str
    cause: Cause


@record
class LooseEndSearch:
    """How much of the after side was searched."""

    extent: Literal["whole", "given_files", "cut_short", "none"] = "none"
    #: A sentence for the reader, if the files that were not searched may hold loose ends.
    remark: str | None = None


@record
class InterfaceChange:
    """What happened to an exported definition or field."""

    kind: DefinitionChangeKind
    #: With the types around it, as in `Cart.total`. It is the old name, if there is one.
    name: str
    #: What the profile calls it, such as "function", or else "field" or "variable".
    definition_kind: str
    path: str
    #: Counted from 1, on the after side if it is still there.
    line: int
    #: The declaration without its body, once for each overload.
    before: tuple[str, ...]
    after: tuple[str, ...]
    #: Whether some caller that worked no longer does. None if that depends on types or values.
    breaks: bool | None
    #: What happened, in words. It quotes the files, so it is a stranger's text.
    summary: str
    added_parameters: tuple[str, ...] = ()
    removed_parameters: tuple[str, ...] = ()
