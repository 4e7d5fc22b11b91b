"""The parameters of `memory.history`."""

import re
import unicodedata
from typing import Annotated, Final, Self

from pydantic import Field, model_validator

from hostlib.errors import HostlibError
from hostlib.memory.bodies.comparing import BodyLanguage
from hostlib.memory.evolve.request import USER_ID, TenantId
from hostlib.memory.evolve.state import EvolveState
from hostlib.memory.history.shaping import Shaping
from hostlib.memory.history.versions import SnapshotOrBody, VersionNumber
from hostlib.validation import Count

_MAX_NAMESPACE_BYTES: Final = 80
_SOURCES: Final = ("db", "versions", "state", "store")


class HistoryRequest(Shaping):
    """List the versions of a memory. Give one of `db`, `versions`, `state` and `store`."""

    name: Annotated[str, Field(min_length=1)]
    """The memory's current name. In a state or a store, `ENTITY/ATTRIBUTE` or a memory's id."""
    db: str | None = None
    """A sqlite-graphrag database. It is only read."""
    versions: list[SnapshotOrBody] | None = None
    state: EvolveState | str | None = None
    """What `memory.evolve` returned, or the path of a state file."""
    store: str | None = None
    """A pycontextdb store. It is only read."""
    tenant_id: TenantId = None
    user_id: str | None = None
    """With `state` or `store`: whose fact it is, if several users have one."""
    deleted: bool = False
    """With `versions`: the memory is soft-deleted."""
    namespace: str = "global"
    diff: bool = False
    """Count the characters that each version added and removed."""
    language: BodyLanguage = None
    no_body: bool = False
    """Leave the bodies out."""
    tz: str | None = None
    """The IANA zone of `created_at_iso`. By default UTC."""
    live: bool = False
    """With `db`: if the body in use is ahead of the last version, list it as one more."""
    last: Count = 0
    """Keep this many of the newest versions."""
    compare: Annotated[list[VersionNumber], Field(min_length=2, max_length=2)] | None = None
    """Keep these two versions, and count the second's changes from the first."""

    @model_validator(mode="after")
    def _check_source(self) -> Self:
        given = [name for name in _SOURCES if getattr(self, name) is not None]
        if not given:
            cause = "missing parameter 'db' or 'versions', or 'state' or 'store'"
            raise HostlibError("missing_parameter", cause)
        source, *conflicting = given
        if self.deleted and source != "versions":
            conflicting.append("deleted")
        if source not in ("state", "store"):
            conflicting += [
                name for name in ("user_id", "tenant_id") if getattr(self, name) is not None
            ]
        elif self.namespace != "global":
            conflicting.append("namespace")
        if conflicting:
            raise ValueError(f"'{source}' cannot be given with '{conflicting[0]}'")
        if getattr(self, source) == "":
            raise ValueError(f"'{source}' must be a non-empty path")
        if self.compare and (self.last or self.max_items):
            raise ValueError("'compare' cannot be given with 'last' or 'max_items'")
        return self

    @model_validator(mode="after")
    def _check_namespace(self) -> Self:
        name = self.namespace
        if self.versions is not None and re.fullmatch(USER_ID, name):
            return self  # An earlier history of a fact has its user's id here.
        # Combining marks count as letters, since many scripts cannot spell a word without them.
        is_word = all(c in "-_" or unicodedata.category(c)[0] in "LMN" for c in name)
        if not is_word or not 0 < len(name.encode()) <= _MAX_NAMESPACE_BYTES:
            rule = f"use 1 to {_MAX_NAMESPACE_BYTES} bytes of letters, digits, - and _"
            raise HostlibError("invalid_parameter", f"invalid parameter 'namespace': {rule}")
        return self
