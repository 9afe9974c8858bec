"""What the package tells of a connection, a result and an insert is true, at a cost that follows the job."""

import asyncio
import os
import time

import pytest

import chnative
from chnative import aio, dbapi


def test_a_result_that_was_read_or_dropped_frees_its_connection(server, url_of):
    with chnative.connect(url_of(server)) as conn:
        result = conn.query("SELECT count() FROM numbers(5)")
        assert result.fetchone() == (5,)
        assert conn.query("SELECT 7").fetchone() == (7,)
        assert result.fetchone() is None
        for _ in conn.query("SELECT number FROM system.numbers"):
            break
        assert conn.query("SELECT 8").fetchall() == [(8,)]


def test_the_same_under_asyncio(server, url_of):
    async def main():
        async with aio.connect(url_of(server)) as conn:
            result = await conn.query("SELECT count() FROM numbers(5)")
            assert await result.fetchone() == (5,)
            async for _ in await conn.query("SELECT number FROM system.numbers"):
                break
            return await (await conn.query("SELECT 8")).fetchall()

    assert asyncio.run(main()) == [(8,)]


def test_an_insert_from_memory_that_fails_our_checks_stores_nothing(db, url_of):
    db.sql("CREATE TABLE t (n UInt32) ENGINE = Memory")
    with chnative.connect(url_of(db)) as conn:
        with pytest.raises(chnative.DataError, match="row 2500000"):
            conn.insert("t", [(1,)] * 2_500_000 + [(-1,)])
        assert not conn.closed
        assert conn.query("SELECT count() FROM t").fetchall() == [(0,)]


@pytest.mark.parametrize(("size", "pause"), [(9 << 20, 0), (1, 0.6)])
def test_streamed_rows_go_by_bytes_and_by_time(conn, size, pause):
    conn.execute("CREATE TABLE t (s String) ENGINE = Null")
    sent = []

    def rows():
        for _ in range(3):
            time.sleep(pause)
            yield ("x" * size,)
        assert sent
        yield (None,)

    with pytest.raises(chnative.DataError, match="may have been stored"):
        conn.insert("t", rows(), on_progress=sent.append)
    assert conn.closed


def test_rowcount_leaves_out_materialized_views(db, url_of):
    db.sql("CREATE TABLE t (n UInt8) ENGINE = Memory")
    db.sql("CREATE MATERIALIZED VIEW v ENGINE = Memory AS SELECT n FROM t")
    with dbapi.connect(url_of(db)) as connection:
        cursor = connection.cursor()
        assert cursor.execute("INSERT INTO t VALUES (1), (2), (%s)", [3]).rowcount == 3
        assert cursor.executemany("INSERT INTO t VALUES (%s)", [[1], [2]]).rowcount == 2


def test_a_blocking_connection_holds_at_most_two_descriptors(server, url_of):
    before = len(os.listdir("/proc/self/fd"))
    connections = [chnative.connect(url_of(server)) for _ in range(20)]
    results = [conn.query("SELECT sleep(0.01)") for conn in connections]
    assert [result.fetchall() for result in results] == [[(0,)]] * 20
    assert len(os.listdir("/proc/self/fd")) - before <= 2 * 20
