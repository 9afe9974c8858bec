"""States have no length on the wire, so each layout is checked against the server's own bytes."""

import pytest

from servers import ServerError
from support import ChnError, blocks, chn, column_values, query_rows, schema
from support.client import fails
from support.streams import one_column, read_blocks, write_blocks
from support.text import result_text

NUMBERS = ["UInt8", "Int16", "UInt32", "Int64", "Int128", "UInt256", "Float32", "Float64", "BFloat16", "Bool"]
JSON = """concat('{"b":1,"q":3,"a":[{"x":1}],"y":"', toString(number), '"}')"""
NEVER_NULL = [
    *(f"CAST(number % 100 AS {name})" for name in NUMBERS),
    "toDecimal32(number, 2)",
    "toDecimal64(number, 2)",
    "toDecimal128(number, 2)",
    "toDecimal256(number, 2)",
    "toDate(number)",
    "toDate32(number)",
    "toDateTime(number)",
    "toDateTime64(number, 3)",
    "CAST(number AS Time)",
    "CAST(number AS Time64(3))",
    "toIntervalDay(number)",
    "CAST(number % 2 AS Enum8('a' = 0, 'b' = 1))",
    "CAST(number % 2 AS Enum16('a' = 0, 'b' = 1))",
    "toIPv4(number)",
    "toIPv6(toIPv4(number))",
    "reinterpretAsUUID(toString(number))",
    "toString(number)",
    "toFixedString(toString(number), 5)",
    "toLowCardinality(toString(number))",
    "toLowCardinality(toFixedString(toString(number), 5))",
    "CAST(number AS SimpleAggregateFunction(sum, UInt64))",
    "range(number % 3)",
    "(number, toString(number))",
    "map(toString(number), number)",
    "CAST((number, 1) AS Point)",
    "CAST([1, number] AS QBit(Float32, 2))",
    "CAST(number AS Variant(UInt64, String))",
    "CAST(number AS Dynamic)",
    f"CAST({JSON} AS JSON(z UInt8, y String, k Array(UInt8), q Int8))",
    f"[CAST({JSON} AS JSON(z UInt8, y String, k Array(UInt8), q Int8))]",
    "initializeAggregation('sumState', number)",
    "[(1, initializeAggregation('uniqState', number))]",
]
NULLABLE = [
    f"if(number % 3 = 0, NULL, {argument})"
    for argument in [
        "toUInt16(number)",
        "toDecimal32(number, 2)",
        "toDateTime64(number, 3)",
        "toIPv6(toIPv4(number))",
        "toString(number)",
        "toFixedString(toString(number), 5)",
        "tuple(number)",
        "([number % 5], [toUInt8(number)])",
        f"CAST({JSON} AS JSON)",
    ]
]
ARGUMENTS = [*NEVER_NULL, *NULLABLE, "toLowCardinality(nullIf(toString(number), '0'))"]
CALLS = [
    *(f"{name}State({{}})" for name in ["count", "sum", "avg", "min", "max", "any", "anyLast", "uniq"]),
    *(f"{name}State({{}})" for name in ["uniqExact", "groupArray", "groupUniqArray", "groupBitmap"]),
    *(f"{name}State({{}})" for name in ["quantile", "median", "quantileTDigest", "sumMap"]),
    *(
        f"{name}State({{}}, {second})"
        for name in ["argMin", "uniq", "uniqExact", "quantileDeterministic"]
        for second in ["number", "nullIf(number, 2)"]
    ),
    "argMaxState(number, {})",
    "groupArrayState(3)({})",
    "groupUniqArrayState(3)({})",
    "medianDeterministicState({}, number)",
    "quantilesState(0.1, 0.9)({})",
    "quantilesTDigestState(0.1, 0.9)({})",
    "quantilesDeterministicState(0.1, 0.9)({}, number)",
    "sumMapState([number % 5], [{}])",
    "sumMapState([{}], [toUInt8(number)])",
    "sumMapState(([number % 5], [{}], [1]))",
    "sumMapState(map(toString(number % 5), {}))",
    "sumMapState(map({}, number))",
]
CONDITIONS = ["number % 7 > 1", "nullIf(number % 7 > 1, 5)"]
# Groups of one row, a few and many, so that small and large forms of a state both occur.
GROUPS = "FROM numbers(300) GROUP BY least(intDiv(number + 4, 5), 2) AS g ORDER BY g"
NO_ROWS = "FROM numbers(0)"
SETTINGS = {"allow_experimental_nullable_tuple_type": 1}


def accepted(server, expression):
    try:
        return server.sql(f"SELECT length(CAST({expression} AS String)) FROM numbers(2)", **SETTINGS)
    except ServerError:
        return None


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


@pytest.mark.parametrize("call", CALLS)
def test_states_are_the_servers_bytes(modern_server, call):
    conditional = call.replace("State", "IfState").removesuffix(")")
    usable = [argument for argument in ARGUMENTS if accepted(modern_server, call.format(argument))]
    assert usable
    for form in (call, *(f"{conditional}, {condition})" for condition in CONDITIONS)):
        for source in (GROUPS, NO_ROWS):
            check_states(modern_server, [form.format(argument) for argument in usable], source)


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


def test_an_unknown_function_is_named_with_a_way_out(server):
    with chn.connect(server.url()) as conn, pytest.raises(ChnError) as caught:
        query_rows(conn, "SELECT topKState(number) AS top FROM numbers(3)")
    assert caught.value.status == chn.ERR_UNSUPPORTED
    for word in ("'top'", "topK", "finalizeAggregation"):
        assert word in caught.value.message


UNIQ_HASHES = b"\0\2" + bytes(8)


@pytest.mark.parametrize(
    "state", [b"\0" + UNIQ_HASHES, b"\1" + UNIQ_HASHES + b"\0\1" + bytes(8), b"\2" + UNIQ_HASHES]
)
def test_version_1_of_uniq_as_the_specification_lays_it_out(state):
    """No test server writes it."""
    data = one_column("AggregateFunction(1, uniq, UInt64)", 2, state * 2)
    assert write_blocks(read_blocks(data)) == data
    with pytest.raises(ChnError, match="has the flags 0x03"):
        read_blocks(one_column("AggregateFunction(1, uniq, UInt64)", 1, b"\3" + state[1:]))
