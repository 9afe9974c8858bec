"""Type strings and the binary type encoding, against what the server makes of the same text."""

import pytest

from servers import ServerError
from support import ChnError, chn, schema
from support.streams import read_blocks, sized, write_blocks

SETTINGS = {
    "allow_suspicious_fixed_string_types": 1,
    "allow_suspicious_low_cardinality_types": 1,
    "allow_suspicious_variant_types": 1,
    "enable_nullable_tuple_type": 1,
    "flatten_nested": 0,
    "print_pretty_type_names": 0,
}
UNITS = "Nanosecond Microsecond Millisecond Second Minute Hour Day Week Month Quarter Year"
WORDS = """
    UInt8 UInt16 UInt32 UInt64 UInt128 UInt256 Int8 Int16 Int32 Int64 Int128 Int256 BFloat16 Float32 Float64
    Bool String Date Date32 DateTime DateTime32 DateTime64 Time Time64 UUID IPv4 IPv6 Decimal Dynamic JSON
    Point Ring LineString MultiLineString Polygon MultiPolygon Geometry
"""
KEYWORDS = (
    "all distinct from null select table values false inf infinity nan some top true skip as where index"
)

TYPES = [
    *WORDS.split(),
    *(f"Interval{unit}" for unit in UNITS.split()),
    *r"""
Decimal(1, 0)
Decimal(9,9)
Decimal( 10 , 2 )
Decimal(19)
Decimal(76, 76)
Decimal32(3)
Decimal64(0)
Decimal128(38)
Decimal256(40)
numeric(5, 2)
FixedString(1)
FixedString(70000)
BINARY(4)
VARCHAR(255)
INT(11)
TINYINT UNSIGNED
BIGINT SIGNED
DOUBLE PRECISION
NATIONAL CHARACTER VARYING
DateTime('UTC')
DateTime(3)
DateTime(0, 'Asia/Tokyo')
DateTime('Etc/GMT+12')
DateTime64(0)
DateTime64(9, 'America/Port-au-Prince')
datetime64(3,'Fixed/UTC+03:15:00')
Time64(0)
Time64(9)
Enum8('b' = 2, 'a' = -128, '' = 127)
Enum16('min' = -32768, 'max' = 32767)
Enum('a', 'b', 'c')
Enum('a' = 5, 'b')
Enum('a' = 128)
Enum8('a,b' = 1, ')' = 2, '(' = 3, ' = 4' = 4, '"' = 5, '`' = 6)
Enum8('it\'s' = 1, 'it''s too' = 2, '\\' = 3, '\\\'' = 4)
Enum8('\0' = 0, '\b' = 1, '\t' = 2, '\n' = 3, '\f' = 4, '\r' = 5, '\a' = 6, '\v' = 7, '\e' = 8)
Enum8('\x01' = 1, '\xFF' = 2, '\x7f' = 3, '한' = 4)
Enum8('\%' = 1, '\q' = 2, '\"' = 3, '\`' = 4, '\/' = 5, '\=' = 6, 'a\Nb' = 7)
Nullable(String)
Nullable(Tuple(a UInt8))
Nullable(Point)
Nullable(JSON)
Nullable(QBit(Float32, 4))
Array(Nothing)
Array(Nullable(Nothing))
Array( Array(LowCardinality(Nullable(FixedString(3)))) )
LowCardinality(DateTime('UTC'))
LowCardinality(UUID)
Map(String, Map(UInt8, Array(Date)))
Map(LowCardinality(String),Nullable(UInt8))
Map(Tuple(UInt8, String), Dynamic)
Tuple()
Tuple(UInt8)
Tuple(UInt8, Tuple(), Tuple(String))
Tuple(a UInt8, B String, _c9 Date)
Tuple(UInt8 UInt8, String Array(String), Tuple Tuple(Tuple UInt8))
Tuple(`a b` UInt8, `c,d` UInt8, `e)` UInt8, `f\`g` UInt8, `h``i` UInt8, `j\\` UInt8, `k'l` UInt8)
Tuple("a b" UInt8, "c""d" UInt8, `plain` UInt8)
Tuple(`1` UInt8, `a.b` UInt8, `한` UInt8, `\n\t\0` UInt8, `\xFF` UInt8)
Nested(a UInt8)
Nested(a UInt8, `b c` Nested(d Array(String)))
Variant(UInt8)
Variant(UInt8, String, Array(UInt8), Bool, UInt8)
Variant(Tuple(b UInt8), Tuple(a UInt8), Tuple(`a b` UInt8), Tuple(UInt8), Ring, LowCardinality(String))
Variant(Decimal32(1), Decimal(10, 1), Enum8('a' = 1), JSON, DateTime('UTC'), DateTime, Nothing)
Dynamic(max_types=0)
Dynamic(max_types = 32)
Dynamic(max_types=254)
JSON()
JSON(max_dynamic_paths=0)
JSON(max_dynamic_paths = 1024, max_dynamic_types = 32)
JSON(max_dynamic_paths=7, max_dynamic_types=3)
JSON(a.b.c UInt8)
JSON(`odd name, (x)` Nullable(String))
JSON(z UInt8, a.b String, `a b` Date, a0 Array(JSON(x UInt8)))
JSON(SKIP a.b)
JSON(SKIP z, SKIP `a b`, skip m)
JSON(SKIP REGEXP '^a(,|\\))\'')
JSON(SKIP REGEXP 'z', SKIP b, c UInt8, max_dynamic_types=1, SKIP REGEXP 'y')
JSON(max_dynamic_paths UInt8)
JSON(SKIP `regexp`)
QBit(BFloat16, 1)
QBit(Float64, 1536)
QBit(Int8, 16, 8)
QBit(Float32, 16, 16)
SimpleAggregateFunction(sum, UInt64)
SimpleAggregateFunction(anyLast, Nullable(String))
SimpleAggregateFunction(groupArrayArray(3), Array(UInt8))
SimpleAggregateFunction(sumMap, Tuple(Array(UInt8), Array(UInt64)))
AggregateFunction(count)
AggregateFunction(SUM, Nullable(Decimal(9, 2)))
AggregateFunction(argMaxIf, String, DateTime('UTC'), UInt8)
AggregateFunction(median, UInt8)
AggregateFunction(quantiles(0.5, 1, 0, 1., 1e-7, .25), UInt8)
AggregateFunction(groupArray(18446744073709551615), String)
AggregateFunction(1, sumMap, Array(UInt8), Array(UInt8))
AggregateFunction(1, sumMapFiltered([1, -2, 300]), Array(Int16), Array(UInt8))
AggregateFunction(1, sumMapFiltered(['a', 'it\'s, )']), Array(String), Array(UInt8))
AggregateFunction(sequenceMatch('(?1)(?2)'), DateTime, UInt8, UInt8)
AggregateFunction(groupArrayInsertAt(NULL, 3), UInt8, UInt8)
AggregateFunction(groupArrayInsertAt(-inf), Float64, UInt8)
AggregateFunction(groupArrayInsertAt(true), Bool, UInt8)
AggregateFunction(groupArrayInsertAt((1, 'a')), Tuple(UInt8, String), UInt8)
AggregateFunction(groupArrayInsertAt(-9223372036854775808), Int64, UInt8)
Array(AggregateFunction(uniqExact, UInt8, String))
""".strip().splitlines(),
    *(f"Tuple(`{word}` UInt8)" for word in KEYWORDS.split() if word != "null"),
    *(f"JSON(`{word}` UInt8)" for word in KEYWORDS.split()),
    "Tuple(\n    a UInt8,\r\n\tb String\n)",
    " Array (UInt8) ",
]

MALFORMED = r"""
Strin
Array
Array()
Array(UInt8
Array(UInt8))
Array(UInt8, UInt8)
Nullable(Array(UInt8))
Nullable(Nullable(UInt8))
Nullable(Dynamic)
LowCardinality(Array(String))
LowCardinality(Decimal(9, 2))
Map(String)
Map(Nullable(String), UInt8)
FixedString(0)
FixedString(-1)
FixedString(99999999999999999999)
Decimal(0, 0)
Decimal(77, 0)
Decimal(5, 6)
DateTime64(10)
DateTime('UTC)
Enum8()
Enum8('a' = 128)
Enum8('a' = 1, 'a' = 2)
Enum8('a' = 1, 'b' = 1)
Tuple(a UInt8, String)
Tuple(a UInt8, a String)
Tuple(`a UInt8)
Nested(UInt8)
Variant()
Variant(Nullable(UInt8))
Variant(Dynamic)
Dynamic(max_types=255)
Dynamic(types=1)
JSON(a UInt8, a String)
JSON(max_paths=1)
QBit(UInt8, 8)
QBit(Float32, 0)
QBit(Float32, 16, 3)
AggregateFunction()
SimpleAggregateFunction(sum)
""".strip().splitlines()


# One column named c, and no rows.
HEADER = b"\x01\x00\x01c"


def read_header(encoded_type, **options):
    [block] = read_blocks(HEADER + encoded_type, **options)
    return block


def parse(text, **options):
    return read_header(sized(text.encode(errors="surrogateescape")), **options)


def name_of(block):
    return schema(block)[0][1]


def binary_form(block):
    return write_blocks([block], binary_types=1).removeprefix(HEADER)


def servers_type(server, text, **settings):
    """What follows the column's name in the header of RowBinaryWithNamesAndTypes."""
    literal = text.replace("\\", "\\\\").replace("'", "\\'")
    sql = f"SELECT defaultValueOfTypeName('{literal}') AS c LIMIT 0 FORMAT RowBinaryWithNamesAndTypes"
    return server.http(sql, **SETTINGS, **settings).removeprefix(b"\x01\x01c")


def servers_name(server, text):
    encoded = servers_type(server, text)
    start = next(i for i, byte in enumerate(encoded) if byte < 0x80) + 1
    return encoded[start:].decode(errors="surrogateescape")


@pytest.mark.parametrize("text", TYPES)
def test_a_type_string_gets_the_servers_name(modern_server, text):
    name = servers_name(modern_server, text)
    assert name_of(parse(name)) == name
    if modern_server.engine == "26.9":  # the keywords that need quotes differ by version
        assert name_of(parse(text)) == name


@pytest.mark.parametrize("text", TYPES)
def test_the_binary_form_is_the_servers(server, text):
    name = servers_name(server, text)
    theirs = servers_type(server, text, output_format_binary_encode_types_in_binary_format=1)
    assert name_of(read_header(theirs, binary_types=1)) == name
    ours = binary_form(parse(name))
    # The server lists a JSON's paths in the order of a hash table.
    assert sorted(ours) == sorted(theirs) if "JSON(" in name else ours == theirs
    assert name_of(read_header(ours, binary_types=1)) == name


@pytest.mark.parametrize(
    "value",
    ["toIPv4('1.2.3.4')", "toIPv6('::1')", "toUUID('00112233-4455-6677-8899-aabbccddeeff')", "map('k', 1)"],
)
def test_a_parameter_that_has_no_literal_is_named_as_by_the_server(server, value):
    sql = f"SELECT groupArrayInsertAtState({value})({value}, 0) AS c"
    binary = {"output_format_binary_encode_types_in_binary_format": 1}
    head = server.http(f"{sql} LIMIT 0 FORMAT RowBinaryWithNamesAndTypes", **binary)
    name = server.sql(f"SELECT toTypeName(c) FROM ({sql}) FORMAT TSVRaw")
    assert name_of(read_header(head.removeprefix(b"\1\1c"), binary_types=1)) == name


def test_every_alias_of_the_server_is_known(modern_server):
    aliases = modern_server.sql("SELECT name FROM system.data_type_families WHERE alias_to != ''").split("\n")
    assert len(aliases) > 50
    arguments = {"BINARY": "(3)", "ENUM": "('a')"}
    for alias in aliases:
        text = alias + arguments.get(alias, "")
        assert name_of(parse(text)) == servers_name(modern_server, text)


@pytest.mark.parametrize("text", MALFORMED)
def test_what_the_server_refuses_is_refused(server, text):
    with pytest.raises(ServerError):
        servers_name(server, text)
    with pytest.raises(ChnError, match="the type") as refusal:
        parse(text)
    assert refusal.value.status in (chn.ERR_TYPE, chn.ERR_UNSUPPORTED)


@pytest.mark.parametrize(
    "parameter",
    [
        "'3'::Decimal32(0)",
        "'3'::Decimal64(5)",
        "'3'::Decimal256(40)",
        "'3'::Int128",
        "'3'::UInt256",
        "'3'::UInt128",
        "'3'::Int256",
    ],
)
def test_a_parameter_with_a_cast_keeps_its_type(server, parameter):
    text = f"AggregateFunction(topK({parameter}), UInt64)"
    theirs = servers_type(server, text, output_format_binary_encode_types_in_binary_format=1)
    assert binary_form(parse(text)) == theirs
    assert name_of(read_header(theirs, binary_types=1)) == servers_name(server, text)


def test_the_tree_tells_every_argument():
    text = (
        "Tuple(d Decimal(20, 3), t DateTime64(6, 'Asia/Seoul'), e Enum8('b\\'' = 2, 'a' = -1), "
        "q QBit(Int8, 16, 8), j JSON(max_dynamic_paths=5, z UInt8, a.b Date), s AggregateFunction(1, sumMap, "
        "Array(UInt8), Array(UInt8)), i IntervalWeek)"
    )
    tree = parse(text).column(0).type()
    assert [tree.child_name(i) for i in range(tree.child_count())] == list("dteqjsi")
    decimal, time, enum, qbit, json, state, interval = (tree.child(i) for i in range(7))
    assert [decimal.number(which) for which in (chn.TYPE_PRECISION, chn.TYPE_SCALE, chn.TYPE_WIDTH)] == [
        20,
        3,
        16,
    ]
    assert (time.number(chn.TYPE_SCALE), time.text(chn.TYPE_TIME_ZONE)) == (6, "Asia/Seoul")
    assert [enum.enum_entry(i) for i in range(enum.number(chn.TYPE_ENUM_COUNT))] == [("a", -1), ("b'", 2)]
    assert (qbit.number(chn.TYPE_DIMENSION), qbit.number(chn.TYPE_STRIDE)) == (16, 8)
    assert (json.number(chn.TYPE_MAX_DYNAMIC_PATHS), json.child_name(0), json.child_name(1)) == (
        5,
        "a.b",
        "z",
    )
    assert (state.text(chn.TYPE_FUNCTION), state.number(chn.TYPE_STATE_VERSION)) == ("sumMap", 1)
    assert interval.number(chn.TYPE_INTERVAL_UNIT) == 7


STORED_AS = {
    chn.STORAGE_UNSIGNED: "Bool UInt8 UInt256 BFloat16 Date DateTime IPv4 SimpleAggregateFunction(max,Date)",
    chn.STORAGE_SIGNED: "Int8 Int256 Decimal(9,2) Date32 DateTime64 Time Time64(3) IntervalDay Enum8('a'=1)",
    chn.STORAGE_FLOAT: "Float32 Float64",
    chn.STORAGE_BYTES: "Nothing UUID IPv6 FixedString(8) QBit(Float32,2)",
    0: "String Nullable(UInt8) Array(Int8) LowCardinality(Date) Point AggregateFunction(sum,UInt8)",
}


@pytest.mark.parametrize("storage", STORED_AS)
def test_storage(storage):
    for name in STORED_AS[storage].split():
        assert parse(name).column(0).type().number(chn.TYPE_STORAGE) == storage, name


@pytest.mark.parametrize(
    ("encoded", "binary"),
    [
        (sized(b"Array(" * 100_000 + b"UInt8" + b")" * 100_000), 0),
        (sized(b"AggregateFunction(f(" + b"[" * 100_000), 0),
        (b"\x1e" * 100_000 + b"\x01", 1),
        (b"\x25\x00\x01f\x01" + b"\x0d\x01" * 100_000, 1),
    ],
    ids=["text", "text parameter", "binary", "binary parameter"],
)
def test_depth_has_a_limit(encoded, binary):
    with pytest.raises(ChnError, match="max_type_depth"):
        read_header(encoded, binary_types=binary)


def test_limits_admit_their_own_value():
    deepest = "Array(" * 1023 + "UInt8" + ")" * 1023
    assert name_of(parse(deepest, max_type_depth=1024)) == deepest
    assert name_of(parse("UInt16", max_type_bytes=6)) == "UInt16"
    with pytest.raises(ChnError, match="max_type_bytes"):
        parse("UInt128", max_type_bytes=6)
