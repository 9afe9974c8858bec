"""States have no length on the wire, so each layout is checked against the server's own bytes."""

import pytest

from servers import ServerError
from support import ChnError, blocks, chn, column_values, query_rows, schema
from support.streams import one_column, read_blocks, read_rows, write_blocks

NUMBERS = ["UInt8", "Int16", "UInt32", "Int64", "Int128", "UInt256", "Float32", "Float64", "BFloat16", "Bool"]
ARGUMENTS = [
    *(f"CAST(number % 100 AS {name})" for name in NUMBERS),
    "toDecimal32(number, 2)",
    "toDecimal64(number, 2)",
    "toDecimal256(number, 2)",
    "toDate(number)",
    "toDate32(number)",
    "toDateTime(number)",
    "toDateTime64(number, 3)",
    "CAST(number AS Time)",
    "CAST(number AS Time64(3))",
    "CAST(number % 2 AS Enum8('a' = 0, 'b' = 1))",
    "toIPv4(number)",
    "toIPv6(toIPv4(number))",
    "reinterpretAsUUID(toString(number))",
    "toString(number)",
    "toFixedString(toString(number), 5)",
    "toLowCardinality(toString(number))",
    "range(number % 3)",
    "(number, toString(number))",
    "map(toString(number), number)",
    "nullIf(toUInt16(number), 0)",
    "nullIf(toString(number), '0')",
]
CALLS = [
    *(f"{name}State({{}})" for name in ["count", "sum", "avg", "min", "max", "any", "anyLast", "uniq"]),
    *(f"{name}State({{}})" for name in ["uniqExact", "groupArray", "groupUniqArray", "groupBitmap"]),
    *(f"{name}State({{}})" for name in ["quantile", "median", "quantileTDigest"]),
    *(f"{name}State({{}}, number)" for name in ["argMin", "uniq", "uniqExact", "quantileDeterministic"]),
    "argMaxState(number, {})",
    "groupArrayState(3)({})",
    "groupUniqArrayState(3)({})",
    "quantilesState(0.1, 0.9)({})",
    "quantilesTDigestState(0.1, 0.9)({})",
    "quantilesDeterministicState(0.1, 0.9)({}, number)",
    "sumMapState([number % 5], [{}])",
    "sumMapState([{}], [toUInt8(number)])",
    "sumMapState(map(toString(number % 5), {}))",
]
REVISIONS = {"26.7": 54488, "26.9": 54492}
# Groups of one row, a few and many, so that small and large forms of a state both occur.
GROUPS = "FROM numbers(300) GROUP BY least(intDiv(number + 4, 5), 2) AS g ORDER BY g"


def accepted(server, expression):
    try:
        return server.sql(f"SELECT toTypeName({expression}) FROM numbers(1)")
    except ServerError:
        return None


def check_states(server, expressions, source=GROUPS):
    """The server sends each state twice: as itself, and as a String, which has a length."""
    listed = ", ".join(f"{text} AS s{i}, CAST(s{i} AS String)" for i, text in enumerate(expressions))
    revision = REVISIONS[server.engine]
    data = server.http(f"SELECT {listed} {source} FORMAT Native", client_protocol_version=revision)
    rows = read_rows(data, revision=revision)
    assert rows
    for row in rows:
        for expression, state, text in zip(expressions, row[0::2], row[1::2], strict=True):
            # 26.9 casts these at version 0, which is a byte shorter, and sends them at version 1.
            assert text in ((state, state[:-1]) if "Deterministic" in expression else (state,))


@pytest.mark.parametrize("call", CALLS)
def test_states_are_the_servers_bytes(modern_server, call):
    conditional = call.replace("State", "IfState").removesuffix(")") + ", nullIf(number % 7 > 1, 5))"
    usable = [argument for argument in ARGUMENTS if accepted(modern_server, call.format(argument))]
    assert usable
    for form in (call, conditional):
        check_states(modern_server, [form.format(argument) for argument in usable])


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
