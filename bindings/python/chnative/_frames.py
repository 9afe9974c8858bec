"""Data that comes as named columns, on its way into an insert."""

import importlib.util
import math
import sys
from abc import ABC, abstractmethod
from collections.abc import Iterable, Iterator, Mapping, Sequence, Sized
from itertools import chain
from typing import Any

from chnative import _builder
from chnative._arrow import ArrowSource, is_arrow
from chnative._block import InMemory
from chnative._calls import Handle
from chnative.errors import DataError
from chnative.values import Typed

# A frame is converted and sent in parts of this many rows, as the library does with an Arrow stream.
_PART_ROWS = 65_536
_TRUE_NAN = Typed("nan", "Float64")


class Frame(ABC):
    """Columns with types of their own are converted whole. Python objects go as a row's values do."""

    names: list[str]
    #: Whether its rows are all in memory, and so can be checked before any is sent.
    in_memory = True
    nan_is_missing = False

    def is_typed(self, name: str) -> bool:
        return True

    @abstractmethod
    def blocks(self, names: Sequence[str], header: Handle, first_row: int) -> Iterator[Handle]:
        """Of typed columns. `header` has just these, and the blocks may have its types or their own."""

    def values(self, name: str) -> Iterable[Any]:
        """Of a column that is not typed."""
        raise NotImplementedError


class _Blocks(Frame):
    def __init__(self, data: InMemory) -> None:
        self._data, self.names = data, data.names

    def blocks(self, names: Sequence[str], header: Handle, first_row: int) -> Iterator[Handle]:
        return (part._handle for part in self._data._parts())


class ArrowStream(Frame):
    def __init__(self, data: Any) -> None:
        self.source = ArrowSource(data)
        self.names, self.in_memory = self.source.names, self.source.stream is None

    def blocks(self, names: Sequence[str], header: Handle, first_row: int) -> Iterator[Handle]:
        return self.source.blocks(header if len(names) == len(self.names) else None, first_row)


def _table_blocks(table: Any, header: Handle, first_row: int) -> Iterator[Handle]:
    """Of a pyarrow or Polars table."""
    for start in range(0, len(table), _PART_ROWS):
        yield from ArrowSource(table.slice(start, _PART_ROWS)).blocks(header, first_row + start)


class _ArrowTable(Frame):
    def __init__(self, table: Any) -> None:
        self._table, self.names = table, ArrowSource(table.slice(0, 0)).names

    def blocks(self, names: Sequence[str], header: Handle, first_row: int) -> Iterator[Handle]:
        if len(names) == len(self.names):
            return _table_blocks(self._table, header, first_row)
        return _table_blocks(self._table.select(list(names)), header, first_row)


class _Polars(Frame):
    def __init__(self, frame: Any) -> None:
        self._frame, self.names = frame, frame.columns

    def is_typed(self, name: str) -> bool:
        # Arrow has no form for these.
        return not any(word in str(self._frame[name].dtype) for word in ("Object", "Int128"))

    def blocks(self, names: Sequence[str], header: Handle, first_row: int) -> Iterator[Handle]:
        return _table_blocks(self._frame[list(names)], header, first_row)

    def values(self, name: str) -> Iterable[Any]:
        values: Iterable[Any] = self._frame[name]
        return iter(values)


class _Pandas(Frame):
    """An index with a name is a column too."""

    nan_is_missing = True

    def __init__(self, frame: Any) -> None:
        levels = [name for name in frame.index.names if name is not None and name not in frame.columns]
        frame = frame.reset_index(levels) if levels else frame
        self.names = list(map(str, frame.columns))
        self._frame = frame if self.names == list(frame.columns) else frame.set_axis(self.names, axis=1)
        self._dtypes = dict(zip(self.names, frame.dtypes, strict=True))
        self._has_pyarrow = (
            sys.modules.get("pyarrow") is not None or importlib.util.find_spec("pyarrow") is not None
        )

    def is_typed(self, name: str) -> bool:
        dtype = self._dtypes[name]
        dtype = dtype.categories.dtype if dtype.name == "category" else dtype
        is_plain = not dtype.name.startswith(("object", "complex", "Sparse"))
        return self._has_pyarrow and is_plain and not self._has_true_nan(name)

    def blocks(self, names: Sequence[str], header: Handle, first_row: int) -> Iterator[Handle]:
        import pyarrow

        table = pyarrow.Table.from_pandas(self._frame, preserve_index=False, columns=list(names), nthreads=1)
        return _table_blocks(table, header, first_row)

    def values(self, name: str) -> Iterable[Any]:
        series = self._frame[name]
        if self._has_true_nan(name):
            return (
                _TRUE_NAN if isinstance(value, float) and math.isnan(value) else value
                for value in series.tolist()
            )
        values: Iterable[Any] = series.to_numpy() if series.dtype == object else series
        return iter(values)

    def _has_true_nan(self, name: str) -> bool:
        """A dtype that has NA can hold a NaN that is not a missing value."""
        dtype = self._dtypes[name]
        if dtype.kind != "f" or getattr(dtype, "na_value", None) is not sys.modules["pandas"].NA:
            return False
        return bool(sys.modules["numpy"].isnan(self._frame[name].to_numpy(float, na_value=0)).any())


class _Columns(Frame):
    def __init__(self, columns: Mapping[str, Any]) -> None:
        for name, values in columns.items():
            if isinstance(values, str | bytes | Mapping) or not isinstance(values, Sized):
                raise DataError(f"column {name!r} is not a list of values; put a single row in a list")
        lengths = {name: len(values) for name, values in columns.items()}
        if len(set(lengths.values())) > 1:
            raise DataError(f"the columns differ in length: {lengths}")
        self._columns, self.names = columns, list(columns)
        self._starts = range(0, max(lengths.values(), default=0), _PART_ROWS)

    def is_typed(self, name: str) -> bool:
        if not is_instance(self._columns[name], "numpy", "ndarray"):
            return False
        from chnative._numpy import holds_numbers

        return holds_numbers(self._columns[name])

    def blocks(self, names: Sequence[str], header: Handle, first_row: int) -> Iterator[Handle]:
        from chnative._numpy import to_block

        for start in self._starts:
            yield to_block({name: self._columns[name][start : start + _PART_ROWS] for name in names})

    def values(self, name: str) -> Iterable[Any]:
        values = self._columns[name]
        return array_values(values) if is_instance(values, "numpy", "ndarray") else iter(values)


def array_values(array: Any) -> Iterator[Any]:
    """A NumPy array's elements, converted a few at a time."""
    from chnative._numpy import to_values

    step = max(1, 4096 * len(array) // max(1, array.size))
    return chain.from_iterable(to_values(array[start : start + step]) for start in range(0, len(array), step))


def is_instance(value: Any, library: str, name: str) -> bool:
    """Without importing the library."""
    return isinstance(value, getattr(sys.modules.get(library), name, ()))


def as_frame(data: Any, *, takes_dict: bool) -> Frame | None:
    if isinstance(data, InMemory):
        return _Blocks(data)
    if is_instance(data, "pandas", "DataFrame"):
        return _Pandas(data)
    if is_instance(data, "polars", "DataFrame"):
        return _Polars(data)
    if is_instance(data, "pyarrow", "Table") or is_instance(data, "pyarrow", "RecordBatch"):
        return _ArrowTable(data)
    if is_arrow(data) and not is_instance(data, "pandas", "Series"):
        return ArrowStream(data)
    return _Columns(data) if takes_dict and isinstance(data, Mapping) else None


def places_of(block: Handle) -> dict[str, tuple[Handle, int]]:
    return {name: (block, place) for place, name in enumerate(_builder.column_names(block))}
