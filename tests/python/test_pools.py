"""Pools, alone and over a cluster that loses a server."""

import itertools
import select
import threading
import time
from concurrent.futures import ThreadPoolExecutor

import pytest

from servers import PASSWORDS, cluster
from support import ChnError, blocks, chn, query_rows, query_value
from support.client import ENDLESS_FAST, ENDLESS_SILENT, eventually, fails, is_running, uint64_block
from support.faults import Proxy, refusing_port


def new_pool(url):
    return chn.pool_new(chn.options_new(url))


def counts(pool):
    return [pool.number(which) for which in (chn.POOL_IN_USE, chn.POOL_IDLE, chn.POOL_WAITING)]


def ask(pool, sql="SELECT 7"):
    with pool.acquire() as conn:
        return query_value(conn, sql)


def held(pool):
    conn = pool.acquire()
    conn.connect(None)
    return conn


@pytest.fixture
def proxy(server):
    with Proxy(server) as running:
        yield running


def test_connections_are_reused_and_bounded(any_server):
    with Proxy(any_server) as proxy, ThreadPoolExecutor(8) as threads:
        pool = new_pool(proxy.url(pool_size=3))
        assert list(threads.map(lambda n: ask(pool, f"SELECT {n}"), range(100))) == list(range(100))
        assert proxy.accepted <= 3
        assert counts(pool) == [0, proxy.accepted, 0]


def test_a_stale_connection_is_replaced_before_the_query(proxy):
    pool = new_pool(proxy.url(pool_ping_after_ms="1h"))
    ask(pool)
    proxy.close_all()
    assert (ask(pool), proxy.accepted) == (7, 2)


def test_a_silent_connection_fails_its_ping_and_is_replaced(proxy):
    pool = new_pool(proxy.url(pool_ping_after_ms=0, sync_request_timeout=0.2))
    ask(pool)
    proxy.up.fail("stall")
    assert (ask(pool), proxy.accepted) == (7, 2)


@pytest.mark.parametrize("option", ["pool_idle_timeout", "pool_max_lifetime"])
def test_old_connections_are_closed(proxy, option):
    pool = new_pool(proxy.url(**{option: 0.1}))
    ask(pool)
    time.sleep(0.15)
    assert counts(pool) == [0, 0, 0]
    assert (ask(pool), proxy.accepted) == (7, 2)


@pytest.mark.parametrize("sql", [ENDLESS_FAST, ENDLESS_SILENT])
def test_a_half_read_result_stops_and_leaves_nothing_behind(server, sql):
    pool = new_pool(server.url(pool_size=1))
    with pool.acquire() as conn, conn.query(sql) as result:
        query_id = result.text(chn.RESULT_QUERY_ID)
        assert result.next_block() if sql == ENDLESS_FAST else result.header()
    eventually(lambda: not is_running(server, query_id))
    assert ask(pool) == 7


def test_a_stream_dropped_before_its_rows_stops(any_server):
    pool = new_pool(any_server.url())
    with pool.acquire() as conn, conn.query(ENDLESS_FAST) as result:
        query_id = result.text(chn.RESULT_QUERY_ID)
        result.header()
    eventually(lambda: not is_running(any_server, query_id))


def test_reading_only_the_first_row_keeps_the_connection(proxy):
    pool = new_pool(proxy.url())
    with pool.acquire() as conn, conn.query("SELECT 1") as result:
        result.next_block()
    assert counts(pool) == [0, 1, 0]


def test_a_finished_result_does_not_hold_its_place(server):
    pool = new_pool(server.url(pool_size=1))
    with pool.acquire() as conn:
        result = conn.query("SELECT 1")
    assert counts(pool) == [1, 0, 0]
    list(blocks(result))
    assert counts(pool) == [0, 1, 0]


def test_no_way_out_of_a_wait_loses_a_place(server):
    pool = new_pool(server.url(pool_size=1, pool_wait_timeout=1))
    holder = held(pool)
    with fails(chn.ERR_TIMEOUT, "pool_wait_timeout", retry_safe=True):
        held(pool)
    assert counts(pool) == [1, 0, 0]

    cancel, cancelled, dropped = chn.cancel_new(), pool.acquire(), pool.acquire()
    for conn in cancelled, dropped:
        conn.set_wait(0)
        assert conn.connect(cancel) == chn.AGAIN
    assert counts(pool) == [1, 0, 2]
    holder.free()
    cancel.fire()
    with fails(chn.ERR_CANCELLED):
        cancelled.connect(cancel)
    dropped.free()
    assert counts(pool) == [0, 1, 0]


def test_failed_and_lost_connections_give_their_place_back(proxy):
    with refusing_port() as port:
        pool = new_pool(f"clickhouse://127.0.0.1:{port}?pool_size=1")
        conn = pool.acquire()
        with fails(chn.ERR_CONNECT):
            conn.connect(None)
        assert counts(pool) == [0, 0, 0]
    pool = new_pool(proxy.url(pool_size=1))
    conn = held(pool)
    proxy.down.fail("reset")
    with fails(chn.ERR_NETWORK):
        conn.ping(None)
    assert ask(pool) == 7


def test_waiters_are_polled_and_served_in_order(server):
    pool = new_pool(server.url(pool_size=1, pool_ping_after_ms="1h"))
    holder, waiters = held(pool), [pool.acquire(), pool.acquire()]
    for conn in waiters:
        conn.set_wait(0)
        assert conn.connect(None) == chn.AGAIN
    fds = [conn.watch()[0] for conn in waiters]
    watcher = select.poll()
    for fd in fds:
        watcher.register(fd, select.POLLIN)
    assert watcher.poll(0) == []
    holder.free()
    assert watcher.poll(0) == [(fds[0], select.POLLIN)]
    assert [conn.connect(None) for conn in reversed(waiters)] == [chn.AGAIN, chn.OK]


def test_credentials_are_replaced_while_it_runs(server):
    pool = new_pool(server.url())
    before = held(pool)
    pool.set_credentials(chn.options_new(server.url("alice", PASSWORDS["alice"])))
    assert ask(pool, "SELECT currentUser()") == "alice"
    assert query_value(before, "SELECT currentUser()") == "default"


def test_connections_outlive_their_pool(server):
    pool = new_pool(server.url())
    opened, unopened = held(pool), pool.acquire()
    pool.free()
    assert [query_value(conn, "SELECT 7") for conn in (opened, unopened)] == [7, 7]


class Writers:
    """Threads that insert numbered rows through a Distributed table, and note what they were told."""

    def __init__(self, pool):
        self.pool = pool
        self.numbers = itertools.count()
        self.stopping = threading.Event()
        self.confirmed = []  # (number, the address that took it)
        self.safe_to_retry = []
        self.in_doubt = []

    def run(self):
        while not self.stopping.wait(0.02):
            number = next(self.numbers)
            try:
                with self.pool.acquire() as conn, conn.insert("spread", None, 0) as insert:
                    insert.write(uint64_block(n=[number]))
                    insert.finish()
                    self.confirmed.append((number, conn.server_text(chn.SERVER_ADDRESS)))
            except ChnError as error:
                (self.safe_to_retry if error.retry_safe else self.in_doubt).append(number)

    def await_successes_on(self, *servers):
        start = len(self.confirmed)
        wanted = {f"127.0.0.1:{server.tcp_port}" for server in servers}
        eventually(lambda: wanted <= {address for _, address in self.confirmed[start:]}, 180)


@pytest.mark.slow
@pytest.mark.unsanitized
def test_a_cluster_loses_and_regains_a_server_under_load():
    with cluster(3) as servers, ThreadPoolExecutor(3) as threads:
        for server in servers:
            server.sql("CREATE TABLE stored (n UInt64) ENGINE = MergeTree ORDER BY n")
            server.sql("CREATE TABLE spread AS stored ENGINE = Distributed(shards, default, stored, n)")
        hosts = ",".join(f"127.0.0.1:{server.tcp_port}" for server in servers)
        options = (
            "host_order=round_robin&pool_max_lifetime=0.3&host_backoff_ms=100&distributed_foreground_insert=1"
        )
        pool = new_pool(f"clickhouse://{hosts}?{options}&async_insert=0")
        writers = Writers(pool)
        running = [threads.submit(writers.run) for _ in range(3)]
        try:
            writers.await_successes_on(*servers)
            servers[0].kill()
            writers.await_successes_on(*servers[1:])
            servers[0].start()
            writers.await_successes_on(*servers)
        finally:
            writers.stopping.set()
        for thread in running:
            thread.result()

        stored = ask(pool, "SELECT groupArray(n) FROM spread")
        confirmed = {number for number, _ in writers.confirmed}
        assert len(stored) == len(set(stored))
        assert confirmed <= set(stored) <= confirmed | set(writers.in_doubt)
        assert writers.in_doubt or writers.safe_to_retry
        assert counts(pool)[0] == 0


SESSION = "SELECT getSetting('max_threads') = 37, getSetting('readonly'), currentDatabase(), currentRoles()"


@pytest.mark.parametrize(
    "sql",
    [
        "SET max_threads = 37",
        "/* a */ -- b\n# c\n set\tmax_threads=37;",
        "\ufeffSET max_threads = 37",
        "SET readonly = 1",
        "SET param_tenant = 'acme'",
        "SET ROLE NONE",
        "USE system",
        "CREATE TEMPORARY TABLE ev (n UInt8)",
        "create /**/ temporary table if not exists ev AS SELECT 1",
    ],
)
def test_a_borrower_gets_a_connection_as_it_was_opened(db, url_of, sql):
    pool = new_pool(url_of(db, pool_size=1))
    with pool.acquire() as conn:
        before = query_rows(conn, SESSION)
        conn.execute(sql)
        assert not conn.reusable()
    with pool.acquire() as conn:
        assert query_rows(conn, SESSION) == before
        for unknown in ("SELECT * FROM ev", "SELECT {tenant:String}"):
            with fails(chn.ERR_SERVER):
                conn.execute(unknown)


def test_ordinary_statements_keep_their_connection(db):
    with Proxy(db) as proxy:
        pool = new_pool(proxy.url())
        for sql in (
            "CREATE TABLE t (n UInt8) ENGINE = Memory",
            "INSERT INTO t SETTINGS max_threads = 37 VALUES (1)",
            "SELECT 'SET', 1 AS temporary SETTINGS max_threads = 37",
            "DROP TABLE t",
        ):
            with pool.acquire() as conn:
                conn.execute(sql)
        assert proxy.accepted == 1


def test_a_connection_that_is_still_cancelling_is_not_lent(proxy):
    pool = new_pool(proxy.url(pool_size=1))
    with pool.acquire() as conn, conn.start_query(chn.query_new("SELECT sleep(3)"), None) as result:
        result.header()
    assert (ask(pool), proxy.accepted) == (7, 2)


def test_a_pool_refuses_one_session_for_all(server):
    with fails(chn.ERR_OPTION, "session_id"):
        new_pool(server.http_url(session_id="shared"))
