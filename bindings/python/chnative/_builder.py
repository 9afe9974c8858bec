"""Making blocks: from Python's values, and from the columns of other blocks."""

import ctypes
from collections.abc import Iterable, Sequence
from typing import Any

from chnative import _abi, _native
from chnative._abi import lib
from chnative._calls import Handle, call, create, get_text, sized


def new_builder(header: Handle | None = None, columns: Iterable[tuple[str, str]] = ()) -> Handle:
    """It has the header's columns, and then those with these names and types."""
    builder = create(lib.chn_builder_new, lib.chn_builder_free, header)
    for name, type_name in columns:
        call(lib.chn_builder_add_column, builder, *sized(name), *sized(type_name))
    return builder


def finish(builder: Handle) -> Handle:
    return create(lib.chn_builder_finish, lib.chn_block_free, builder)


def assemble(builder: Handle, sources: Iterable[tuple[Handle, int]], first_row: int = 0) -> Handle:
    """Each of the builder's columns is converted from a block's column, or shares it if their types agree."""
    for place, (block, column) in enumerate(sources):
        call(lib.chn_slot_set_column, lib.chn_builder_slot(builder, place), block, column)
    lib.chn_builder_set_first_row(builder, first_row)
    return finish(builder)


def column_names(block: Handle) -> list[str]:
    return [get_text(lib.chn_block_column_name, block, i) for i in range(lib.chn_block_column_count(block))]


def select(block: Handle, places: Sequence[int]) -> Handle:
    positions = (ctypes.c_size_t * len(places))(*places)
    return create(lib.chn_block_select, lib.chn_block_free, block, positions, len(places))


def convert(block: Handle, place: int, type_name: str) -> Handle:
    """A block of one of this one's columns, as another type."""
    name = get_text(lib.chn_block_column_name, block, place)
    return assemble(new_builder(select(block, []), [(name, type_name)]), [(block, place)])


def one_cell(type_name: str, value: Any) -> Handle:
    builder = new_builder(None, [("value", type_name)])
    _native.put_value(builder.value, value)
    call(lib.chn_builder_end_row, builder)
    return finish(builder)


def cell_text(type_name: str, value: Any) -> bytes:
    """A value as the server would write it."""
    block, text, size = one_cell(type_name, value), ctypes.c_void_p(), ctypes.c_size_t()
    call(lib.chn_cell_text, lib.chn_block_column(block, 0), 0, text, size)
    return ctypes.string_at(text, size.value)


def session_zone(block: Handle) -> str:
    """The zone of the block's columns that name none."""
    probe = finish(new_builder(select(block, []), [("", "DateTime")]))
    return get_text(lib.chn_column_time_zone, lib.chn_block_column(probe, 0))


def quote(text: str | bytes, kind: int = _abi.QUOTE_STRING) -> str:
    buffer = ctypes.create_string_buffer(lib.chn_quote(kind, *sized(text), None, 0) + 1)
    size = lib.chn_quote(kind, *sized(text), buffer, len(buffer))
    return buffer.raw[:size].decode(errors="surrogateescape")
