"""The HTTP transport against real servers, directly and through real proxies."""

import json
import select
import subprocess
import threading
import time
import uuid

import pytest

from servers import OLDEST, PASSWORDS, Endpoint, Server
from servers.proxies import tinyproxy
from support import ChnError, block_rows, blocks, call_with_status, chn, query_rows, query_value, schema
from support.over_http import events_of, forward, http_peer, make_block, make_query, raw_output, rows_of

pytestmark = pytest.mark.server  # some of these start their own

ALL_BYTES = bytes(range(256))
LATE_ERROR = "SELECT throwIf(number = 400000) + number FROM system.numbers"
NO_ROWS = "SELECT number FROM numbers(5) WHERE sipHash64(number) = 1"
TOTALS = "SELECT number % 3 AS k, count() FROM numbers(9) GROUP BY k WITH TOTALS ORDER BY k"


@pytest.fixture(params=["direct", "nginx"])
def url(request, nginx_url):
    """`url(endpoint, **options)`, by each route."""
    return nginx_url if request.param == "nginx" else lambda endpoint, **options: endpoint.http_url(**options)


def failure_of(function, *arguments):
    with pytest.raises(ChnError) as failure:
        function(*arguments)
    return failure.value


def insert_blocks(conn, query, *data):
    with conn.start_insert(query, None) as insert:
        for block in data:
            insert.write(block)
        insert.finish()


def is_running(server, query_id):
    return server.sql(f"SELECT count() FROM system.processes WHERE query_id = '{query_id}'") == "1"


def wait_until(condition):
    deadline = time.monotonic() + 60
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.05)


@pytest.mark.parametrize("compression", ["none", "lz4", "zstd"])
def test_rows_go_in_and_come_back(any_db, url, compression):
    any_db.sql(
        "CREATE TABLE t (n UInt64, s String, d UInt8 DEFAULT 7, m UInt8 MATERIALIZED 1) ENGINE = Memory"
    )
    with chn.connect(url(any_db, compression=compression)) as conn:
        source = "SELECT number AS n, toString(number) AS s FROM numbers(300000)"
        data = list(blocks(conn.query(source)))
        with conn.insert("t", ["s", "n"], 2) as insert:
            assert schema(insert.result().header()) == [("s", "String"), ("n", "UInt64")]
            for block in data:
                insert.write(block)
            insert.finish()
        assert query_rows(conn, "SELECT count(), sum(n), sum(d), countIf(s = toString(n)) FROM t") == [
            (300000, 300000 * 299999 // 2, 300000 * 7, 300000)
        ]
        with conn.insert("t", None, 0) as insert:
            assert [name for name, _ in schema(insert.result().header())] == ["n", "s", "d"]
            insert.finish()
        conn.ping(None)


def test_the_server_is_described_as_over_tcp(any_server):
    native, http = chn.connect(any_server.url()), chn.connect(any_server.http_url())
    for which in (chn.SERVER_VERSION_MAJOR, chn.SERVER_VERSION_MINOR, chn.SERVER_VERSION_PATCH):
        assert http.server_number(which) == native.server_number(which)
    for which in (chn.SERVER_NAME, chn.SERVER_DISPLAY_NAME, chn.SERVER_TIME_ZONE):
        assert http.server_text(which) == native.server_text(which)
    layout = {"18.16": 0, "26.7": 54491, "26.9": 54495}[any_server.engine]
    assert http.server_number(chn.SERVER_NEGOTIATED_REVISION) == layout


def test_logins_and_databases(any_server, url):
    chn.connect(url(any_server, user="alice", password=PASSWORDS["alice"])).ping(None)
    refused = failure_of(chn.connect, url(any_server, user="alice", password="hunter2"))
    assert refused.code in {193, 516}
    assert "hunter2" not in refused.message
    assert failure_of(chn.connect, url(any_server, database="missing")).code == 81


def test_a_jwt_reaches_the_server(server):
    assert "Bearer" in failure_of(chn.connect, server.http_url(jwt="a.b.c")).message


@pytest.mark.parametrize("compression", ["none", "lz4"])
@pytest.mark.parametrize("route", ["direct", "nginx", "nginx in HTTP/1.0"])
def test_errors_early_and_late_leave_the_connection_usable(any_server, nginx_url, route, compression):
    direct = any_server.http_url(compression=compression)
    proxied = nginx_url(any_server, keep_alive=route == "nginx", compression=compression)
    with chn.connect(direct if route == "direct" else proxied) as conn:
        for query, code in [
            (make_query("SELECT nope"), 47),
            (make_query("SELECT 1", setting_nope=1), 115),
            (make_query(LATE_ERROR), 395),
            (make_query(LATE_ERROR, raw_format="CSV"), 395),
        ]:
            with pytest.raises(ChnError) as failure, conn.start_query(query, None) as result:
                list(blocks(result))
            error = failure.value
            assert (error.status, error.code, error.connection_alive) == (chn.ERR_SERVER, code, 1)
            assert "__exception__" not in error.message
            assert query_value(conn, "SELECT 7") == 7


def test_a_huge_late_exception_is_found(engines, nginx_url):
    sql = "SELECT throwIf(number = 400000, repeat('x', 100000)) + number FROM system.numbers"
    conn = chn.connect(nginx_url(engines("26.7"), keep_alive=False))
    assert failure_of(raw_output, conn, sql, "CSV").code == 395


def test_an_exception_is_not_left_inside_json_output(modern_server):
    conn = chn.connect(modern_server.http_url(framing="none"))
    conn.execute("SET http_write_exception_in_output_format = 1")
    assert failure_of(raw_output, conn, LATE_ERROR, "JSONCompact").code == 395


@pytest.mark.parametrize("repeats", [1, 300])
def test_parameters_carry_every_byte(modern_server, url, repeats):
    query = make_query("SELECT hex({p:String}), {n:Nullable(UInt8)} -- " + "x" * 1000 * repeats)
    query.set_param("p", chn.PARAM_STRING, b"\r\n&user=x#--" + ALL_BYTES * repeats)
    query.set_param("n", chn.PARAM_NULL, "")
    query.set("setting.max_query_size", "1000000")
    expected = (b"\r\n&user=x#--" + ALL_BYTES * repeats).hex().upper()
    assert rows_of(chn.connect(url(modern_server)), query) == [(expected, None)]


def test_settings_and_ids_stay_text(server):
    text = "a b&c=d#e%41+\r\nX-Evil: 1"
    conn = chn.connect(server.http_url(log_comment=text, client_name="my app"))
    columns = "getSetting('log_comment'), http_user_agent, quota_key"
    sql = f"SELECT {columns} FROM system.processes WHERE query_id = queryID()"
    assert rows_of(conn, make_query(sql, query_id="id &=?", quota_key="k&")) == [(text, "my app", "k&")]


def test_external_tables(any_server, url):
    query = make_query("SELECT n, hex(s) FROM a WHERE n IN b AND n NOT IN nothing ORDER BY n")
    columns = {"n": "UInt8", "s": "String"}
    query.add_table("a", make_block(columns, [(1, b"\r\n--" + ALL_BYTES), (2, b"")]))
    query.add_table("b", make_block({"n": "UInt8"}, [(1,), (3,)]))
    query.add_table("a", make_block(columns, [(3, b"\r\n")]))
    query.add_table("nothing", make_block({"n": "UInt8"}, []))
    expected = [(1, (b"\r\n--" + ALL_BYTES).hex().upper()), (3, "0D0A")]
    assert rows_of(chn.connect(url(any_server)), query) == expected


def test_a_session_begins_when_needed_and_outlives_sockets(any_db, url):
    with chn.connect(url(any_db)) as conn:
        conn.execute("/* first */ set max_block_size = 1234")
        conn.execute("CREATE TEMPORARY TABLE t (n UInt8)")
        conn.execute("USE system")
        insert_blocks(conn, make_query("INSERT INTO t VALUES"), make_block({"n": "UInt8"}, [(5,)]))
        assert failure_of(conn.execute, LATE_ERROR).code == 395
        sql = "SELECT value, currentDatabase(), (SELECT n FROM t) FROM settings WHERE name = 'max_block_size'"
        assert query_rows(conn, sql) == [("1234", "system", 5)]


@pytest.mark.parametrize("ending", ["failure", "cancel", "aborted insert"])
def test_a_session_that_the_server_has_not_let_go_of_is_waited_for(db, ending):
    db.sql("CREATE TABLE t (n UInt8) ENGINE = Memory")
    text = b"Code: 373. DB::Exception: Session is locked by a concurrent client."
    head = b"HTTP/1.1 500 Error\r\nX-ClickHouse-Exception-Code: 373\r\nContent-Length: %d\r\n\r\n" % len(text)
    refusals = []

    def respond(request):
        if b"session_id" in request and refusals:
            return refusals.pop()
        response = forward(db.http_port, request)
        if ending == "failure" and b"throwIf" in request:
            refusals.extend([head + text] * 2)
        return response

    with http_peer(respond) as (port, _):
        conn = chn.connect(Endpoint(db.engine, 0, port, db.database).http_url())
        conn.execute("SET max_block_size = 1234")
        if ending == "failure":
            assert failure_of(conn.execute, "SELECT throwIf(1)").code == 395
        elif ending == "cancel":
            with conn.query("SELECT 1") as result:
                result.header()
                refusals.extend([head + text] * 2)
        else:
            with conn.insert("t", None, 0) as insert:
                insert.result().header()
                refusals.extend([head + text] * 2)
        assert query_value(conn, "SELECT getSetting('max_block_size')") == 1234
        assert not refusals


def test_a_named_session_is_shared_and_its_loss_is_an_error(server):
    name = uuid.uuid4().hex
    first = chn.connect(server.http_url(session_id=name))
    first.execute("SET max_block_size = 77")
    assert (
        query_value(chn.connect(server.http_url(session_id=name)), "SELECT getSetting('max_block_size')")
        == 77
    )
    server.sql("SELECT 1", session_id=name, close_session=1)
    error = failure_of(first.execute, "SELECT 1")
    assert (error.code, error.connection_alive) == (372, 0)


@pytest.fixture(scope="module")
def own_server():
    users = "<reader><password/><profile>reading</profile></reader>"
    users += "<unlogged><password/><profile>quiet</profile></unlogged>"
    profiles = "<reading><readonly>1</readonly></reading><quiet><log_queries>0</log_queries></quiet>"
    with Server(users=users, access={"profiles": profiles}) as own:
        yield own


@pytest.mark.parametrize(
    ("name", "value"),
    [
        ("log_queries", "0"),
        ("log_queries_probability", "0.000001"),
        ("log_queries_min_type", "EXCEPTION_WHILE_PROCESSING"),
        ("log_queries_min_query_duration_ms", "600000"),
    ],
)
def test_an_empty_result_is_whole_though_its_query_is_not_logged(server, name, value):
    assert query_rows(chn.connect(server.http_url(**{name: value})), NO_ROWS) == []
    conn = chn.connect(server.http_url())
    assert query_rows(conn, f"{NO_ROWS} SETTINGS {name} = '{value}'") == []
    conn.execute(f"SET {name} = '{value}'")
    assert query_rows(conn, NO_ROWS) == []
    assert raw_output(conn, NO_ROWS, "CSVWithNames") == b'"number"\n'


def test_a_profile_can_stop_the_logging_too(own_server):
    assert query_rows(chn.connect(own_server.http_url("unlogged")), NO_ROWS) == []


def test_logs_are_as_over_tcp(own_server):
    told = []
    for address in (own_server.url(), own_server.http_url()):
        query = make_query("SELECT 'marker'", query_id=uuid.uuid4().hex, setting_send_logs_level="debug")
        with chn.connect(address).start_query(query, None) as result:
            logs = [block for _, block in events_of(result, chn.EVENT_LOG)]
            [entry] = [row for block in logs for row in block_rows(block) if "marker" in row[7]]
            assert abs(entry[0] - time.time()) < 600
            assert entry[3] == result.text(chn.RESULT_QUERY_ID)
        told.append((schema(logs[0]), entry[2], entry[5], entry[6]))
    assert told[1] == told[0]


def test_read_only_users_are_sent_no_settings(own_server, server):
    reader = chn.connect(own_server.http_url("reader", compression="lz4"))
    assert query_value(reader, "SELECT 'a'") == "a"
    assert raw_output(reader, "SELECT 1", "CSV") == b"1\n"
    conn = chn.connect(server.http_url())
    conn.execute("SET readonly = 1")
    assert query_value(conn, "SELECT 'a'") == "a"


@pytest.mark.parametrize(
    "sql",
    [
        "SELECT 1 AS format FORMAT JSON",
        "select format from (select 1 as format) order by format desc format TSV;",
        "SELECT 1 FORMAT Pretty SETTINGS max_threads = 1 -- done",
        "\ufeffSELECT format csv FROM (SELECT 1 AS format)\r\n",
    ],
)
def test_a_format_clause_has_no_effect_as_over_tcp(modern_server, sql):
    assert query_rows(chn.connect(modern_server.http_url()), sql) == [(1,)]


@pytest.mark.parametrize("compression", ["none", "lz4"])
def test_format_null_discards_the_rows_as_over_tcp(modern_server, compression):
    for address in (modern_server.url, modern_server.http_url):
        conn = chn.connect(address(compression=compression))
        with conn.query("SELECT number FROM numbers(3) FORMAT Null") as result:
            assert schema(result.header()) == [("number", "UInt64")]
            assert result.next_block() is None
        assert failure_of(conn.execute, f"{LATE_ERROR} FORMAT Null").code == 395


def test_a_format_chosen_by_a_setting_is_named(server):
    conn = chn.connect(server.http_url(output_format="CSV"))
    assert "CSV" in failure_of(query_rows, conn, "SELECT 1").message


def test_an_empty_result_has_its_header(any_server):
    with chn.connect(any_server.http_url()).query("SELECT 1 AS a, 'x' AS b WHERE 0; -- none") as result:
        assert schema(result.header()) == [("a", "UInt8"), ("b", "String")]
        assert result.next_block() is None


@pytest.mark.parametrize(
    "sql",
    [
        'insert into table `t` (`a``b`, "values") settings async_insert = 0 values ; -- rows follow',
        "INSERT INTO {t:Identifier} (* EXCEPT (other)) FORMAT CSV",
        "INSERT INTO t (`a\\`b`, values) "
        "SELECT * FROM (SELECT * FROM input('`a``b` UInt8, values String')) FORMAT Native",
        "INSERT INTO FUNCTION remote('127.0.0.1:PORT', currentDatabase(), t) (`a``b`, `values`) VALUES",
    ],
)
def test_forms_of_insert(modern_db, sql):
    modern_db.sql("CREATE TABLE t (`a``b` UInt8, `values` String, other UInt8) ENGINE = Memory")
    query = make_query(sql.replace("PORT", str(modern_db.tcp_port)))
    query.set_param("t", chn.PARAM_IDENTIFIER, "t")
    block = make_block({"a`b": "UInt8", "values": "String"}, [(1, "x")])
    insert_blocks(chn.connect(modern_db.http_url()), query, block)
    assert modern_db.sql("SELECT * FROM t") == "1\tx\t0"


def test_an_inserts_schema_and_defaults_are_those_of_tcp(modern_db):
    modern_db.sql(
        "CREATE TABLE t (a Tuple(x DateTime('Asia/Seoul'), y Tuple(z Enum8('a\\n,' = 1))), "
        "n Nested(p UInt8), d String DEFAULT 'it\\'s', e UInt8 EPHEMERAL 1, l UInt8 ALIAS 2) "
        "ENGINE = MergeTree ORDER BY ()"
    )
    told = []
    for address in (modern_db.url(), modern_db.http_url()):
        with chn.connect(address).insert("t", None, 0) as insert:
            told.append((schema(insert.result().header()), insert.result().text(chn.RESULT_COLUMN_DEFAULTS)))
    assert told[1] == told[0]


def test_inserts_are_strict(any_db):
    any_db.sql("CREATE TABLE t (n UInt64) ENGINE = Memory")
    conn = chn.connect(any_db.http_url())
    query = make_query("INSERT INTO t VALUES")
    for columns, status in (({"m": "UInt64"}, chn.ERR_TYPE), ({"n": "Int8"}, chn.ERR_VALUE)):
        rows = make_block(columns, [(-1 if "n" in columns else 1,)])
        assert failure_of(insert_blocks, conn, query, rows).status == status
    assert failure_of(insert_blocks, conn, make_query("INSERT INTO t (m) VALUES")).code == 16
    assert failure_of(insert_blocks, conn, make_query("INSERT INTO missing VALUES")).code == 60
    assert failure_of(insert_blocks, conn, make_query("SELECT 1")).status == chn.ERR_MISUSE
    assert failure_of(conn.execute, "INSERT INTO t FORMAT CSV").status == chn.ERR_MISUSE
    # Only the server can judge raw rows.
    for source in ("toUInt64(1) AS m", "toUInt8(1) AS n") if any_db.engine != OLDEST else ():
        rows = make_block({"data": "String"}, [(any_db.http(f"SELECT {source} FORMAT Native"),)])
        raw = make_query("INSERT INTO t", raw_format="Native")
        assert failure_of(insert_blocks, conn, raw, rows).status == chn.ERR_SERVER
    conn.execute("INSERT INTO t FORMAT TabSeparated\n4\n")
    assert any_db.sql("SELECT * FROM t") == "4"


def test_a_session_can_allow_unknown_fields(modern_db):
    modern_db.sql("CREATE TABLE t (n UInt8) ENGINE = Memory")
    conn = chn.connect(modern_db.http_url())
    query = make_query("INSERT INTO t", raw_format="JSONEachRow")
    rows = make_block({"data": "String"}, [(b'{"n":1,"other":2}',)])
    conn.execute("SET input_format_skip_unknown_fields = 1")
    insert_blocks(conn, query, rows)
    conn.execute("SET input_format_skip_unknown_fields = DEFAULT")
    assert failure_of(insert_blocks, conn, query, rows).code == 117
    assert modern_db.sql("SELECT * FROM t") == "1"


@pytest.mark.parametrize("setting", ["compact_output", "include_subcolumns", "include_virtual_columns"])
def test_a_sessions_way_to_describe_does_not_change_an_inserts_schema(modern_db, setting):
    modern_db.sql("CREATE TABLE t (a Array(UInt8), m UInt8 MATERIALIZED 1) ENGINE = MergeTree ORDER BY ()")
    conn = chn.connect(modern_db.http_url())
    conn.execute(f"SET describe_{setting} = 1")
    with conn.insert("t", None, 0) as insert:
        assert schema(insert.result().header()) == [("a", "Array(UInt8)")]


def test_an_aborted_insert_stores_nothing(any_db):
    any_db.sql("CREATE TABLE t (n UInt8) ENGINE = Memory")
    query_id = uuid.uuid4().hex
    with chn.connect(any_db.http_url()).start_insert(
        make_query("INSERT INTO t VALUES", query_id=query_id), None
    ) as insert:
        insert.write(make_block({"n": "UInt8"}, [(1,)] * 3))
    wait_until(lambda: not is_running(any_db, query_id))
    assert any_db.sql("SELECT count() FROM t") == "0"


def test_an_error_in_mid_upload_is_the_servers(modern_db, url):
    modern_db.sql("CREATE TABLE t (number UInt64, CONSTRAINT small CHECK number < 5) ENGINE = Null")
    conn = chn.connect(url(modern_db))
    block = next(blocks(chn.connect(modern_db.url()).query("SELECT number FROM numbers(60000)")))
    query = make_query("INSERT INTO t VALUES", setting_async_insert=0, setting_min_insert_block_size_rows=1)
    assert failure_of(insert_blocks, conn, query, *[block] * 30).code == 469


@pytest.mark.parametrize("framing", ["none", "EventStream", "JSONEachPacketBase64", "JSONEachPacketString"])
def test_raw_output_is_the_unframed_output(server, url, framing):
    conn = chn.connect(url(server, framing=framing, extremes=1, compression="lz4"))
    for output_format in ("CSVWithNames", "JSONEachRow", "TabSeparated", "PrettyCompact"):
        assert raw_output(conn, TOTALS, output_format) == server.http(
            TOTALS, extremes=1, default_format=output_format
        )
    compact = server.http(TOTALS, default_format="JSONCompactEachRow")
    assert raw_output(conn, TOTALS, "JSONCompactEachRow", chn.EVENT_DATA) == compact
    totals = raw_output(conn, TOTALS, "JSONCompactEachRow", chn.EVENT_TOTALS)
    assert totals.strip() == (b"" if framing == "none" else b"[0, 9]")


@pytest.mark.parametrize("output_format", ["Parquet", "CSV"])
def test_raw_formats_round_trip(modern_db, url, output_format):
    modern_db.sql("CREATE TABLE t (n UInt64, s String) ENGINE = Memory")
    conn = chn.connect(url(modern_db))
    content = raw_output(
        conn, "SELECT number AS n, hex(sipHash64(n)) AS s FROM numbers(100000)", output_format
    )
    pieces = [
        make_block({"data": "String"}, [(content[at : at + 99991],)]) for at in range(0, len(content), 99991)
    ]
    insert_blocks(conn, make_query("INSERT INTO t", raw_format=output_format), *pieces)
    assert modern_db.sql("SELECT countIf(s = hex(sipHash64(n))), uniqExact(n) FROM t") == "100000\t100000"


def test_the_servers_refusals_arrive_intact(server):
    conn = chn.connect(server.http_url(framing="JSONEachPacketString"))
    for output_format in ("JSONEachRowWithProgress", "Native"):
        _, _, text = server_refusal(server, output_format).partition("DB::Exception: ")
        assert failure_of(raw_output, conn, "SELECT 1", output_format).message.endswith(text)


def server_refusal(server, output_format):
    with pytest.raises(Exception, match="Code: 36") as refusal:
        server.http("SELECT 1", default_format=output_format, framing_output_format="JSONEachPacketString")
    body = str(refusal.value)
    return json.loads(body.splitlines()[-1])["exception"] if body.startswith("{") else body


def test_progress_and_profile_events_are_as_over_tcp(server):
    sql = "SELECT sleepEachRow(0.02) FROM numbers(5) SETTINGS max_block_size = 1"
    told = []
    for address in (server.url(), server.http_url(interactive_delay=1000)):
        with chn.connect(address).query(sql) as result:
            progress, selected = [], 0
            for kind, block in events_of(result, chn.EVENT_PROGRESS | chn.EVENT_PROFILE_EVENTS):
                if kind == chn.EVENT_PROGRESS:
                    progress.append(result.number(chn.RESULT_READ_ROWS))
                else:
                    columns = schema(block)
                    selected += sum(row[5] for row in block_rows(block) if row[2:5] == (0, 1, "SelectedRows"))
            assert progress == sorted(progress)
            told.append((progress[-1], result.number(chn.RESULT_READ_BYTES), columns, selected))
    assert len(set(progress)) > 1
    assert told[1] == told[0]


def test_the_times_of_events_are_read_in_the_zone_of_the_query(server):
    with chn.connect(server.http_url(session_timezone="Asia/Tokyo")).query("SELECT 1") as result:
        _, block = result.next(chn.EVENT_PROFILE_EVENTS)
        assert schema(block)[1] == ("current_time", "DateTime")
        assert abs(block_rows(block)[0][1] - time.time()) < 600
        assert result.text(chn.RESULT_TIME_ZONE) == "Asia/Tokyo"


def test_an_insert_reports_its_rows(modern_db):
    modern_db.sql("CREATE TABLE t (n UInt8) ENGINE = Null")
    with chn.connect(modern_db.http_url(async_insert=0)).insert("t", None, 0) as insert:
        insert.write(make_block({"n": "UInt8"}, [(1,)] * 3))
        insert.finish()
        assert insert.result().number(chn.RESULT_WRITTEN_ROWS) == 3


def test_cancelling_stops_a_silent_query_on_the_server(any_server, url):
    conn, token, query_id = chn.connect(url(any_server)), chn.cancel_new(), uuid.uuid4().hex
    conn.execute("SET max_block_size = 1")

    def fire():
        wait_until(lambda: is_running(any_server, query_id))
        token.fire()

    thread = threading.Thread(target=fire)
    thread.start()
    query = make_query("SELECT sum(sleep(0.05)) FROM numbers(4000)", query_id=query_id)
    error = failure_of(rows_of, conn, query, token)
    thread.join()
    assert (error.status, error.connection_alive) == (chn.ERR_CANCELLED, 1)
    assert query_value(conn, "SELECT value FROM system.settings WHERE name = 'max_block_size'") == "1"
    assert not is_running(any_server, query_id)


@pytest.mark.parametrize("reads", [0, 1])
def test_freeing_a_result_stops_its_query(any_server, reads):
    conn, query_id = chn.connect(any_server.http_url(cancel_timeout_ms=60000)), uuid.uuid4().hex
    with conn.start_query(make_query("SELECT number FROM system.numbers", query_id=query_id), None) as result:
        for _ in range(reads):
            result.next_block()
    assert query_value(conn, "SELECT 7") == 7
    wait_until(lambda: not is_running(any_server, query_id))


def test_what_http_cannot_do_is_refused_by_name(engines):
    server = engines("26.7")
    conn = chn.connect(server.http_url())
    scalar = make_query("SELECT 1")
    scalar.add_scalar("s", make_block({"n": "UInt8"}, [(1,)]))
    for error, name in [
        (failure_of(conn.tables_status, ["a"], ["b"], 1, None), "TablesStatus"),
        (failure_of(rows_of, conn, scalar), "scalars"),
        (failure_of(chn.connect, server.http_url(cluster="c", cluster_secret="s")), "inter-server"),
        (failure_of(query_rows, chn.connect(server.http_url(framing="EventStream")), "SELECT 1"), "26.8"),
    ]:
        assert (error.status, name in error.message) == (chn.ERR_UNSUPPORTED, True)
    for name in ("setting_password", "setting_Password"):
        assert failure_of(rows_of, conn, make_query("SELECT 1", **{name: "x"})).status == chn.ERR_OPTION
    assert query_value(conn, "SELECT 7") == 7


def test_a_wrong_port_is_named(server, nginx_url):
    native_port = failure_of(chn.connect, f"http://127.0.0.1:{server.tcp_port}")
    assert "400" in native_port.message
    assert "clickhouse-client" in native_port.message
    assert "HTTPS port" in failure_of(chn.connect, nginx_url(server).replace("https", "http", 1)).message
    missing = failure_of(chn.connect, nginx_url(server, http_path="/nowhere"))
    assert (missing.status, "404" in missing.message, "HTML" in missing.message) == (chn.ERR_HTTP, True, True)


def test_pools_and_failover(server):
    address = server.http_url(pool_ping_after_ms=0).replace("//", f"//127.0.0.1:{server.tcp_port},")
    pool = chn.pool_new(chn.options_new(address))
    for number in range(3):
        with pool.acquire() as conn:
            assert query_value(conn, f"SELECT {number}") == number
            assert conn.server_text(chn.SERVER_ADDRESS) == f"127.0.0.1:{server.http_port}"


def test_a_forward_proxy(db, url):
    db.sql("CREATE TABLE t (n UInt8) ENGINE = Memory")
    with tinyproxy("bob", "s3cret") as port:
        conn = chn.connect(url(db, http_proxy=f"http://bob:s3cret@127.0.0.1:{port}"))
        # tinyproxy takes no chunked request, which an insert of blocks is.
        # It also closes after each response without saying so, which must never cross an insert.
        for _ in range(20):
            conn.execute("INSERT INTO t VALUES (5)")
        assert failure_of(conn.execute, LATE_ERROR).code == 395
        assert query_value(conn, "SELECT sum(n) FROM t") == 100
        refused = failure_of(chn.connect, url(db, http_proxy=f"127.0.0.1:{port}"))
        assert (refused.status, "407" in refused.message) == (chn.ERR_HTTP, True)


def test_a_callers_own_loop_follows_the_socket_as_it_is_replaced(engines, url):
    conn = chn.conn_new(chn.options_new(url(engines("26.7"))))
    conn.set_wait(0)

    def execute(sql):
        while conn.execute(sql) == chn.AGAIN:
            serial, (fd, wants, timeout) = call_with_status("chn_conn_watch", conn)
            serials.add(serial)
            watcher = select.poll()
            if fd >= 0:
                readable, writable = wants & chn.WANT_READ, wants & chn.WANT_WRITE
                watcher.register(fd, (select.POLLIN if readable else 0) | (select.POLLOUT if writable else 0))
            watcher.poll(timeout)

    serials = set()
    assert failure_of(execute, LATE_ERROR).code == 395
    before = set(serials)
    execute("SELECT sleep(0.2)")
    assert serials - before


def test_an_ssh_key_is_refused_by_name(server, tmp_path):
    key = tmp_path / "key"
    subprocess.run(["ssh-keygen", "-q", "-t", "ecdsa", "-N", "", "-f", key], check=True)
    error = failure_of(chn.connect, server.http_url(ssh_key_file=key))
    assert (error.status, "SSH key" in error.message) == (chn.ERR_UNSUPPORTED, True)
