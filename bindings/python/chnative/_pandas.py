"""Blocks as a pandas DataFrame. pyarrow makes strings quicker, and is not needed."""

from collections.abc import Sequence
from typing import Any

import numpy
import pandas

from chnative import _numpy
from chnative._abi import Kind, lib
from chnative._block import Block, Column, Reading
from chnative._calls import get_text
from chnative._host import find_zone
from chnative._options import Options
from chnative._types import DATETIMES, ENUMS
from chnative.errors import DataError

_UNITS = ("s", "ms", "us", "ns")


def to_pandas(blocks: Sequence[Block]) -> Any:
    columns = zip(*(block.columns for block in blocks), strict=True)
    frame = pandas.DataFrame({place: _series(list(parts)) for place, parts in enumerate(columns)}, copy=False)
    frame.columns = pandas.Index(blocks[0].names)
    return frame


def _series(parts: list[Column]) -> Any:
    kind = parts[0]._type.plain.kind
    series = _strings(parts) if kind == Kind.STRING or kind in ENUMS else _numbers(parts)
    return pandas.Series(_numpy.objects(parts), dtype=object, copy=False) if series is None else series


def _strings(parts: list[Column]) -> Any:
    """None unless pandas has a dtype for text, and these are all text."""
    dtype = pandas.api.types.pandas_dtype("str")
    if not isinstance(dtype, pandas.StringDtype) or parts[0]._reading.binary:
        return None
    if dtype.storage != "pyarrow":
        values = _numpy.objects(parts)
        return pandas.Series(values, dtype=dtype) if set(map(type, values)) <= {str, type(None)} else None
    import pyarrow

    try:
        plain = Reading(Options(None, {}))
        chunks = [pyarrow.record_batch(Block(part._alone()._handle, plain)).column(0) for part in parts]
    except DataError:
        return None
    texts = pyarrow.chunked_array([chunk.cast(pyarrow.large_string()) for chunk in chunks])
    return pandas.Series(texts, dtype=dtype)


def _numbers(parts: list[Column]) -> Any:
    """None unless NumPy has a type that holds them all."""
    type_ = parts[0]._type
    if type_.plain.kind in (Kind.FIXED_STRING, Kind.QBIT):
        return None
    if type_.kind == Kind.LOW_CARDINALITY:
        parts = [part._alone(type_.children[0].name).columns[0] for part in parts]
    arrays, masks = zip(*map(_numpy.values_and_nulls, parts), strict=True)
    if arrays[0] is None:
        return None
    # Always a copy, since a frame is expected to be writable.
    values = numpy.concatenate(arrays)
    nulls = None if masks[0] is None else numpy.concatenate(masks)
    if values.dtype.kind in "Mm":
        return _times(values, nulls, parts[0])
    if nulls is None:
        return pandas.Series(values, copy=False)
    masked = {"b": pandas.arrays.BooleanArray, "f": pandas.arrays.FloatingArray}
    return pandas.Series(masked.get(values.dtype.kind, pandas.arrays.IntegerArray)(values, nulls), copy=False)


def _times(values: Any, nulls: Any, first: Column) -> Any:
    if nulls is not None:
        values.view("i8")[nulls] = 0
    code, _ = numpy.datetime_data(values.dtype)
    unit = code if code in _UNITS else "s"
    # NumPy would wrap a time that the finer unit cannot hold, and takes the lowest integer for NaT.
    ticks, factor = (
        values.view("i8"),
        int(numpy.ones(1, values.dtype).astype(f"{values.dtype.kind}8[{unit}]").view("i8")[0]),
    )
    if len(ticks) and max(int(ticks.max()), -int(ticks.min())) * factor >= 2**63:
        return None
    ticks *= factor
    values = ticks.view(f"{values.dtype.kind}8[{unit}]")
    if nulls is not None:
        values[nulls] = "NaT"
    type_ = first._type.plain
    if type_.kind not in DATETIMES:
        return pandas.Series(values, copy=False)
    holder = first._pointer if nulls is None else lib.chn_column_child(first._pointer, 0)
    zone = get_text(lib.chn_column_time_zone, holder)
    return pandas.Series(ticks, dtype=pandas.DatetimeTZDtype(unit, find_zone(zone)), copy=False)
