"""Queries, inserts, pools, threads and Ctrl-C."""

import gc
import signal
import socket
import threading
from concurrent.futures import ThreadPoolExecutor

import pytest

import chnative
from binding.conftest import FAILS_LATE, SILENT, TRICKLE, start_python, wait_for
from servers import OLDEST, Server

BLOCK_ROWS = 1 << 20


def is_usable(conn):
    return conn.query("SELECT 42").fetchall() == [(42,)]


def test_insert_and_query_on_every_engine(any_db):
    rows = [(n, f"name {n}", None if n % 3 else n / 2, [n] * (n % 3)) for n in range(70_000)]
    with chnative.connect(any_db.url(), compression="lz4") as conn:
        conn.ping()
        assert any_db.sql("SELECT version()").startswith("{}.{}.".format(*conn.server.version))
        conn.execute(
            "CREATE TABLE t (n UInt32, s String, f Nullable(Float64), a Array(UInt32)) ENGINE = Memory"
        )
        reports = []
        assert conn.insert("t", iter(rows), on_progress=reports.append) == len(rows)
        assert reports[-1].written_rows == len(rows)
        assert any_db.sql("SELECT count(), sum(n) FROM t") == f"{len(rows)}\t{sum(range(len(rows)))}"
        result = conn.query("SELECT * FROM t ORDER BY n")
        assert (result.names, result.types[2]) == (["n", "s", "f", "a"], "Nullable(Float64)")
        assert [result.fetchone(), *result] == rows
        assert result.fetchone() is None


def test_the_shapes_of_data_to_insert(conn, db):
    conn.execute("CREATE TABLE `a.b` (n UInt8, `s``` String DEFAULT 'none') ENGINE = Memory")
    conn.insert("`a.b`", [[1, "list"], {"s`": "dict", "n": 2}])
    conn.insert("a.b", [{"n": 3}], database=db.database)
    conn.insert("`a.b`", [("named", 4)], ["s`", "n"])
    conn.insert("`a.b`", {"n": [5], "s`": ["columns"]})
    conn.insert("`a.b`", conn.query("SELECT 6 AS n").read_all())
    conn.insert("`a.b`", [])
    assert (
        db.sql("SELECT * FROM `a.b` ORDER BY n") == "1\tlist\n2\tdict\n3\tnone\n4\tnamed\n5\tcolumns\n6\tnone"
    )


@pytest.mark.parametrize(
    ("data", "message"),
    [
        ([(1, "a"), (1,)], "row 1 has 1 values, but the insert has 2 columns"),
        ([(1, "a"), "ab"], "row 1 is of type str"),
        ([{"n": 1, "s": ""}, {"n": 1}], "row 1, column 's': .*the row has no key 's'"),
        (iter([{"n": 1}, {"n": 1, "s": ""}]), "row 1, column 's': the insert has no such column"),
        ({"n": [1], "s": []}, "differ in length"),
        ({"n": 1, "s": "a"}, "put a single row in a list"),
    ],
)
def test_misshapen_rows(conn, data, message):
    conn.execute("CREATE TABLE t (n UInt8, s String) ENGINE = Memory")
    with pytest.raises(chnative.DataError, match=message):
        conn.insert("t", data)
    assert conn.query("SELECT count() FROM t").fetchone() == (0,)


@pytest.mark.parametrize("bad", [object(), "{"], ids=["found by the package", "found by the library"])
def test_a_bad_value_in_a_later_block_aborts_the_insert(conn, bad):
    conn.execute("CREATE TABLE t (j UInt8) ENGINE = Null")
    with pytest.raises(
        chnative.DataError, match=f"row {BLOCK_ROWS + 1}, column .j.*may have been stored"
    ) as caught:
        conn.insert("t", iter([(1,)] * (BLOCK_ROWS + 1) + [(bad,)]))
    assert not caught.value.retry_safe and not caught.value.connection_alive


def test_an_exception_in_mid_result(conn):
    result, seen = conn.query(FAILS_LATE), 0
    with pytest.raises(chnative.ServerError, match="late failure") as caught:
        for block in result.blocks():
            seen += len(block)
    assert 0 < seen <= 500_000
    assert (caught.value.code, caught.value.name, caught.value.connection_alive) == (
        395,
        "DB::Exception",
        True,
    )
    with pytest.raises(chnative.InterfaceError, match="failed earlier"):
        result.fetchall()
    assert is_usable(conn)


def test_errors_have_classes(conn, server):
    with pytest.raises(chnative.ProgrammingError, match="no_such_option"):
        chnative.connect(server.url(), no_such_option=1)
    with pytest.raises(chnative.ProgrammingError, match="NUL"):
        conn.insert("t\0x", [])
    with pytest.raises(TimeoutError, match="operation_timeout_ms"):
        conn.execute(SILENT, operation_timeout_ms=100)
    with socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))
        with pytest.raises(chnative.OperationalError) as caught:
            chnative.connect(host="127.0.0.1", port=closed.getsockname()[1])
    assert (caught.value.status, caught.value.retry_safe) == (chnative.Status.ERR_CONNECT, True)
    assert caught.value.transient


def test_a_block_outlives_its_connection(server):
    with chnative.connect(server.url()) as conn:
        [block] = conn.query("SELECT number AS n, toString(n) AS s FROM numbers(3)").blocks()
    column = block.column("s")
    assert block.rows() == [(0, "0"), (1, "1"), (2, "2")]
    del conn, block
    gc.collect()
    assert column.to_list() == ["0", "1", "2"]


def test_one_operation_at_a_time(conn, watched):
    result = conn.query(TRICKLE, query_id=watched.id)
    with pytest.raises(chnative.InterfaceError, match="busy"):
        conn.query("SELECT 1")
    assert result.fetchone() == (0, 0)
    del result
    watched.await_end()
    assert is_usable(conn)


def test_no_row_is_skipped_silently(conn):
    result = conn.query("SELECT number FROM numbers(10)")
    result.fetchone()
    with pytest.raises(chnative.InterfaceError, match="read on as rows"):
        result.read_all()
    assert len(result.fetchall()) == 9
    result = conn.query(TRICKLE)
    conn.close()
    for action in (result.fetchall, conn.ping, lambda: conn.server):
        with pytest.raises(chnative.InterfaceError, match="closed"):
            action()


def test_totals_extremes_and_progress(conn):
    reports = []
    result = conn.query(
        "SELECT number % 3 AS k, count() FROM numbers(9) GROUP BY k WITH TOTALS ORDER BY k LIMIT 2",
        settings={"extremes": True},
        on_progress=reports.append,
    )
    assert result.fetchall() == [(0, 3), (1, 3)]
    assert (result.totals, result.extremes, result.rows_before_limit) == ((0, 9), [(0, 3), (1, 3)], 3)
    assert reports[-1] == result.progress and result.progress.read_rows == 9
    conn.execute("CREATE TABLE t (n UInt64) ENGINE = Memory")
    assert conn.execute("INSERT INTO t SELECT * FROM numbers(7)").written_rows == 7


@pytest.mark.slow
def test_logs():
    logs = []
    with Server(OLDEST, config="<logger><level>debug</level><log>server.log</log></logger>") as server:
        conn = chnative.connect(server.url())
        conn.execute("SELECT 'in the log'", settings={"send_logs_level": "debug"}, on_log=logs.append)
    assert any("in the log" in text for block in logs for text in block.column("text"))


def test_an_exception_in_a_callback_cancels_the_query(conn, watched):
    def stop(progress):
        if progress.read_rows > 1:
            raise LookupError

    with pytest.raises(LookupError):
        conn.execute(SILENT, on_progress=stop, query_id=watched.id)
    watched.await_end()
    assert is_usable(conn)


@pytest.mark.parametrize("action", ["cancel", "close"])
def test_another_thread_runs_and_stops_the_query(conn, watched, action):
    with ThreadPoolExecutor() as threads:
        waiting = threads.submit(conn.execute, SILENT, query_id=watched.id)
        watched.await_start()
        getattr(conn, action)()
        closed_first = chnative.InterfaceError if action == "close" else ()
        assert isinstance(waiting.exception(60), (chnative.QueryCancelledError, closed_first))
    watched.await_end()
    assert conn.closed if action == "close" else is_usable(conn)


def test_a_pool_serves_many_threads(server):
    def work(n):
        with pool.connection() as conn:
            assert pool.counts.in_use <= 2
            return conn.query("SELECT {n:UInt8}", {"n": n}).fetchall()

    with chnative.Pool(server.url(), pool_size=2) as pool, ThreadPoolExecutor(6) as threads:
        assert list(threads.map(work, range(30))) == [[(n,)] for n in range(30)]
        assert pool.counts.in_use == 0 < pool.counts.idle
    with pytest.raises(chnative.InterfaceError, match="the pool is closed"):
        pool.connection()


def test_a_connection_goes_back_to_its_pool_despite_an_open_result(server):
    got_one = threading.Event()
    with chnative.Pool(server.url(), pool_size=1) as pool:
        with pool.connection() as conn:
            result = conn.query(TRICKLE)
            threading.Thread(target=lambda: is_usable(pool.connection()) and got_one.set()).start()
            wait_for(lambda: pool.counts.waiting == 1)
        assert got_one.wait(60)
        assert result.names[0] == "number"


INTERRUPTED = """
import signal, sys, chnative
signal.signal(signal.SIGINT, signal.default_int_handler)
url, sql, query_id = sys.argv[1:]
conn = chnative.connect(url)
def query():
    return conn.query(sql, query_id=query_id, on_progress=lambda p: p.read_rows > 2 and print("running"))
try:
    {}
except KeyboardInterrupt:
    print("interrupted")
    input()
    print(conn.query("SELECT 42").fetchall())
"""
# A consumer has an error of its own for a broken stream, and Ctrl-C follows that.
SWALLOWING = "import pyarrow, time\n    try: pyarrow.table(query())\n    except OSError: time.sleep(0)"


@pytest.mark.unsanitized
@pytest.mark.parametrize(
    ("reading", "sql"),
    [
        ("query().fetchall()", SILENT),
        ("import pyarrow; pyarrow.table(query())", SILENT),
        (SWALLOWING, TRICKLE),
    ],
    ids=["rows", "before Arrow's first batch", "between Arrow's batches"],
)
def test_ctrl_c_cancels_the_query_on_the_server(server, watched, reading, sql):
    with start_python(INTERRUPTED.format(reading), server.url(), sql, watched.id) as child:
        assert child.stdout.readline() == "running\n"
        child.send_signal(signal.SIGINT)
        assert any(line.endswith("interrupted\n") for line in child.stdout), child.stderr.read()
        watched.await_end()
        assert child.communicate("\n") == ("[(42,)]\n", "")
