"""Python values as the buffers of fixed-width types. Nothing is wrapped, clamped or cut."""

import math
import operator
import struct
from array import array
from collections.abc import Callable, Sequence
from decimal import Decimal, InvalidOperation
from functools import partial
from ipaddress import IPv4Address, IPv6Address
from numbers import Real
from typing import Any
from uuid import UUID

from chnative import _times
from chnative._abi import Kind
from chnative._types import DATES, DATETIMES, DURATIONS, ENUMS, FLOATS, INTEGERS, Type

# What a conversion raises for a value that it cannot take.
REFUSALS = (TypeError, ValueError, OverflowError)

_MOST_DIGITS = 80
_CALENDAR_DAYS = range(-719_528, 2_932_897)  # the years 0 to 9999
_CLOCK_SECONDS = 1000 * 3600  # a Time is shorter


def pack_fixed(type_: Type, values: Sequence[Any], default_zone: str) -> bytes:
    kind = type_.kind
    if kind in FLOATS:
        return _pack_floats(type_, values)
    if kind == Kind.FIXED_STRING:
        cells = list(map(string_bytes, values))
        if max(map(len, cells), default=0) > type_.width:
            raise ValueError("it is too long")
        return b"".join([cell.ljust(type_.width, b"\0") for cell in cells])
    if kind == Kind.UUID:
        return array("Q", [half for value in values for half in divmod(as_uuid(value).int, 2**64)]).tobytes()
    if kind == Kind.IPV6:
        return b"".join([as_ipv6(value).packed for value in values])
    if kind == Kind.NOTHING:
        if any(value is not None for value in values):
            raise TypeError("None is expected")
        return bytes(type_.width * len(values))
    if kind in INTEGERS:
        try:
            return _pack_integers(type_, values)
        except TypeError:
            pass
    integers = list(map(integer_maker(type_, default_zone), values))
    _check_calendar(type_, integers)
    return _pack_integers(type_, integers)


def integer_maker(type_: Type, default_zone: str) -> Callable[[Any], int]:
    """What turns a value into the integer that the type stores."""
    kind = type_.kind
    if kind == Kind.BOOL:
        return partial(_look_up, {False: 0, True: 1}, "a bool is expected")
    if kind in ENUMS:
        return partial(_look_up, type_.label_values, "it is not among the labels and values")
    if kind == Kind.DECIMAL:
        return partial(_decimal_units, type_.scale, 10**type_.precision)
    if kind in DATES:
        return _times.count_days
    if kind in DATETIMES:
        return partial(_times.count_datetime_ticks, type_, default_zone)
    if kind in DURATIONS:
        return partial(_times.count_duration_ticks, type_)
    if kind == Kind.IPV4:
        return lambda value: int(as_ipv4(value))
    return _whole_number


def string_bytes(value: Any) -> bytes:
    if isinstance(value, str):
        return value.encode()
    if isinstance(value, bytes | bytearray | memoryview):
        return bytes(value)
    raise TypeError("str or bytes is expected")


def as_uuid(value: Any) -> UUID:
    if not isinstance(value, UUID | str):
        raise TypeError("a UUID is expected")
    return value if isinstance(value, UUID) else UUID(value.strip())


def as_ipv4(value: Any) -> IPv4Address:
    if isinstance(value, IPv4Address):
        return value
    return IPv4Address(value.strip() if isinstance(value, str) else value)


def as_ipv6(value: Any) -> IPv6Address:
    if isinstance(value, str):
        value = IPv6Address(value.strip()) if ":" in value else as_ipv4(value)
    if isinstance(value, IPv4Address):
        return IPv6Address(f"::ffff:{value}")
    address = value if isinstance(value, IPv6Address) else IPv6Address(value)
    if address.scope_id:
        raise ValueError("its scope would be lost")
    return address


def _look_up(table: dict[Any, int], refusal: str, value: Any) -> int:
    if value not in table:
        raise ValueError(refusal)
    return table[value]


def _whole_number(value: Any) -> int:
    if hasattr(value, "__index__"):
        return operator.index(value)
    if isinstance(value, Decimal):
        return _decimal_units(0, 10**_MOST_DIGITS, value)
    if not isinstance(value, Real):
        raise TypeError("an integer is expected")
    whole = operator.index(math.floor(value))
    if whole != value:
        raise ValueError("it would lose precision")
    return whole


def _decimal_units(scale: int, limit: int, value: Any) -> int:
    number = _as_decimal(value)
    if not number:
        return 0
    # Also keeps a huge exponent from becoming a huge integer.
    if not number.is_finite() or number.adjusted() > _MOST_DIGITS:
        raise OverflowError
    if number.adjusted() < -scale:
        raise ValueError("it would lose precision")
    numerator, denominator = number.as_integer_ratio()
    units, rest = divmod(numerator * 10**scale, denominator)
    if rest:
        raise ValueError("it would lose precision")
    if abs(units) >= limit:
        raise OverflowError
    return int(units)


def _as_decimal(value: Any) -> Decimal:
    if isinstance(value, Decimal):
        return value
    if hasattr(value, "__index__"):
        return Decimal(operator.index(value))
    if not isinstance(value, str | Real):
        raise TypeError("a number is expected")
    try:
        # A float stands for the shortest digits that mean it: 0.1 for 0.1.
        return Decimal(str(value))
    except InvalidOperation:
        raise ValueError("it is not a decimal number") from None


def _check_calendar(type_: Type, integers: list[int]) -> None:
    """These types are wider than the range that the server can show."""
    per_second = 10**type_.scale
    if type_.kind == Kind.DATE32:
        allowed = _CALENDAR_DAYS
    elif type_.kind == Kind.DATETIME64:
        allowed = range(_CALENDAR_DAYS.start * 86400 * per_second, _CALENDAR_DAYS.stop * 86400 * per_second)
    elif type_.kind in (Kind.TIME, Kind.TIME64):
        allowed = range(1 - _CLOCK_SECONDS * per_second, _CLOCK_SECONDS * per_second)
    else:
        return
    if integers and (min(integers) < allowed.start or max(integers) >= allowed.stop):
        raise OverflowError


def _pack_integers(type_: Type, values: Sequence[Any]) -> bytes:
    if code := type_.integer_code:
        return array(code, values).tobytes()
    width, signed = type_.width, type_.signed
    return b"".join([operator.index(value).to_bytes(width, "little", signed=signed) for value in values])


def _pack_floats(type_: Type, values: Sequence[Any]) -> bytes:
    """A fraction takes the nearest value that the type has. An integer must be exact."""
    plain = set(map(type, values)) <= {float}
    floats = values if plain else list(map(_as_float, values))
    data = (
        array("d", floats).tobytes()
        if type_.kind == Kind.FLOAT64
        else struct.pack(f"<{len(floats)}f", *floats)
    )
    if type_.kind == Kind.BFLOAT16:
        data = array("I", map(_round_to_upper_half, array("I", data))).tobytes()
    if not plain or type_.kind != Kind.FLOAT64:
        stored = array("d" if type_.kind == Kind.FLOAT64 else "f", data)
        for value, kept in zip(values, stored, strict=True):
            if hasattr(value, "__index__") and operator.index(value) != kept:
                raise ValueError("it would lose precision")
            if kept in (0, math.inf, -math.inf) and kept != value:
                raise OverflowError
    return array("H", data)[1::2].tobytes() if type_.kind == Kind.BFLOAT16 else data


def _as_float(value: Any) -> float:
    if not isinstance(value, Real | Decimal):
        raise TypeError("a number is expected")
    return float(value)


def _round_to_upper_half(bits: int) -> int:
    is_nan = bits & 0x7FFFFFFF > 0x7F800000
    return (bits | 0x400000 if is_nan else bits + 0x7FFF + (bits >> 16 & 1)) & 0xFFFF0000
