"""Compression, flags of settings and a timeout, each for one query."""

import time

import pytest

from servers import OLDEST, Endpoint
from support import block_rows, chn, query_value
from support.client import ENDLESS_SILENT, eventually, fails, is_running, uint64_block
from support.exchanges import make_query, run, run_insert
from support.faults import Proxy

ZEROS = "SELECT number * 0 AS n FROM numbers(100000)"


@pytest.mark.parametrize("usual", ["none", "lz4"])
@pytest.mark.parametrize("port", ["tcp_port", "http_port"])
def test_each_query_has_its_own_compression(any_db, usual, port):
    any_db.sql("CREATE TABLE t (n UInt64) ENGINE = Memory")
    with Proxy(Endpoint(any_db.engine, getattr(any_db, port), 0, any_db.database)) as proxy:
        front = Endpoint(any_db.engine, proxy.port, proxy.port, any_db.database)
        conn = chn.connect((front.url if port == "tcp_port" else front.http_url)(compression=usual))
        for chosen in ["zstd", None, "none", "lz4", None]:
            options = {"compression": chosen} if chosen else {}
            is_compressed = (chosen or usual) != "none"
            down, up = proxy.down.passed, proxy.up.passed
            assert run(conn, ZEROS, **options).data == [(0,)] * 100_000
            run_insert(conn, "INSERT INTO t", [uint64_block(n=bytes(800_000))], **options)
            assert (proxy.up.passed - up < 100_000) == is_compressed
            if (any_db.engine, port) != (OLDEST, "http_port"):
                assert (proxy.down.passed - down < 100_000) == is_compressed
    assert any_db.sql("SELECT count() FROM t") == "500000"


def test_an_optional_setting_is_skipped_by_a_server_that_lacks_it(any_server):
    conn = chn.connect(any_server.url(**{"optional.no_such_setting": 1}))
    sql = "SELECT value FROM system.settings WHERE name = 'max_block_size'"
    assert run(conn, sql, **{"optional.max_block_size": 77, "optional.nor_this": "x"}).value == "77"
    with fails((chn.ERR_SERVER, chn.ERR_UNSUPPORTED), "nor_this"):
        run(conn, sql, {"nor_this": "x"})


def test_a_query_that_shows_no_work_in_time_is_cancelled(server, url_of):
    conn = chn.connect(url_of(server, **{"chn.receive_data_timeout_ms": 100}))
    query_id = f"silent-{time.time_ns()}"
    sql = "SELECT x FROM (SELECT (SELECT sleep(2)) AS x)"
    with fails(chn.ERR_TIMEOUT, "receive_data_timeout_ms") as caught:
        # Or a busy server could report the row of system.one before it sleeps.
        run(conn, sql, {"interactive_delay": 60_000_000}, query_id=query_id)
    assert caught.value.transient
    eventually(lambda: not is_running(server, query_id))
    assert run(conn, "SELECT sleep(0.3)", receive_data_timeout_ms=0).value == 0


def test_a_query_that_reads_may_take_its_time(server):
    conn = chn.connect(server.url())
    with fails(chn.ERR_TIMEOUT, "operation_timeout_ms"):
        run(conn, ENDLESS_SILENT, receive_data_timeout_ms=2500, operation_timeout_ms=3000)
    assert query_value(conn, "SELECT 1") == 1


def test_the_callers_own_delay_does_not_count(server):
    conn = chn.connect(server.url())
    query_id = f"late-{time.time_ns()}"
    result = conn.start_query(make_query("SELECT 7", receive_data_timeout_ms=1, query_id=query_id), None)
    logged = f"SELECT count() FROM system.query_log WHERE query_id = '{query_id}' AND type = 'QueryFinish'"
    eventually(lambda: server.sql("SYSTEM FLUSH LOGS") + server.sql(logged) == "1")
    assert block_rows(result.next_block()) == [(7,)]
