"""One write to a memory store, as ContextDB's evolve route takes it."""

import json
from collections.abc import Mapping
from typing import Annotated, Any, Final, Literal, Self

from pydantic import AfterValidator, Field, field_validator, model_validator

from hostlib.errors import HostlibError
from hostlib.lazy import regex
from hostlib.memory.bodies.comparing import BodyLanguage
from hostlib.validation import Request, validate

Operation = Literal["add", "update", "delete", "noop"]
EpistemicSource = Literal["user_stated", "agent_inferred", "third_party"]
Confidence = Annotated[float, Field(ge=0, le=1, allow_inf_nan=False)]

USER_ID: Final = r"^[A-Za-z0-9._:@+-]{1,128}$"
MAX_REASON_CHARS: Final = 256
_MAX_METADATA_BYTES: Final = 16_384
_METADATA_KEY: Final = regex(r"[A-Za-z0-9._:-]{1,128}")

_OF_A_WRITE: Final = ("content", "source", "confidence", "action_relevant", "metadata")
_NEEDED: Final = {
    "add": ("content", "source"),
    "update": ("content", "source"),
    "delete": (),
    "noop": ("noop_reason",),
}
_REFUSED: Final = {
    "add": ("target_memory_id", "noop_reason"),
    "update": ("noop_reason",),
    "delete": (*_OF_A_WRITE, "noop_reason"),
    "noop": _OF_A_WRITE,
}


def _not_blank(text: str) -> str:
    if not text.strip():
        raise ValueError("it must not be blank")
    return text


_NOT_BLANK: Final = AfterValidator(_not_blank)
SlotKey = Annotated[str, Field(max_length=200), _NOT_BLANK]
Identifier = Annotated[str, Field(max_length=256), _NOT_BLANK]


class EvolveRequest(Request):
    """Add, update or delete a memory, or record that nothing needed doing."""

    user_id: Annotated[str, Field(pattern=USER_ID)]
    operation: Operation
    content: Annotated[str, Field(max_length=4000), _NOT_BLANK] | None = Field(None, repr=False)
    """Needed to add or update. Personal data in it is redacted."""
    source: EpistemicSource | None = None
    """Who vouches for the content. Needed to add or update."""
    confidence: Confidence | None = None
    """By default 1."""
    action_relevant: bool | None = None
    """By default the content decides."""
    metadata: Annotated[dict[str, Any], Field(max_length=50)] | None = Field(None, repr=False)
    """Kept with the memory, and redacted as its content is."""
    entity: SlotKey | None = None
    """With `attribute`, the slot. To update or delete, give a slot, a target or both."""
    attribute: SlotKey | None = None
    target_memory_id: Identifier | None = None
    noop_reason: Annotated[str, Field(max_length=MAX_REASON_CHARS), _NOT_BLANK] | None = Field(
        None, repr=False
    )
    """Needed for a noop."""

    @field_validator("metadata")
    @classmethod
    def _check_metadata(cls, metadata: dict[str, Any]) -> dict[str, Any]:
        if not all(map(_METADATA_KEY.fullmatch, metadata)):
            raise ValueError("each key must be 1 to 128 letters, digits or ._:-")
        try:
            text = json.dumps(metadata, separators=(",", ":"), ensure_ascii=False, allow_nan=False)
            size = len(text.encode())
        except (TypeError, ValueError, RecursionError):
            raise ValueError("it must be plain JSON") from None
        if size > _MAX_METADATA_BYTES:
            raise ValueError(f"it is over {_MAX_METADATA_BYTES} bytes as compact JSON")
        return metadata

    @model_validator(mode="after")
    def _check_fields_of_operation(self) -> Self:
        operation = self.operation
        for name in _NEEDED[operation]:
            if getattr(self, name) is None:
                raise _missing(f"'{name}', which {operation} needs")
        for name in _REFUSED[operation]:
            if getattr(self, name) is not None:
                raise HostlibError("invalid_parameter", f"{operation} takes no '{name}'")
        if (self.entity is None) != (self.attribute is None):
            raise _missing(f"'{'attribute' if self.entity else 'entity'}': a slot has both keys")
        if operation in ("update", "delete") and not (self.entity or self.target_memory_id):
            raise _missing(f"'target_memory_id', or 'entity' and 'attribute', to {operation}")
        return self


class Write(Request):
    """A request, and how to apply it."""

    request: EvolveRequest
    speaker: Identifier | None = None
    """Who asserts it, if not the user: a session, say."""
    exact: bool = True
    """If false, texts that differ only in case, spacing or outer `.!?` are one value."""
    redact: bool = True
    """If false, personal data is kept as it was written."""
    allow_other_slot: bool = False
    """Take an older memory, which may have had the request's keys, to have them."""
    language: BodyLanguage = None

    @property
    def speaker_id(self) -> str:
        return f"session:{self.speaker}" if self.speaker else f"user:{self.request.user_id}"


AnyRequest = EvolveRequest | Mapping[str, Any]
TenantId = Annotated[
    Identifier | None,
    Field(
        description="Only this tenant's memories are found. With none, only those that have none."
    ),
]


class _Tenant(Request):
    tenant_id: TenantId = None


def checked_tenant(tenant_id: str | None) -> str | None:
    """Validate a tenant's id, and return it."""
    return validate(_Tenant, {"tenant_id": tenant_id}).tenant_id


def _missing(what: str) -> HostlibError:
    return HostlibError("missing_parameter", f"missing parameter {what}")
