"""Values that are made at their first use, since a command uses few of them."""

import re
from collections.abc import Callable
from typing import TYPE_CHECKING, Any, AnyStr, cast

__all__ = ["cached_property", "regex"]


class _CachedProperty:
    """`functools.cached_property` without a lock.

    Python 3.11's holds one while it computes, and a child forked meanwhile waits for it forever.
    """

    def __init__(self, compute: Callable[[Any], object]) -> None:
        self._compute, self._name, self.__doc__ = compute, compute.__name__, compute.__doc__

    def __get__(self, instance: object, _owner: type) -> object:
        if instance is None:
            return self
        value = self._compute(instance)
        object.__setattr__(instance, self._name, value)  # The instance may be frozen.
        return value


if TYPE_CHECKING:
    from functools import cached_property
else:
    cached_property = _CachedProperty


def regex(source: AnyStr, flags: int = 0) -> re.Pattern[AnyStr]:
    """`re.compile`, put off until the pattern is used."""
    return cast(re.Pattern[AnyStr], _Regex(source, flags))


class _Regex:
    def __init__(self, source: str | bytes, flags: int) -> None:
        self.pattern, self._flags = source, flags

    def __getattr__(self, name: str) -> object:
        """Fetch an attribute of the compiled pattern, and keep it so later uses are direct."""
        value = vars(self)[name] = getattr(re.compile(self.pattern, self._flags), name)
        return value

    def __reduce__(self) -> tuple[object, ...]:
        return regex, (self.pattern, self._flags)
