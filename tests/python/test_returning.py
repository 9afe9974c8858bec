"""INSERT ... RETURNING, on the one engine that has it."""

import asyncio

import pytest

import chnative as package
from chnative import aio, dbapi
from support import block_rows, blocks, chn, query_rows, schema
from support.client import fails, uint64_block
from support.command import message
from support.exchanges import make_query, run

WITH_TOTALS = "SELECT n % 2 AS k, sum(twice) GROUP BY k WITH TOTALS ORDER BY k"


@pytest.fixture
def db(latest_db):
    latest_db.sql("CREATE TABLE t (n UInt64, twice UInt64 DEFAULT 2 * n) ENGINE = Memory")
    return latest_db


def start(conn, returning, **options):
    return conn.start_insert(make_query("INSERT INTO t (n)", returning=returning, **options), None)


def returned_by(conn, returning, *numbers, **options):
    with start(conn, returning, **options) as insert:
        for some in numbers:
            insert.write(uint64_block(n=some))
        return insert.returned()


@pytest.mark.parametrize(
    "clauses",
    [
        "t (n) RETURNING (SELECT n, twice) VALUES (3)",
        "t (n) returning/**/((SELECT n, twice FROM t)) SELECT 3",
        "TABLE t (n) RETURNING (SELECT * -- all\n) FORMAT CSV 3",
    ],
)
def test_rows_in_the_sql_come_back_from_a_query(db, url_of, clauses):
    conn = chn.connect(url_of(db))
    assert query_rows(conn, f"INSERT INTO {clauses}") == [(3, 6)]
    conn.execute(f"INSERT INTO {clauses}")
    assert db.sql("SELECT count() FROM t") == "2"


def test_parameters_get_their_columns_checks(db, url_of):
    conn = chn.connect(url_of(db))
    query = chn.query_new("INSERT INTO t (n) RETURNING (SELECT twice + ?) VALUES (?), (?)")
    for value in (100, 1, 2):
        query.param(None).put_int(value)
    assert run(conn, query).data == [(102,), (104,)]
    query.param("3").put_int(-1)
    with fails(chn.ERR_VALUE, alive=True):
        run(conn, query)
    assert db.sql("SELECT count() FROM t") == "2"


@pytest.mark.parametrize("compression", ["none", "lz4"])
def test_blocks_go_in_and_rows_come_back(db, url_of, compression):
    conn = chn.connect(url_of(db, compression=compression))
    result = returned_by(conn, "n, twice", [1, 2], [3])
    assert query_rows(conn, "SELECT count() FROM t") == [(3,)]
    assert schema(result.header()) == [("n", "UInt64"), ("twice", "UInt64")]
    assert [row for block in blocks(result) for row in block_rows(block)] == [(1, 2), (2, 4), (3, 6)]
    assert result.number(chn.RESULT_INSERTED_ROWS) == 3


@pytest.mark.parametrize("returning", ["twice WHERE n > 9", "WITH 9 AS most SELECT twice WHERE n > most;"])
def test_no_rows_still_have_their_columns(db, url_of, returning):
    conn = chn.connect(url_of(db))
    result = returned_by(conn, returning, [1])
    assert (schema(result.header()), list(blocks(result))) == ([("twice", "UInt64")], [])
    answer = run(conn, "INSERT INTO t (n) VALUES (1)", returning=returning)
    assert (answer.types, answer.data) == (["UInt64"], [])


def test_totals_and_extremes_come_too(db, url_of):
    conn = chn.connect(url_of(db, extremes=1))
    from_blocks = returned_by(conn, WITH_TOTALS, [1, 2], [3])
    from_sql = conn.start_query(
        make_query("INSERT INTO t (n) VALUES (1), (2), (3)", returning=WITH_TOTALS), None
    )
    for result in (from_blocks, from_sql):
        mask = chn.EVENT_DATA | chn.EVENT_TOTALS | chn.EVENT_EXTREMES
        events = [result.next(mask) for _ in range(4)]
        assert [(kind, block and block_rows(block)) for kind, block in events] == [
            (chn.EVENT_DATA, [(0, 4), (1, 8)]),
            (chn.EVENT_TOTALS, [(0, 12)]),
            (chn.EVENT_EXTREMES, [(0, 4), (1, 8)]),
            (0, None),
        ]
    assert db.sql("SELECT count() FROM t") == "6"


def test_totals_that_text_would_change_are_refused_over_http(db):
    conn = chn.connect(db.http_url())
    with fails(chn.ERR_UNSUPPORTED, "clickhouse://", alive=True):
        returned_by(conn, "toString(n) GROUP BY n WITH TOTALS", [1])
    assert query_rows(conn, "SELECT count() FROM t") == [(0,)]


def test_both_directions_can_be_larger_than_the_socket_buffers(db, url_of):
    numbers = bytes(8 * 500_000)
    conn = chn.connect(url_of(db, min_insert_block_size_rows=1, send_timeout=60))
    result = returned_by(conn, "n, twice", *[numbers] * 16)
    assert sum(block.rows() for block in blocks(result)) == 8_000_000


def test_rows_arrive_while_more_are_sent(db):
    conn = chn.connect(db.url(min_insert_block_size_rows=1))
    insert = start(conn, "twice")
    result, seen = insert.result(), []
    while not any(kind == chn.EVENT_DATA for kind, _ in seen):
        kind, block = result.next(chn.EVENT_RETURNED_HEADER | chn.EVENT_DATA)
        if kind == chn.EVENT_WRITABLE:
            insert.offer(uint64_block(n=[4]))
        else:
            seen.append((kind, set(block_rows(block))))
    assert seen == [(chn.EVENT_RETURNED_HEADER, set()), (chn.EVENT_DATA, {(8,)})]
    with fails(chn.ERR_BUSY):
        conn.execute("SELECT 1")
    insert.finish()


def test_a_misuse_stores_nothing(db, url_of):
    conn = chn.connect(url_of(db))
    with fails(chn.ERR_MISUSE, "run it as a query"):
        conn.start_insert(chn.query_new("INSERT INTO t (n) RETURNING (SELECT n) SELECT 1"), None).finish()
    with fails(chn.ERR_MISUSE, "run it as an insert"):
        conn.execute("INSERT INTO t (n) RETURNING (SELECT n) VALUES")
    with fails(chn.ERR_OPTION, "only for an INSERT"):
        make_query("SELECT 1", returning="n")
    with conn.insert("t", None, 0) as insert, fails(chn.ERR_MISUSE, "no RETURNING"):
        insert.returned()
    with conn.start_insert(make_query("INSERT INTO t", returning="n"), None) as insert:
        builder = chn.builder_new(insert.result().header())
        builder.put_int(1)
        builder.put_default()
        builder.end_row()
        with fails(chn.ERR_UNSUPPORTED, "leave the column out", alive=True):
            insert.write(builder.finish())
    assert query_rows(conn, "SELECT count() FROM t") == [(0,)]


def test_a_bad_clause_is_the_servers_error(db, url_of):
    with fails(chn.ERR_SERVER, "nothing_here"):
        returned_by(chn.connect(url_of(db)), "nothing_here", [1])
    assert db.sql("SELECT count() FROM t") == "0"


def test_returning_can_be_a_name(db, url_of):
    db.sql("CREATE TABLE returning (returning UInt8) ENGINE = Memory")
    chn.connect(url_of(db)).execute("INSERT INTO returning (returning) SELECT 3 AS returning")
    assert db.sql("SELECT returning FROM returning") == "3"


def test_from_python(db, url_of):
    async def under_asyncio():
        async with aio.connect(url_of(db)) as conn:
            return await (await conn.insert_returning("t", [(5,)], "twice", ["n"])).fetchall()

    with package.connect(url_of(db)) as conn:
        result = conn.insert_returning("t", [{"n": 1}, {"n": 2}, {"n": 3}], WITH_TOTALS)
        assert (result.fetchall(), result.totals) == ([(0, 4), (1, 8)], (0, 12))
        assert conn.insert_returning("t", {"n": [4]}, "*").to_pandas().to_dict("list") == {
            "n": [4],
            "twice": [8],
        }
    assert asyncio.run(under_asyncio()) == [(10,)]
    cursor = dbapi.connect(url_of(db)).cursor()
    cursor.execute("INSERT INTO t (n) RETURNING (SELECT twice) VALUES (%s)", [6])
    assert cursor.fetchall() == [(12,)]
    assert db.sql("SELECT sum(n) FROM t") == "21"


def test_from_the_command(db, url_of, chnative):
    url, head = url_of(db), "INSERT INTO t (n) RETURNING (SELECT sum(twice) AS total)"
    native = db.http("SELECT number AS n FROM numbers(4) SETTINGS max_block_size = 1 FORMAT Native")
    assert chnative("insert", url, head, input=native).stdout == b"12\n"
    assert chnative("insert", url, f"{head} FORMAT CSV", input=b"1\n2\n").stdout == b"6\n"
    assert (
        chnative("query", url, f"{head} FORMAT CSV", "--format", "jsonl", input=b"5\n").stdout
        == b'{"total":10}\n'
    )
    assert chnative("query", url, f"{head} VALUES (7)").stdout == b"14\n"
    assert "many" in message(
        chnative("insert", url, f"{head} FORMAT CSV", input=b"many\nmany\n", check=False)
    )
    assert db.sql("SELECT sum(n) FROM t") == "21"
