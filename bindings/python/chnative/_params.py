"""Python values for the placeholders `{name:Type}`, which the server fills in."""

import re
from collections.abc import Iterator, Mapping
from datetime import date
from typing import Any

from chnative import _abi, _scalars, _times
from chnative._abi import Kind
from chnative._calls import to_bytes
from chnative._encode import Encoder, elements_of, json_text, map_pairs, tuple_elements, unwrap
from chnative._infer import infer_type
from chnative._types import DATES, DATETIMES, ENUMS, FLOATS, INTEGERS, Type, parse_type
from chnative.errors import DataError, Error

# What is not code in SQL: strings, quoted names and comments. One that is never closed runs to the end.
NOT_CODE = r"""'(?:[^'\\]|\\.)*'?|"(?:[^"\\]|\\.)*"?|`(?:[^`\\]|\\.)*`?|--[^\n]*|/\*.*?(?:\*/|\Z)"""
_PLACEHOLDER = re.compile(rf"{NOT_CODE}|\{{\s*(\w+)\s*:((?:[^{{}}']|'(?:[^'\\]|\\.)*')*)\}}", re.DOTALL)
_CHECKER = Encoder()
_UNQUOTED = INTEGERS | FLOATS | {Kind.BOOL, Kind.DECIMAL, Kind.INTERVAL}
_CONTAINERS = {Kind.ARRAY, Kind.QBIT, Kind.TUPLE, Kind.MAP}


def placeholders(sql: str) -> dict[str, list[str]]:
    """The types that each name is given."""
    declared: dict[str, list[str]] = {}
    for name, type_name in _PLACEHOLDER.findall(sql):
        if name:
            declared.setdefault(name, []).append(type_name.strip())
    return declared


def parameters(sql: str, values: Mapping[str, Any]) -> Iterator[tuple[str, int, bytes]]:
    """The name, kind and text of each. The server would wrap a number that is too large, so this checks."""
    declared = placeholders(sql)
    for name, value in values.items():
        try:
            forms = [_parameter(type_name, value) for type_name in dict.fromkeys(declared.get(name, [""]))]
        except (*_scalars.REFUSALS, RecursionError) as error:
            raise DataError(f"parameter {name!r}: {str(error) or 'it is out of range'}") from None
        yield name, *forms[0]


def _parameter(type_name: str, value: Any) -> tuple[int, bytes]:
    if type_name == "Identifier":
        return _abi.PARAM_IDENTIFIER, to_bytes(value)
    type_ = _known_type(type_name) or parse_type(infer_type(value, documents=False))
    value = unwrap(value)
    plain = _narrow(type_, value)
    # Text is the server's to read.
    if isinstance(value, str) and plain.kind not in (Kind.FIXED_STRING, *INTEGERS):
        return _abi.PARAM_TEXT if plain.kind in _CONTAINERS else _abi.PARAM_STRING, to_bytes(value)
    if isinstance(value, str) and plain.kind in INTEGERS:
        value = int(value)
    if _CHECKER.refusal(type_, [value]) is not None:
        raise ValueError(_CHECKER.explain(type_, value))
    if value is None:
        return _abi.PARAM_NULL, b""
    if plain.kind in _CONTAINERS:
        if type_.kind == Kind.DYNAMIC:
            raise ValueError(f"the server would make a String of it: declare it as {plain.name}, not Dynamic")
        return _abi.PARAM_TEXT, _literal(plain, value)
    return _abi.PARAM_STRING, _scalar_text(plain, value)


def _known_type(name: str) -> Type | None:
    """The server has the last word on a type that the library does not know."""
    try:
        return parse_type(name) if name else None
    except Error:
        return None


def _narrow(type_: Type, value: Any) -> Type:
    while value is not None:
        if type_.kind in (Kind.NULLABLE, Kind.LOW_CARDINALITY):
            type_ = type_.children[0]
        elif type_.kind == Kind.VARIANT:
            type_ = type_.children[_CHECKER.alternative(type_, value)[0]]
        elif type_.kind == Kind.DYNAMIC:
            type_ = parse_type(infer_type(value, documents=False))
        else:
            break
    return type_


def _literal(type_: Type, value: Any) -> bytes:
    if value is None:
        return b"NULL"
    type_, value = _narrow(type_, value), unwrap(value)
    if type_.kind == Kind.MAP:
        keys, values = type_.children[0].children
        return b"{%b}" % b",".join(
            _literal(keys, k) + b":" + _literal(values, v) for k, v in map_pairs(value)
        )
    if type_.kind == Kind.TUPLE:
        return b"(%b)" % b",".join(map(_literal, type_.children, tuple_elements(type_, value)))
    if type_.kind in _CONTAINERS:
        return b"[%b]" % b",".join(_literal(type_.children[0], element) for element in elements_of(value))
    text = _scalar_text(type_, value)
    return text if type_.kind in _UNQUOTED else b"'%b'" % text.replace(b"\\", b"\\\\").replace(b"'", b"\\'")


def _scalar_text(type_: Type, value: Any) -> bytes:
    if type_.kind in (Kind.STRING, Kind.FIXED_STRING, Kind.AGGREGATE_FUNCTION):
        return _scalars.string_bytes(value)
    return to_bytes(json_text(value) if type_.kind == Kind.JSON else _plain_text(type_, value))


def _plain_text(type_: Type, value: Any) -> str:
    kind = type_.kind
    if kind in FLOATS:
        return repr(float(value))
    if kind == Kind.UUID:
        return str(_scalars.as_uuid(value))
    if kind in (Kind.IPV4, Kind.IPV6):
        return str(_scalars.as_ipv4(value) if kind == Kind.IPV4 else _scalars.as_ipv6(value))
    if kind in DATETIMES and not type_.time_zone:
        found = _times.as_datetime(value)
        if found and found[0].utcoffset() is None:
            # Only the server knows which zone the query will run in.
            fraction = f"{found[0].microsecond:06}{found[1]:03}"[: type_.scale]
            return f"{found[0].isoformat(' ', 'seconds')}.{fraction}".removesuffix(".")

    stored = _scalars.integer_maker(type_, "")(value)
    whole, part = divmod(abs(stored), 10**type_.scale)
    sign, fraction = "-" if stored < 0 else "", f".{part:0{type_.scale}}" if type_.scale else ""
    if kind in ENUMS:
        return type_.labels[stored]
    if kind in DATES:
        return date.fromordinal(stored + _times.EPOCH_DAY).isoformat()
    if kind in DATETIMES:
        # A Unix time is exact even when the clocks go back, but the server drops the sign of -0.5.
        if sign and not whole:
            raise ValueError("the server misreads a time in the last second before 1970")
        return f"{sign}{whole:010}{fraction}"
    if kind in (Kind.TIME, Kind.TIME64):
        return f"{sign}{whole // 3600:02}:{whole // 60 % 60:02}:{whole % 60:02}{fraction}"
    return f"{sign}{whole}{fraction}"
