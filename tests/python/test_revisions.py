"""Both sides of every revision gate, against real servers that `max_revision` holds back."""

import re
import uuid

import pytest

from servers import CLUSTER_SECRET, NEWEST, OLDEST
from support import ROOT, ChnError, chn, query_rows, query_value
from support.exchanges import fails, make_query, run, run_insert, text_block

GATES = {
    name: int(number)
    for name, number in re.findall(r"(\w+) = (54\d+),", (ROOT / "src/base/revision.hpp").read_text())
}
FIRST, LAST = min(GATES.values()), max(GATES.values())
SIDES = sorted({side for gate in GATES.values() for side in (gate - 1, gate) if side >= FIRST})
OWN_REVISIONS = {OLDEST: 54412, "26.7": 54488, NEWEST: 54492}
COLUMNS = {"n": "UInt64", "s": "String"}
TABLE = "CREATE TEMPORARY TABLE t (n UInt64, s String)"


def own_process(column):
    return f"SELECT {column} FROM system.processes WHERE query_id = queryID()"


def test_the_default_is_the_highest_that_both_ends_have(any_server):
    conn = chn.connect(any_server.url())
    own = OWN_REVISIONS[any_server.engine]
    assert conn.server_number(chn.SERVER_REVISION) == own
    assert conn.server_number(chn.SERVER_NEGOTIATED_REVISION) == own


def test_the_latest_server_speaks_the_highest_revision(latest_server):
    conn = chn.connect(latest_server.url())
    assert conn.server_number(chn.SERVER_NEGOTIATED_REVISION) == LAST


@pytest.mark.parametrize("revision", [FIRST - 1, LAST + 1])
def test_a_revision_that_is_not_handled_is_never_announced(server, revision):
    with fails(chn.ERR_OPTION, "max_revision"):
        chn.connect(server.url(max_revision=revision))


@pytest.mark.parametrize(
    ("engine", "revision"),
    [
        pytest.param(engine, revision, marks=[] if engine in (OLDEST, NEWEST) else pytest.mark.slow)
        for engine, own in OWN_REVISIONS.items()
        for revision in SIDES
        if revision <= own
    ],
)
def test_every_packet_stays_in_step(engines, engine, revision):
    rows = [(1, "one"), (2, ""), (2, "two")]
    for compression in ["none", "lz4"]:
        conn = chn.connect(engines(engine).url(max_revision=revision, compression=compression))
        assert conn.server_number(chn.SERVER_NEGOTIATED_REVISION) == revision
        conn.execute(TABLE)
        run_insert(conn, "INSERT INTO t VALUES", [text_block(COLUMNS, rows)], {"send_logs_level": "trace"})
        with fails(chn.ERR_SERVER, "no_such_column"):
            run(conn, "SELECT no_such_column FROM t")
        answer = run(
            conn,
            "SELECT n, max(s) FROM t GROUP BY n WITH TOTALS ORDER BY n LIMIT 5",
            {"extremes": 1, "send_logs_level": "trace"},
        )
        assert answer.data == [(1, "one"), (2, "two")]
        assert answer.rows_of(chn.EVENT_TOTALS) == [(0, "two")]
        assert [row[0] for row in answer.rows_of(chn.EVENT_EXTREMES)] == [1, 2]
        assert (answer.read_rows, answer.rows_before_limit) == (3, 2)
        conn.ping(None)


def is_supported(action):
    """A refusal must come from the client, and say why."""
    try:
        action()
    except ChnError as error:
        if error.status != chn.ERR_UNSUPPORTED or "revision" not in error.message:
            raise
        return False
    return True


def insert_events(conn, kind, sql="INSERT INTO t VALUES"):
    conn.execute(TABLE)
    return run_insert(conn, sql, [text_block(COLUMNS, [(1, "a")])]).events[kind]


def written_rows(conn):
    conn.execute(TABLE)
    return run(conn, "INSERT INTO t SELECT number, '' FROM numbers(5)").written_rows


def with_parameter(conn):
    query = make_query("SELECT {p:UInt8}")
    query.set_param("p", chn.PARAM_STRING, "7")
    assert run(conn, query).value == 7


def with_scalar(conn):
    query = make_query("SELECT __getScalar('x')")
    query.add_scalar("x", text_block({"x": "UInt8"}, [(7,)]))
    assert run(conn, query).value == 7


def total_bytes(conn):
    file = f"file('{uuid.uuid4().hex}.csv', CSV, 'n UInt64')"
    conn.execute(f"INSERT INTO FUNCTION {file} SELECT * FROM numbers(5)")
    return run(conn, f"SELECT sum(n) FROM {file}").total_bytes_to_read


def start_time(conn):
    sql = "SELECT toUInt32(initialQueryStartTime())"
    return run(conn, sql, query_kind="secondary", initial_time_us=1_700_000_000 * 10**6).value


INPUT = "INSERT INTO t SELECT * FROM input('n UInt64, s String') FORMAT Native"

# For each gate that a caller can see on a plain connection: whether the feature is there.
PROBES = {
    "server_time_zone": lambda conn: conn.server_text(chn.SERVER_TIME_ZONE),
    "quota_key_in_client_info": lambda conn: run(conn, own_process("quota_key"), quota_key="k").value == "k",
    "tables_status": lambda conn: is_supported(lambda: conn.tables_status(["system"], ["one"], 1, None)),
    "time_zone_in_datetime": lambda conn: run(conn, "SELECT now('Asia/Seoul')").types != ["DateTime"],
    "server_display_name": lambda conn: conn.server_text(chn.SERVER_DISPLAY_NAME),
    "version_patch": lambda conn: conn.server_number(chn.SERVER_VERSION_PATCH),
    "low_cardinality": lambda conn: run(conn, "SELECT toLowCardinality('a')").types != ["String"],
    "column_defaults": lambda conn: insert_events(conn, chn.EVENT_COLUMN_DEFAULTS),
    "written_in_progress": lambda conn: written_rows(conn) == 5,
    "settings_as_strings": lambda conn: is_supported(lambda: run(conn, "SELECT 1", {"log_comment": "a"})),
    "scalars": lambda conn: is_supported(lambda: with_scalar(conn)),
    "distributed_depth": lambda conn: run(conn, own_process("distributed_depth"), distributed_depth=2).value,
    "initial_query_start_time": lambda conn: start_time(conn) == 1_700_000_000,
    "profile_events": lambda conn: run(conn, "SELECT 1").events[chn.EVENT_PROFILE_EVENTS],
    "aggregate_function_versions": lambda conn: "(1, " in run(conn, "SELECT sumMapState([1], [1])").types[0],
    "profile_events_in_insert": lambda conn: insert_events(conn, chn.EVENT_PROFILE_EVENTS),
    "parameters": lambda conn: is_supported(lambda: with_parameter(conn)),
    "elapsed_in_progress": lambda conn: run(conn, "SELECT sum(number) FROM numbers(9)").elapsed_ns,
    "interserver_nonce": lambda conn: conn.server_number(chn.SERVER_NONCE),
    "total_bytes_in_progress": total_bytes,
    "time_zone_updates": lambda conn: insert_events(conn, chn.EVENT_TIME_ZONE, INPUT),
    "rows_before_aggregation": lambda conn: (
        run(conn, "SELECT sum(number) FROM numbers(9)", {"rows_before_aggregation": 1}).applied_aggregation
    ),
    "chunked_packets": lambda conn: conn.server_number(chn.SERVER_CHUNKED_SEND),
    "versioned_parallel_replicas": lambda conn: conn.server_number(chn.SERVER_PARALLEL_REPLICAS_VERSION),
    "external_roles": lambda conn: is_supported(lambda: run(conn, "SELECT 1", external_role="r")),
    "server_settings": lambda conn: conn.server_table(chn.SERVER_SETTINGS).rows(),
    "jwt_in_interserver": lambda conn: is_supported(lambda: run(conn, "SELECT 1", forwarded_jwt="t")),
    "query_plan_serialization": lambda conn: conn.server_number(chn.SERVER_QUERY_PLAN_VERSION),
    "versioned_cluster_function": lambda conn: conn.server_number(chn.SERVER_CLUSTER_FUNCTION_VERSION),
    "client_agent": lambda conn: run(conn, own_process("client_agent"), client_agent="a").value == "a",
    "current_roles": lambda conn: is_supported(lambda: run(conn, "SELECT 1", current_role="r")),
}


@pytest.mark.parametrize("gate", PROBES)
def test_a_feature_begins_at_its_gate(server, gate):
    def has_feature(revision):
        conn = chn.connect(server.url(max_revision=revision, send_chunking="chunked_optional"))
        found = bool(PROBES[gate](conn))
        conn.ping(None)
        return found

    assert [has_feature(GATES[gate] - 1), has_feature(GATES[gate])] == [False, True]


@pytest.fixture(scope="module")
def encoded_table(server):
    """A table whose columns a server sends in other encodings as the revision grows."""
    name = f"default.encoded_{uuid.uuid4().hex}"
    server.sql(
        f"CREATE TABLE {name} ENGINE MergeTree ORDER BY n SETTINGS nullable_serialization_version = "
        "'allow_sparse' AS SELECT number AS n, if(n = 7, 'rare', '') AS s, if(n = 7, 1, NULL) AS m, "
        "if(n % 2, n::Dynamic, 'even'::Dynamic) AS d, concat('{\"a\":', n, '}')::JSON AS j FROM numbers(50)"
    )
    yield name
    server.sql(f"DROP TABLE {name}")


@pytest.mark.parametrize(
    "gate",
    [
        *("serialization_kinds", "sparse", "dynamic_and_json_v2", "detached", "out_of_order_buckets"),
        *("replicated", "sparse_nullable", "string_offsets"),
    ],
)
def test_values_are_the_same_on_both_sides_of_an_encoding(server, encoded_table, gate):
    values = [
        (n, "rare" if n == 7 else "", 1 if n == 7 else None, n if n % 2 else "even", {"a": n})
        for n in range(50)
    ]
    for revision in (GATES[gate] - 1, GATES[gate]):
        conn = chn.connect(server.url(max_revision=revision, compression="lz4"))
        assert query_rows(conn, f"SELECT * FROM {encoded_table}") == values
        repeated = query_rows(conn, f"SELECT * FROM {encoded_table} ARRAY JOIN [1, 2, 3] AS copy")
        assert repeated == [row for row in values for _ in range(3)]


@pytest.mark.parametrize("revision", [GATES["quantile_deterministic_skip_degree"] + side for side in (-1, 0)])
def test_a_versioned_state_goes_back_to_the_server(server, revision):
    conn = chn.connect(server.url(max_revision=revision))
    states = run(conn, "SELECT medianDeterministicState(number, number) AS state FROM numbers(101)")
    query = make_query("SELECT medianDeterministicMerge(state) FROM states")
    query.add_table("states", *states.events[chn.EVENT_DATA])
    assert run(conn, query).value == 50


@pytest.mark.parametrize(
    "gate", ["interserver_nonce", "external_roles", "signed_tables_status", "current_roles"]
)
def test_the_cluster_secret_signs_on_both_sides(modern_server, gate):
    for revision in (GATES["interserver_secret"], GATES[gate] - 1, GATES[gate]):
        login = {"cluster": "secret_cluster", "cluster_secret": CLUSTER_SECRET}
        conn = chn.connect(modern_server.url("alice", max_revision=revision, **login))
        assert query_value(conn, "SELECT currentUser()") == "alice"
        if revision >= GATES["signed_tables_status"]:
            assert conn.tables_status(["system"] * 3, ["one", "none", "one"], 3, None).rows() == 1


def test_logins_are_refused_below_their_gates(server, old_server):
    login = {"cluster": "secret_cluster", "cluster_secret": CLUSTER_SECRET}
    for url in (server.url(max_revision=GATES["interserver_secret"] - 1, **login), old_server.url(**login)):
        with pytest.raises(ChnError, match=r"cluster secrets need protocol revision|INTERSERVER"):
            chn.connect(url)


@pytest.fixture(params=[OLDEST, NEWEST])
def binary_settings_conn(request, engines):
    return chn.connect(engines(request.param).url(max_revision=GATES["settings_as_strings"] - 1))


def test_every_setting_of_the_old_server_can_be_sent(old_server, binary_settings_conn):
    """A value of the wrong type would derail the packet."""
    conn = binary_settings_conn
    listing = "SELECT name, value FROM system.settings"
    old, own = dict(query_rows(chn.connect(old_server.url()), listing)), dict(query_rows(conn, listing))
    values = {name: own[name] for name in old.keys() & own.keys()} | {"max_threads": "3"}
    if conn.server_number(chn.SERVER_REVISION) > GATES["settings_as_strings"]:
        retyped = "insert_quorum", "output_format_pretty_color"
        obsolete = {
            name for (name,) in query_rows(conn, "SELECT name FROM system.settings WHERE is_obsolete")
        }
        values = {name: value for name, value in values.items() if name not in {*retyped, *obsolete}}
    assert len(values) > 150
    assert values.items() <= dict(run(conn, listing, values).data).items()


def test_binary_settings_of_each_type_apply_to_one_query(binary_settings_conn):
    settings = {
        "max_block_size": "300",
        "extremes": "true",
        "distributed_ddl_task_timeout": "-3",
        "totals_auto_threshold": "0.25",
        "totals_mode": "before_having",
        "format_csv_delimiter": ";",
        "max_execution_time": "77",
        "queue_max_wait_ms": "1500",
    }
    changed = "SELECT name, value FROM system.settings WHERE changed"
    expected = settings | {"extremes": "1"}
    assert expected.items() <= dict(run(binary_settings_conn, changed, settings).data).items()
    assert not settings.keys() & dict(run(binary_settings_conn, changed).data).keys()


def test_what_an_old_revision_cannot_carry_is_refused_harmlessly(binary_settings_conn):
    conn = binary_settings_conn
    with fails(chn.ERR_UNSUPPORTED, "query parameters need protocol revision 54459") as refusal:
        with_parameter(conn)
    assert refusal.value.connection_alive
    with fails(chn.ERR_UNSUPPORTED, "max_treads"):
        run(conn, "SELECT 1", {"max_treads": 1})
    with fails(chn.ERR_OPTION, "max_threads.* takes a whole number"):
        run(conn, "SELECT 1", {"max_threads": "many"})
    assert query_value(conn, "SELECT 1") == 1
