"""Rows of Python values as blocks."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from ctypes import c_void_p
from itertools import islice
from operator import itemgetter
from typing import Any

from chnative._abi import lib
from chnative._block import Block
from chnative._calls import Handle, call, create, sized
from chnative._encode import Buffers, Encoder
from chnative._scalars import REFUSALS
from chnative._types import Type
from chnative.errors import DataError, ProgrammingError

BLOCK_ROWS = 65_536


def build_blocks(header: Block, rows: Iterable[Any], encoder: Encoder) -> Iterator[Handle]:
    builder = create(lib.chn_builder_new, lib.chn_builder_free, header._handle)
    remaining, first_row = iter(rows), 0
    while batch := list(islice(remaining, BLOCK_ROWS)):
        batch = _as_sequences(batch, header.names, first_row)
        for i, column in enumerate(header.columns):
            buffers = _encode(encoder, column._type, list(map(itemgetter(i), batch)), column.name, first_row)
            _fill(lib.chn_builder_slot(builder, i), buffers)
        lib.chn_builder_set_first_row(builder, first_row)
        yield create(lib.chn_builder_finish, lib.chn_block_free, builder)
        first_row += len(batch)


def _as_sequences(batch: list[Any], names: Sequence[str], first_row: int) -> list[Any]:
    if set(map(type, batch)) <= {tuple, list} and set(map(len, batch)) == {len(names)}:
        return batch
    keys = set(names)
    return [_as_sequence(row, names, keys, number) for number, row in enumerate(batch, first_row)]


def _as_sequence(row: Any, names: Sequence[str], keys: set[str], number: int) -> Any:
    if isinstance(row, Mapping):
        if row.keys() == keys:
            return [row[name] for name in names]
        if missing := [name for name in names if name not in row]:
            raise DataError(f"row {number}, column {missing[0]!r}: the row has no such key")
        extra = next(key for key in row if key not in keys)
        raise DataError(f"row {number}, column {extra!r}: the insert has no such column")
    if (
        isinstance(row, str | bytes | bytearray)
        or not hasattr(row, "__getitem__")
        or not hasattr(row, "__len__")
    ):
        raise DataError(f"row {number} is of type {type(row).__name__}, not a sequence or a mapping")
    if len(row) != len(names):
        raise DataError(f"row {number} has {len(row)} values, but the insert has {len(names)} columns")
    return row


def _encode(encoder: Encoder, type_: Type, values: list[Any], name: str, first_row: int) -> Buffers:
    try:
        return encoder.buffers(type_, values)
    except (*REFUSALS, RecursionError, ProgrammingError):
        row = encoder.first_refused(type_, values)
    raise DataError(f"row {first_row + row}, column {name!r}: {encoder.explain(type_, values[row])}")


def _fill(slot: int | None, buffers: Buffers) -> None:
    if buffers.values is not None:
        call(lib.chn_slot_set_values, slot, buffers.values, buffers.count, buffers.width, None, None)
    if buffers.offsets is not None:
        call(lib.chn_slot_set_offsets, slot, buffers.offsets, buffers.rows, None, None)
    for name in buffers.added_types:
        call(lib.chn_slot_add_child, slot, *sized(name), c_void_p())
    for i, child in enumerate(buffers.children):
        _fill(lib.chn_slot_child(slot, i), child)
