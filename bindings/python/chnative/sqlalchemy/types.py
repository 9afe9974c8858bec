"""ClickHouse's column types. `of` makes any of them from its name, which the library checks."""

from __future__ import annotations

from collections.abc import Callable, Mapping
from typing import Any

from sqlalchemy import types

from chnative import _types
from chnative._abi import QUOTE_IDENTIFIER, Kind
from chnative._builder import quote


class Native:
    """A type that is written as `spelling`. Its values are the package's own, and pass through."""

    def __init__(self, spelling: str) -> None:
        self.spelling = spelling
        super().__init__(**self._arguments(_types.parse_type(spelling).plain))

    def _arguments(self, _plain: _types.Type) -> dict[str, Any]:
        return {}

    def adapt(self, *_: Any, **__: Any) -> Any:
        return type(self)(self.spelling)

    def bind_processor(self, *_: Any, **__: Any) -> None:
        return None

    def result_processor(self, *_: Any, **__: Any) -> None:
        return None

    def __repr__(self) -> str:
        return f"of({self.spelling!r})"


class NativeInteger(Native, types.BigInteger):
    pass


class NativeFloat(Native, types.Double[float]):
    pass


class NativeDecimal(Native, types.Numeric[Any]):
    def _arguments(self, plain: _types.Type) -> dict[str, Any]:
        return {"precision": plain.precision, "scale": plain.scale}


class NativeBool(Native, types.Boolean):
    pass


class NativeString(Native, types.String):
    pass


class NativeDate(Native, types.Date):
    pass


class NativeDateTime(Native, types.DateTime):
    def _arguments(self, _plain: _types.Type) -> dict[str, Any]:
        return {"timezone": True}


class NativeUuid(Native, types.Uuid[Any]):
    pass


class NativeArray(Native, types.ARRAY[Any]):
    def _arguments(self, plain: _types.Type) -> dict[str, Any]:
        element = plain.children[0]
        # SQLAlchemy refuses an ARRAY of ARRAY.
        return {"item_type": (NativeOther if element.kind == Kind.ARRAY else of)(element.name)}


class NativeOther(Native, types.TypeEngine[Any]):
    hashable = False


_CLASSES: dict[Kind, Callable[[str], types.TypeEngine[Any]]] = {
    **dict.fromkeys(_types.INTEGERS, NativeInteger),
    **dict.fromkeys(_types.FLOATS, NativeFloat),
    **dict.fromkeys((Kind.STRING, *_types.ENUMS), NativeString),
    **dict.fromkeys(_types.DATES, NativeDate),
    **dict.fromkeys(_types.DATETIMES, NativeDateTime),
    Kind.DECIMAL: NativeDecimal,
    Kind.BOOL: NativeBool,
    Kind.UUID: NativeUuid,
    Kind.ARRAY: NativeArray,
}


def of(name: str) -> types.TypeEngine[Any]:
    parsed = _types.parse_type(name)
    return _CLASSES.get(parsed.plain.kind, NativeOther)(parsed.name)


def _composed(name: str, *parts: Any) -> types.TypeEngine[Any]:
    spellings = (part.spelling if isinstance(part, Native) else str(part) for part in parts)
    return of(f"{name}({', '.join(spellings)})")


Int8, Int16, Int32, Int64, Int128, Int256 = (of(f"Int{8 << size}") for size in range(6))
UInt8, UInt16, UInt32, UInt64, UInt128, UInt256 = (of(f"UInt{8 << size}") for size in range(6))
Float32, Float64, Bool, String = map(of, ("Float32", "Float64", "Bool", "String"))
Date, Date32, UUID, IPv4, IPv6 = map(of, ("Date", "Date32", "UUID", "IPv4", "IPv6"))
JSON, Dynamic = map(of, ("JSON", "Dynamic"))


def Decimal(precision: int, scale: int) -> types.TypeEngine[Any]:
    return _composed("Decimal", precision, scale)


def FixedString(size: int) -> types.TypeEngine[Any]:
    return _composed("FixedString", size)


def DateTime(zone: str | None = None) -> types.TypeEngine[Any]:
    return _composed("DateTime", quote(zone)) if zone else of("DateTime")


def DateTime64(scale: int = 3, zone: str | None = None) -> types.TypeEngine[Any]:
    return _composed("DateTime64", scale, *([quote(zone)] if zone else []))


def Enum(values: Mapping[str, int]) -> types.TypeEngine[Any]:
    name = "Enum8" if all(-128 <= value < 128 for value in values.values()) else "Enum16"
    return _composed(name, *(f"{quote(label)} = {value:d}" for label, value in values.items()))


def Nullable(inner: Any) -> types.TypeEngine[Any]:
    return _composed("Nullable", inner)


def LowCardinality(inner: Any) -> types.TypeEngine[Any]:
    return _composed("LowCardinality", inner)


def Array(element: Any) -> types.TypeEngine[Any]:
    return _composed("Array", element)


def Map(key: Any, value: Any) -> types.TypeEngine[Any]:
    return _composed("Map", key, value)


def Tuple(*elements: Any, **named: Any) -> types.TypeEngine[Any]:
    return _composed(
        "Tuple",
        *elements,
        *(f"{quote(name, QUOTE_IDENTIFIER)} {part.spelling}" for name, part in named.items()),
    )


def Variant(*choices: Any) -> types.TypeEngine[Any]:
    return _composed("Variant", *choices)
