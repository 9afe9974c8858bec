"""What a query can carry, and what a server tells, against real servers."""

import itertools
import socket
import time
import uuid

import pytest

from servers import CLUSTER_SECRET, ENGINES, OLDEST, Server
from support import ChnError, block_rows, chn, query_value, schema
from support.exchanges import fails, make_query, records, run, run_insert, text_block

pytestmark = pytest.mark.server  # some of these start their own

COLUMNS = {"n": "UInt64", "s": "String"}
TABLE = "CREATE TEMPORARY TABLE t (n UInt64, s String)"
LOGIN = "<password/><networks><ip>127.0.0.1</ip></networks>"


def counting(first, last):
    return text_block(COLUMNS, [(n, f"s{n}") for n in range(first, last)])


def own_process(conn, columns, **options):
    query_id = uuid.uuid4().hex
    sql = f"SELECT {', '.join(columns)} FROM system.processes WHERE query_id = '{query_id}'"
    [record] = run(conn, sql, query_id=query_id, **options).records_of(chn.EVENT_DATA)
    return record


@pytest.fixture(scope="module")
def special_server():
    """It insists on chunks in both directions, and has roles, a keyed quota and a log of spans."""
    with Server(
        send="chunked",
        recv="chunked",
        config="""
            <display_name>special</display_name>
            <opentelemetry_span_log><engine>ENGINE Memory</engine></opentelemetry_span_log>
        """,
        profile="<session_timezone>Asia/Seoul</session_timezone>",
        users=f"""
            <member>{LOGIN}<profile>default</profile>
                <grants><query>GRANT red, green</query></grants></member>
            <metered>{LOGIN}<profile>default</profile><quota>keyed</quota></metered>
            <reader>{LOGIN}<profile>reading</profile></reader>
        """,
        access={
            "roles": "<red/><green/><blue/>",
            "profiles": "<reading><readonly>1</readonly></reading>",
            "quotas": "<keyed><keyed/><interval><duration>31536000</duration></interval></keyed>",
        },
    ) as server:
        yield server


def check_chunked_traffic(url, sends_chunks, receives_chunks):
    conn = chn.connect(url)
    assert conn.server_number(chn.SERVER_CHUNKED_SEND) == sends_chunks
    assert conn.server_number(chn.SERVER_CHUNKED_RECEIVE) == receives_chunks
    # Far more than one of either end's buffers.
    large = run(conn, "SELECT number AS n, hex(cityHash64(n)) AS s FROM numbers(200000)")
    conn.execute(TABLE)
    run_insert(conn, "INSERT INTO t VALUES", large.events[chn.EVENT_DATA], {"send_logs_level": "trace"})
    with fails(chn.ERR_SERVER, "nothing"):
        run(conn, "SELECT nothing")
    with conn.query("SELECT * FROM system.numbers") as endless:
        assert endless.next_block().rows() > 0
    query = make_query("SELECT uniqExact(n) FROM t WHERE s = hex(cityHash64(n)) AND n NOT IN small")
    query.add_table("small", text_block({"n": "UInt64"}, [(1,), (2,)]))
    assert run(conn, query).value == 200000 - 2


@pytest.mark.parametrize(
    ("send", "recv"), [("chunked", "notchunked"), ("notchunked", "chunked"), ("notchunked", "notchunked")]
)
def test_chunking_follows_a_strict_server_with_no_option_set(send, recv):
    with Server(send=send, recv=recv) as server:
        for compression in ["none", "lz4"]:
            check_chunked_traffic(server.url(compression=compression), recv == "chunked", send == "chunked")


@pytest.mark.parametrize("compression", ["none", "lz4"])
def test_chunking_in_both_directions_with_no_option_set(special_server, compression):
    check_chunked_traffic(special_server.url(compression=compression), True, True)


@pytest.mark.parametrize(("send", "receive"), list(itertools.product(["chunked", "notchunked"], repeat=2)))
def test_a_lenient_server_follows_the_client(engines, send, receive):
    url = engines("26.7").url(send_chunking=send, receive_chunking=receive)
    check_chunked_traffic(url, send == "chunked", receive == "chunked")


def test_chunking_that_cannot_be_agreed_is_named(special_server, old_server):
    with fails(chn.ERR_UNSUPPORTED, "only 'chunked' packets, but receive_chunking is 'notchunked'"):
        chn.connect(special_server.url(receive_chunking="notchunked"))
    with fails(chn.ERR_UNSUPPORTED, "send_chunking is 'chunked'"):
        chn.connect(old_server.url(send_chunking="chunked"))
    with fails(chn.ERR_SERVER, "chunked"):
        chn.connect(special_server.url(max_revision=54469)).ping(None)


@pytest.mark.parametrize("compression", ["none", "stored", "lz4", "lz4hc", "zstd"])
def test_external_tables(any_server, compression):
    conn = chn.connect(any_server.url(compression=compression))
    query = make_query("SELECT n, s FROM a WHERE n NOT IN (SELECT n FROM `no rows`) ORDER BY n")
    query.add_table("a", counting(0, 2))
    query.add_table("no rows", counting(0, 0))
    query.add_table("a", counting(2, 3))
    for _ in range(2):
        assert run(conn, query).data == [(0, "s0"), (1, "s1"), (2, "s2")]
    with fails(chn.ERR_SERVER) as refusal:
        run(conn, "SELECT * FROM a")
    assert refusal.value.code == 60


def test_scalars(modern_server):
    query = make_query("SELECT __getScalar('x'), __getScalar('y'), count() FROM a")
    query.add_table("a", counting(0, 3))
    query.add_scalar("x", text_block({"x": "UInt8"}, [(7,)]))
    query.add_scalar("y", text_block({"y": "String"}, [("why",)]))
    assert run(chn.connect(modern_server.url(compression="lz4")), query).data == [(7, "why", 3)]


def test_tables_status(any_db):
    any_db.sql("CREATE TABLE here (n UInt8) ENGINE Memory")
    conn = chn.connect(any_db.url())
    status = conn.tables_status([any_db.database] * 2, ["here", "absent"], 2, None)
    assert records(status) == [
        {"database": any_db.database, "table": "here", "replicated": 0, "delay": 0, "readonly": 0}
    ]
    assert conn.tables_status(None, None, 0, None).rows() == 0
    assert query_value(conn, "SELECT 1") == 1


@pytest.mark.parametrize("compression", ["none", "lz4"])
def test_input_takes_its_own_schema_and_tells_the_time_zone(modern_db, compression):
    modern_db.sql("CREATE TABLE t (text String) ENGINE Memory")
    conn = chn.connect(modern_db.url(compression=compression))
    sql = "INSERT INTO t SELECT concat(s, '=', n * 2) FROM input('n UInt64, s String') FORMAT Native"
    answer = run_insert(conn, sql, [counting(0, 2), counting(2, 3)], {"session_timezone": "Asia/Seoul"})
    assert answer.types == ["UInt64", "String"]
    assert (len(answer.events[chn.EVENT_TIME_ZONE]), answer.time_zone) == (1, "Asia/Seoul")
    assert answer.written_rows == 3
    assert modern_db.sql("SELECT * FROM t ORDER BY text").split() == ["s0=0", "s1=2", "s2=4"]


@pytest.mark.parametrize("wait", [0, 1])
def test_an_insert_that_asks_to_be_asynchronous(modern_db, wait):
    """These engines have no queue and store the rows at once. test_scripted_server.py plays a queue."""
    modern_db.sql("CREATE TABLE t (n UInt64, s String) ENGINE MergeTree ORDER BY n")
    settings = {"async_insert": 1, "wait_for_async_insert": wait}
    run_insert(chn.connect(modern_db.url()), "INSERT INTO t VALUES", [counting(0, 3)], settings)
    assert modern_db.sql("SELECT count() FROM t") == "3"


def test_a_custom_setting_is_sent_as_a_dump(modern_server):
    """These engines allow no prefix, but read a setting that they know in the custom form too."""
    conn = chn.connect(modern_server.url())
    text = "it's a \\ and a\ttab"
    assert run(conn, "SELECT getSetting('log_comment')", **{"custom.log_comment": text}).value == text
    with fails(chn.ERR_SERVER, "SQL_mine"):
        run(conn, "SELECT 1", **{"custom.SQL_mine": text})


def test_parameters_carry_every_byte(modern_server):
    conn = chn.connect(modern_server.url())
    query = make_query(
        "SELECT hex({all:String}), {null:Nullable(String)}, {word:Nullable(String)}, {list:Array(String)}, "
        "{name:Identifier} FROM (SELECT 5 AS `a\\\\b c`)"
    )
    query.set_param("all", chn.PARAM_STRING, bytes(range(256)))
    query.set_param("null", chn.PARAM_NULL, "")
    query.set_param("word", chn.PARAM_STRING, "\\N")
    query.set_param("list", chn.PARAM_TEXT, "['a\\'b', '\\\\']")
    query.set_param("name", chn.PARAM_IDENTIFIER, "a\\b c")
    assert run(conn, query).data == [(bytes(range(256)).hex().upper(), None, "\\N", ["a'b", "\\"], 5)]


def test_query_ids(modern_server):
    conn = chn.connect(modern_server.url())
    own = f"my id {uuid.uuid4()}"
    answer = run(conn, "SELECT queryID()", query_id=own)
    assert answer.value == answer.query_id == own
    first, second = (run(conn, "SELECT queryID()") for _ in range(2))
    assert first.value == first.query_id != second.query_id == second.value


def test_the_client_is_named(any_server):
    options = {"client_name": "my tool", "client_hostname": "my host", "os_user": "me", "quota_key": "mine"}
    conn = chn.connect(any_server.url(**options))
    major, minor, patch = map(int, chn.version().split("."))
    expected = options | {
        "client_version_major": major,
        "client_version_minor": minor,
        "client_version_patch": patch,
        "client_revision": 54495,
        "interface": 1,
        "is_initial_query": 1,
    }
    assert own_process(conn, expected) == expected
    assert own_process(conn, ["quota_key"], quota_key="other") == {"quota_key": "other"}
    default = own_process(chn.connect(any_server.url()), ["client_name", "client_hostname"])
    assert default == {"client_name": "libchnative", "client_hostname": socket.gethostname()}


def test_a_secondary_query_tells_its_origin(any_server):
    expected = {
        "is_initial_query": 0,
        "initial_user": "alice",
        "initial_query_id": "first",
        "initial_port": 77,
    }
    found = own_process(
        chn.connect(any_server.url()),
        expected,
        query_kind="secondary",
        initial_user="alice",
        initial_query_id="first",
        initial_address="127.0.0.9:77",
    )
    assert found == expected


def test_the_rest_of_client_info_reaches_the_query_log(special_server):
    expected = {
        "client_agent": "my agent",
        "script_query_number": 3,
        "script_line_number": 400,
        "distributed_depth": 2,
        "is_internal": 1,
    }
    conn = chn.connect(special_server.url())
    options = {name.removeprefix("is_"): value for name, value in expected.items()}
    run(conn, "SELECT 1", query_id="logged", query_kind="secondary", **options)
    conn.execute("SYSTEM FLUSH LOGS query_log")
    sql = f"SELECT DISTINCT {', '.join(expected)} FROM system.query_log WHERE query_id = 'logged'"
    assert run(conn, sql).records_of(chn.EVENT_DATA) == [expected]


def test_the_stage_says_how_far_a_query_runs(any_server):
    conn = chn.connect(any_server.url())
    sql = "SELECT sum(number) FROM numbers(4)"
    assert run(conn, sql, stage="complete").value == 6
    partial = run(conn, sql, stage="with_mergeable_state")
    assert partial.types == ["AggregateFunction(sum, UInt64)"]
    assert run(conn, sql, stage="fetch_columns").data == [(0,), (1,), (2,), (3,)]


def test_quota_keys_are_counted_apart(special_server):
    first, second = (chn.connect(special_server.url("metered", quota_key=key)) for key in "ab")
    for _ in range(3):
        run(first, "SELECT * FROM numbers(1)")
    run(second, "SELECT * FROM numbers(1)")
    usage = special_server.sql(
        "SELECT quota_key, queries FROM system.quotas_usage WHERE quota_name = 'keyed'"
    )
    assert {"a\t3", "b\t1"} <= set(usage.splitlines())


def test_roles_travel_with_a_signed_query(special_server):
    conn = chn.connect(special_server.url("member", cluster="secret_cluster", cluster_secret=CLUSTER_SECRET))

    def roles(**options):
        return run(conn, "SELECT arraySort(enabledRoles())", query_kind="secondary", **options).value

    assert roles() == ["green", "red"]
    assert roles(external_role="blue") == ["blue", "green", "red"]
    assert roles(current_role="red") == ["red"]
    assert roles(current_role="") == []


def test_a_trace_context_becomes_the_parent_of_the_server_s_spans(special_server):
    trace, span = "000102030405060708090a0b0c0d0e0f", "1011121314151617"
    conn = chn.connect(special_server.url())
    run(conn, "SELECT 1", traceparent=f"00-{trace}-{span}-01", tracestate="vendor=state")
    # The outermost span ends after the answer has been sent, but before the next query is read.
    conn.execute("SYSTEM FLUSH LOGS opentelemetry_span_log")
    sql = f"SELECT toString(trace_id) FROM system.opentelemetry_span_log WHERE parent_span_id = 0x{span}"
    assert query_value(conn, sql) == str(uuid.UUID(trace))


def test_the_server_s_hello(any_server):
    conn = chn.connect(any_server.url())
    parts = chn.SERVER_VERSION_MAJOR, chn.SERVER_VERSION_MINOR, chn.SERVER_VERSION_PATCH
    version = [str(conn.server_number(part)) for part in parts]
    assert version == any_server.sql("SELECT version()").split(".")[:3]
    assert conn.server_text(chn.SERVER_NAME) == "ClickHouse"
    assert conn.server_text(chn.SERVER_TIME_ZONE) == any_server.sql("SELECT timezone()")
    assert conn.server_table(chn.SERVER_PASSWORD_RULES).rows() == 0


def test_the_server_s_hello_tells_its_configuration(special_server):
    conn = chn.connect(special_server.url())
    assert conn.server_text(chn.SERVER_DISPLAY_NAME) == "special"
    settings = conn.server_table(chn.SERVER_SETTINGS)
    assert schema(settings) == [("name", "String"), ("flags", "UInt64"), ("value", "String")]
    assert ("session_timezone", 0, "Asia/Seoul") in block_rows(settings)


@pytest.mark.parametrize("revision", [54473, 54492])
def test_compression_adds_no_setting_that_a_read_only_user_may_not_change(special_server, revision):
    conn = chn.connect(special_server.url("reader", compression="zstd", max_revision=revision))
    assert query_value(conn, "SELECT getSetting('readonly')") == 1


def test_the_time_zone_follows_the_session(special_server):
    conn = chn.connect(special_server.url())

    def zone(sql="SELECT timezone()", settings=None):
        answer = run(conn, sql, settings)
        assert answer.time_zone == answer.value
        return answer.value

    assert zone() == "Asia/Seoul"
    assert zone(settings={"session_timezone": "UTC"}) == "UTC"
    conn.execute("SET session_timezone = 'Europe/Berlin'")
    assert zone("SELECT timezone() SETTINGS session_timezone = 'Asia/Tokyo'") == "Asia/Tokyo"
    assert zone() == "Europe/Berlin"
    conn.execute("SET TIME ZONE 'Asia/Kolkata'")
    assert zone() == "Asia/Kolkata"


@pytest.mark.parametrize("how", ["SET", "packet", "clause"])
def test_types_in_binary_form_are_followed(modern_server, how):
    conn = chn.connect(modern_server.url())
    names = (
        "output_format_native_encode_types_in_binary_format",
        "input_format_native_decode_types_in_binary_format",
    )
    assignments = ", ".join(f"{name} = 1" for name in names)
    settings = dict.fromkeys(names, 1) if how == "packet" else {}
    clause = f"SETTINGS {assignments}" if how == "clause" else ""
    conn.execute(TABLE)
    if how == "SET":
        conn.execute(f"SET {assignments}")
    settings["send_logs_level"] = "trace"
    run_insert(conn, f"INSERT INTO t {clause} VALUES", [counting(0, 2)], settings)
    query = make_query(f"SELECT * FROM t WHERE (n, s) IN other {clause}", settings)
    query.add_table("other", counting(1, 5))
    assert run(conn, query).data == [(1, "s1")]


def test_progress_adds_up(any_server):
    sql = "SELECT count() FROM numbers(6) WHERE NOT sleep(0.02) AND number < 9"
    answer = run(chn.connect(any_server.url()), sql, {"max_block_size": 1, "interactive_delay": 1000})
    assert (answer.value, answer.read_rows, answer.read_bytes) == (6, 6, 48)
    assert answer.events[chn.EVENT_PROGRESS]
    if any_server.engine != OLDEST:
        assert answer.total_rows_to_read == 6
        assert answer.elapsed_ns > 0


def test_rows_before_limit_and_aggregation(any_server):
    modern = any_server.engine != OLDEST
    sql = "SELECT number % 10 AS k FROM numbers(100) GROUP BY k ORDER BY sum(number) LIMIT 3"
    answer = run(chn.connect(any_server.url()), sql, {"rows_before_aggregation": 1} if modern else {})
    assert (answer.rows, answer.blocks, answer.applied_limit, answer.rows_before_limit) == (3, 1, 1, 10)
    assert (answer.applied_aggregation, answer.rows_before_aggregation) == ((1, 100) if modern else (0, 0))


@pytest.mark.parametrize("engine", ENGINES)
def test_logs_on_both_sides_of_their_gates(engine):
    # An old server sends no line that its own log would leave out.
    with Server(engine, config="<logger><level>debug</level><log>server.log</log></logger>") as server:
        for revision, compression in itertools.product([54405, 54406, 54480, 54481, 54492], ["none", "lz4"]):
            conn = chn.connect(server.url(max_revision=revision, compression=compression))
            answer = run(conn, "SELECT 'in the log'", {"send_logs_level": "debug"})
            lines = [line for line in answer.records_of(chn.EVENT_LOG) if "'in the log'" in line["text"]]
            assert len(lines) == (revision >= 54406)
            for line in lines:
                assert (line["query_id"], line["source"]) == (answer.query_id, "executeQuery")
                assert abs(line["event_time"] - time.time()) < 600


def test_profile_events(modern_server):
    conn = chn.connect(modern_server.url(compression="lz4"))
    conn.execute(TABLE)
    answer = run_insert(conn, "INSERT INTO t VALUES", [counting(0, 3), counting(3, 5)])
    events = answer.records_of(chn.EVENT_PROFILE_EVENTS)
    assert sum(e["value"] for e in events if (e["name"], e["thread_id"]) == ("InsertedRows", 0)) == 5


def test_column_defaults(any_db):
    any_db.sql("CREATE TABLE t (n UInt64, s String, d UInt64 DEFAULT n + 5) ENGINE Memory")
    settings = {"insert_sample_with_metadata": 1} if any_db.engine == OLDEST else {}
    answer = run_insert(chn.connect(any_db.url()), "INSERT INTO t (n, s) VALUES", [counting(1, 2)], settings)
    assert "`d` UInt64\tDEFAULT\tn + 5" in answer.column_defaults
    assert any_db.sql("SELECT d FROM t") == "6"


def test_an_exception_has_all_of_its_parts(any_server):
    with fails(chn.ERR_SERVER, "no_such_function") as caught:
        run(chn.connect(any_server.url()), "SELECT no_such_function()")
    error = caught.value.handle
    assert (error.exception_count(), error.exception_code(0)) == (1, 46)
    assert error.exception_text(0, chn.EXCEPTION_NAME) == "DB::Exception"
    assert "no_such_function" in error.exception_text(0, chn.EXCEPTION_MESSAGE)
    assert "0x" in error.exception_text(0, chn.EXCEPTION_STACK_TRACE)


@pytest.mark.parametrize("rows", ["a", "한국", "#tag", "-- a", "/* a */", "a\nvalues", "settings"])
def test_rows_in_the_sql_that_a_server_ignores_are_not_lost(engines, rows):
    conn = chn.connect(engines(OLDEST).url())
    conn.execute("CREATE TEMPORARY TABLE t (s String)")
    with pytest.raises(ChnError, match="ignores the rows"):
        run_insert(conn, f"INSERT INTO t FORMAT TabSeparated\n{rows}\n", [])
