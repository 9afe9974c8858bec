"""Blocks from Python values, through the builder's rows, and inserts of them."""

from typing import NamedTuple

from support.calls import chn


class Chosen(NamedTuple):
    """A value of a Variant or a Dynamic, with its type."""

    type_name: str
    value: object


def new_builder(**columns):
    builder = chn.builder_new(None)
    for name, type_name in columns.items():
        builder.add_column(name, type_name)
    return builder


def header_of(**columns):
    return new_builder(**columns).finish()


def put(builder, value):
    """Bytes are raw, a list or a tuple is any container, and a dict is a JSON object by paths."""
    if value is None:
        builder.put_null()
    elif isinstance(value, Chosen):
        builder.choose(value.type_name)
        put(builder, value.value)
    elif isinstance(value, int):
        (builder.put_int if value < 2**63 else builder.put_uint)(value)
    elif isinstance(value, float):
        builder.put_double(value)
    elif isinstance(value, str | bytes):
        (builder.put_text if isinstance(value, str) else builder.put_raw)(value)
    else:
        builder.open()
        for item in value:
            if isinstance(value, dict):
                builder.path(item)
            put(builder, value[item] if isinstance(value, dict) else item)
        builder.close()


def put_row(builder, *values):
    for value in values:
        put(builder, value)
    builder.end_row()


def insert_blocks(url, table, *blocks):
    with chn.connect(url) as conn, conn.insert(table, None, 0) as insert:
        for block in blocks:
            insert.write(block)
        insert.finish()
