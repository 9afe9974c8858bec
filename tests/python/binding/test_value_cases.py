"""The table of values through each of the package's ways in, and random values that insert back equal.

CHN_TEST_SEEDS=FIRST:END tries other seeds.
"""

import os
import pickle
import random
from datetime import date, datetime
from decimal import Decimal
from uuid import UUID

import numpy
import pandas
import polars
import pytest

import chnative
from binding.conftest import ANY_TYPE
from chnative import dbapi
from support.random_types import Json, contains, random_type
from support.value_cases import CASES

SEEDS = range(*map(int, os.environ.get("CHN_TEST_SEEDS", "0:12").split(":")))

PYTHON_VALUES = {
    "null": lambda _: None,
    "bool": bool,
    "int": int,
    "float": float,
    "decimal": Decimal,
    "text": str,
    "bytes": bytes.fromhex,
    "uuid": UUID,
    "date": date.fromisoformat,
    "time": datetime.fromisoformat,
    "duration": lambda nanoseconds: numpy.timedelta64(int(nanoseconds), "ns"),
    "list": lambda items: list(map(python_value, items)),
    "tuple": lambda items: tuple(map(python_value, items)),
    "map": lambda items: dict(
        zip(map(python_value, items[::2]), map(python_value, items[1::2]), strict=True)
    ),
}


def python_value(value):
    return PYTHON_VALUES[value[0]](value[-1])


def by_cursor(method, sql, wrap):
    return lambda conn, column, value, _: getattr(dbapi.Connection(conn).cursor(), method)(
        sql.format(column), wrap(value)
    )


def by_insert(make):
    return lambda conn, column, value, _: conn.insert("t", make(column, value), [column])


WAYS = {
    "tuple": by_insert(lambda column, value: [(value,)]),
    "dict": by_insert(lambda column, value: iter([{column: value}])),
    "columns": by_insert(lambda column, value: {column: [value]}),
    "pandas": by_insert(lambda column, value: pandas.DataFrame({column: [value]})),
    "pandas objects": by_insert(
        lambda column, value: pandas.Series([value], None, object, column).to_frame()
    ),
    "polars objects": by_insert(
        lambda column, value: polars.Series(column, [value], polars.Object).to_frame()
    ),
    "placeholder": lambda conn, column, value, type_: conn.execute(
        f"INSERT INTO t ({column}) SELECT {{x:{type_}}}", {"x": value}
    ),
    "marker": by_cursor("execute", "INSERT INTO t (at, {}) VALUES (now(), %s)", lambda value: [value]),
    "many": by_cursor("executemany", "INSERT INTO t ({}) VALUES (%(x)s)", lambda value: [{"x": value}]),
}


def is_missing_in_pandas(way, case):
    return way.startswith("pandas") and case.value[-1] == "nan" and case.type.startswith("Nullable")


@pytest.mark.unsanitized
@pytest.mark.parametrize("zone", sorted({case.zone for case in CASES}))
def test_each_value_is_stored_or_refused(db, url_of, zone):
    zoned = {"session_timezone": zone} if zone else {}
    wrong = []
    with chnative.connect(url_of(db), settings={"async_insert": 0, **zoned}) as conn:
        for case in (case for case in CASES if case.zone == zone):
            db.sql(f"CREATE OR REPLACE TABLE t (at DateTime, c {case.type}) ENGINE = Memory")
            taken = []
            for way, insert in WAYS.items():
                try:
                    insert(conn, "c", python_value(case.value), case.type)
                    taken.append(way)
                except chnative.DataError as error:
                    if case.stored is not None or isinstance(error, chnative.ServerError):
                        wrong.append((way, case, str(error)))
            stored = db.sql("SELECT c, '' FROM t FORMAT TabSeparatedRaw", max_threads=1, **zoned)
            for way, text in zip(taken, f"{stored}\n".split("\t\n")[:-1], strict=True):
                if text != ("\\N" if is_missing_in_pandas(way, case) else case.stored):
                    wrong.append((way, case, text))
    assert not wrong, "\n".join(map(str, wrong))


def comparable(type_, cell):
    """RowBinary has a JSON's paths in no fixed order."""
    binary, text = cell
    return sorted(binary) if contains(type_, Json) else binary, text


READINGS = {
    "rows": lambda table: table.rows(),
    "pickled rows": lambda table: pickle.loads(pickle.dumps(list(table.dicts()))),
    "blocks": lambda table: table,
    "pickled blocks": lambda table: pickle.loads(pickle.dumps(table)),
    "numpy": lambda table: {name: table.to_numpy(name) for name in table.names},
    "pandas": lambda table: table.to_pandas(),
    "polars": lambda table: table.to_polars(),
    "arrow": lambda table: table.to_arrow(),
}


@pytest.mark.unsanitized
@pytest.mark.parametrize("seed", SEEDS)
def test_what_was_read_inserts_back_equal(db, url_of, seed):
    rng = random.Random(seed)
    types = [random_type(rng, depth) for depth in (0, 0, 0, 1, 1, 2, 3)]
    columns = ", ".join(f"c{i} {type_.name}" for i, type_ in enumerate(types))
    db.sql(f"CREATE TABLE source ({columns}) ENGINE = Memory", **ANY_TYPE)
    for _ in range(2):
        data = b"".join(type_.encode(type_.draw(rng)) for _ in range(6) for type_ in types)
        db.http("INSERT INTO source FORMAT RowBinary", data, async_insert=0, **ANY_TYPE)

    settings = ANY_TYPE | {"max_threads": 1, "async_insert": 0}
    with chnative.connect(url_of(db), settings=settings) as conn:

        def stored(table):
            """The server's bytes, which name the type of each value in a Variant, a Dynamic or a JSON."""
            cells = ", ".join(
                f"(formatRow('RowBinary', c{i}), formatRow('TSV', c{i}))" for i in range(len(types))
            )
            columns = zip(*conn.query(f"SELECT {cells} FROM {table}", strings="bytes"), strict=True)
            return [
                list(map(comparable, [type_] * 12, cells))
                for type_, cells in zip(types, columns, strict=True)
            ]

        # By default Arrow has a JSON as text, which does not tell all types.
        lossless = any(contains(type_, Json) for type_ in types)
        table = conn.query("SELECT * FROM source", arrow_lossless=lossless).read_all()
        expected, wrong = stored("source"), []
        for name, read in READINGS.items():
            conn.execute("CREATE OR REPLACE TABLE copy AS source")
            try:
                assert conn.insert("copy", read(table)) == 12
            except chnative.Error as error:
                wrong.append((name, str(error)))
                continue
            pairs = zip(types, stored("copy"), expected, strict=True)
            wrong += [(name, type_.name) for type_, got, wanted in pairs if got != wanted]
    assert not wrong, "\n".join(map(str, wrong))
