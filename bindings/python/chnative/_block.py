"""Blocks and their columns, which outlive the connection that they came from."""

import ctypes
import sys
from abc import ABC, abstractmethod
from collections.abc import Iterator, Sequence
from itertools import chain
from types import FrameType
from typing import Any, NamedTuple

from chnative import _arrow, _builder, _native
from chnative._abi import lib
from chnative._calls import Handle, call, create, get_text, sized
from chnative._display import SHOWN_ROWS, html_table
from chnative._options import Options
from chnative._rows import NamedRow, Row, dict_maker, named_row_class
from chnative._session import Summary
from chnative._types import INTEGERS, Type, column_type

# The first revision whose Native layout has all of a type's name.
_PICKLED_LAYOUT = {"revision": 54452}


class Reading(NamedTuple):
    """How a block's values are given out."""

    options: Options
    binary: bool = False


def read_slices(block: Handle, column: int | None, reading: Reading) -> Iterator[list[Any]]:
    """A column's values, or with None the rows, as lists that each take about a millisecond."""
    reader, row = _native.open_reader(block.value, column, reading.binary), 0
    while values := _native.read(reader, row):
        row += len(values)
        yield values


class Column:
    """One column of a block. It keeps the block's memory alive."""

    def __init__(self, block: Handle, index: int, reading: Reading) -> None:
        self._block, self._index, self._reading = block, index, reading
        self._pointer: int = lib.chn_block_column(block, index)
        self._type = column_type(self._pointer)
        self.name: str = get_text(lib.chn_block_column_name, block, index)
        #: As the server spells it.
        self.type: str = self._type.name

    def __len__(self) -> int:
        return int(lib.chn_column_rows(self._pointer))

    def __iter__(self) -> Iterator[Any]:
        return chain.from_iterable(read_slices(self._block, self._index, self._reading))

    def __repr__(self) -> str:
        return f"<chnative.Column {self.name!r} {self.type}, {len(self)} rows>"

    def to_list(self) -> list[Any]:
        return list(self)

    def to_numpy(self) -> Any:
        """A read-only view where NumPy has the layout, or else a copy. Nullable gives a masked array."""
        from chnative._numpy import to_numpy

        return to_numpy(self)

    def __array__(self, dtype: Any = None, copy: bool | None = None) -> Any:
        from chnative._numpy import to_plain_array

        return to_plain_array(self, dtype, copy)

    def __reduce__(self) -> tuple[Any, ...]:
        return Block.column, (self._alone(), 0)

    def _alone(self, type_name: str | None = None) -> "Block":
        """A block of this column alone, converted if there is a type."""
        if type_name is None or type_name == self.type:
            return Block(_builder.select(self._block, [self._index]), self._reading)
        return Block(_builder.convert(self._block, self._index, type_name), self._reading)


class InMemory(ABC):
    """What a Block and a Table have in common."""

    @abstractmethod
    def _parts(self) -> "Sequence[Block]":
        """At least one, though it may have no rows."""

    @property
    def names(self) -> list[str]:
        return _builder.column_names(self._parts()[0]._handle)

    @property
    def types(self) -> list[str]:
        return [column.type for column in self._parts()[0].columns]

    def rows(self) -> list[Row]:
        return list(self._rows())

    def dicts(self) -> Iterator[dict[str, Any]]:
        return map(dict_maker(self.names), self._rows())

    def namedtuples(self) -> Iterator[NamedRow]:
        return map(named_row_class(tuple(self.names)), self._rows())

    def to_pandas(self) -> Any:
        from chnative._pandas import to_pandas

        return to_pandas(self._parts())

    def to_polars(self) -> Any:
        from chnative._columnar import to_polars

        return to_polars(self._parts())

    def to_arrow(self) -> Any:
        """A pyarrow.Table."""
        from chnative._columnar import to_arrow

        return to_arrow(self._parts())

    def __iter__(self) -> Iterator[Row]:
        return self._parts()[0]._rows_for(sys._getframe(1), self._rows())

    def __len__(self) -> int:
        return sum(lib.chn_block_rows(part._handle) for part in self._parts())

    def __repr__(self) -> str:
        return f"<chnative.{type(self).__name__} of {len(self.names)} columns, {len(self)} rows>"

    def _repr_html_(self) -> str:
        shown = [row for _, row in zip(range(SHOWN_ROWS), self._rows(), strict=False)]
        return html_table(self.names, self.types, shown, len(self))

    def __arrow_c_schema__(self) -> object:
        first = self._parts()[0]
        return _arrow.export_schema(first._handle, first._reading.options.handle)

    def __arrow_c_stream__(self, requested_schema: object = None) -> object:
        parts = self._parts()
        handles = (part._handle for part in parts if len(part))
        return _arrow.export_stream(parts[0]._handle, parts[0]._reading.options.handle, handles)

    def _rows(self) -> Iterator[Row]:
        return chain.from_iterable(
            rows for part in self._parts() for rows in read_slices(part._handle, None, part._reading)
        )


class Block(InMemory):
    """Immutable columns of equal length. It iterates as rows, and is an Arrow batch."""

    def __init__(self, handle: Handle, reading: Reading) -> None:
        self._handle, self._reading = handle, reading
        self._columns: tuple[Column, ...] | None = None

    @property
    def columns(self) -> tuple[Column, ...]:
        if self._columns is None:
            count = lib.chn_block_column_count(self._handle)
            self._columns = tuple(Column(self._handle, i, self._reading) for i in range(count))
        return self._columns

    def _rows_for(self, caller: FrameType, rows: Iterator[Row]) -> Iterator[Row]:
        """pandas.DataFrame() knows no protocol but iterating, so it gets rows of its own.

        It takes names only from named tuples, and would make floats of integers that have a None among them.
        """
        if caller.f_globals.get("__name__") != "pandas.core.frame":
            return rows
        named, missing = named_row_class(tuple(self.names)), sys.modules["pandas"].NA
        nulls = [missing if type_.plain.kind in INTEGERS else None for type_ in self._column_types()]
        return (
            named(null if value is None else value for value, null in zip(row, nulls, strict=True))
            for row in rows
        )

    def column(self, key: int | str) -> Column:
        """By position, or the first of a name."""
        if not isinstance(key, str):
            return self.columns[key]
        place: int = lib.chn_block_find_column(self._handle, *sized(key))
        if place >= len(self.columns):
            raise KeyError(key)
        return self.columns[place]

    def __arrow_c_array__(self, requested_schema: object = None) -> tuple[object, object]:
        return self.__arrow_c_schema__(), _arrow.export_array(self._handle, self._reading.options.handle)

    def __reduce__(self) -> tuple[Any, ...]:
        layout = Options(None, _PICKLED_LAYOUT)
        writer = create(lib.chn_writer_new, lib.chn_writer_free, layout.handle, None, None)
        call(lib.chn_writer_write, writer, self._handle)
        size = ctypes.c_size_t()
        data = ctypes.string_at(lib.chn_writer_take(writer, size), size.value)
        # The connection's other options hold its password.
        options = self._reading.options.for_arrow()
        zone = _builder.session_zone(self._handle)
        return _unpickle_block, (data, options, self._reading.binary, zone)

    def _parts(self) -> "Sequence[Block]":
        return (self,)

    def _column_types(self) -> list[Type]:
        return [column._type for column in self.columns]


class Table(InMemory):
    """A whole result in memory. It iterates as rows, and is an Arrow stream any number of times."""

    def __init__(self, header: Block, blocks: Sequence[Block], summary: Summary) -> None:
        self._header = header
        self.blocks: Sequence[Block] = blocks
        self.summary = summary

    def to_numpy(self, key: int | str) -> Any:
        """One column as one array, which is a copy if there are several blocks."""
        from chnative._numpy import join

        return join([block.column(key).to_numpy() for block in self._parts()])

    def _parts(self) -> Sequence[Block]:
        return self.blocks or (self._header,)


def no_columns() -> Handle:
    return _builder.finish(_builder.new_builder())


def _unpickle_block(data: bytes, options: dict[str, str], binary: bool, zone: str) -> Block:
    layout = Options(None, {**_PICKLED_LAYOUT, "chn.time_zone": zone})
    reader = create(
        lib.chn_reader_new_memory, lib.chn_reader_free, layout.handle, data, len(data), None, None
    )
    handle = create(lib.chn_reader_next, lib.chn_block_free, reader)
    return Block(handle or no_columns(), Reading(Options(None, options), binary))
