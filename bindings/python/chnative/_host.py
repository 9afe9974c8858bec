"""Python's side of the compiled module: the classes that it knows, and how values of others become those."""

import dataclasses
import decimal
import enum
import functools
import json
import operator
import sys
import zoneinfo
from collections.abc import Callable, Collection, Mapping
from ctypes import c_int32, c_int64, c_void_p
from datetime import date, datetime, time, timedelta, timezone, tzinfo
from decimal import Decimal
from ipaddress import IPv4Address, IPv6Address
from numbers import Real
from typing import Any, NamedTuple, NoReturn, TypeAlias
from uuid import UUID, SafeUUID

from chnative import _abi, _native
from chnative._abi import Unit, lib
from chnative._builder import one_cell, quote
from chnative._calls import call, exception_of
from chnative.errors import DataError
from chnative.values import DEFAULT, NanoDatetime, NanoTimedelta, Tagged, Typed, copy_as, tagger

__all__ = ["DEFAULT", "Duration", "Moment", "adapters", "find_zone", "tagger"]

Adapter: TypeAlias = Callable[[Any], Any]

# What Python raises for a value that it cannot convert.
REFUSALS = (TypeError, ValueError, OverflowError, RecursionError)

utc = timezone.utc
unknown_safety = SafeUUID.unknown
datetime_state = datetime.__reduce_ex__
date_ordinal = date.toordinal
# The thread's own context would round to its precision.
exact_product = decimal.Context(prec=100).multiply

_MICROSECOND = timedelta(microseconds=1)
_EPOCH = datetime(1970, 1, 1)


class Moment(NamedTuple):
    """The arguments of chn_builder_put_time."""

    units: int
    unit: int
    nanoseconds: int = 0
    utc_offset: int = _abi.NO_ZONE


class Duration(NamedTuple):
    """The arguments of chn_builder_put_duration."""

    units: int
    unit: int
    nanoseconds: int = 0


class Record(dict[str, Any]):
    """The fields of a named tuple."""


class Member(NamedTuple):
    """Of an enumeration."""

    name: str | None
    value: Any


def decimal_unit(scale: int) -> Decimal:
    return Decimal(f"1e-{scale}")


def parse_document(text: str) -> Any:
    return json.loads(text or "{}")


@functools.lru_cache(maxsize=1024)
def find_zone(name: str) -> tzinfo:
    if name in ("UTC", "Etc/UTC"):
        return utc
    try:
        return zoneinfo.ZoneInfo(name)
    except (zoneinfo.ZoneInfoNotFoundError, ValueError, OSError):
        return timezone(_offset_of(name))  # such as Fixed/UTC+05:30:00


def _offset_of(zone: str) -> timedelta:
    block, offset = one_cell(f"DateTime({quote(zone)})", 0), c_int32()
    call(lib.chn_cell_time, lib.chn_block_column(block, 0), 0, Unit.SECOND, c_int64(), None, offset)
    return timedelta(seconds=offset.value)


def with_nanoseconds(value: datetime | timedelta, nanoseconds: int) -> Any:
    is_time = isinstance(value, datetime)
    exact = copy_as(NanoDatetime if is_time else NanoTimedelta, value)
    setattr(exact, "nanosecond" if is_time else "nanoseconds", nanoseconds)
    return exact


def raise_failure(error: int) -> NoReturn:
    raise exception_of(c_void_p(error))


def raise_refusal(cause: BaseException, column: str, row: int | None) -> NoReturn:
    if not isinstance(cause, REFUSALS):
        raise cause
    if row is None:
        raise DataError(f"column {column!r}: a value is beyond Python's range: {cause}") from None
    raise DataError(f"row {row}, column {column!r}: {cause}") from None


def _moment(value: datetime) -> Moment:
    """pandas has odd nanoseconds too, under the same name."""
    offset = value.utcoffset()
    wall = datetime(
        value.year, value.month, value.day, value.hour, value.minute, value.second, value.microsecond
    )
    no_zone = _abi.NO_ZONE_LATER if value.fold else _abi.NO_ZONE
    return Moment(
        (wall - _EPOCH - (offset or timedelta())) // _MICROSECOND,
        Unit.MICROSECOND,
        getattr(value, "nanosecond", 0),
        no_zone if offset is None else int(offset.total_seconds()),
    )


def _duration(value: timedelta) -> Duration:
    nanoseconds = value.microseconds * 1000 + getattr(value, "nanoseconds", 0)
    return Duration(value.days * 86400 + value.seconds, Unit.SECOND, nanoseconds)


def _time_of_day(value: time) -> timedelta:
    if value.tzinfo is not None:
        raise ValueError("the zone of a time of day would be lost")
    return datetime.combine(date.min, value) - datetime.min


def _refuse(value: Any) -> NoReturn:
    raise TypeError(f"no ClickHouse type suits a value of the class {type(value).__name__}")


# The first that a class derives from counts.
_BY_BASE: list[tuple[Any, Adapter]] = [
    (Tagged, lambda value: Typed(value.untagged(), value.clickhouse_type)),
    (Typed, lambda value: Typed(value.value, value.type)),
    (enum.Enum, lambda member: Member(member.name, member.value)),
    (str, str.__str__),
    (bytes | bytearray | memoryview, bytes),
    (float, float),
    (Decimal, Decimal),
    (datetime, _moment),
    (date, lambda day: Moment(day.toordinal() - _EPOCH.toordinal(), Unit.DAY, 0, _abi.NO_ZONE)),
    (timedelta, _duration),
    (time, _time_of_day),
    (UUID, lambda value: UUID(int=value.int)),
    (IPv4Address, lambda address: Typed(str(address), "IPv4")),
    (IPv6Address, lambda address: Typed(str(address), "IPv6")),
    (Mapping, dict),
]


def _adapter_for(cls: type[Any]) -> Adapter:
    library = cls.__module__.partition(".")[0]
    if library == "pandas" and cls.__name__ in ("NaTType", "NAType"):
        return lambda missing: None
    if library == "pandas" and cls.__name__ == "Period":
        return operator.attrgetter("start_time")
    if library == "pyarrow" and hasattr(cls, "as_py"):
        return operator.methodcaller("as_py")
    if "numpy" in sys.modules:
        from chnative._numpy import adapter_for

        if adapter := adapter_for(cls):
            return adapter
    for base, adapter in _BY_BASE:
        if issubclass(cls, base):
            return adapter
    if dataclasses.is_dataclass(cls):
        names = [field.name for field in dataclasses.fields(cls)]
        return lambda value: Record({name: getattr(value, name) for name in names})
    if issubclass(cls, tuple):
        return (
            (lambda value: Record(zip(cls._fields, value, strict=True))) if hasattr(cls, "_fields") else tuple
        )
    if issubclass(cls, Collection):
        return list
    if hasattr(cls, "__index__"):
        return operator.index
    return float if issubclass(cls, Real) else _refuse


class _Adapters(dict[type[Any], Adapter]):
    """By a value's class, what turns it into a value that the compiled module knows."""

    def __missing__(self, cls: type[Any]) -> Adapter:
        if len(self) > 4096:
            self.clear()
        adapter = self[cls] = _adapter_for(cls)
        return adapter


adapters = _Adapters()

_native.set_host(sys.modules[__name__])
