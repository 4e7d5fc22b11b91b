"""Checking wire input with pydantic, and saying what is wrong in hostlib's own terms."""

from collections.abc import Iterator
from typing import Annotated, Any, Final, TypeVar

from pydantic import (
    BaseModel,
    ConfigDict,
    Field,
    ValidationError,
    ValidatorFunctionWrapHandler,
    field_validator,
    model_validator,
)
from pydantic_core import ErrorDetails

from hostlib.errors import HostlibError

Count = Annotated[int, Field(ge=0)]

T = TypeVar("T")
#: A key that the wire leaves out when it has no value, because its schema allows no null.
Omitted = Annotated[T | None, Field(exclude_if=lambda value: value is None)]

M = TypeVar("M", bound=BaseModel)

# An error names only this many places. A script that gets one item of a list wrong usually gets
# thousands wrong.
_MAX_PLACES_NAMED: Final = 5


class WireModel(BaseModel):
    """A JSON object that allows no unknown keys and coerces no values."""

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


class Request(WireModel):
    """The parameters of a method. A key whose value is null counts as left out."""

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
        """Accept `8.0` for an integer, as JSON Schema does. Scripts often compute such values."""
        try:
            return check(value)
        except ValidationError:
            if isinstance(value, float) and value.is_integer():
                return check(int(value))
            raise


class WireDocument(WireModel):
    """Long parameters, such as a pack's draft, whose mistakes are all reported in one error."""

    @classmethod
    def model_contradictions(cls, params: dict[str, Any]) -> Iterator[HostlibError]:
        """Yield the mistakes that involve several fields.

        A pydantic validator would run only once every single field is right.
        """
        return iter(())


def validate(model: type[M], params: object) -> M:
    """The model for `params`. An error names the parameter, and never repeats its value."""
    if not isinstance(params, dict | model):
        raise HostlibError("invalid_parameter", "the parameters must be a JSON object")
    try:
        valid, problems = model.model_validate(params, by_name=False), []
    except ValidationError as error:
        valid, problems = None, error.errors(include_input=False, include_url=False)
    # A misspelt key is both unknown and missing; what is missing is the more useful to hear.
    problems.sort(key=lambda found: found["type"] != "missing")
    if issubclass(model, WireDocument):
        given = params if isinstance(params, dict) else params.model_dump()
        mistakes = [*map(_mistake, _grouped(problems)), *model.model_contradictions(given)]
    else:
        mistakes = [_mistake([problem]) for problem in problems[:1]]
    if valid is None or mistakes:
        raise HostlibError(mistakes[0].kind, "; ".join(each.cause for each in mistakes))
    return valid


def listed(places: list[str]) -> str:
    """Join the first few places, and say how many more there are."""
    named, more = ", ".join(places[:_MAX_PLACES_NAMED]), len(places) - _MAX_PLACES_NAMED
    return f"{named} and {more} more" if more > 0 else named


def _grouped(problems: list[ErrorDetails]) -> list[list[ErrorDetails]]:
    """Group the problems that differ only in their index in a list."""
    groups: dict[tuple[str, ...], list[ErrorDetails]] = {}
    for problem in problems:
        keys = (part for part in problem["loc"] if isinstance(part, str))
        groups.setdefault((problem["msg"], *keys), []).append(problem)
    return list(groups.values())


def _mistake(alike: list[ErrorDetails]) -> HostlibError:
    problem = alike[0]
    names = listed([f"'{'.'.join(map(str, each['loc']))}'" for each in alike])
    if problem["type"] == "missing":
        return HostlibError("missing_parameter", f"missing parameter {names}")
    if problem["type"] == "extra_forbidden":
        return HostlibError("invalid_parameter", f"unknown parameter {names}")
    what = f"parameter {names}" if problem["loc"] else "request"
    message = problem["msg"].removeprefix("Value error, ")
    # pydantic goes on to name the model's class, which means nothing to someone who sends JSON.
    message = message.partition(" or instance of ")[0]
    return HostlibError("invalid_parameter", f"invalid {what}: {message}")
