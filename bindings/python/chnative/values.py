"""Values for which Python has no type of its own."""

import enum
import functools
from collections.abc import Callable
from dataclasses import dataclass
from datetime import date, datetime, timedelta
from ipaddress import IPv4Address, IPv6Address
from typing import Any, ClassVar, SupportsIndex
from uuid import UUID


@dataclass(frozen=True)
class Typed:
    """A value with its ClickHouse type, for a Variant, a Dynamic or a parameter."""

    value: Any
    type: str


class Default(enum.Enum):
    DEFAULT = "DEFAULT"


#: In place of a value to insert: the column's DEFAULT.
DEFAULT = Default.DEFAULT


class NanoDatetime(datetime):
    """A datetime that is `nanosecond` (1 to 999) later. Comparisons and arithmetic leave that out."""

    nanosecond: int = 0

    def __repr__(self) -> str:
        return f"{super().__repr__()[:-1]}, nanosecond={self.nanosecond})"

    def __reduce_ex__(self, protocol: SupportsIndex) -> tuple[Any, ...]:
        return (*super().__reduce_ex__(protocol), vars(self))


class NanoTimedelta(timedelta):
    """A timedelta that is `nanoseconds` (1 to 999) longer. Comparisons and arithmetic leave that out."""

    nanoseconds: int = 0

    def __repr__(self) -> str:
        return f"{super().__repr__()[:-1]}, nanoseconds={self.nanoseconds})"

    def __reduce__(self) -> tuple[Any, ...]:
        return (*super().__reduce__(), vars(self))


class Tagged:
    """A base of the values from a Variant, a Dynamic or a JSON whose class does not tell their type."""

    __slots__ = ()
    clickhouse_type: ClassVar[str]

    def untagged(self) -> Any:
        """The same value, of its ordinary class."""
        return copy_as(type(self).__bases__[1], self)

    def __reduce_ex__(self, protocol: SupportsIndex) -> tuple[Any, ...]:
        return _tag, (self.clickhouse_type, self.untagged())


def tagger(type_name: str) -> Callable[[Any], Any]:
    return functools.partial(_tag, type_name)


def copy_as(cls: type[Any], value: Any) -> Any:
    """The value as an instance of a class above or below its own."""
    if isinstance(value, date | timedelta):
        copy = cls(*_fields(value))
        if isinstance(copy, NanoDatetime | NanoTimedelta):
            vars(copy).update(getattr(value, "__dict__", {}))
        return copy
    if isinstance(value, UUID):
        return cls(int=value.int)
    return cls(int(value) if isinstance(value, IPv4Address | IPv6Address) else value)


def _fields(value: date | timedelta) -> tuple[Any, ...]:
    if isinstance(value, timedelta):
        return value.days, value.seconds, value.microseconds
    reduced: Any = datetime.__reduce_ex__(value, 4) if isinstance(value, datetime) else date.__reduce__(value)
    return tuple(reduced[1])


def _tag(type_name: str, value: Any) -> Any:
    if value is None or isinstance(value, bool):  # neither class can have a subclass
        return value
    return copy_as(_tagged_class(value.__class__, type_name), value)


@functools.lru_cache(maxsize=4096)
def _tagged_class(plain: type[Any], type_name: str) -> type[Any]:
    # The name is what the repr of these classes shows.
    name = f"datetime.{plain.__name__}" if plain.__module__ == "datetime" else plain.__name__
    return type(name, (Tagged, plain), {"__slots__": (), "clickhouse_type": type_name})
