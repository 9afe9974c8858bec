"""NumPy's arrays and scalars, both ways."""

import operator
from collections.abc import Callable, Mapping
from ctypes import c_void_p
from typing import TYPE_CHECKING, Any

import numpy

from chnative import _abi, _builder
from chnative._abi import Kind, Layout, Unit, lib
from chnative._calls import Function, Handle, call
from chnative._host import Duration, Moment
from chnative._rows import named_row_class
from chnative._types import DATES, DATETIMES, DURATIONS, INTEGERS, Type, column_type

if TYPE_CHECKING:
    from chnative._block import Column

_PLAIN = {Kind.BOOL: "?", Kind.FLOAT32: "f4", Kind.FLOAT64: "f8"}
_UNITS = {
    "ns": Unit.NANOSECOND,
    "us": Unit.MICROSECOND,
    "ms": Unit.MILLISECOND,
    "s": Unit.SECOND,
    "m": Unit.MINUTE,
    "h": Unit.HOUR,
    "D": Unit.DAY,
    "W": Unit.WEEK,
    "M": Unit.MONTH,
    "Y": Unit.YEAR,
}
_UNIT_CODES = {unit: code for code, unit in _UNITS.items() if unit < Unit.MONTH}
_SCALE_CODES = ("s", "100ms", "10ms", "ms", "100us", "10us", "us", "100ns", "10ns", "ns")
_NUMBER_NAMES = {"i": "Int", "u": "UInt", "f": "Float"}
# A datetime64 has no zone. On its dtype, this says that it counts from 1970 in UTC.
_IN_UTC = {"time_zone": "UTC"}
_NOT_A_TIME = -(2**63)


class _Memory:
    """The base of an array, which holds on to the block."""

    def __init__(self, owner: object, address: int, size: int) -> None:
        self.owner = owner
        self.__array_interface__ = {"version": 3, "data": (address, True), "shape": (size,), "typestr": "|u1"}


def to_numpy(column: "Column") -> Any:
    values, nulls = values_and_nulls(column)
    if values is None:
        return objects([column])
    if nulls is None:
        return values
    return numpy.ma.masked_array(values, nulls.repeat(values[:1].size).reshape(values.shape))


def values_and_nulls(column: "Column") -> tuple[Any, Any]:
    """The values are None if NumPy has no type for them, and the nulls if the column is not Nullable."""
    pointer, owner = column._pointer, column._block
    if lib.chn_column_layout(pointer) != Layout.NULLABLE:
        return _fixed(pointer, owner), None
    nulls = _bytes(owner, len(column), lib.chn_column_nulls, pointer) != 0
    return _fixed(lib.chn_column_child(pointer, 0), owner), nulls


def to_plain_array(column: "Column", dtype: Any, copy: bool | None) -> Any:
    """`numpy.asarray` would drop a mask, and show what lies under the NULLs."""
    array, nulls = values_and_nulls(column)
    if array is None or nulls is not None:
        array = objects([column])
    converted = array.astype(array.dtype if dtype is None else dtype, copy=bool(copy))
    if copy is False and converted.flags.writeable:
        raise ValueError("NumPy cannot have this column without a copy")
    return converted


def join(arrays: list[Any]) -> Any:
    if len(arrays) == 1:
        return arrays[0]
    if isinstance(arrays[0], numpy.ma.MaskedArray):
        masks = numpy.concatenate([numpy.ma.getmaskarray(array) for array in arrays])
        return numpy.ma.masked_array(join([array.data for array in arrays]), masks)
    joined = numpy.concatenate(arrays)
    return joined.view(arrays[0].dtype) if arrays[0].dtype.metadata else joined


def objects(columns: "list[Column]") -> Any:
    arrays = [numpy.fromiter(column, object, len(column)) for column in columns]
    return join(arrays)


def _bytes(owner: object, size: int, accessor: Function, *arguments: int) -> Any:
    address = c_void_p()
    call(accessor, *arguments, address)
    return numpy.asarray(_Memory(owner, address.value, size)) if address.value else numpy.empty(0, "u1")


def _fixed(column: int, owner: object) -> Any:
    if lib.chn_column_layout(column) != Layout.FIXED:
        return None
    rows, width, type_ = lib.chn_column_rows(column), lib.chn_column_width(column), column_type(column)
    data = _bytes(owner, rows * width, lib.chn_column_values, column, width)
    if type_.kind == Kind.QBIT:
        return _typed(type_.children[0], data).reshape(rows, type_.dimension)
    return _typed(type_, data)


def _typed(type_: Type, data: Any) -> Any:
    kind, code = type_.kind, f"{'i' if type_.signed else 'u'}{type_.width}"
    if kind in _PLAIN:
        return data.view(_PLAIN[kind])
    if kind == Kind.FIXED_STRING:
        return data.view(f"S{type_.width}")
    if kind == Kind.BFLOAT16:
        return (data.view("u2").astype("u4") << 16).view("f4")
    if kind in DATES:
        return data.view(code).astype("M8[D]")
    if kind == Kind.INTERVAL:
        unit = _UNIT_CODES.get(type_.interval_unit)
        return data.view(f"m8[{unit}]" if unit else code)
    if kind in DATETIMES | DURATIONS:
        ticks, unit = data.view(code).astype("i8", copy=False), _SCALE_CODES[type_.scale]
        return ticks.view(
            numpy.dtype(f"M8[{unit}]", metadata=_IN_UTC) if kind in DATETIMES else f"m8[{unit}]"
        )
    return data.view(code) if kind in INTEGERS and type_.width <= 8 else None


def adapter_for(cls: type[Any]) -> Callable[[Any], Any] | None:
    """What turns a value of one of NumPy's classes into Python's."""
    if issubclass(cls, numpy.ndarray):
        return to_values
    if issubclass(cls, numpy.datetime64 | numpy.timedelta64 | numpy.void):
        return lambda value: to_values(numpy.asarray(value))
    if issubclass(cls, numpy.floating):
        return float
    return operator.methodcaller("item") if issubclass(cls, numpy.generic) else None


def to_values(array: Any) -> Any:
    """Like `tolist`, which would make bare integers of fine times."""
    if array.dtype.names is None and array.dtype.kind not in "Mm":
        return array.tolist()
    if array.ndim != 1:
        return list(map(to_values, array)) if array.ndim else to_values(array.reshape(1))[0]
    if array.dtype.names is not None:
        fields = [to_values(array[name]) for name in array.dtype.names]
        return list(map(named_row_class(array.dtype.names), zip(*fields, strict=True)))
    return _times(array)


def _times(array: Any) -> list[Any]:
    code, step = numpy.datetime_data(array.dtype)
    ticks = numpy.ma.getdata(array).astype("i8")
    ticks[numpy.ma.getmaskarray(array)] = _NOT_A_TIME
    if code not in _UNITS and (ticks != _NOT_A_TIME).any():
        raise ValueError(f"the unit of {array.dtype} is not one that ClickHouse has")
    unit = _UNITS.get(code, 0)
    if array.dtype.kind == "m":
        return [None if tick == _NOT_A_TIME else Duration(tick * step, unit) for tick in ticks.tolist()]
    offset = 0 if array.dtype.metadata == _IN_UTC else _abi.NO_ZONE
    return [None if tick == _NOT_A_TIME else Moment(tick * step, unit, 0, offset) for tick in ticks.tolist()]


def holds_numbers(array: Any) -> bool:
    """Whether it is one that `to_block` takes."""
    if not isinstance(array, numpy.ndarray) or array.ndim != 1 or not array.dtype.isnative:
        return False
    return array.dtype.kind in "biu" or array.dtype.char in "fd"


def to_block(arrays: Mapping[str, Any]) -> Handle:
    """With the arrays' own types."""
    builder = _builder.new_builder(None, ((name, _type_name(array)) for name, array in arrays.items()))
    for place, array in enumerate(arrays.values()):
        slot = lib.chn_builder_slot(builder, place)
        if isinstance(array, numpy.ma.MaskedArray):
            _set_values(slot, numpy.ma.getmaskarray(array))
            slot = lib.chn_slot_child(slot, 0)
        _set_values(slot, numpy.ma.getdata(array))
    return _builder.finish(builder)


def _type_name(array: Any) -> str:
    name = "Bool" if array.dtype.kind == "b" else f"{_NUMBER_NAMES[array.dtype.kind]}{8 * array.itemsize}"
    return f"Nullable({name})" if isinstance(array, numpy.ma.MaskedArray) else name


def _set_values(slot: int, array: Any) -> None:
    dense = numpy.ascontiguousarray(array)
    call(lib.chn_slot_set_values, slot, dense.ctypes.data, len(dense), dense.itemsize, None, None)
