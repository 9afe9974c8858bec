"""The ClickHouse type that suits a Python value, where nothing else names one."""

import operator
import re
from collections.abc import Collection, Mapping
from datetime import date, datetime, time, timedelta
from decimal import Decimal
from ipaddress import IPv4Address, IPv6Address
from numbers import Real
from typing import Any
from uuid import UUID

from chnative.values import Typed

_NULL = "Nullable(Nothing)"
_ZONE_NAME = re.compile(r"[\w/+-]+")
_INTEGER_RANGES = {
    name: range(-(2 ** (bits - 1)), 2 ** (bits - 1)) if name.startswith("Int") else range(2**bits)
    for bits in (64, 128, 256)
    for name in (f"Int{bits}", f"UInt{bits}")
}
_BY_CLASS: dict[Any, str] = {
    str | bytes | bytearray | memoryview: "String",
    Real: "Float64",
    date: "Date32",
    UUID: "UUID",
    IPv4Address: "IPv4",
    IPv6Address: "IPv6",
}


def infer_type(value: Any, *, documents: bool) -> str:
    """With `documents`, a dict with str keys is a JSON, and otherwise a Map."""
    if value is None:
        return _NULL
    if isinstance(value, Typed):
        return value.type
    if isinstance(value, bool):
        return "Bool"
    if hasattr(value, "__index__") and not isinstance(value, Collection):
        return _integer_type([operator.index(value)])
    if isinstance(value, Decimal):
        return _decimal_type([value])
    if isinstance(value, datetime):
        scale = 9 if getattr(value, "nanosecond", 0) else 6
        if value.utcoffset() is None:
            return f"DateTime64({scale})"
        zone = _ZONE_NAME.fullmatch(getattr(value.tzinfo, "key", None) or "")
        return f"DateTime64({scale}, '{zone[0] if zone else 'UTC'}')"
    if isinstance(value, timedelta | time):
        return "Time64(9)" if getattr(value, "nanoseconds", 0) else "Time64(6)"
    for cls, name in _BY_CLASS.items():
        if isinstance(value, cls):
            return name
    if isinstance(value, tuple):
        return f"Tuple({', '.join(infer_type(element, documents=documents) for element in value)})"
    if isinstance(value, Mapping):
        if documents and all(isinstance(key, str) for key in value):
            return "JSON"
        return f"Map({_common_type(value.keys(), documents)}, {_common_type(value.values(), documents)})"
    if isinstance(value, Collection):
        return f"Array({_common_type(value, documents)})"
    raise TypeError(f"no type suits a {type(value).__name__}")


def _common_type(values: Collection[Any], documents: bool) -> str:
    present = [value for value in values if value is not None]
    classes = set(map(type, present))
    if not classes:
        return _NULL if len(values) else "Nothing"
    if classes == {int}:
        name = _integer_type(present)
    elif classes == {Decimal}:
        name = _decimal_type(present)
    elif classes == {list} and len(present) == len(values):
        name = f"Array({_common_type([element for value in present for element in value], documents)})"
    else:
        name, *others = {infer_type(value, documents=documents) for value in present}
        if others:
            return "Float64" if classes == {int, float} and not documents else "Dynamic"
    if len(present) == len(values):
        return name
    return "Dynamic" if name.startswith(("Array", "Map", "Tuple")) else f"Nullable({name})"


def _integer_type(values: list[int]) -> str:
    lowest, highest = min(values), max(values)
    for name, allowed in _INTEGER_RANGES.items():
        if lowest in allowed and highest in allowed:
            return name
    raise OverflowError


def _decimal_type(values: list[Decimal]) -> str:
    if not all(value.is_finite() for value in values):
        raise OverflowError
    scale = max(0, *(-int(value.as_tuple().exponent) for value in values))
    digits = max(0, *(value.adjusted() + 1 for value in values)) + scale
    if digits > 76:
        raise OverflowError
    return f"Decimal({38 if digits <= 38 else 76}, {scale})"
