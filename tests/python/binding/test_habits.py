"""What users of other Python clients expect."""

import asyncio
import io
import os
import pickle
import subprocess
import sys
import warnings

import duckdb
import numpy
import pandas
import polars
import pytest

import chnative
from binding.conftest import ANY_TYPE
from binding.test_values import VALUES
from chnative import aio, dbapi
from devtool import provision
from support import PREFIX

pytestmark = pytest.mark.unsanitized

ROWS = "SELECT number AS n, if(n = 1, NULL, 9007199254740993) AS big, toString(n) AS s FROM numbers(2)"
EXPECTED = [(0, 9007199254740993, "0"), (1, None, "1")]


@pytest.mark.parametrize("way", ["to_pandas", "to_polars", "to_arrow"])
def test_a_frame_of_any_type_inserts_back_equal(db, way):
    wrong = []
    text = "SELECT formatRow('TSV', v) FROM {}"
    with chnative.connect(db.url(), settings=ANY_TYPE) as conn:
        for type_, sql, _ in VALUES:
            if "Nothing" in type_:
                continue
            conn.execute(f"CREATE OR REPLACE TEMPORARY TABLE source (v {type_})")
            conn.execute(f"INSERT INTO source SELECT CAST({sql} AS {type_})")
            conn.execute(f"CREATE OR REPLACE TEMPORARY TABLE copy (v {type_})")
            try:
                conn.insert("copy", getattr(conn.query("SELECT * FROM source"), way)())
            except Exception as error:
                wrong.append((type_, error))
                continue
            source, copy = (conn.query(text.format(table)).fetchall() for table in ("source", "copy"))
            wrong += [(type_, source, copy)] * (source != copy)
    assert not wrong, "\n".join(map(str, wrong))


def test_frames_in_pieces(conn):
    conn.execute("CREATE TABLE t (n UInt8, s Nullable(String), at DateTime('UTC')) ENGINE = Memory")
    text = "n,s,at\n1,,2024-05-01 10:00:00\n2,,2024-05-01 11:00:00\n"
    frame = pandas.read_csv(io.StringIO(text))
    assert conn.insert("t", pandas.read_csv(io.StringIO(text), chunksize=1)) == 2
    assert conn.insert("t", [frame, frame]) == 4
    assert conn.insert("t", {"n": numpy.array([1, 2])}) == 2
    assert conn.query("SELECT sum(n), count(s), sum(toHour(at)) FROM t").fetchone() == (12, 0, 63)


def test_other_libraries_keep_names_and_types(conn, db):
    assert pandas.DataFrame(conn.query(ROWS)).columns.tolist() == ["n", "big", "s"]
    assert pandas.DataFrame(conn.query(ROWS)).big[0] == EXPECTED[0][1]
    assert pandas.DataFrame(conn.query(ROWS).read_all()).s.tolist() == ["0", "1"]
    assert duckdb.from_arrow(conn.query(ROWS)).fetchall() == EXPECTED
    with dbapi.connect(db.url()) as connection, warnings.catch_warnings():
        warnings.simplefilter("ignore")  # pandas prefers SQLAlchemy
        assert pandas.read_sql(ROWS, connection).n.tolist() == [0, 1]
        assert polars.read_database(ROWS, connection).rows() == EXPECTED


def test_rows_with_names_and_a_summary(conn):
    assert next(conn.query(ROWS).dicts()) == {"n": 0, "big": EXPECTED[0][1], "s": "0"}
    result = conn.query(ROWS, query_id="mine")
    assert [row.s for row in result.namedtuples()] == ["0", "1"]
    assert (result.summary.read_rows, result.summary.query_id) == (2, "mine")


def test_a_notebook_shows_a_table_that_can_still_be_read(conn):
    result = conn.query("SELECT '<b>' AS `<i>`")
    page = result._repr_html_()
    assert ("&lt;b&gt;" in page, "&lt;i&gt;" in page, "<b>" in page) == (True, True, False)
    assert result.fetchall() == [("<b>",)]


def test_results_and_errors_pickle(conn):
    assert pickle.loads(pickle.dumps(conn.query(ROWS))).rows() == EXPECTED
    with pytest.raises(chnative.ProgrammingError) as caught:
        conn.execute("SELECT * FROM missing")
    copy = pickle.loads(pickle.dumps(caught.value))
    assert (type(copy), copy.code, str(copy)) == (caught.type, 60, str(caught.value))


def test_another_clients_keyword_gets_the_name_of_ours(conn):
    with pytest.raises(chnative.ProgrammingError, match="params"):
        conn.query("SELECT 1", parameters={})
    with pytest.raises(chnative.ProgrammingError, match="columns"):
        conn.insert("t", [(1,)], column_names=["n"])


def test_the_environment_gives_the_address(db, monkeypatch):
    for name, value in {"HOST": "127.0.0.1", "PORT": db.tcp_port, "DATABASE": db.database}.items():
        monkeypatch.setenv(f"CLICKHOUSE_{name}", str(value))
    assert chnative.connect().query("SELECT currentDatabase()").fetchone() == (db.database,)


def test_asyncio_lets_other_tasks_run_while_rows_are_made(db):
    async def rows():
        for number in range(3):
            yield (number,)

    async def main():
        conn = await aio.connect(db.url())
        await conn.execute("CREATE TEMPORARY TABLE t (n UInt8)")
        assert await conn.insert("t", rows()) == 3
        one_block = "SELECT toDateTime(number) FROM numbers(500000) SETTINGS max_block_size = 500000"
        reading, turns = asyncio.ensure_future((await conn.query(one_block)).fetchall()), 0
        while not reading.done():
            turns += 1
            await asyncio.sleep(0.001)
        await conn.close()
        return len(reading.result()), turns

    count, turns = asyncio.run(main())
    assert (count, turns > 3) == (500_000, True)


@pytest.mark.slow
def test_mypy_catches_a_misspelt_keyword(tmp_path):
    provision.require("lint")
    program = "import chnative; chnative.connect(compression='lz4').query('', setings={})"
    command = [sys.executable, "-m", "mypy", "--strict", "--follow-imports=silent", "-c", program]
    env = os.environ | {"MYPYPATH": str(PREFIX / "lib" / "python")}
    [line, *_] = subprocess.run(
        command, cwd=tmp_path, env=env, capture_output=True, text=True
    ).stdout.splitlines()
    assert 'Unexpected keyword argument "setings"' in line
