"""What every result and stored object of this package is made from."""

from typing import Annotated, Any, TypeVar

from pydantic import BaseModel, ConfigDict, Field

T = TypeVar("T")

#: A key that the wire leaves out when it has no value, because its schema allows no null.
Omitted = Annotated[T | None, Field(exclude_if=lambda value: value is None)]


class Shape(BaseModel):
    """A closed JSON object. Unlike in a request, a null is a value."""

    model_config = ConfigDict(
        extra="forbid",
        strict=True,
        frozen=True,
        hide_input_in_errors=True,
        serialize_by_alias=True,
        use_attribute_docstrings=True,
    )

    def to_dict(self) -> dict[str, Any]:
        """The object as it goes on the wire."""
        return self.model_dump()
