"""HTTP gives what the native protocol gives."""

import time
import uuid
from concurrent.futures import ThreadPoolExecutor

import pytest

from servers import OLDEST, Server
from support import blocks, chn, query_rows, query_value, schema
from support.client import fails, new_query, run, uint64_block
from support.over_http import events_of, forward, http_peer, make_block

pytestmark = pytest.mark.server

ROW_EVENTS = chn.EVENT_DATA | chn.EVENT_TOTALS | chn.EVENT_EXTREMES
# 1729992600 is the second 02:30 of that night in Berlin, and 1730615400 the second 01:30 in New York.
WITH_TOTALS = [
    "SELECT number % 3 AS k, count(), sum(number / 7) FROM numbers(10) GROUP BY k WITH TOTALS ORDER BY k",
    "SELECT concat('\\t\\\\N\\xff', toString(number % 2)) AS k, groupArray(k) FROM "
    "numbers(4) GROUP BY k WITH TOTALS ORDER BY k",
    "SELECT if(number = 0, '', 'a') AS k FROM numbers(3) GROUP BY k WITH TOTALS ORDER BY k DESC",
    "SELECT number AS k, count() FROM numbers(7000) GROUP BY k WITH TOTALS ORDER BY k",
    "SELECT nullIf(number, 1) AS k, count() FROM numbers(3) GROUP BY k WITH TOTALS ORDER BY k",
    "SELECT count() FROM (SELECT number FROM numbers(3) GROUP BY number WITH TOTALS)",
]
MODERN_TOTALS = [
    "SELECT number AS k, count() FROM numbers(0) GROUP BY k WITH TOTALS",
    "SELECT number % 2 AS k, max(toDateTime(1729992600)), [min(toDateTime64(1730615400, 3, "
    "'America/New_York'))] "
    "FROM numbers(4) GROUP BY k WITH TOTALS ORDER BY k",
    "SELECT toString([toDateTime(number)]) AS k, max(toDateTime(1700000000)) FROM numbers(2) "
    "GROUP BY k WITH TOTALS ORDER BY k",
    "SELECT number::Decimal(9, 2) AS k, max(map('a', (number > 0)::Bool)), "
    "any(toIPv6('::1')), any(toFixedString('a', 2)), "
    "any(toFloat32(0.1)), any((1, 'a')) FROM numbers(2) GROUP BY k WITH TOTALS ORDER BY k",
    "SELECT number AS k, any(toInt64(1)::Dynamic), sumState(number) FROM numbers(2) GROUP BY "
    "k WITH TOTALS ORDER BY k",
]


def everything(url, sql, **options):
    """The header, and each row of each kind as its text and its number where it has one."""
    with chn.connect(url) as conn, conn.start_query(new_query(sql, **options), None) as result:
        header = schema(result.header())
        times = [place for place, (_, type_) in enumerate(header) if type_.startswith("DateTime")]
        return header, [
            (
                kind,
                [chn.cell_text(block.column(i), row) for i in range(len(header))],
                [chn.cell_int(block.column(i), row) for i in times],
            )
            for kind, block in events_of(result, ROW_EVENTS)
            for row in range(block.rows())
        ]


@pytest.mark.parametrize("extremes", [0, 1])
def test_totals_and_extremes(any_server, extremes):
    for sql in WITH_TOTALS + (MODERN_TOTALS if any_server.engine != OLDEST else []):
        if extremes and "Dynamic" in sql:
            continue
        expected = everything(any_server.url(), sql, setting_extremes=extremes)
        assert everything(any_server.http_url(), sql, setting_extremes=extremes) == expected, sql


def test_extremes_however_they_are_asked_for(server):
    with chn.connect(server.http_url()) as conn:
        for statement, sql in (("SELECT 1", "SETTINGS extremes = 1"), ("SET extremes = 1", "")):
            conn.execute(statement)
            with conn.start_query(new_query(f"SELECT number FROM numbers(5) {sql}"), None) as result:
                [(_, block)] = events_of(result, chn.EVENT_EXTREMES)
            assert [chn.cell_int(block.column(0), row) for row in range(2)] == [0, 4]


def test_a_query_with_totals_runs_once(server):
    sql = "SELECT number AS k, sum(rand64() % 1000000) FROM numbers(1) GROUP BY k WITH TOTALS"
    (_, row, _), (_, totals, _) = everything(server.http_url(), sql)[1]
    assert row == totals


def test_long_parameters(modern_db):
    modern_db.sql("CREATE TABLE t (n UInt64) ENGINE = Memory")
    numbers = str(list(range(100_000)))
    with chn.connect(modern_db.http_url()) as conn:
        for sql in (
            "INSERT INTO t SELECT arrayJoin({p:Array(UInt64)})",
            "SELECT count() FROM t WHERE n IN {p:Array(UInt64)}",
        ):
            query = new_query(sql)
            query.param("p").put_text(numbers)
            rows = run(conn, query)
    assert rows == [(100_000,)]


def test_format_settings_hold_beside_an_external_table(modern_db, url_of):
    modern_db.sql("CREATE TABLE t (s String) ENGINE = Memory")
    value = "SELECT getSetting('date_time_input_format') FROM e"
    with chn.connect(url_of(modern_db, date_time_input_format="best_effort_us")) as conn:
        for sql in (
            value,
            f"{value} SETTINGS max_threads = 1",
            f"INSERT INTO t {value}",
            f"INSERT INTO t {value} SETTINGS max_threads = 1;",
        ):
            query = new_query(sql)
            query.add_table("e", uint64_block(n=[1]))
            assert (run(conn, query) or query_rows(conn, "SELECT DISTINCT s FROM t")) == [("best_effort_us",)]


def test_the_librarys_settings_stay_out_of_a_file_that_a_statement_writes(modern_server):
    file = f"file('{uuid.uuid4().hex}', Native)"
    with chn.connect(modern_server.http_url()) as conn:
        conn.execute(f"INSERT INTO FUNCTION {file} SELECT toString(number) FROM numbers(3)")
        assert query_rows(conn, f"SELECT * FROM {file}") == [("0",), ("1",), ("2",)]
    assert modern_server.sql(f"SELECT * FROM {file}") == "0\n1\n2"


def test_an_empty_show_has_its_header(any_db):
    assert everything(any_db.http_url(), "SHOW TABLES") == ([("name", "String")], [])


def test_set_outranks_the_connections_settings(any_server, url_of):
    sql = "SELECT value FROM system.settings WHERE name = 'max_threads'"
    with chn.connect(url_of(any_server, max_threads=3)) as conn:
        assert query_value(conn, sql) == "3"
        conn.execute("SET max_threads = 7")
        assert query_value(conn, sql) == "7"
        assert run(conn, new_query(sql, setting_max_threads=5)) == [("5",)]
        assert query_value(conn, sql) == "7"


@pytest.mark.parametrize("coding", ["gzip", "zstd"])
@pytest.mark.parametrize("compression", ["none", "lz4"])
def test_content_encoding_both_ways(any_db, coding, compression):
    if any_db.engine == OLDEST and coding == "zstd":
        return
    any_db.sql("CREATE TABLE t (n UInt64) ENGINE = Memory")
    responses = []

    def respond(request):
        responses.append(forward(any_db.http_port, request))
        return responses[-1]

    with http_peer(respond) as (port, sockets):
        url = f"http://127.0.0.1:{port}/{any_db.database}?chn.content_encoding={coding}&compression={compression}"
        with chn.connect(url) as conn:
            with conn.start_insert(new_query("INSERT INTO t VALUES"), None) as insert:
                for _ in range(2):
                    insert.write(uint64_block(n=bytes(8_000_000)))
                insert.finish()
            with conn.start_query(new_query("SELECT n FROM t"), None) as result:
                assert sum(block.rows() for block in blocks(result)) == 2_000_000
            assert f"Content-Encoding: {coding}".encode() in responses[-1]
            with fails(chn.ERR_SERVER, "missing", alive=True):
                query_rows(conn, "SELECT * FROM missing")
    assert sum(map(len, responses)) + sum(len(request) for each in sockets for request in each) < 1_000_000
    assert any_db.sql("SELECT count(), sum(n) FROM t") == "2000000\t0"


def test_memory_usage(modern_server):
    url = modern_server.http_url(http_wait_end_of_query=1)
    result = chn.connect(url).start_query(new_query("SELECT uniqExact(number) FROM numbers(1000000)"), None)
    list(blocks(result))
    assert result.number(chn.RESULT_MEMORY_USAGE) > 8_000_000


@pytest.fixture(scope="module")
def strict():
    """It waits 2 s for an HTTP client, and has users who may do little."""
    users = (
        "<few><password/><profile>few</profile></few><reader><password/><profile>reading</profile></reader>"
    )
    users += (
        "<writer><password/><profile>default</profile><grants><query>GRANT INSERT(a, b) ON "
        "default.granted</query></grants></writer>"
    )
    profiles = (
        "<few><max_result_rows>1</max_result_rows><readonly>1</readonly></few><reading>"
        "<readonly>1</readonly></reading>"
    )
    timeouts = "<http_send_timeout>2</http_send_timeout><http_receive_timeout>2</http_receive_timeout>"
    with Server(users=users, profile=timeouts, access={"profiles": profiles}) as own:
        yield own


def test_a_low_limit_on_rows_allows_connecting(strict):
    with chn.connect(strict.http_url("few")) as conn:
        assert query_value(conn, "SELECT 7") == 7


def test_a_read_only_user_gets_totals(strict):
    for sql in WITH_TOTALS[:3] + MODERN_TOTALS[2:]:
        assert everything(strict.http_url("reader"), sql) == everything(strict.url("reader"), sql), sql


def test_a_grant_of_some_columns_is_enough_to_insert(strict, url_of):
    strict.sql("CREATE OR REPLACE TABLE granted (a UInt64, b UInt64, hidden UInt64) ENGINE = Memory")
    with chn.connect(url_of(strict, "writer")) as conn:
        with conn.start_insert(new_query("INSERT INTO granted (a) VALUES"), None) as insert:
            insert.write(uint64_block(a=[1]))
            insert.finish()
        query = new_query("INSERT INTO granted (a, b) VALUES (?, 1 + 1)")
        query.param(None).put_int(2)
        conn.execute_query(query, None)
    assert strict.sql("SELECT a, b FROM granted ORDER BY a") == "1\t0\n2\t2"


def test_a_caller_may_pause_for_longer_than_the_server_waits(strict):
    strict.sql("CREATE TABLE paused (n UInt64) ENGINE = Memory")

    def read():
        with (
            chn.connect(strict.http_url()) as conn,
            conn.start_query(new_query("SELECT * FROM numbers(10000000)"), None) as result,
        ):
            first = result.next_block().rows()
            time.sleep(6)
            return first + sum(block.rows() for block in blocks(result))

    def write(block, options, wishes):
        conn = chn.connect(strict.http_url(**options))
        insert = conn.start_insert(new_query("INSERT INTO paused VALUES", **wishes), None)
        insert.result().header()
        for _ in range(2):
            time.sleep(3)
            insert.write(block)
        insert.finish()

    with ThreadPoolExecutor(5) as threads:
        reading = threads.submit(read)
        writings = [
            threads.submit(write, uint64_block(n=[1]), options, {})
            for options in ({}, {"compression": "lz4"}, {"chn.content_encoding": "zstd"})
        ]
        writings.append(
            threads.submit(write, make_block({"data": "String"}, [["1\n"]]), {}, {"raw_format": "CSV"})
        )
        assert reading.result() == 10_000_000
        for writing in writings:
            writing.result()
    assert strict.sql("SELECT count(), sum(n) FROM paused") == "8\t8"


def test_the_quota_key_arrives(modern_server, url_of):
    query_id = uuid.uuid4().hex
    with chn.connect(url_of(modern_server, quota_key="tenant 7")) as conn:
        sql = f"SELECT quota_key FROM system.processes WHERE query_id = '{query_id}'"
        assert run(conn, new_query(sql, query_id=query_id)) == [("tenant 7",)]
