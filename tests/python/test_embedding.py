"""What a host program needs: a connection's status, cancelling a statement, traces and its own allocator."""

import threading

import pytest

from servers import PASSWORDS
from support import block_rows, blocks, chn, query_rows, query_value
from support.client import (
    ENDLESS_FAST,
    ENDLESS_SILENT,
    eventually,
    fails,
    new_conn,
    new_query,
    run,
    uint64_block,
)
from support.faults import Proxy, refusing_port
from support.library import ffi


def test_the_status_tells_idle_busy_and_lost(server):
    with Proxy(server) as proxy:
        conn = new_conn(proxy.url())
        assert conn.status() == chn.CONN_IDLE
        with conn.start_query(new_query(ENDLESS_SILENT), None):
            assert conn.status() == chn.CONN_BUSY
        assert (query_value(conn, "SELECT 7"), conn.status()) == (7, chn.CONN_IDLE)
        proxy.close_all()
        eventually(lambda: conn.status() == chn.CONN_LOST)
        assert not conn.reusable()


def test_an_aborted_insert_leaves_the_connection_lost(db, url_of):
    db.sql("CREATE TABLE t (n UInt64) ENGINE = Memory")
    conn = chn.connect(url_of(db))
    with conn.start_insert(new_query("INSERT INTO t VALUES"), None) as insert:
        insert.write(uint64_block(n=[1]))
    assert conn.status() == chn.CONN_LOST


def test_a_result_whose_last_row_was_read_frees_its_connection(any_server, url_of):
    with chn.connect(url_of(any_server)) as conn:
        result = conn.start_query(new_query("SELECT 1 AS k, count() GROUP BY k WITH TOTALS"), None)
        assert block_rows(result.next_block()) == [(1, 1)]
        assert query_value(conn, "SELECT 7") == 7
        assert block_rows(result.next(chn.EVENT_TOTALS)[1])[0][1] == 1
        assert list(blocks(result)) == []


def test_a_result_with_more_rows_keeps_its_connection_and_its_rows(server, url_of):
    with chn.connect(url_of(server)) as conn:
        result = conn.start_query(
            new_query("SELECT number FROM numbers(4) SETTINGS max_block_size = 1"), None
        )
        rows = block_rows(result.next_block())
        for _ in range(2):
            with fails(chn.ERR_BUSY):
                conn.execute("SELECT 7")
        assert rows + [row for block in blocks(result) for row in block_rows(block)] == [
            (0,),
            (1,),
            (2,),
            (3,),
        ]


def test_a_statement_takes_parameters_and_a_token(db, url_of):
    db.sql("CREATE TABLE t (n UInt64) ENGINE = Memory")
    with chn.connect(url_of(db)) as conn:
        query = new_query("INSERT INTO t SELECT ?")
        query.param(None).put_int(7)
        conn.execute_query(query, None)
        token = chn.cancel_new()
        threading.Timer(0.1, token.fire).start()
        with fails(chn.ERR_CANCELLED):
            conn.execute_query(new_query(ENDLESS_SILENT), token)
        assert query_rows(conn, "SELECT n FROM t") == [(7,)]


@pytest.mark.parametrize("sql", ["INSERT INTO t VALUES (1), (2), (3)", "INSERT INTO t VALUES (?), (?), (?)"])
def test_inserted_rows_leave_out_materialized_views(modern_db, url_of, sql):
    modern_db.sql("CREATE TABLE t (n UInt64) ENGINE = Memory")
    modern_db.sql("CREATE MATERIALIZED VIEW v ENGINE = Memory AS SELECT n FROM t")
    query = new_query(sql)
    for number in range(sql.count("?")):
        query.param(None).put_int(number)
    with chn.connect(url_of(modern_db)) as conn, conn.start_query(query, None) as result:
        list(blocks(result))
        assert result.number(chn.RESULT_INSERTED_ROWS) == 3


def test_a_trace_has_packets_and_retries_and_no_secret(server, url_of):
    lines = []
    hook = ffi.callback("chn_trace_fn", lambda _, kind, text: lines.append((kind, ffi.string(text).decode())))
    with refusing_port() as closed:
        url = url_of(server, "alice", PASSWORDS["alice"]).replace("@", f"@127.0.0.1:{closed},")
        options = chn.options_new(url)
        options.set_trace(hook, None, None)
        with chn.conn_new(options) as conn:
            query = new_query("SELECT 'private', {p:String}", setting_log_comment="private")
            query.param("p").put_text("private")
            run(conn, query)
    assert {kind for kind, _ in lines} == {
        chn.TRACE_CONNECT,
        chn.TRACE_SENT,
        chn.TRACE_RECEIVED,
        chn.TRACE_RETRY,
    }
    assert not [text for _, text in lines if "private" in text or "wonder" in text]


@pytest.mark.unsanitized
def test_columns_lie_in_the_callers_memory(server, url_of):
    held, released = {}, []

    @ffi.callback("chn_allocate_fn")
    def allocate(_, size, alignment):
        room = ffi.new("char[]", size + alignment)
        start = room + -int(ffi.cast("uintptr_t", room)) % alignment
        held[int(ffi.cast("uintptr_t", start))] = (size, room)
        return start

    @ffi.callback("chn_deallocate_fn")
    def deallocate(_, memory, size):
        assert held.pop(int(ffi.cast("uintptr_t", memory)))[0] == size

    release = ffi.callback("chn_release_fn", released.append)
    with chn.options_new(url_of(server)) as options:
        options.set_allocator(allocate, deallocate, release, None)
        with chn.conn_new(options) as conn, conn.start_query(new_query(ENDLESS_FAST), None) as result:
            block = result.next_block()
    assert block_rows(block)[:2] == [(0,), (1,)]
    assert max(size for size, _ in held.values()) >= 8 * block.rows()
    assert not released
    block.free()
    assert (held, len(released)) == ({}, 1)


def test_a_stream_of_rows_is_cut_by_bytes_and_by_time():
    builder = chn.builder_new(None)
    builder.add_column("s", "String")
    builder.put_text(bytes(17 << 20))
    builder.end_row()
    assert builder.due()
    builder.finish()
    assert not builder.due()
    builder.put_text("a")
    builder.end_row()
    eventually(builder.due)
