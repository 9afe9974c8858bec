"""Columns as Python values, read through the accessors of each layout.

Numbers, dates, times, Decimals and Enums are their raw integers; floats are floats; strings are str (with
surrogateescape); FixedString, UUID and IPv6 are bytes. Arrays are lists, tuples are tuples, a Map is a list
of pairs, and a JSON object is a dict by dotted path.
"""

import struct
from itertools import pairwise

from support.calls import chn
from support.library import ffi

INDEX_CODES = {1: "B", 2: "H", 4: "I", 8: "Q"}
AS_BYTES = {chn.KIND_FIXED_STRING, chn.KIND_UUID, chn.KIND_IPV6, chn.KIND_AGGREGATE_FUNCTION}
UNSIGNED = {
    getattr(chn, f"KIND_{name}")
    for name in ["UINT8", "UINT16", "UINT32", "UINT64", "UINT128", "UINT256", "DATE", "DATETIME", "IPV4"]
}


def query_rows(conn, sql):
    """All rows of a query, as tuples."""
    with conn.query(sql) as result:
        return [row for block in blocks(result) for row in block_rows(block)]


def query_value(conn, sql):
    """The one value of a query with one row and one column."""
    [(value,)] = query_rows(conn, sql)
    return value


def blocks(result):
    return iter(result.next_block, None)


def schema(block):
    """The (name, type) of each column."""
    return [
        (block.column_name(i), block.column(i).type().text(chn.TYPE_NAME))
        for i in range(block.column_count())
    ]


def block_rows(block):
    return list(zip(*(column_values(block.column(i)) for i in range(block.column_count())), strict=True))


def column_values(column):
    rows = column.rows()
    if rows == 0:
        return []
    layout = column.layout()
    children = [column_values(column.child(i)) for i in range(column.child_count())]
    if layout == chn.LAYOUT_FIXED:
        return _fixed(column)
    if layout == chn.LAYOUT_STRING:
        offsets, data = column.strings()
        data = ffi.unpack(data, offsets[rows])
        return [data[a:b].decode(errors="surrogateescape") for a, b in pairwise(offsets[0 : rows + 1])]
    if layout == chn.LAYOUT_NULLABLE:
        return [
            None if null else value for null, value in zip(column.nulls()[0:rows], *children, strict=True)
        ]
    if layout == chn.LAYOUT_ARRAY:
        return [children[0][a:b] for a, b in pairwise(column.offsets()[0 : rows + 1])]
    if layout == chn.LAYOUT_TUPLE:
        return list(zip(*children, strict=True)) if children else [()] * rows
    if layout == chn.LAYOUT_DICTIONARY:
        width = column.width()
        indexes = memoryview(ffi.buffer(column.indexes(width), rows * width)).cast(INDEX_CODES[width])
        return [children[0][index] for index in indexes]
    if layout == chn.LAYOUT_VARIANT:
        kinds, positions = column.variants()
        return [
            None if kinds[i] == chn.NULL_DISCRIMINATOR else children[kinds[i]][positions[i]]
            for i in range(rows)
        ]
    assert layout == chn.LAYOUT_OBJECT
    paths = [column.child_name(i) for i in range(len(children) - 1)]
    return [
        {path: value for path, value in [*zip(paths, values, strict=True), *others] if value is not None}
        for *values, others in zip(*children, strict=True)
    ]


def _fixed(column):
    type_ = column.type()
    while type_.kind() == chn.KIND_SIMPLE_AGGREGATE_FUNCTION:
        type_ = type_.child(0)
    kind, rows, width = type_.kind(), column.rows(), column.width()
    if kind == chn.KIND_NOTHING:
        return [None] * rows
    data = ffi.buffer(column.values(width), rows * width)[:]
    cells = [data[start : start + width] for start in range(0, len(data), width)]
    if kind in AS_BYTES:
        return cells
    if kind == chn.KIND_BOOL:
        return [cell != b"\0" for cell in cells]
    if kind == chn.KIND_FLOAT64:
        return list(struct.unpack(f"<{rows}d", data))
    if kind in (chn.KIND_FLOAT32, chn.KIND_BFLOAT16):
        return [struct.unpack("<f", cell.rjust(4, b"\0"))[0] for cell in cells]
    return [int.from_bytes(cell, "little", signed=kind not in UNSIGNED) for cell in cells]
