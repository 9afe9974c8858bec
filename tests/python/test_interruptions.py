"""Cancelling, timeouts, and a network that fails under a real server's answer."""

import threading
import time
import uuid

import pytest

from support import blocks, chn, query_rows, query_value
from support.client import (
    ENDLESS_FAST,
    ENDLESS_SILENT,
    ENDLESS_SLOW,
    eventually,
    fails,
    is_running,
    new_conn,
    new_query,
    run,
    uint64_block,
)
from support.faults import Proxy, silent_port

ROWS = "SELECT number, toString(number) FROM system.numbers LIMIT 20000 SETTINGS max_block_size = 1000"


def fire_when(condition):
    cancel = chn.cancel_new()
    threading.Thread(target=lambda: (eventually(condition), cancel.fire())).start()
    return cancel


def fire_soon():
    later = time.monotonic() + 0.1
    return fire_when(lambda: time.monotonic() > later)


@pytest.mark.parametrize("sql", [ENDLESS_SILENT, ENDLESS_FAST])
def test_cancel_from_another_thread_stops_the_query_on_the_server(any_server, sql):
    conn = chn.connect(any_server.url(cancel_timeout_ms=60000))
    query_id = str(uuid.uuid4())
    cancel = fire_when(lambda: is_running(any_server, query_id))
    result = conn.start_query(new_query(sql, query_id=query_id), cancel)
    with fails(chn.ERR_CANCELLED, retry_safe=False) as caught:
        result.next(0)
    eventually(lambda: not is_running(any_server, query_id))
    # A stream that the server is slow to end is cut off.
    if sql == ENDLESS_SILENT or caught.value.connection_alive:
        assert query_value(conn, "SELECT 7") == 7


def test_a_stream_cancelled_before_its_rows_stops(any_server):
    conn, cancel = chn.connect(any_server.url()), chn.cancel_new()
    # The server is quiet at first, and then fills the socket's buffers.
    sql = "SELECT number FROM system.numbers WHERE number > 10000000"
    result = conn.start_query(new_query(sql), cancel)
    result.header()
    cancel.fire()
    with fails(chn.ERR_CANCELLED):
        result.next_block()
    eventually(lambda: not is_running(any_server, result.text(chn.RESULT_QUERY_ID)), 30)


def test_cancel_wakes_a_call_that_the_server_never_answers(server):
    with Proxy(server) as proxy:
        conn = chn.connect(proxy.url(cancel_timeout_ms=2000, receive_timeout=0))
        proxy.down.fail("stall")
        with fails(chn.ERR_CANCELLED):
            run(conn, new_query("SELECT 1"), fire_soon())
        with fails(chn.ERR_TIMEOUT, "cancel_timeout_ms", alive=False, retry_safe=True):
            conn.execute("SELECT 2")


def test_cancel_while_connecting():
    with silent_port() as port, fails(chn.ERR_CANCELLED, retry_safe=True):
        new_conn(f"clickhouse://127.0.0.1:{port}?handshake_timeout_ms=0").connect(fire_soon())


def test_early_cancel_sends_nothing_and_a_late_one_hits_nothing(server):
    with Proxy(server) as proxy:
        conn = chn.connect(proxy.url())
        late = chn.cancel_new()
        assert run(conn, new_query("SELECT 1"), late) == [(1,)]
        result = conn.query("SELECT 2")
        late.fire()
        assert len(list(blocks(result))) == 1
        sent = proxy.up.passed
        with fails(chn.ERR_CANCELLED, alive=True, retry_safe=True):
            conn.start_query(new_query("SELECT 3"), late)
        conn.ping(None)
        assert proxy.up.passed == sent + 1


def test_cancelled_insert_stores_nothing(any_db):
    any_db.sql("CREATE TABLE t (a UInt64) ENGINE = MergeTree ORDER BY a")
    cancel = chn.cancel_new()
    insert = chn.connect(any_db.url()).start_insert(new_query("INSERT INTO t VALUES"), cancel)
    insert.write(uint64_block(a=[1]))
    cancel.fire()
    with fails(chn.ERR_CANCELLED, "may have been stored", alive=False, retry_safe=False):
        insert.finish()
    eventually(lambda: not is_running(any_db, insert.result().text(chn.RESULT_QUERY_ID)))
    assert any_db.sql("SELECT count() FROM t") == "0"


@pytest.mark.parametrize("sql", [ENDLESS_SILENT, ENDLESS_SLOW, ENDLESS_FAST])
def test_progress_and_rows_do_not_extend_the_deadline(server, sql):
    conn = chn.connect(server.url())
    result = conn.start_query(new_query(sql, operation_timeout_ms=300), None)
    with fails(chn.ERR_TIMEOUT, "300 ms (operation_timeout_ms)"):
        result.next(0)
    eventually(lambda: not is_running(server, result.text(chn.RESULT_QUERY_ID)))


def test_receive_timeout(server):
    with Proxy(server) as proxy, fails(chn.ERR_TIMEOUT, "receive_timeout", alive=False):
        proxy.down.fail("stall", after=20_000)
        query_rows(chn.connect(proxy.url(receive_timeout=0.3)), ROWS)


def test_a_slow_consumer_pushes_back_and_is_not_taken_for_a_dead_server(server):
    conn = chn.connect(server.url(receive_timeout=2))
    result = conn.query("SELECT number FROM system.numbers LIMIT 20000000")
    rows = result.next_block().rows()
    time.sleep(2.5)
    query_id = result.text(chn.RESULT_QUERY_ID)
    assert int(server.sql(f"SELECT read_rows FROM system.processes WHERE query_id = '{query_id}'")) < 10**7
    assert rows + sum(block.rows() for block in blocks(result)) == 20_000_000


@pytest.mark.parametrize("fault", ["reset", "close", "half_close"])
@pytest.mark.parametrize("after", [0, 1, 70_000])
def test_a_cut_answer_is_an_error_and_the_connection_stays_lost(any_server, fault, after):
    with Proxy(any_server) as proxy:
        conn = chn.connect(proxy.url())
        proxy.down.fail(fault, after)
        with fails(chn.ERR_NETWORK, "connection", alive=False, retry_safe=False):
            query_rows(conn, ROWS)
        with fails(chn.ERR_NETWORK, "lost earlier", retry_safe=True):
            conn.execute("SELECT 1")
        assert proxy.accepted == 1


def test_a_request_that_is_half_closed_is_an_error(any_server):
    with Proxy(any_server) as proxy, fails((chn.ERR_NETWORK, chn.ERR_SERVER), alive=False):
        conn = chn.connect(proxy.url())
        proxy.up.fail("half_close", after=60)
        conn.execute(ROWS)


@pytest.mark.parametrize("compression", ["none", "lz4"])
def test_a_slow_drip_gives_the_same_rows(any_server, compression):
    sql = "SELECT number, toString(number), [number] FROM system.numbers LIMIT 10"
    with Proxy(any_server) as proxy:
        proxy.up.drip = proxy.down.drip = 7
        rows = query_rows(chn.connect(proxy.url(compression=compression)), sql)
    assert rows == [(n, str(n), [n]) for n in range(10)]


def test_a_damaged_frame_is_a_checksum_error(any_server):
    with Proxy(any_server) as proxy, fails(chn.ERR_CHECKSUM, "checksum", alive=False):
        conn = chn.connect(proxy.url(compression="lz4"))
        proxy.down.fail("flip", after=30_000)
        conn.execute("SELECT cityHash64(number) FROM system.numbers LIMIT 50000")


def test_a_connection_closed_while_idle_fails_before_the_query_is_sent(server):
    with Proxy(server) as proxy:
        conn = chn.connect(proxy.url(pool_ping_after_ms=0))
        proxy.close_all()
        with fails(chn.ERR_NETWORK, alive=False, retry_safe=True):
            conn.execute("INSERT INTO nowhere SELECT 1")
