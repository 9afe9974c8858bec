"""Building row by row. A server reads each block, and its text is the judge."""

import pytest

from servers import OLDEST
from support import ChnError, block_rows, chn, schema
from support.building import Chosen, header_of, insert_blocks, new_builder, put, put_row
from support.streams import write_blocks

SETTINGS = {"allow_suspicious_low_cardinality_types": 1, "enable_nullable_tuple_type": 1}
ENUM = "Enum8('a' = -1, 'b' = 5)"
UUID = "00112233-4455-6677-8899-aabbccddeeff"
SQUARE = [(0, 0), (1.5, 0)]

# The type, the value that is put, and the server's text of it.
ACCEPTED = [
    ("Int8", -128, "-128"),
    ("UInt64", 2**64 - 1, "18446744073709551615"),
    ("Int128", -(2**63), "-9223372036854775808"),
    ("UInt256", str(2**256 - 1), str(2**256 - 1)),
    ("Int256", (-2).to_bytes(32, "little", signed=True), "-2"),
    ("Int32", " +1.20e2\r\n", "120"),
    ("UInt128", 2.0**100, str(2**100)),
    ("Bool", "TRUE", "true"),
    ("Float32", 0.1, "0.1"),
    ("Float64", 2**53, "9007199254740992"),
    ("Float64", "-inf", "-inf"),
    ("BFloat16", 1.5, "1.5"),
    ("Decimal(9, 2)", 0.1, "0.1"),
    ("Decimal(18, 4)", -7, "-7"),
    ("Decimal(76, 38)", "1.5e37", "15" + "0" * 36),
    ("Date", "2149-06-06", "2149-06-06"),
    ("Date32", -25567, "1900-01-01"),
    ("DateTime('UTC')", "2024-02-29T23:59:59", "2024-02-29 23:59:59"),
    ("DateTime('Asia/Tokyo')", "2024-01-01 01:00+01:00", "2024-01-01 09:00:00"),
    ("DateTime64(3, 'UTC')", "1969-12-31 23:59:59.5Z", "1969-12-31 23:59:59.500"),
    ("DateTime64(9, 'UTC')", 1, "1970-01-01 00:00:00.000000001"),
    ("Time", "-999:59:59", "-999:59:59"),
    ("Time64(2)", "1:02:03.4", "01:02:03.40"),
    ("IntervalDay", -3, "-3"),
    ("UUID", UUID.upper(), UUID),
    ("IPv4", "10.0.0.1", "10.0.0.1"),
    ("IPv6", "10.0.0.1", "::ffff:10.0.0.1"),
    (ENUM, "b", "b"),
    ("Enum16('x' = -300)", -300, "x"),
    ("String", "a\0\tb", "a\\0\\tb"),
    ("FixedString(3)", "é", "é\\0"),
    (f"Nullable({ENUM})", None, "\\N"),
    ("Nullable(Tuple(UInt8, String))", (1, "x"), "(1,'x')"),
    ("LowCardinality(Nullable(String))", "", ""),
    ("LowCardinality(UInt16)", 300, "300"),
    ("Array(Array(Nullable(Int8)))", [[], [1, None]], "[[],[1,NULL]]"),
    ("Tuple()", (), "()"),
    ("Map(String, Array(UInt8))", ["k", [1], "k", []], "{'k':[1],'k':[]}"),
    ("Array(Nested(a UInt8, b String))", [[(1, "x")]], "[[(1,'x')]]"),
    ("SimpleAggregateFunction(max, Nullable(UInt8))", 7, "7"),
    ("AggregateFunction(sum, UInt8)", b"abcdefgh", "abcdefgh"),
    ("QBit(Float32, 3)", [1, 2.5, -3], "[1,2.5,-3]"),
    ("MultiPolygon", [[SQUARE]], "[[[(0,0),(1.5,0)]]]"),
    ("Geometry", Chosen("LineString", SQUARE), "[(0,0),(1.5,0)]"),
    ("Variant(Array(UInt8), String, UInt8)", 7, "7"),
    ("Variant(Array(UInt8), String, UInt8)", [7], "[7]"),
    ("Dynamic", None, "\\N"),
    ("JSON", '\ufeff {"a": {"b": [1, 2]}}\r\n', '{"a":{"b":[1,2]}}'),
    ("Nullable(JSON)", None, "\\N"),
    ("JSON(t UInt8, SKIP s)", {"z": "x", "s.x": 1, "a.b": 1.5, "n": None}, '{"a":{"b":1.5},"t":0,"z":"x"}'),
    ("JSON(max_dynamic_paths=1)", {"c": 3, "b": 2, "a": 1}, '{"a":1,"b":2,"c":3}'),
    ("JSON", {"a": Chosen("Array(JSON)", [{"b": 1}])}, '{"a":[{"b":1}]}'),
]

# The type, the value, and what the error must say.
REFUSED = [
    ("UInt8", 256, "256 is out of range for UInt8"),
    ("UInt128", -1, "-1 is out of range"),
    ("Int64", 2**63, "out of range for Int64"),
    ("Int32", 1.5, "1.5 would lose precision"),
    ("Int32", float("nan"), "out of range"),
    ("Int32", "12x", "not a valid Int32"),
    ("Int256", "1e4000000000", "out of range"),
    ("Int8", None, "not Nullable"),
    ("Int16", b"abc", "has 2 bytes, not 3"),
    ("Bool", 2, "out of range"),
    ("Float32", 2**24 + 1, "would lose precision"),
    ("Float32", 1e39, "out of range"),
    ("Decimal(4, 2)", 100, "out of range"),
    ("Decimal(4, 2)", "0.001", "would lose precision"),
    ("Decimal(4, 2)", (10_000).to_bytes(4, "little"), "100 is out of range"),
    ("Date", "1969-12-31", "out of range"),
    ("Date", "2023-02-29", "not a valid Date"),
    ("DateTime64(3)", 1714557600, "could be seconds or ticks"),
    ("UInt16", Chosen("UInt8", 300), "300 is out of range for UInt8"),
    ("DateTime64(9)", "2263-01-01 00:00:00", "out of range"),
    ("UUID", UUID[:-1], "not a valid UUID"),
    ("IPv4", "1.2.3", "not a valid IPv4"),
    (ENUM, "c", "not a label"),
    (ENUM, 0, "not a value"),
    ("String", 1, "cannot take an integer"),
    ("FixedString(2)", "abc", "3 bytes are too long"),
    ("LowCardinality(String)", None, "not Nullable"),
    ("Array(UInt8)", 1, "cannot take an integer"),
    ("Array(Nullable(UInt8))", [1, None, 300], "300 is out of range"),
    ("UInt8", [1], "cannot take a list"),
    ("Tuple(UInt8, UInt8)", (1,), "too few values"),
    ("Tuple(UInt8)", (1, 2), "too many values"),
    ("Map(String, UInt8)", ["k"], "too few values"),
    ("QBit(Float32, 2)", [1], "takes 2 values, not 1"),
    ("AggregateFunction(sum, UInt8)", b"short", "state"),
    ("Variant(Int8, UInt8)", Chosen("String", "x"), "no type of .* takes text"),
    ("Dynamic", Chosen("Nullable(UInt8)", 1), "cannot hold the type"),
    ("Dynamic", Chosen("Strin", "x"), "Strin"),
    ("JSON", '{"a": }', "expected a value at byte 6"),
    ("JSON", "[1]", "not a JSON object"),
]


def test_the_server_shows_what_was_put(modern_db):
    columns = {f"c{i}": type_name for i, (type_name, _, _) in enumerate(ACCEPTED)}
    builder = new_builder(**columns)
    # The first row finds no room in the buffers, and so goes another way than those after it.
    for _ in range(3):
        put_row(builder, *(value for _, value, _ in ACCEPTED))
    definitions = ", ".join(f"{name} {type_name}" for name, type_name in columns.items())
    modern_db.sql(f"CREATE TABLE t ({definitions}) ENGINE = Memory", **SETTINGS)
    insert_blocks(modern_db.url(), "t", builder.finish())
    rows = [line.split("\t") for line in modern_db.sql("SELECT * FROM t").split("\n")]
    shown = [list(zip(columns.values(), row, strict=True)) for row in rows]
    assert shown == [[(name, text) for name, _, text in ACCEPTED]] * 3


def test_texts_of_each_small_size_that_differ_in_one_byte_stay_apart(db):
    texts = ["a" * place + "b" + "a" * (size - place - 1) for size in range(36) for place in range(size)] * 2
    builder = new_builder(s="String", k="LowCardinality(String)", j="JSON")
    for text in texts:
        put_row(builder, text, text, {text: 1})
    db.sql("CREATE TABLE t (s String, k LowCardinality(String), j JSON) ENGINE = Memory")
    insert_blocks(db.url(), "t", builder.finish())
    assert db.sql("SELECT s, k, JSONAllPaths(j)[1] FROM t").split() == [text for text in texts for _ in "skj"]


@pytest.mark.parametrize(
    ("type_name", "good", "bad"),
    [
        ("UInt64", 2**64 - 1, -1),
        ("Int64", 2**63 - 1, 2**63),
        ("Nullable(UInt8)", 255, 256),
        ("Array(Int8)", [-128], [0, -129]),
        ("Map(String, UInt8)", ["key", 1], ["key", 1, "alone"]),
        ("Enum8('a' = 1, 'c' = 3)", 3, 2),
        ("Variant(UInt64, Array(String))", 1, -1),
    ],
)
def test_a_later_row_is_checked_like_the_first(type_name, good, bad):
    builder = new_builder(value=type_name)
    put_row(builder, good)
    size = builder.bytes()
    with pytest.raises(ChnError, match=r"^row 1, column 'value': "):
        put_row(builder, bad)
    assert (builder.rows(), builder.bytes()) == (1, size)


@pytest.mark.parametrize(("type_name", "value", "reason"), REFUSED, ids=str)
def test_a_refused_value_names_its_place_and_takes_back_its_row(type_name, value, reason):
    builder = new_builder(before="Array(String)", bad=type_name)
    put(builder, ["x"])
    with pytest.raises(ChnError, match=f"^row 0, column 'bad': .*{reason}"):
        put(builder, value)
    assert (builder.rows(), builder.bytes()) == (0, 0)


def test_a_failed_row_leaves_the_same_bytes_as_if_it_had_never_begun():
    def build(with_failure):
        builder = new_builder(k="LowCardinality(String)", d="Dynamic", j="JSON", n="UInt8")
        put_row(builder, "a", 1, {"p": 1}, 1)
        if with_failure:
            size = builder.bytes()
            with pytest.raises(ChnError, match="row 1, column 'n'") as failure:
                put_row(builder, "new key", "new type", {"new path": 1, "p": "new type"}, -1)
            assert (failure.value.status, builder.rows(), builder.bytes()) == (chn.ERR_VALUE, 1, size)
        put_row(builder, "b", 2.5, {"q": 2}, 2)
        return write_blocks([builder.finish()])

    assert build(with_failure=True) == build(with_failure=False)


def test_a_dynamic_holds_values_of_any_type(modern_db):
    holdable = ("Nullable", "LowCardinality(Nullable", "Variant", "Dynamic", "Geometry", "Simple", "JSON")
    cases = [case for case in ACCEPTED if not case[0].startswith(holdable)]
    builder = new_builder(listed="Dynamic(max_types=254)", shared="Dynamic(max_types=0)")
    for type_name, value, _ in cases:
        put_row(builder, Chosen(type_name, value), Chosen(type_name, value))
    modern_db.sql(
        "CREATE TABLE t (listed Dynamic(max_types=254), shared Dynamic(max_types=0)) ENGINE = Memory"
    )
    insert_blocks(modern_db.url(), "t", builder.finish())
    for column in ("listed", "shared"):
        shown = modern_db.sql(f"SELECT dynamicType({column}), {column} FROM t").replace("\\'", "'")
        assert shown.split("\n") == [f"{type_name}\t{text}" for type_name, _, text in cases]


def test_a_dynamic_takes_its_type_from_the_call(db):
    builder = new_builder(d="Dynamic")
    for value in (-1, 2**63, 0.5, "x"):
        put_row(builder, value)
    db.sql("CREATE TABLE t (d Dynamic) ENGINE = Memory")
    insert_blocks(db.url(), "t", builder.finish())
    assert db.sql("SELECT dynamicType(d) FROM t").split() == ["Int64", "UInt64", "Float64", "String"]


def test_json_paths_can_be_queried_however_they_were_given(modern_db):
    type_name = "JSON(max_dynamic_paths=1, t UInt8)"
    builder = new_builder(j=type_name)
    put_row(builder, {"z": 1, "m": 2, "a.b": 3, "t": 4})
    by_paths = builder.finish()
    put_row(builder, '{"z": 1, "m": 2, "a": {"b": 3}, "t": 4}')
    put_row(builder, {"z": 1, "m": 2, "a.b": 3, "t": 4})
    modern_db.sql(f"CREATE TABLE t (j {type_name}) ENGINE = MergeTree ORDER BY ()")
    insert_blocks(modern_db.url(), "t", by_paths, builder.finish())
    assert modern_db.sql("SELECT j.z, j.m, j.a.b, j.t FROM t").splitlines() == ["1\t2\t3\t4"] * 3


def test_dictionary_indexes_widen_as_keys_are_added(any_db):
    rows = 66_000
    builder = new_builder(k="LowCardinality(Nullable(String))")
    for row in range(rows):
        builder.put_text(str(row))
        builder.end_row()
    put_row(builder, None)
    put_row(builder, "7")
    block = builder.finish()
    assert (block.column(0).width(), block.column(0).child(0).rows()) == (4, rows + 1)
    definition = "CREATE TABLE t (k LowCardinality(Nullable(String))) ENGINE = Memory"
    any_db.sql(
        definition, **({"allow_experimental_low_cardinality_type": 1} if any_db.engine == OLDEST else {})
    )
    insert_blocks(any_db.url(), "t", block)
    answer = any_db.sql("SELECT count(), sum(toUInt64OrZero(ifNull(k, '0'))), countIf(isNull(k)) FROM t")
    assert answer == f"{rows + 2}\t{sum(range(rows)) + 7}\t1"


def test_size_reset_and_reuse():
    builder = chn.builder_new(header_of(n="UInt32", s="String"))
    put_row(builder, 1, "x" * 1000)
    one_row = builder.bytes()
    put_row(builder, 2, "y" * 1000)
    assert (builder.rows(), builder.bytes() - one_row) == (2, 4 + 8 + 1000)
    size, first = builder.bytes(), builder.finish()
    assert (first.bytes(), builder.rows(), builder.bytes()) == (size, 0, 0)

    put_row(builder, 3, "dropped")
    put(builder, 4)
    builder.reset()
    put_row(builder, 5, "z")
    second = builder.finish()
    builder.free()
    assert block_rows(first) == [(1, "x" * 1000), (2, "y" * 1000)]
    assert (block_rows(second), schema(second)) == ([(5, "z")], [("n", "UInt32"), ("s", "String")])


@pytest.mark.parametrize(
    ("steps", "reason"),
    [
        ([("put_int", 1), ("end_row",)], "column 'j': the row ends before this column"),
        ([("put_int", 1), ("open",), ("end_row",)], "before JSON is closed"),
        ([("put_int", 1), ("open",), ("close",), ("put_int", 1)], "more values than columns"),
        ([("put_int", 1), ("open",), ("put_int", 1)], "needs a path first"),
        ([("put_int", 1), ("open",), ("path", "a"), ("path", "b")], "has no value"),
        ([("path", "a")], "inside an open JSON object"),
        ([("close",)], "nothing is open"),
        ([("put_text", None, 3)], "text is NULL"),
        ([("put_int", 1), ("finish",)], "was not ended"),
        ([("add_column", "late", "UInt8")], "before any row"),
    ],
)
def test_misuse_is_an_error_that_spares_the_finished_rows(steps, reason):
    builder = new_builder(n="UInt8", j="JSON")
    put_row(builder, 7, {"a": 1})
    with pytest.raises(ChnError, match=reason) as failure:
        for name, *arguments in steps:
            getattr(builder, name)(*arguments)
    assert failure.value.status == chn.ERR_MISUSE
    assert block_rows(builder.finish()) == [(7, {"a": 1})]


@pytest.mark.parametrize("type_name", ["JSON", "JSON(max_dynamic_paths=0)", "JSON(a Int64)"])
def test_a_repeated_path_is_refused(type_name):
    builder = new_builder(j=type_name)
    builder.open()
    with pytest.raises(ChnError, match="the path 'a' is given twice"):
        for _ in range(2):
            builder.path("a")
            builder.put_int(1)
        builder.close()


def test_values_cannot_nest_without_end():
    builder = new_builder(d="Dynamic")
    with pytest.raises(ChnError, match="max_type_depth"):
        for _ in range(1000):
            builder.choose("Array(Dynamic)")
            builder.open()


def test_a_builder_needs_a_handle_columns_and_sound_types():
    with pytest.raises(ChnError, match="builder is NULL"):
        chn.builder_put_int(None, 1)
    with pytest.raises(ChnError, match="no columns"):
        new_builder().put_int(1)
    with pytest.raises(ChnError, match="column 'c': .*inside Nullable"):
        new_builder(c="Nullable(Array(UInt8))")
