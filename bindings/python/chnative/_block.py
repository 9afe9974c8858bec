"""Blocks and their columns, which outlive the connection that they came from."""

from collections.abc import Iterator, Sequence
from functools import cached_property
from typing import Any, TypeAlias

from chnative import _arrow
from chnative._abi import lib
from chnative._calls import Handle, create, get_text
from chnative._decode import Decoder
from chnative._options import Options
from chnative._types import column_type
from chnative.errors import DataError

Row: TypeAlias = tuple[Any, ...]


class Column:
    """One column of a block. It keeps the block's memory alive."""

    def __init__(self, block: Handle, index: int, decoder: Decoder) -> None:
        self._block, self._decoder = block, decoder
        self._pointer: int = lib.chn_block_column(block, index)
        self._type = column_type(self._pointer)
        self.name: str = get_text(lib.chn_block_column_name, block, index)
        #: As the server spells it.
        self.type: str = self._type.name

    def __len__(self) -> int:
        return int(lib.chn_column_rows(self._pointer))

    def __iter__(self) -> Iterator[Any]:
        return iter(self.to_list())

    def __repr__(self) -> str:
        return f"<chnative.Column {self.name!r} {self.type}, {len(self)} rows>"

    def to_list(self) -> list[Any]:
        try:
            return self._decoder.values(self._pointer)
        except DataError as error:
            raise DataError(f"column {self.name!r}: {error}") from None

    def to_numpy(self) -> Any:
        """A read-only view where NumPy has the layout, or else a copy. Nullable gives a masked array."""
        from chnative._numpy import to_numpy

        return to_numpy(self._pointer, self._block, self.to_list)

    def __array__(self, dtype: Any = None, copy: bool | None = None) -> Any:
        from chnative._numpy import to_plain_array

        return to_plain_array(self.to_numpy(), self.to_list, dtype, copy)


class Block:
    """Immutable columns of equal length. It iterates as rows, and is an Arrow batch."""

    def __init__(self, handle: Handle, decoder: Decoder, options: Options) -> None:
        self._handle, self._decoder, self._options = handle, decoder, options

    @cached_property
    def columns(self) -> tuple[Column, ...]:
        count = lib.chn_block_column_count(self._handle)
        return tuple(Column(self._handle, i, self._decoder) for i in range(count))

    @property
    def names(self) -> list[str]:
        return [column.name for column in self.columns]

    @property
    def types(self) -> list[str]:
        return [column.type for column in self.columns]

    def column(self, key: int | str) -> Column:
        """By position, or the first of a name."""
        if not isinstance(key, str):
            return self.columns[key]
        for column in self.columns:
            if column.name == key:
                return column
        raise KeyError(key)

    def rows(self) -> list[Row]:
        return list(self)

    def __iter__(self) -> Iterator[Row]:
        return zip(*[column.to_list() for column in self.columns], strict=True)

    def __len__(self) -> int:
        return int(lib.chn_block_rows(self._handle))

    def __repr__(self) -> str:
        return f"<chnative.Block of {len(self.columns)} columns, {len(self)} rows>"

    def __arrow_c_schema__(self) -> object:
        return _arrow.export_schema(self._handle, self._options.handle)

    def __arrow_c_array__(self, requested_schema: object = None) -> tuple[object, object]:
        return self.__arrow_c_schema__(), _arrow.export_array(self._handle, self._options.handle)

    def __arrow_c_stream__(self, requested_schema: object = None) -> object:
        return _arrow.export_stream(self._handle, self._options.handle, iter([self._handle]))


class Table:
    """A whole result in memory. It iterates as rows, and is an Arrow stream any number of times."""

    def __init__(self, header: Block, blocks: Sequence[Block]) -> None:
        self._header = header
        self.blocks: Sequence[Block] = blocks
        self.names: list[str] = header.names
        self.types: list[str] = header.types

    def to_numpy(self, key: int | str) -> Any:
        """One column as one array, which is a copy if there are several blocks."""
        from chnative._numpy import join

        return join([block.column(key).to_numpy() for block in self.blocks or [self._header]])

    def __iter__(self) -> Iterator[Row]:
        for block in self.blocks:
            yield from block

    def __len__(self) -> int:
        return sum(map(len, self.blocks))

    def __repr__(self) -> str:
        return f"<chnative.Table of {len(self.names)} columns, {len(self)} rows>"

    def __arrow_c_schema__(self) -> object:
        return self._header.__arrow_c_schema__()

    def __arrow_c_stream__(self, requested_schema: object = None) -> object:
        handles = (block._handle for block in self.blocks)
        return _arrow.export_stream(self._header._handle, self._header._options.handle, handles)


def no_columns() -> Handle:
    builder = create(lib.chn_builder_new, lib.chn_builder_free, None)
    return create(lib.chn_builder_finish, lib.chn_block_free, builder)
