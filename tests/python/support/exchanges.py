"""Whole queries and inserts, with all that the server says on the way."""

from collections import defaultdict
from contextlib import contextmanager

import pytest

from support.calls import ChnError, chn
from support.values import block_rows, schema

NUMBERS = [
    *("READ_ROWS", "READ_BYTES", "TOTAL_ROWS_TO_READ", "TOTAL_BYTES_TO_READ", "WRITTEN_ROWS"),
    *("WRITTEN_BYTES", "ELAPSED_NS", "ROWS", "BLOCKS", "BYTES", "APPLIED_LIMIT", "ROWS_BEFORE_LIMIT"),
    *("APPLIED_AGGREGATION", "ROWS_BEFORE_AGGREGATION"),
]


class Answer:
    """`events[kind]` holds each event's block. CHN_RESULT_READ_ROWS is `read_rows`, and so on."""

    def __init__(self):
        self.events = defaultdict(list)

    def pull(self, result):
        """Takes events until the end, or until an insert can be written to."""
        while (event := result.next(chn.EVENT_ALL))[0] not in (0, chn.EVENT_WRITABLE):
            self.events[event[0]].append(event[1])
        for name in NUMBERS:
            setattr(self, name.lower(), result.number(getattr(chn, f"RESULT_{name}")))
        for name in ["QUERY_ID", "TIME_ZONE", "COLUMN_DEFAULTS"]:
            setattr(self, name.lower(), result.text(getattr(chn, f"RESULT_{name}")))
        return self

    def rows_of(self, kind):
        return [row for block in self.events[kind] for row in block_rows(block)]

    def records_of(self, kind):
        return [record for block in self.events[kind] for record in records(block)]

    @property
    def data(self):
        return self.rows_of(chn.EVENT_DATA)

    @property
    def value(self):
        [(value,)] = self.data
        return value

    @property
    def types(self):
        [header] = self.events[chn.EVENT_HEADER]
        return [type_ for _, type_ in schema(header)]


def records(block):
    names = [name for name, _ in schema(block)]
    return [dict(zip(names, row, strict=True)) for row in block_rows(block)]


def make_query(sql, settings=None, **options):
    query = chn.query_new(sql)
    for name, value in (settings or {}).items():
        query.set(f"setting.{name}", str(value))
    for name, value in options.items():
        query.set(name, str(value))
    return query


def run(conn, query, settings=None, **options):
    """Runs SQL, or a query handle, to its end."""
    if isinstance(query, str):
        query = make_query(query, settings, **options)
    with conn.start_query(query, None) as result:
        return Answer().pull(result)


def run_insert(conn, sql, blocks, settings=None, **options):
    answer = Answer()
    with conn.start_insert(make_query(sql, settings, **options), None) as insert:
        for block in [*blocks, None]:
            answer.pull(insert.result())
            insert.offer(block)
        return answer.pull(insert.result())


def text_block(columns, rows):
    """A block from `{name: type}` and rows of values that have a text form."""
    builder = chn.builder_new(None)
    for name, type_ in columns.items():
        builder.add_column(name, type_)
    for row in rows:
        for value in row:
            builder.put_text(str(value))
        builder.end_row()
    return builder.finish()


@contextmanager
def fails(status, match=None):
    with pytest.raises(ChnError, match=match) as caught:
        yield caught
    assert chn.status_name(caught.value.status) == chn.status_name(status), caught.value.message
