"""Columns as NumPy arrays. Only this module needs NumPy."""

from collections.abc import Callable
from typing import Any

import numpy

from chnative._abi import Kind, Layout, lib
from chnative._decode import buffer_address
from chnative._types import DATES, DATETIMES, DURATIONS, INTEGERS, Type, column_type

_PLAIN = {Kind.BOOL: "?", Kind.FLOAT32: "f4", Kind.FLOAT64: "f8"}
_UNITS = {10**9: "s", 10**6: "ms", 10**3: "us", 1: "ns"}


class _Memory:
    """The base of an array, which holds on to the block."""

    def __init__(self, owner: object, address: int, size: int) -> None:
        self.owner = owner
        self.__array_interface__ = {"version": 3, "data": (address, True), "shape": (size,), "typestr": "|u1"}


def to_numpy(column: int, owner: object, to_list: Callable[[], list[Any]]) -> Any:
    rows = lib.chn_column_rows(column)
    nullable = lib.chn_column_layout(column) == Layout.NULLABLE
    values = _fixed(lib.chn_column_child(column, 0) if nullable else column, owner)
    if values is None:
        return _objects(to_list())
    if not nullable:
        return values
    nulls = numpy.asarray(_Memory(owner, buffer_address(lib.chn_column_nulls, column), rows)) != 0
    return numpy.ma.masked_array(values, nulls.repeat(values[:1].size).reshape(values.shape))


def to_plain_array(array: Any, to_list: Callable[[], list[Any]], dtype: Any, copy: bool | None) -> Any:
    """`numpy.asarray` would drop a mask, and show what lies under the NULLs."""
    if isinstance(array, numpy.ma.MaskedArray):
        array = _objects(to_list())
    converted = array.astype(array.dtype if dtype is None else dtype, copy=bool(copy))
    if copy is False and converted.flags.writeable:
        raise ValueError("NumPy cannot have this column without a copy")
    return converted


def join(arrays: list[Any]) -> Any:
    if len(arrays) == 1:
        return arrays[0]
    masked = isinstance(arrays[0], numpy.ma.MaskedArray)
    concatenate: Any = numpy.ma.concatenate if masked else numpy.concatenate
    return concatenate(arrays)


def _objects(values: list[Any]) -> Any:
    return numpy.fromiter(values, object, len(values))


def _fixed(column: int, owner: object) -> Any:
    if lib.chn_column_layout(column) != Layout.FIXED:
        return None
    rows, width, type_ = lib.chn_column_rows(column), lib.chn_column_width(column), column_type(column)
    data = numpy.asarray(_Memory(owner, buffer_address(lib.chn_column_values, column, width), rows * width))
    if type_.kind == Kind.QBIT:
        return _typed(type_.children[0], data).reshape(rows, type_.dimension)
    return _typed(type_, data)


def _typed(type_: Type, data: Any) -> Any:
    kind, code = type_.kind, type_.integer_code
    if kind in _PLAIN:
        return data.view(_PLAIN[kind])
    if kind == Kind.FIXED_STRING:
        return data.view(f"S{type_.width}")
    if kind == Kind.BFLOAT16:
        return (data.view("u2").astype("u4") << 16).view("f4")
    if kind in DATES:
        return data.view(code).astype("M8[D]")
    if kind in DATETIMES | DURATIONS and type_.tick:
        size = next(size for size in _UNITS if type_.tick % size == 0)
        unit = f"{type_.tick // size}{_UNITS[size]}"
        return data.view(code).astype("i8", copy=False).view(f"{'M' if kind in DATETIMES else 'm'}8[{unit}]")
    if code and (kind in INTEGERS or kind == Kind.INTERVAL):
        return data.view(code)
    return None
