"""Checking wire input with pydantic, and saying what is wrong in hostlib's own terms."""

from typing import Annotated, Any, TypeVar

from pydantic import (
    BaseModel,
    ConfigDict,
    Field,
    ValidationError,
    ValidatorFunctionWrapHandler,
    field_validator,
    model_validator,
)

from hostlib.errors import ErrorKind, HostlibError

Count = Annotated[int, Field(ge=0)]

T = TypeVar("T")
#: A key that the wire leaves out when it has no value, because its schema allows no null.
Omitted = Annotated[T | None, Field(exclude_if=lambda value: value is None)]

M = TypeVar("M", bound=BaseModel)


class Shape(BaseModel):
    """A closed JSON object, with no coercion."""

    model_config = ConfigDict(
        extra="forbid",
        strict=True,
        frozen=True,
        hide_input_in_errors=True,
        serialize_by_alias=True,
        use_attribute_docstrings=True,
    )

    def to_dict(self) -> dict[str, Any]:
        """The object as it goes on the wire, or in a file."""
        return self.model_dump()


class Request(Shape):
    """The parameters of a method. A null is a key that was left out."""

    @model_validator(mode="before")
    @classmethod
    def _drop_nulls(cls, value: Any) -> Any:
        if not isinstance(value, dict):
            return value
        known = {field.alias or name for name, field in cls.model_fields.items()}
        return {key: item for key, item in value.items() if item is not None or key not in known}

    @field_validator("*", mode="wrap")
    @classmethod
    def _take_whole_floats(cls, value: Any, check: ValidatorFunctionWrapHandler) -> Any:
        """To JSON Schema `8.0` is an integer, and a script's arithmetic often gives one."""
        try:
            return check(value)
        except ValidationError:
            if isinstance(value, float) and value.is_integer():
                return check(int(value))
            raise


def validate(model: type[M], params: object) -> M:
    """The model for `params`. An error names the parameter, and never repeats its value."""
    if not isinstance(params, dict | model):
        raise HostlibError("invalid_parameter", "the parameters must be a JSON object")
    try:
        return model.model_validate(params, by_name=False)
    except ValidationError as error:
        problems = error.errors(include_input=False, include_url=False)
    # A misspelt key is both unknown and missing; what is missing is the more useful to hear.
    problem = min(problems, key=lambda found: found["type"] != "missing")
    name = ".".join(map(str, problem["loc"]))
    kind: ErrorKind = "invalid_parameter"
    if problem["type"] == "missing":
        kind, cause = "missing_parameter", f"missing parameter '{name}'"
    elif problem["type"] == "extra_forbidden":
        cause = f"unknown parameter '{name}'"
    else:
        what = f"parameter '{name}'" if name else "request"
        cause = f"invalid {what}: {problem['msg'].removeprefix('Value error, ')}"
    raise HostlibError(kind, cause)
