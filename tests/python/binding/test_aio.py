"""The asyncio interface."""

import asyncio
import socket
import threading

import pytest

import chnative
from binding.conftest import FAILS_LATE, SILENT, TRICKLE
from chnative import aio


async def is_usable(conn):
    return await (await conn.query("SELECT 42")).fetchall() == [(42,)]


def test_insert_and_query(any_db):
    # Enough to fill the socket's buffers in both directions.
    rows = [(n, "x" * 1000) for n in range(20_000)]

    async def main():
        async with aio.connect(any_db.url()) as conn:
            await conn.ping()
            await conn.execute("CREATE TABLE t (n UInt32, s String) ENGINE = Memory")
            await conn.insert("t", rows)
            async with conn.query("SELECT * FROM t ORDER BY n") as result:
                assert [await result.fetchone(), *[row async for row in result]] == rows
            return await (await conn.query("SELECT n FROM t ORDER BY n LIMIT 2")).read_all()

    assert list(asyncio.run(main())) == [(0,), (1,)]


def test_an_exception_in_mid_result(server):
    async def main():
        async with aio.connect(server.url()) as conn:
            seen = 0
            with pytest.raises(chnative.ServerError, match="late failure"):
                async for block in (await conn.query(FAILS_LATE)).blocks():
                    seen += len(block)
            assert seen > 0 and await is_usable(conn)

    asyncio.run(main())


@pytest.mark.parametrize(
    ("stop", "error"),
    [
        (lambda task, conn: task.cancel(), asyncio.CancelledError),
        (lambda task, conn: conn.cancel(), chnative.QueryCancelledError),
        (lambda task, conn: conn.close(), chnative.InterfaceError),
    ],
    ids=["task", "cancel", "close"],
)
def test_stopping_a_query(server, watched, stop, error):
    async def main():
        async with aio.connect(server.url()) as conn:
            task = asyncio.create_task(conn.execute(SILENT, query_id=watched.id))
            await asyncio.to_thread(watched.await_start)
            with pytest.raises(chnative.InterfaceError, match="busy"):
                await conn.query("SELECT 1")
            stop(task, conn)
            with pytest.raises(error):
                await task
            watched.await_end()
            assert conn.closed or await is_usable(conn)

    asyncio.run(main())


def test_tasks_share_a_pool_and_one_thread(server):
    async def work(pool, n):
        async with pool.connection() as conn, conn.query("SELECT {n:UInt8}", {"n": n}) as result:
            assert threading.active_count() == threads
            return await result.fetchall()

    async def main():
        async with aio.Pool(server.url(), pool_size=3) as pool, pool.connection() as held:
            slow = await held.query(TRICKLE)
            assert await asyncio.gather(*(work(pool, n) for n in range(20))) == [[(n,)] for n in range(20)]
            assert await slow.fetchone() == (0, 0)
            assert pool.counts == (1, 2, 0)

    threads = threading.active_count()
    asyncio.run(main())


def test_a_waiter_that_gives_up_leaves_the_pools_queue(server):
    async def main():
        async with aio.Pool(server.url(), pool_size=1) as pool:
            async with pool.connection():
                with pytest.raises(asyncio.TimeoutError):
                    await asyncio.wait_for(pool.connection(), 0.05)
                assert pool.counts == (1, 0, 0)
            assert await is_usable(await pool.connection())

    asyncio.run(main())


def test_the_librarys_timeouts_apply():
    async def main(port):
        with pytest.raises(chnative.OperationalError, match="handshake_timeout_ms"):
            await aio.connect(host="127.0.0.1", port=port, handshake_timeout_ms=50)

    with socket.create_server(("127.0.0.1", 0)) as mute:
        asyncio.run(main(mute.getsockname()[1]))
