"""Named tuples and frozen dataclasses that are quick to define.

Python's own compile new code for each class, and `dataclasses` is slow to import. For the 150
classes that a command loads, that was a fifth of its time. Here all classes with the same number
of fields share one compiled constructor. To a caller and a type checker, they are Python's own.
"""

from collections import namedtuple
from collections.abc import Callable, Iterable, Sequence
from functools import cache
from operator import attrgetter
from types import FunctionType
from typing import TYPE_CHECKING, Any, Final, NoReturn, Self, TypeVar, dataclass_transform

__all__ = ["NamedTuple", "field", "field_options", "record", "replace"]

T = TypeVar("T")


@cache
def _model(count: int) -> Any:
    """A real named tuple with `count` fields, whose constructor and accessors are reused."""
    return namedtuple("Model", [f"field{n}" for n in range(count)])


def _constructor(
    name: str, fields: Sequence[str], defaults: Iterable[object], build: Callable[..., object]
) -> FunctionType:
    """A function that takes the fields as arguments, and passes them to `build` as one tuple."""
    code = _model(len(fields)).__new__.__code__
    [callee] = code.co_names
    code = code.replace(co_varnames=("self", *fields), co_qualname=name)
    return FunctionType(code, {callee: build}, name, tuple(defaults))


class _NamedTupleType(type):
    def __new__(cls, name: str, bases: tuple[type, ...], namespace: dict[str, Any]) -> type:
        made: Any = super().__new__(cls, name, bases, {**namespace, "__slots__": ()})
        fields = made._fields = tuple(made.__annotations__)
        defaults = made._field_defaults = {f: namespace[f] for f in fields if f in namespace}
        made.__new__ = staticmethod(_constructor(name, fields, defaults.values(), tuple.__new__))
        model = _model(len(fields))
        for own, borrowed in zip(fields, model._fields, strict=True):
            setattr(made, own, getattr(model, borrowed))
        return made  # type: ignore[no-any-return]


class _NamedTuple(tuple[Any, ...], metaclass=_NamedTupleType):
    @classmethod
    def _make(cls, values: Iterable[Any]) -> Self:
        return cls(*values)

    def _asdict(self: Any) -> dict[str, Any]:
        return dict(zip(self._fields, self, strict=True))

    def _replace(self: Any, /, **changes: Any) -> Any:
        values = tuple(map(changes.pop, self._fields, self))
        return type(self)(*values, **changes)  # Any unknown name that is left raises TypeError.

    def __getnewargs__(self) -> tuple[Any, ...]:
        return tuple(self)

    def __repr__(self) -> str:
        values = (f"{name}={value!r}" for name, value in self._asdict().items())
        return f"{type(self).__name__}({', '.join(values)})"


class _Field(dict[str, Any]):
    """The arguments of `dataclasses.field`. `default_factory` is not supported."""


def _replace(instance: Any, /, **changes: Any) -> Any:
    values = vars(instance)
    return type(instance)(**{name: values[name] for name in instance.__match_args__} | changes)


if TYPE_CHECKING:
    from dataclasses import field, replace
    from typing import NamedTuple
else:
    NamedTuple, field, replace = _NamedTuple, _Field, _replace

_OPTIONS: Final = "__record_options__"


@dataclass_transform(frozen_default=True, field_specifiers=(field,))
def record(cls: type[T]) -> type[T]:
    """Make a class behave as `dataclass(frozen=True)` would."""
    options = {}
    for name in (name for name in cls.__annotations__ if not name.startswith("_")):
        given = vars(cls).get(name, _Field())
        options[name] = given if isinstance(given, _Field) else _Field(default=given)
    defaults = {name: each["default"] for name, each in options.items() if "default" in each}
    compared = [name for name, each in options.items() if each.get("compare", True)]
    compared_values = attrgetter(*compared)
    hashed_values = attrgetter(*(name for name in compared if options[name].get("hash", True)))
    fields = tuple(options)

    def fill(self: object, values: tuple[object, ...]) -> None:
        self.__dict__.update(zip(fields, values))  # noqa: B905 - `strict` would double its cost

    def equals(self: object, other: object) -> Any:
        if type(self) is not type(other):
            return NotImplemented
        return compared_values(self) == compared_values(other)

    members = {
        **defaults,
        _OPTIONS: options,
        "__match_args__": fields,
        "__init__": _constructor(cls.__name__, fields, defaults.values(), fill),
        "__eq__": equals,
        "__hash__": lambda self: hash(hashed_values(self)),
        "__setattr__": _refuse,
        "__delattr__": _refuse,
        "__replace__": _replace,
    }
    for name in ("__repr__", "__dataclass_fields__", "__dataclass_params__"):
        members[name] = _FromDataclass(cls, name)
    for name, member in members.items():
        setattr(cls, name, member)
    return cls


def field_options(instance: object) -> dict[str, dict[str, Any]]:
    """For each field of a record, what `field` was given. Empty for anything else."""
    return getattr(instance, _OPTIONS, {})


def _refuse(_self: object, name: str, _value: object = None) -> NoReturn:
    from dataclasses import FrozenInstanceError

    raise FrozenInstanceError(f"cannot change field {name!r}")


class _FromDataclass:
    """A class attribute, such as `__repr__`, that is taken from a real dataclass on demand.

    No command needs these attributes, so no command has to import `dataclasses`.
    """

    def __init__(self, cls: type, name: str) -> None:
        self._cls, self._name = cls, name

    def __get__(self, instance: object, owner: type) -> object:
        found = getattr(_real_dataclass(self._cls), self._name)
        return found.__get__(instance, owner) if callable(found) else found


@cache
def _real_dataclass(cls: type) -> type:
    import dataclasses

    fields = [
        (name, cls.__annotations__[name], dataclasses.field(**options))
        for name, options in field_options(cls).items()
    ]
    return dataclasses.make_dataclass(cls.__name__, fields, frozen=True)
