"""Shorthands for tests of connections."""

import time
from contextlib import contextmanager

import pytest

from support.calls import ChnError, call_with_status, chn
from support.library import ffi
from support.values import block_rows, blocks

# Streams slowly and without end, on every engine.
ENDLESS_SLOW = "SELECT number, sleep(0.05) FROM system.numbers SETTINGS max_block_size = 1"
ENDLESS_FAST = "SELECT number FROM system.numbers"
ENDLESS_SILENT = "SELECT max(sleep(0.05)) FROM system.numbers SETTINGS max_block_size = 1"


def new_conn(url):
    return chn.conn_new(chn.options_new(url))


def new_query(sql, **options):
    """In a keyword, `setting_NAME` stands for `setting.NAME`."""
    query = chn.query_new(sql) if isinstance(sql, str) else sql
    for name, value in options.items():
        query.set(name.replace("setting_", "setting.", 1), str(value))
    return query


def quote(text, kind=chn.QUOTE_IDENTIFIER):
    data = text.encode(errors="surrogateescape")
    buffer = ffi.new("char[]", chn.quote(kind, data, len(data), None, 0) + 1)
    chn.quote(kind, data, len(data), buffer, len(buffer))
    return ffi.string(buffer).decode(errors="surrogateescape")


def run(conn, query, cancel=None):
    with conn.start_query(query, cancel) as result:
        return [row for block in blocks(result) for row in block_rows(block)]


def uint64_block(**columns):
    """Each column is a list of numbers, or their bytes."""
    builder = chn.builder_new(None)
    for name in columns:
        builder.add_column(name, "UInt64")
    for index, values in enumerate(columns.values()):
        data = values if isinstance(values, bytes) else b"".join(v.to_bytes(8, "little") for v in values)
        builder.slot(index).set_values(ffi.from_buffer(data), len(data) // 8, 8, None, None)
    return builder.finish()


@contextmanager
def fails(status, text="", *, alive=None, retry_safe=None):
    """Expects an error of `status`, or of one of a tuple, whose message has `text`."""
    with pytest.raises(ChnError) as caught:
        yield caught
    error = caught.value
    assert error.status in (status if isinstance(status, tuple) else [status]), error.message
    assert text in error.message
    assert alive is None or bool(error.connection_alive) == alive, error.message
    assert retry_safe is None or bool(error.retry_safe) == retry_safe, error.message


def status_of(name, *arguments):
    return call_with_status(f"chn_{name}", *arguments)[0]


def eventually(condition, seconds=60):
    deadline = time.monotonic() + seconds
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.05)


def is_running(server, query_id):
    return server.sql(f"SELECT count() FROM system.processes WHERE query_id = '{query_id}'") != "0"
