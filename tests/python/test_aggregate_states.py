"""Versions and text of states, and their refusal. test_aggregate_functions.py has each function's layout."""

import pytest

from support import ChnError, blocks, chn, column_values, query_rows, schema
from support.client import fails
from support.streams import one_column, read_blocks, write_blocks
from support.text import result_text

CONDITIONS = ["number % 7 > 1", "nullIf(number % 7 > 1, 5)"]
# Groups of one row, a few and many, so that small and large forms of a state both occur.
GROUPS = "FROM numbers(300) GROUP BY least(intDiv(number + 4, 5), 2) AS g ORDER BY g"
SETTINGS = {"allow_experimental_nullable_tuple_type": 1}


def check_states(server, expressions, source=GROUPS):
    """The server sends each state twice: as itself, and as a String, which has a length."""
    listed = ", ".join(f"{text} AS s{i}, CAST(s{i} AS String)" for i, text in enumerate(expressions))
    for url in (server.url(**SETTINGS), server.http_url(**SETTINGS)):
        with chn.connect(url) as conn:
            rows = query_rows(conn, f"SELECT {listed} {source}")
        assert len(rows) == (3 if source == GROUPS else 1)
        for row in rows:
            for expression, state, text in zip(expressions, row[0::2], row[1::2], strict=True):
                # 26.9 casts some of these at version 0, which is a byte shorter, and sends them at version 1.
                assert text in ((state, state[:-1]) if "Deterministic" in expression else (state,)), (
                    expression
                )


def test_count_with_no_argument(modern_server):
    check_states(modern_server, ["countState()", *(f"countIfState({condition})" for condition in CONDITIONS)])


@pytest.mark.parametrize("scheme", ["url", "http_url"])
@pytest.mark.parametrize(
    "call",
    [
        "argMaxIfState((number, 1), toNullable(number), number % 2 = 1)",
        "minIfState(if(number % 3 = 0, NULL, tuple(number)), number % 2 = 1)",
        "sumMapState(map(toIPv6(toIPv4(number % 2)), number))",
        "sumMapState(map(toFixedString(toString(number % 2), 3), number))",
        "quantileDeterministicIfState(number, number, number % 2 = 1)",
    ],
)
def test_stored_states_have_the_servers_text_and_insert_back(modern_db, scheme, call):
    modern_db.sql(f"CREATE TABLE source ENGINE = Memory AS SELECT {call} AS s {GROUPS}", **SETTINGS)
    modern_db.sql("CREATE TABLE copy AS source", **SETTINGS)
    with chn.connect(getattr(modern_db, scheme)(**SETTINGS)) as conn:
        assert result_text(conn.query("SELECT s FROM source")) == modern_db.http("SELECT s FROM source")
        read = list(blocks(conn.query("SELECT s FROM source")))
        with conn.insert("copy", None, 0) as insert:
            for block in read:
                insert.write(block)
            insert.finish()
    final = "SELECT finalizeAggregation(s) FROM {}"
    assert modern_db.sql(final.format("copy")) == modern_db.sql(final.format("source"))


def test_the_text_of_a_state_is_of_the_version_that_was_sent(db):
    """26.9 prints this expression at version 0, yet sends it just as it sends a column of version 1."""
    computed = "SELECT quantileDeterministicIfState(number, number, number % 2 = 1) AS s FROM numbers(10)"
    db.sql(f"CREATE TABLE t ENGINE = Memory AS {computed}")
    sent = [
        db.http(f"{sql} FORMAT Native", client_protocol_version=54492)
        for sql in (computed, "SELECT s FROM t")
    ]
    assert sent[0] == sent[1]
    with chn.connect(db.url()) as conn:
        text = result_text(conn.query(computed))
    assert text == db.http("SELECT s FROM t")
    db.http("INSERT INTO t FORMAT TSV", text)
    assert db.sql("SELECT finalizeAggregation(s) FROM t") == "5\n5"


@pytest.mark.parametrize(
    "function",
    [
        "min, Variant(Int32, UInt8)",
        "argMax, UInt8, Variant(Int32, UInt8)",
        "sum, Variant(Int32, UInt8)",
        "sumMap, Map(String, Variant(Int32, UInt8))",
        "sumMap, Map(Array(UInt8), UInt8)",
        "1, sumMap, Array(UInt8), Array(Variant(Int32, UInt8))",
        "1, sumMap, Tuple()",
    ],
)
def test_arguments_that_no_test_server_takes_are_not_guessed_at(function):
    with fails(chn.ERR_UNSUPPORTED, function):
        read_blocks(one_column(f"AggregateFunction({function})", 1, bytes(32)))


def test_large_states(modern_server):
    calls = [
        "uniq({})",
        "uniqExact({})",
        "groupBitmap({})",
        "quantile({})",
        "quantileDeterministic({}, number)",
    ]
    states = [call.replace("(", "State(").format("number * 7919") for call in calls]
    check_states(modern_server, states, "FROM numbers(200000)")


@pytest.mark.parametrize("revision", [54412, 54451, 54452, 54488, 54490, 54491, 54492])
def test_versioned_states_can_be_inserted_again(db, revision):
    db.sql("""
        CREATE TABLE source ENGINE = Memory AS
        SELECT uniqState(number) AS u, quantileDeterministicState(number, number) AS q,
               sumMapState([number % 3], [toUInt8(number % 2)]) AS m,
               argMaxState(toString(number), number) AS a, number % 3 AS g
        FROM numbers(600) GROUP BY g
    """)
    db.sql("CREATE TABLE copy AS source")
    with chn.connect(db.url(max_revision=revision)) as conn:
        read = list(blocks(conn.query("SELECT * FROM source")))
        with conn.insert("copy", None, 0) as insert:
            for block in read:
                insert.write(block)
            insert.finish()
    merged = "SELECT uniqMerge(u), quantileDeterministicMerge(q), sumMapMerge(m), argMaxMerge(a) FROM {}"
    assert db.sql(merged.format("copy")) == db.sql(merged.format("source"))


@pytest.mark.parametrize("array", ["[toUInt8(1)]", "[toDecimal32(1, 2)]", "[toNullable(toFloat32(1))]"])
def test_version_0_of_sum_map_keeps_the_width_of_its_values(modern_server, array):
    sql = f"SELECT sumMapState([toIPv6('::1')], {array}) AS s, 'end'"
    with chn.connect(modern_server.url(max_revision=54451)) as conn:
        [(state, end)] = query_rows(conn, sql)
    # A count of 1, and then what RowBinary has for the key and the value.
    expected = b"\1" + modern_server.http(f"SELECT toIPv6('::1'), {array}[1] FORMAT RowBinary")
    assert (state.encode(errors="surrogateescape"), end) == (expected, "end")


@pytest.mark.parametrize(
    ("revision", "prefix"), [(54488, "AggregateFunction(q"), (54492, "AggregateFunction(1, q")]
)
def test_both_versions_of_quantile_deterministic_are_read(server, revision, prefix):
    sql = "SELECT quantileDeterministicState(number, number), 'end' FROM numbers(20000) FORMAT Native"
    [block] = read_blocks(server.http(sql, client_protocol_version=revision), revision=revision)
    assert schema(block)[0][1].startswith(prefix)
    assert column_values(block.column(1)) == ["end"]


def test_states_of_the_oldest_server(old_server):
    calls = ["sum", "avg", "min", "uniq", "uniqExact", "groupArray", "quantile", "quantileTDigest"]
    listed = ", ".join(f"{name}State(number) AS s_{name}, toString(s_{name})" for name in calls)
    with chn.connect(old_server.url()) as conn:
        [row] = query_rows(conn, f"SELECT {listed} FROM numbers(50)")
    assert row[0::2] == row[1::2]


@pytest.mark.parametrize(
    "function",
    [
        "nextYear, UInt8",
        "nextYearIf, UInt8, UInt8",
        "2, uniq, UInt8",
        "1, sum, UInt8",
        "sum",
        "sumIf",
        "sumArray, UInt8",
        "sumMerge, UInt8",
        "sumTuple, Tuple()",
        "corrTuple, Tuple(UInt8), Tuple(UInt8, UInt8)",
        "sumResample(0, 5, 0), UInt8, UInt8",
        "sumResample(0, 99999999999, 1), UInt8, UInt8",
        "uniqCombined(99), UInt8",
        "groupFormat('CSV'), Dynamic",
        "sum" + "OrNull" * 5000 + ", UInt8",
    ],
    ids=lambda function: function[:40],
)
def test_an_unknown_layout_is_named_with_a_way_out(function):
    with pytest.raises(ChnError) as caught:
        read_blocks(one_column(f"AggregateFunction({function})", 1, bytes(32)))
    assert caught.value.status == chn.ERR_UNSUPPORTED
    for word in ("'c'", function[:3], "CAST(column AS String)", "finalizeAggregation"):
        assert word in caught.value.message


def test_the_way_out_keeps_the_state(db):
    db.sql("CREATE TABLE t (s AggregateFunction(groupFormat('CSV'), Dynamic)) ENGINE = Memory")
    db.sql("INSERT INTO t SELECT groupFormatState('CSV')(number::Dynamic) FROM numbers(2)")
    db.sql("CREATE TABLE saved (s String) ENGINE = Memory")
    with chn.connect(db.url()) as conn:
        [block] = blocks(conn.query("SELECT CAST(s AS String) AS s FROM t"))
        with conn.insert("saved", None, 0) as insert:
            insert.write(block)
            insert.finish()
    db.sql("INSERT INTO t SELECT s FROM saved")
    assert db.sql("SELECT finalizeAggregation(s) FROM t").split() == [r"0\n1\n"] * 2


def test_a_count_of_empty_states_takes_no_time():
    data = one_column(
        "AggregateFunction(sumResampleForEach(0, 0, 1), Array(UInt8), Array(UInt8))", 1, b"\xff" * 8
    )
    assert write_blocks(read_blocks(data)) == data


@pytest.mark.parametrize(
    ("call", "gate"),
    [
        ("uniqState(number)", 54493),
        ("uniqIfState(number, number > 1)", 54493),
        ("uniqForEachState([number])", 54493),
        ("uniqMergeIfState(initializeAggregation('uniqState', number), number > 1)", 54494),
    ],
)
def test_version_1_of_uniq_on_each_side_of_its_gate(latest_db, call, gate):
    latest_db.sql(f"CREATE TABLE source ENGINE = Memory AS SELECT {call} AS s FROM numbers(200000)")
    latest_db.sql("CREATE TABLE copy AS source")
    for revision in (gate - 1, gate):
        with chn.connect(latest_db.url(max_revision=revision)) as conn:
            [block] = blocks(conn.query("SELECT s FROM source"))
            assert schema(block)[0][1].startswith("AggregateFunction(1, ") == (revision == gate)
            with conn.insert("copy", None, 0) as insert:
                insert.write(block)
                insert.finish()
    final = "SELECT finalizeAggregation(s) FROM {}"
    assert latest_db.sql(final.format("copy")).split() == [latest_db.sql(final.format("source"))] * 2


def test_a_state_of_an_unknown_form_is_refused():
    with pytest.raises(ChnError, match="has the form 0x03"):
        read_blocks(one_column("AggregateFunction(1, uniq, UInt64)", 1, b"\3\0\0"))
