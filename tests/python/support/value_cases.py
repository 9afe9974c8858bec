"""The table of values in tests/data/values.jsonl, and its values as put calls."""

import json
import uuid
from datetime import date, datetime, timedelta
from typing import NamedTuple

from support.calls import call_with_status, chn
from support.library import ROOT

EPOCH = datetime(1970, 1, 1)
SHAPES = {"list": chn.SHAPE_LIST, "tuple": chn.SHAPE_TUPLE, "map": chn.SHAPE_MAP, "record": chn.SHAPE_RECORD}


class Case(NamedTuple):
    type: str
    value: list
    zone: str
    stored: str | None


CASES = [Case(**json.loads(line)) for line in (ROOT / "tests/data/values.jsonl").read_text().splitlines()]


def put_value(builder, value):
    """Beside the table's kinds, it takes `default`, `record`, and `typed` with a type and a value."""
    kind, content = value[0], value[-1]
    if kind in SHAPES:
        builder.open_shape(SHAPES[kind])
        for item in content:
            put_value(builder, item)
        builder.close()
    elif kind == "typed":
        builder.choose(value[1])
        put_value(builder, content)
    elif kind == "time":
        time = datetime.fromisoformat(content)
        offset = time.utcoffset()
        micros = (time.replace(tzinfo=None) - (offset or timedelta()) - EPOCH) // timedelta(microseconds=1)
        seconds = chn.NO_ZONE if offset is None else int(offset.total_seconds())
        builder.put_time(micros, chn.UNIT_MICROSECOND, 0, seconds)
    else:
        _SCALARS[kind](builder, content)


def _put_integer(builder, digits):
    if -(2**63) <= int(digits) < 2**63:
        builder.put_int(int(digits))
    else:
        builder.put_number(digits)


_SCALARS = {
    "null": lambda builder, _: builder.put_null(),
    "default": lambda builder, _: builder.put_default(),
    "bool": lambda builder, value: builder.put_bool(value),
    "int": _put_integer,
    "float": lambda builder, text: builder.put_double(float(text)),
    "decimal": lambda builder, text: builder.put_number(text),
    "text": lambda builder, text: builder.put_text(text),
    "bytes": lambda builder, text: builder.put_bytes(bytes.fromhex(text)),
    "uuid": lambda builder, text: builder.put_uuid(uuid.UUID(text).bytes),
    "date": lambda builder, text: builder.put_time(
        (date.fromisoformat(text) - EPOCH.date()).days, chn.UNIT_DAY, 0, chn.NO_ZONE
    ),
    "duration": lambda builder, text: builder.put_duration(int(text), chn.UNIT_NANOSECOND, 0),
}


def tagged(value):
    """A Python value in the table's form."""
    if value is None:
        return ["null"]
    if isinstance(value, dict):
        return ["map", [tagged(side) for pair in value.items() for side in pair]]
    if isinstance(value, Tagged):
        return list(value)
    if isinstance(value, list | tuple):
        return [type(value).__name__, [tagged(item) for item in value]]
    if isinstance(value, timedelta):
        return ["duration", value // timedelta(microseconds=1) * 1000]
    if isinstance(value, bool):
        return ["bool", value]
    kinds = {"str": "text", "Decimal": "decimal", "UUID": "uuid", "datetime": "time"}
    return [kinds.get(type(value).__name__, type(value).__name__), str(value)]


class Tagged(list):
    """A value that is in the table's form already."""


DEFAULT = Tagged(["default"])


def typed(type_name, value):
    return Tagged(["typed", type_name, tagged(value)])


def bound_query(sql, *values, **named):
    query = chn.query_new(sql)
    for name, value in [*((None, value) for value in values), *named.items()]:
        put_value(query.param(name), tagged(value))
    return query


def cell_texts(result):
    """All rows, with each cell as the server's raw text."""
    with result:
        return [
            tuple(_text(block.column(i), row) for i in range(block.column_count()))
            for block in iter(result.next_block, None)
            for row in range(block.rows())
        ]


def _text(column, row):
    status, [text] = call_with_status("chn_cell_text", column, row)
    return "\\N" if status == chn.NULL else text


def run_bound(conn, sql, *values, **named):
    return cell_texts(conn.start_query(bound_query(sql, *values, **named), None))


def insert_values(conn, table, rows, columns=None):
    with conn.insert(table, columns, len(columns or [])) as insert:
        builder = chn.builder_new(insert.result().header())
        for row in rows:
            for value in row:
                put_value(builder, tagged(value))
            builder.end_row()
        insert.write(builder.finish())
        insert.finish()
