"""The programs of examples/programs, doing their real jobs."""

import json
import os
import pty
import signal
import socket
import struct
import subprocess
import sys

import pytest

from conftest import own_database
from servers import MODERN, OLDEST, Server
from support import PREFIX, ROOT, chn, schema
from support.cases import CASES, NOT_STORABLE, STORAGE_SETTINGS
from support.client import eventually, quote
from support.faults import Proxy

pytestmark = pytest.mark.server  # some of these start their own

PROGRAMS = ROOT / "examples" / "programs"
LOGS = """CREATE TABLE logs (time DateTime DEFAULT now(), line JSON) ENGINE = MergeTree ORDER BY time
          SETTINGS non_replicated_deduplication_window = 1000"""
# Prints the command's peak memory in MiB, after its output. A child of pytest would start at pytest's size.
PEAK = """
import resource, subprocess, sys
subprocess.run(sys.argv[1:], check=True)
print(resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss >> 10)
"""


@pytest.fixture(scope="module")
def ship_logs(compile_c):
    return compile_c(PROGRAMS / "ship_logs.c", "-std=c99", "-pedantic")


@pytest.fixture(scope="module")
def copy_table(compile_c):
    return compile_c(PROGRAMS / "copy_table.c", "-std=c99", "-pedantic")


def log_lines(numbers):
    return "".join(json.dumps({"n": n, "text": "é" * (n % 9)}) + "\n" for n in numbers).encode()


def shipped(db):
    return [int(n) for n in db.sql("SELECT line.n::UInt64 AS n FROM logs ORDER BY n").split()]


def feed(shipper, numbers):
    shipper.stdin.write(log_lines(numbers))
    shipper.stdin.flush()


def output_and_peak(*command, env):
    done = subprocess.run(
        [sys.executable, "-S", "-c", PEAK, *command], env=env, capture_output=True, text=True
    )
    assert done.returncode == 0, done.stderr
    *lines, peak = done.stdout.splitlines()
    return lines, int(peak)


def test_shipper_batches_by_size(ship_logs, db):
    db.sql(LOGS)
    db.sql("SYSTEM STOP MERGES logs")
    ship_logs(db.url(), "logs", "20000", "600000", input=log_lines(range(3000)))
    assert shipped(db) == list(range(3000))
    assert 5 <= int(db.sql("SELECT uniqExact(_part) FROM logs")) <= 12


def test_shipper_takes_lines_as_people_save_them_and_reports_bad_ones(ship_logs, db):
    db.sql(LOGS)
    text = b'\xef\xbb\xbf{"n":1}\r\n\r\n{"n":\n  {"n":2} \n[3]\n{"n":4}'
    done = ship_logs(db.http_url(), "logs", input=text, check=False)
    assert (done.returncode, shipped(db)) == (1, [1, 2, 4])
    assert [line.split(b":")[1] for line in done.stderr.splitlines()] == [
        b" skipped line 3",
        b" skipped line 5",
    ]


def test_shipper_stores_the_rest_of_a_batch_that_the_server_refuses(ship_logs, db):
    db.sql(LOGS)
    text = log_lines(range(5)) + b'{"a":1,"a":2}\n' + log_lines(range(5, 20)) + b'{"a":1e999}\n'
    done = ship_logs(db.url(), "logs", input=text, check=False)
    assert (done.returncode, done.stderr.count(b"skipped a line"), shipped(db)) == (1, 2, list(range(20)))


def test_shipper_gives_up_on_an_error_that_will_not_pass(ship_logs, db):
    done = ship_logs(db.url(), "missing", input=b"{}\n", check=False)
    assert done.returncode == 1
    assert b"missing" in done.stderr
    assert b"try again" not in done.stderr


@pytest.mark.parametrize("ending", [signal.SIGTERM, signal.SIGINT, signal.SIGHUP])
def test_shipper_stores_what_has_come_when_it_is_asked_to_end(ship_logs, db, ending):
    db.sql(LOGS)
    options = {"stdin": subprocess.PIPE, "preexec_fn": lambda: signal.signal(ending, signal.SIG_DFL)}
    with ship_logs.start(db.url(), f"{db.database}.logs", "999999", "600000", **options) as shipper:
        feed(shipper, range(10000))  # more than a pipe holds, so the shipper has begun to read
        shipper.send_signal(ending)
        assert shipper.wait(120) == 0
    assert shipped(db) == list(range(10000))


def test_shipper_stores_what_came_before_a_reset(ship_logs, db):
    db.sql(LOGS)
    with socket.create_server(("127.0.0.1", 0)) as listener:
        with socket.create_connection(listener.getsockname()) as sender:
            receiver, _ = listener.accept()
            sender.sendall(log_lines(range(100)))
            sender.setsockopt(socket.SOL_SOCKET, socket.SO_LINGER, struct.pack("ii", 1, 0))
        with receiver:
            done = ship_logs(db.url(), "logs", stdin=receiver, check=False)
    assert (done.returncode, shipped(db)) == (1, list(range(100)))
    assert b"reset" in done.stderr


def test_shipper_stores_a_long_line(ship_logs, db):
    db.sql(LOGS)
    line = b'{"n":1,"text":"%b"}\n' % (b"x" * (17 << 20))
    ship_logs(db.url(), "logs", input=log_lines([0]) + line + log_lines([2]))
    assert shipped(db) == [0, 1, 2]
    assert db.sql("SELECT max(length(line.text::String)) FROM logs") == str(17 << 20)


def test_shipper_survives_restarts_and_a_lost_reply(ship_logs):
    with Server() as server:
        server.sql(LOGS)
        pipes = {"stdin": subprocess.PIPE, "stderr": subprocess.PIPE}
        with Proxy(server) as proxy, ship_logs.start(proxy.url(), "logs", "999999", "50", **pipes) as shipper:
            try:
                feed(shipper, range(100))
                eventually(lambda: len(shipped(server)) == 100)  # by time: the input stays open

                server.kill()
                feed(shipper, range(100, 200))
                assert b"will try again" in shipper.stderr.readline()
                server.start()
                eventually(lambda: len(shipped(server)) == 200)

                # The rows pause on their way, so that all after the header can be held back.
                proxy.up.fail("stall", after=2000)
                feed(shipper, range(200, 300))
                eventually(lambda: proxy.up.limit is None)
                proxy.down.fail("stall")
                proxy.up.flowing.set()
                eventually(lambda: len(shipped(server)) == 300)
                server.restart()
                proxy.close_all()
                proxy.resume()

                errors = shipper.communicate(log_lines(range(300, 400)), timeout=120)[1]
            finally:
                shipper.kill()
        assert b"outcome unknown" in errors
        assert (shipper.returncode, shipped(server)) == (0, list(range(400)))


def sorted_rows(db, table, **settings):
    return sorted(db.http(f"SELECT * FROM {table}", **settings).split(b"\n"))


@pytest.mark.slow
def test_copier_takes_the_schema_of_every_case(copy_table, engines):
    cases = [case for case in CASES if case.name not in {*NOT_STORABLE, "duplicate-column-names"}]
    with own_database(engines(MODERN[0])) as source, own_database(engines(MODERN[1])) as target:
        for case in cases:
            settings = case.settings | STORAGE_SETTINGS | {"extremes": 0}
            table = f"`{case.name}`"
            case.prepare(source)
            with chn.connect(source.url()) as conn, case.start(conn) as result:
                columns = [(quote(name), kind) for name, kind in schema(result.header())]
            definition = ", ".join(f"{name} {kind}" for name, kind in columns)
            source.http(f"CREATE TABLE {table} ({definition}) ENGINE = Memory", **settings)
            source.http(
                f"INSERT INTO {table} FORMAT Native", case.answer(source, "Native", extremes=0), **settings
            )
            copy_table(source.url(**settings), target.url(**settings), case.name)
            assert sorted_rows(target, table, **settings) == sorted_rows(source, table, **settings), case.name


def test_copier_takes_odd_names_and_computed_columns_from_an_old_server(copy_table, engines, db):
    table = "`a.b \\` c`"
    with own_database(engines(OLDEST)) as source:
        source.sql(f"""CREATE TABLE {table} (
            n UInt64, day Date DEFAULT 7, at DateTime, twice MATERIALIZED 2 * n, other ALIAS n + 1,
            pairs Nested(k String, v Nullable(Int8))) ENGINE = MergeTree ORDER BY n""")
        source.sql(f"INSERT INTO {table} SELECT number, 9, 99, ['k'], [1] FROM system.numbers LIMIT 1000")
        assert copy_table(source.url(), db.url(), "a.b ` c").stdout == b"1000 rows copied\n"
        everything = f"(SELECT n, day, toUInt32(at), pairs.k, pairs.v, twice, other FROM {table})"
        assert sorted_rows(db, everything) == sorted_rows(source, everything)


def test_copier_keeps_equal_blocks(copy_table, server, modern_db):
    with own_database(server) as source:
        source.sql("""CREATE TABLE t (n UInt64) ENGINE = MergeTree ORDER BY n
                      SETTINGS non_replicated_deduplication_window = 100""")
        source.sql("INSERT INTO t SELECT number FROM numbers(10)")
        for _ in range(2):
            copy_table(source.url(), modern_db.url(), "t")
    assert modern_db.sql("SELECT count() FROM t") == "20"


def test_copier_draws_a_bar_on_a_terminal(copy_table, server, db):
    with own_database(server) as source:
        source.sql("CREATE TABLE t ENGINE = MergeTree ORDER BY number AS SELECT number FROM numbers(300000)")
        reading_end, terminal = pty.openpty()
        copy_table(source.url(), db.url(), "t", stderr=terminal)
        drawn = os.read(reading_end, 1 << 16).decode()
        os.close(reading_end)
        os.close(terminal)
    assert f"[{'#' * 40}] 100%  300000 rows" in drawn
    assert "# " in drawn


@pytest.mark.unsanitized
def test_copier_needs_a_small_part_of_the_tables_size(copy_table, server, db):
    with own_database(server) as source:
        rows = "SELECT number, repeat('x', 92) AS text FROM numbers(5000000)"  # 500 MB
        source.sql(f"CREATE TABLE t ENGINE = MergeTree ORDER BY tuple() AS {rows}")
        lines, peak = output_and_peak(copy_table.path, source.url(), db.url(), "t", env=copy_table.env)
    assert lines == ["5000000 rows copied"]
    assert db.sql("SELECT count(), sum(number) FROM t") == f"5000000\t{sum(range(5000000))}"
    assert peak < 60


@pytest.mark.unsanitized
def test_analysis_streams_three_times_its_memory_cap(server):
    requests = """SELECT concat('/', toString(number % 50)) AS page, repeat('x', 140) AS agent,
                  toUInt32(number % 50 + number % 7) AS milliseconds FROM numbers(10000000)"""  # 1.6 GB
    env = os.environ | {"PYTHONPATH": str(PREFIX / "lib" / "python")}
    lines, peak = output_and_peak(sys.executable, PROGRAMS / "slow_pages.py", server.url(), requests, env=env)
    expected = server.sql(f"""SELECT page, count(), avg(milliseconds) AS mean, max(milliseconds)
                              FROM ({requests}) GROUP BY page ORDER BY mean DESC LIMIT 10""")
    rows = [line.split("\t") for line in expected.splitlines()]
    assert lines == [f"'{page}'\t{count}\t{float(mean):.1f}\t{worst}" for page, count, mean, worst in rows]
    assert peak < 512
