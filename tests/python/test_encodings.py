"""Every encoding of the same values: what a server may send, and what we may write."""

import pytest

from support import block_rows, blocks, chn, query_rows
from support.client import fails
from support.faults import Proxy
from support.streams import one_column, read_blocks, read_rows, write_blocks

# A string in each place where its layout could differ, and runs of equal and of empty values.
COLUMNS = {
    "UInt32": "if(n = 7, 9, 0)",
    "String": "if(n = 7, 'seven', '')",
    "Nullable(String)": "if(n = 7, '', NULL)",
    "Date32": "toDate32(if(n = 7, 5, 0))",
    "Tuple(a String, b Tuple(UInt8, Nullable(UInt8)))": "(if(n = 3, 'x', ''), (n, if(n = 7, 0, NULL)))",
    "Array(String)": "arrayMap(i -> toString(i), range(n % 3))",
    "Map(String, Array(Nullable(String)))": "map(toString(n), [NULL, 'v'])",
    "LowCardinality(Nullable(String))": "nullIf(toString(n % 3), '1')",
    "Array(LowCardinality(String))": "[]",
    "SimpleAggregateFunction(max, String)": "toString(n)",
    "Variant(String, UInt64)": "if(n < 30, n::Variant(String, UInt64), 'text'::Variant(String, UInt64))",
    "Dynamic": "[n::Dynamic, toString(n)::Dynamic, NULL, ['a']::Array(String)::Dynamic][n % 4 + 1]",
    "Dynamic(max_types=1)": "[n::Dynamic, toString(n)::Dynamic, toDate(n)::Dynamic][n % 3 + 1]",
    "JSON(max_dynamic_paths=2, t String)": """
        format('{{"t": "{0}", "p{1}": "x", "q": [{{"r": "{0}"}}], "z{1}": [1, "s"]}}', n, n % 4)
    """,
    "QBit(Float32, 3)": "[n, -1, 0.5]::Array(Float32)",
    "Point": "(n, 0)",
}
SELECT = "SELECT * FROM {} ORDER BY id"
WRITER_OPTIONS = ["write_flattened", "write_compact_variants", "write_sparse", "write_replicated"]


@pytest.fixture
def table(modern_db):
    declared = ", ".join(f"c{i} {name}" for i, name in enumerate(COLUMNS))
    modern_db.sql(f"""
        CREATE TABLE source (id UInt32, {declared}) ENGINE = MergeTree ORDER BY id
        SETTINGS nullable_serialization_version = 'allow_sparse'
    """)
    modern_db.sql(f"""
        INSERT INTO source WITH intDiv(number, 4) AS n
        SELECT number, {", ".join(COLUMNS.values())} FROM numbers(200)
    """)
    return modern_db


def rows_at(server, sql, **options):
    with chn.connect(server.url(**options)) as conn:
        return query_rows(conn, sql)


@pytest.mark.parametrize(
    "sql",
    ["SELECT * FROM source", "SELECT * FROM source ARRAY JOIN [1, 2, 3] AS copy"],
    ids=["sparse", "replicated"],
)
def test_each_revision_gives_the_values_of_the_plainest(table, sql):
    expected = read_rows(table.http(sql, default_format="Native"))
    assert expected[-1][0] == 199
    for revision in (54453, 54465, 54473, 54482, 54483, 54488, 54492):
        assert rows_at(table, sql, max_revision=revision) == expected
    flattened = {"output_format_native_use_flattened_dynamic_and_json_serialization": 1}
    assert rows_at(table, sql, **flattened) == expected


def test_the_source_table_is_sparse(table):
    sql = """
        SELECT column FROM system.parts_columns
        WHERE database = currentDatabase() AND serialization_kind = 'Sparse'
    """
    assert {"c0", "c1", "c2", "c3"} <= set(table.sql(sql).split())


def test_json_as_text_is_a_string_column(table):
    sql = "SELECT c13, [c13] FROM source ORDER BY id"
    texts = [row[0] for row in rows_at(table, "SELECT toString(c13) FROM source ORDER BY id")]
    assert rows_at(table, sql, output_format_native_write_json_as_string=1) == [(t, [t]) for t in texts]


@pytest.mark.parametrize("stage", ["with_mergeable_state", "with_mergeable_state_after_aggregation"])
def test_detached_columns_are_read(table, stage):
    sql = "SELECT * FROM source ARRAY JOIN [1, 2] AS copy"
    received = []
    for is_detached in (0, 1):
        query = chn.query_new(sql)
        query.set("query_kind", "secondary")
        query.set("stage", stage)
        query.set("setting.enable_analyzer", "1")
        query.set("setting.enable_parallel_blocks_marshalling", str(is_detached))
        with (
            Proxy(table) as proxy,
            chn.connect(proxy.url(send_profile_events=0, compression="stored")) as conn,
        ):
            rows = [row for block in blocks(conn.start_query(query, None)) for row in block_rows(block)]
            received.append(proxy.down.passed)
        assert rows == rows_at(table, sql)
    # A detached column is in a frame of its own, whose head has 25 bytes.
    assert received[1] > received[0] + 25 * len(COLUMNS) / 2


def test_the_server_takes_each_encoding_that_we_write(table):
    table.sql("CREATE TABLE copy AS source")
    read = read_blocks(table.http(SELECT.format("source"), default_format="Native"))
    expected = table.sql(SELECT.format("source"))
    for revision in (54465, 54488, 54492):
        for chosen in [[], *([name] for name in WRITER_OPTIONS), WRITER_OPTIONS]:
            url = table.url(max_revision=revision, **dict.fromkeys(chosen, 1))
            with chn.connect(url) as conn, conn.insert("copy", None, 0) as insert:
                for block in read:
                    insert.write(block)
                insert.finish()
            assert table.sql(SELECT.format("copy")) == expected, (revision, chosen)
            table.sql("TRUNCATE TABLE copy")


@pytest.mark.parametrize("option", [*WRITER_OPTIONS, "write_detached", "binary_types"])
def test_each_encoding_changes_a_file_but_not_its_values(table, option):
    data = table.http(SELECT.format("source"), default_format="Native")
    encoded = write_blocks(read_blocks(data), revision=54492, **{option: 1})
    assert encoded != write_blocks(read_blocks(data), revision=54492)
    assert read_rows(encoded, revision=54492, **{option: 1}) == read_rows(data)


@pytest.mark.parametrize("option", ["write_sparse", "write_replicated"])
def test_the_elements_of_a_tuple_have_encodings_of_their_own(modern_db, option):
    modern_db.sql("CREATE TABLE t (c Tuple(a UInt64, b Tuple(s String, l Array(UInt8)))) ENGINE = Memory")
    sql = """SELECT (if(number = 7, 9, 0)::UInt64, (if(number = 8, 'x', ''), []::Array(UInt8)))
                    ::Tuple(a UInt64, b Tuple(s String, l Array(UInt8))) AS c FROM numbers(1000)"""
    read = read_blocks(modern_db.http(sql, default_format="Native"))
    encoded = write_blocks(read, revision=54492, **{option: 1})
    assert len(encoded) < len(write_blocks(read, revision=54492)) * 0.6
    assert read_rows(encoded, revision=54492) == block_rows(*read)
    with chn.connect(modern_db.url(**{option: 1})).insert("t", None, 0) as insert:
        insert.write(*read)
        insert.finish()
    assert modern_db.sql("SELECT * FROM t") == modern_db.sql(sql)


# What ClickHouse 24.8 writes for these documents.
OLD_OBJECTS = [
    (
        b"\1\1\1o\x0eObject('json')\0/Tuple(a Int8, b Tuple(c Array(Int8)), s String)"
        b"\1\2\0\0\0\0\0\0\0\1\2\1x",
        ['{"a":1,"b":{"c":[1,2]},"s":"x"}'],
    ),
    (
        b"\1\2\1o\x18Object(Nullable('json'))\0"
        b"GTuple(a Nullable(Int8), b Nullable(String), k Nested(x Nullable(Int8)))"
        b"\0\1\1\0\1\0\0\1x\1\0\0\0\0\0\0\0\1\0\0\0\0\0\0\0\0\1",
        ['{"a":1,"b":null,"k":[{"x":1}]}', '{"a":null,"b":"x","k":[]}'],
    ),
    (b"\1\1\1o\x15Array(Object('json'))\0\x13Tuple(_dummy UInt8)\1\0\0\0\0\0\0\0\0", [["{}"]]),
]


@pytest.mark.parametrize(("data", "documents"), OLD_OBJECTS)
def test_the_old_object_type_is_read_as_documents(data, documents):
    [block] = read_blocks(data)
    assert read_rows(data) == read_rows(write_blocks([block])) == [(each,) for each in documents]
    assert block.column(0).type().text(chn.TYPE_NAME).encode() in data
    for size in range(1, len(data)):
        with fails(chn.ERR_FORMAT):
            read_blocks(data[:size])


def test_a_detached_column_that_a_server_sent():
    blob = bytes.fromhex("1D BED298CF205D35697EA8BF75DC073096 82 0D000000 03000000 30000102")
    assert read_rows(one_column("UInt8", 3, blob, b"\1\2"), revision=54488) == [(0,), (1,), (2,)]


def test_the_oldest_servers_empty_dictionaries(old_server):
    sql = "SELECT CAST(emptyArrayString() AS Array(LowCardinality(String))), 'end'"
    settings = {"allow_experimental_low_cardinality_type": 1}
    assert rows_at(old_server, sql, **settings) == [([], "end")]
