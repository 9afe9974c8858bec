"""Inserts through the C API, on real servers."""

import os
import time

import pytest

from support import chn, query_rows, query_value, schema
from support.client import eventually, fails, is_running, new_query, uint64_block
from support.faults import Proxy


@pytest.fixture
def table(any_db):
    any_db.sql("CREATE TABLE t (a UInt64, b UInt64 DEFAULT 5) ENGINE = MergeTree ORDER BY a")
    return any_db


def insert_rows(conn, *blocks, columns=("a",)):
    with conn.insert("t", list(columns), len(columns)) as insert:
        for block in blocks:
            insert.write(block)
        insert.finish()


@pytest.mark.parametrize("compression", ["none", "lz4", "zstd"])
def test_blocks_arrive_and_omitted_columns_get_their_defaults(table, compression):
    conn = chn.connect(table.url(compression=compression))
    block = uint64_block(a=range(100_000))
    insert_rows(conn, block, uint64_block(a=[]), block)
    assert query_value(conn, "SELECT (count(), sum(a), sum(b)) FROM t") == (200_000, 9_999_900_000, 1_000_000)


def test_a_block_sent_twice_has_the_same_values_twice(modern_db):
    modern_db.sql("CREATE TABLE t (a LowCardinality(Nullable(String))) ENGINE = Memory")
    conn = chn.connect(modern_db.url())
    with conn.query("SELECT toLowCardinality(arrayJoin(['x', NULL, '', 'y', 'x'])) AS a") as result:
        block = result.next_block()
    insert_rows(conn, block, block)
    assert query_rows(conn, "SELECT a FROM t") == [("x",), (None,), ("",), ("y",), ("x",)] * 2


def test_a_block_that_differs_is_refused_and_the_insert_goes_on(table):
    insert = chn.connect(table.url()).insert("t", None, 0)
    assert schema(insert.result().header()) == [("a", "UInt64"), ("b", "UInt64")]
    with fails(chn.ERR_TYPE, "'b", alive=True, retry_safe=True):
        insert.write(uint64_block(a=[1], bb=[2]))
    with fails(chn.ERR_MISUSE, "gives none"):
        insert.result().next_block()
    insert.write(uint64_block(b=[2], a=[1]))
    assert [insert.finish(), insert.finish()] == [chn.OK, chn.OK]
    with fails(chn.ERR_MISUSE, "ended"):
        insert.write(uint64_block(b=[2], a=[1]))
    assert table.sql("SELECT * FROM t") == "1\t2"


def test_names_stay_names(any_db):
    any_db.sql(r"CREATE TABLE `x.y\`; z` (`a\\b\` ) VALUES` UInt64) ENGINE = Memory")
    column = "a\\b` ) VALUES"
    query = chn.query_new_insert(any_db.database, "x.y`; z", [column], None, 1)
    insert = chn.connect(any_db.url()).start_insert(query, None)
    insert.write(uint64_block(**{column: [3]}))
    insert.finish()
    assert any_db.sql(r"SELECT * FROM `x.y\`; z`") == "3"


def test_unknown_table_is_safe_to_retry(any_db):
    with fails(chn.ERR_SERVER, "exist", retry_safe=True):
        insert_rows(chn.connect(any_db.url()), uint64_block(a=[1]))


def test_a_query_that_is_asked_for_rows_ends(table):
    conn = chn.connect(table.url())
    with fails(chn.ERR_MISUSE, "insert", alive=True):
        conn.execute("INSERT INTO t VALUES")
    assert query_value(conn, "SELECT count() FROM t") == 0


def test_rows_for_a_statement_that_takes_none_are_not_lost_in_silence(table):
    insert = chn.connect(table.url()).start_insert(new_query("INSERT INTO t SELECT 1, 2"), None)
    with fails(chn.ERR_MISUSE):
        insert.write(uint64_block(a=[1], b=[2]))


def test_a_dropped_insert_stores_nothing(table):
    conn = chn.connect(table.url())
    with conn.insert("t", ["a"], 1) as insert:
        query_id = insert.result().text(chn.RESULT_QUERY_ID)
        insert.write(uint64_block(a=[1, 2, 3]))
        time.sleep(0.1)
    eventually(lambda: not is_running(table, query_id))
    assert table.sql("SELECT count() FROM t") == "0"
    with fails(chn.ERR_NETWORK, "abort"):
        conn.ping(None)


def test_an_insert_dropped_before_its_rows_keeps_the_connection(table):
    conn = chn.connect(table.url())
    with conn.insert("t", None, 0) as insert:
        insert.result().header()
    assert query_value(conn, "SELECT count() FROM t") == 0


def test_events_of_an_insert(modern_db):
    modern_db.sql("CREATE TABLE t (a UInt64) ENGINE = Memory")
    insert = chn.connect(modern_db.url()).insert("t", None, 0)
    with fails(chn.ERR_MISUSE, "CHN_EVENT_WRITABLE"):
        insert.offer(uint64_block(a=[1]))
    offers = [uint64_block(a=[1]), uint64_block(a=[2]), None]
    kinds = set()
    while kind := insert.result().next(chn.EVENT_ALL)[0]:
        kinds.add(kind)
        if kind == chn.EVENT_WRITABLE:
            insert.offer(offers.pop(0))
    assert {chn.EVENT_HEADER, chn.EVENT_COLUMN_DEFAULTS, chn.EVENT_PROFILE_EVENTS} <= kinds
    assert modern_db.sql("SELECT sum(a) FROM t") == "3"


@pytest.mark.slow
@pytest.mark.unsanitized
def test_a_long_insert_reads_what_the_server_sends_meanwhile(db):
    db.sql("CREATE TABLE t (a UInt64) ENGINE = Null")
    insert_rows(conn := chn.connect(db.url(send_timeout=60)), *[uint64_block(a=range(128))] * 15_000)
    assert conn.ping(None) == chn.OK


def test_the_servers_explanation_comes_before_the_broken_pipe(any_db):
    any_db.sql("CREATE TABLE t (a UInt64, b UInt8 MATERIALIZED throwIf(a = 0)) ENGINE = Null")
    block = uint64_block(a=bytes(8 << 20))
    with fails(chn.ERR_SERVER, "throwIf", retry_safe=False):
        insert_rows(chn.connect(any_db.url()), *[block] * 100)


def test_a_lost_reply_is_an_unknown_outcome_and_a_token_makes_the_retry_safe(modern_db):
    modern_db.sql(
        "CREATE TABLE t (a UInt64) ENGINE = MergeTree ORDER BY a"
        " SETTINGS non_replicated_deduplication_window = 9"
    )

    def start(url, token):
        query = new_query(chn.query_new_insert(None, "t", None, None, 0), deduplication_token=token)
        insert = chn.connect(url).start_insert(query, None)
        insert.result().header()
        return insert

    def complete(insert):
        insert.write(uint64_block(a=[1, 2, 3]))
        insert.finish()

    with Proxy(modern_db) as proxy:
        insert = start(proxy.url(receive_timeout=3), "batch 1")
        proxy.down.fail("stall")
        with fails(chn.ERR_OUTCOME_UNKNOWN, "receive_timeout", alive=False, retry_safe=False):
            complete(insert)
        eventually(lambda: modern_db.sql("SELECT count() FROM t") == "3")
        assert proxy.accepted == 1
    complete(start(modern_db.url(), "batch 1"))
    assert modern_db.sql("SELECT count() FROM t") == "3"
    complete(start(modern_db.url(), "batch 2"))
    assert modern_db.sql("SELECT count() FROM t") == "6"


def test_a_lost_reply_to_an_insert_in_sql_is_an_unknown_outcome(table):
    with Proxy(table) as proxy:
        conn = chn.connect(proxy.url())
        proxy.down.fail("reset")
        with fails(chn.ERR_OUTCOME_UNKNOWN, retry_safe=False):
            conn.execute("INSERT INTO t SELECT 1, 2")


@pytest.mark.parametrize("fault", ["reset", "close"])
def test_a_cut_in_the_rows_is_an_error(table, fault):
    with Proxy(table) as proxy:
        proxy.up.fail(fault, after=100_000)
        with fails((chn.ERR_NETWORK, chn.ERR_SERVER), retry_safe=False):
            insert_rows(chn.connect(proxy.url()), *[uint64_block(a=bytes(1 << 20))] * 200)
    assert table.sql("SELECT count() FROM t") == "0"


def test_send_timeout(db):
    db.sql("CREATE TABLE t (a UInt64) ENGINE = Null")
    with Proxy(db) as proxy, fails(chn.ERR_TIMEOUT, "send_timeout", alive=False, retry_safe=False):
        proxy.up.fail("stall", after=100_000)
        insert_rows(chn.connect(proxy.url(send_timeout=0.3)), *[uint64_block(a=os.urandom(1 << 20))] * 200)


def test_a_block_is_not_taken_while_the_server_takes_nothing(db):
    db.sql("CREATE TABLE t (a UInt64) ENGINE = Memory")
    with Proxy(db) as proxy:
        conn = chn.connect(proxy.url())
        insert = conn.insert("t", None, 0)
        insert.result().header()
        proxy.up.fail("stall")
        conn.set_wait(20)
        block = uint64_block(a=bytes(1 << 20))
        taken = next(count for count in range(200) if insert.write(block) == chn.AGAIN)
        proxy.resume()
        while insert.finish() == chn.AGAIN:
            pass
    assert db.sql("SELECT count() FROM t") == str(taken << 17)
