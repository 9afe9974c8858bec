"""Values as text, against the server's text for the same stored rows."""

import pytest

from support import ChnError, blocks, chn, column_values, ffi
from support.text import block_text

SETTINGS = {
    "allow_suspicious_low_cardinality_types": 1,
    "allow_suspicious_variant_types": 1,
    "enable_nullable_tuple_type": 1,
    "max_threads": 1,
}
ENUM = r"Enum8('' = -1, 'a\'b' = 0, '\t\\' = 1, '\xFF\"/' = 2)"
SCALARS = [
    *(f"{sign}Int{bits}" for sign in ("U", "") for bits in (8, 16, 32, 64, 128, 256)),
    *["Bool", "Float32", "Float64", "String", "FixedString(3)"],
    *["UUID", "IPv4", "IPv6", "Date", "Date32", "DateTime"],
    *["Decimal(9,0)", "Decimal(9,9)", "Decimal(18,4)", "Decimal(38,20)", "Decimal(76,1)", "Decimal(76,76)"],
    "DateTime64(0, 'UTC')",
    "DateTime64(9, 'UTC')",
    ENUM,
]
# One value of each kind, to be wrapped in every way.
VALUES = r"""
-5::Int8
18446744073709551615
'-170141183460469231731687303715884105728'::Int128
toUInt256(7)
true
-0.0
nan
-inf::Float32
1e21
toBFloat16(0.1)
'-1.50'::Decimal(9, 2)
'a\'b"c\\d/e\n\0\x01\x7F\xFF\xE2\x80\xA8'
toFixedString('\t', 2)
'2020-02-29'::Date
'1900-01-01'::Date32
toDateTime(1700000000, 'Asia/Kolkata')
toDateTime64(-1.5, 3, 'UTC')
'-01:02:03'::Time
'100:00:00.5'::Time64(3)
toIntervalDay(-3)
'00112233-4455-6677-8899-aabbccddeeff'::UUID
'1.2.3.4'::IPv4
'::ffff:1.2.3.4'::IPv6
CAST(1, 'Enum8(\'it\\\'s\\t"\' = 1)')
toLowCardinality('l\'c')
[NULL, 'n\\']
CAST((1, 'x\''), 'Tuple(`a"b` UInt8, c String)')
tuple()
map('k\'"', [1.5], 'z', [])
map(1, NULL)
map(toDate(1), 1)
map((1, 'k\''), 1)
(1, 2)::Point
[[(0, 0), (1.5, nan)]]::Polygon
[1, -2.5, 0]::QBit(Float32, 3)
CAST([(1, 'n')], 'Nested(a UInt8, b String)')
CAST('v\'', 'Variant(String, UInt8)')
CAST(toDate(3), 'Dynamic')
'{"a":{"b":"it\'s \\"q\\" \\\\ /","c":[1,null]},"d":[{"e":1.0}]}'::JSON
""".strip().splitlines()


def assert_same_lines(ours, theirs):
    ours, theirs = ours.split(b"\n"), theirs.split(b"\n")
    assert [pair for pair in zip(ours, theirs, strict=True) if pair[0] != pair[1]][:5] == []


@pytest.fixture
def check(modern_server, chnative):
    """Compares the command's TabSeparated with the server's."""

    def compare(sql, **settings):
        settings |= SETTINGS
        theirs = modern_server.http(sql, **settings)
        assert theirs
        assert_same_lines(chnative("query", modern_server.url(**settings), sql).stdout, theirs)

    return compare


def query_blocks(server, sql):
    with chn.connect(server.url(**SETTINGS)) as conn, conn.query(sql) as result:
        return list(blocks(result))


def literal(text):
    return "'" + text.replace("\\", "\\\\").replace("'", "\\'") + "'"


def random_rows(types, rows):
    structure = ", ".join(f"c{i} {type_}" for i, type_ in enumerate(types))
    return f"SELECT * FROM generateRandom({literal(structure)}, 7, 6, 3) LIMIT {rows}"


@pytest.mark.parametrize(
    "shape", ["{}", "Nullable({})", "Array(Nullable({}))", "Map(String, Tuple({}, UInt8))"]
)
def test_random_values(check, shape):
    check(random_rows([shape.format(scalar) for scalar in SCALARS], 500))


@pytest.mark.unsanitized
def test_floats(check):
    check("SELECT reinterpret(toUInt16(number), 'BFloat16') FROM numbers(65536)")
    check(
        "SELECT reinterpretAsFloat32(intHash32(number)), reinterpretAsFloat64(intHash64(number))"
        " FROM numbers(100000)"
    )
    check(
        "SELECT (intHash32(number) % 100000) * exp10(toInt32(number % 60) - 30) AS d, toFloat32(d),"
        " toFloat64(bitShiftRight(intHash64(number), number % 64)) AS whole, toFloat32(whole)"
        " FROM numbers(50000)"
    )
    check(
        "SELECT exp2(toInt32(number) - 1075) AS d, toFloat32(d),"
        " exp10(toInt32(number % 640) - 325) FROM numbers(2101)"
    )


def as_type(type_, integer, rows):
    """Integers taken as they are for another type, which a cast would clamp."""
    data = f"SELECT arrayStringConcat(groupArray(formatRow('RowBinary', {integer}))) FROM numbers({rows})"
    return f"SELECT * FROM format(RowBinary, {literal('c ' + type_)}, ({data}))"


ANY_SIZE = "toInt64(bitShiftRight(intHash64(number), 1 + number % 63)::Int64 * if(number % 2, 1, -1))"


def test_dates(check):
    check("SELECT toDate(number) FROM numbers(65536)")
    check(as_type("Date32", "toInt32(number * 73 - 719528)", 50000))
    check(as_type("Date32", f"toInt32({ANY_SIZE})", 3000))


@pytest.mark.parametrize("scale", [0, 3, 7, 9])
def test_times_of_any_size(check, scale):
    check(as_type(f"DateTime64({scale}, 'UTC')", ANY_SIZE, 3000))
    check(as_type(f"DateTime64({scale}, 'America/New_York')", ANY_SIZE, 3000))
    check(as_type(f"Time64({scale})", ANY_SIZE, 3000))
    check(as_type("Time", f"toInt32({ANY_SIZE})", 3000))


@pytest.mark.parametrize(
    "zone", ["America/New_York", "Europe/London", "Australia/Lord_Howe", "Asia/Kathmandu", "Pacific/Apia"]
)
@pytest.mark.unsanitized
def test_zones(check, zone):
    check(f"SELECT toDateTime(number * 143163, '{zone}') FROM numbers(30000)")
    check(f"SELECT toDateTime(1293840000 + number * 1800, '{zone}') FROM numbers(17600)")
    each_year = "number::Int64 * 31556952123 - 62000000000000"
    check(f"SELECT fromUnixTimestamp64Milli({each_year}, '{zone}') FROM numbers(9990)")


def test_the_session_zone_reaches_nested_values(check):
    sql = "SELECT toDateTime(1720000000) AS t, [t], t::Dynamic, '{\"t\":1720000000}'::JSON(t DateTime)"
    check(sql, session_timezone="America/St_Johns")


def test_ipv6_with_every_pattern_of_zeros(check):
    groups = (
        "arrayMap(i -> if(bitTest(number, i), ['1', 'ffff', 'a0b'][1 + intDiv(number, 256)], '0'), range(8))"
    )
    check(f"SELECT toIPv6(arrayStringConcat({groups}, ':')) FROM numbers(768)")


@pytest.mark.parametrize("value", VALUES)
def test_a_value_in_every_wrapping(check, value):
    shared = "CAST(v, 'Dynamic(max_types=0)')"
    check(f"SELECT {value} AS v, [v], (v, 1), map('k', v), v::Dynamic, {shared}, [{shared}]")


@pytest.mark.parametrize("value", VALUES)
def test_the_other_styles(server, value):
    sql = f"SELECT {value} AS v, [v], map('k', v)"
    [block] = query_blocks(server, sql)
    assert block_text(block, style=chn.TEXT_RAW) == server.http(f"{sql} FORMAT TabSeparatedRaw", **SETTINGS)
    cells = block_text(block, style=chn.TEXT_JSON).removesuffix(b"\n").split(b"\t")
    assert b"[" + b", ".join(cells) + b"]\n" == server.http(f"{sql} FORMAT JSONCompactEachRow", **SETTINGS)


DOCUMENTS = [
    '{"a":1,"a.b":2}',
    '{"a":{"b":1},"a b":2,"a!":{"c":3},"a/":4,"a-":{"x":1}}',
    '{"":1,"a":{"":{"":2}}}',
    '{".":1,"a.":2,".b":3,"c..d":4}',
    '{"f":[1.0,1e21,1e-7,-0.0,1.2345678901234568e29]}',
    '{"d":"2020-01-01","t":"2020-01-01 00:00:00","u":"2020-01-01 00:00:00.5","l":["2020-01-01",null]}',
    '{"m":[1,"x",[2],{"k":null},{"k":{"j":[]}},null,true]}',
    '{"é":1,"z":2,"\\u0000":3,"%2E":4,"😀":{"\\"":5}}',
]


@pytest.mark.parametrize("limits", ["", "max_dynamic_paths=1", "max_dynamic_paths=0, max_dynamic_types=0"])
@pytest.mark.parametrize(
    "setting",
    [
        "max_threads",
        "json_type_escape_dots_in_keys",
        "output_format_native_write_json_as_string",
        "output_format_native_use_flattened_dynamic_and_json_serialization",
    ],
)
def test_json_documents(check, limits, setting):
    documents = ", ".join(map(literal, DOCUMENTS))
    check(f"SELECT CAST(arrayJoin([{documents}]), 'JSON({limits})') AS j, [j]", **{setting: 1})


def test_json_typed_paths(check):
    paths = (
        "n Nullable(UInt8), o.d Dynamic, o.v Variant(UInt8, String), t Tuple(a UInt8, b Tuple(String)), "
        "m Map(String, Date), j JSON, f Float32, w Int256, x Decimal(9, 2), s FixedString(2), "
        "l LowCardinality(String)"
    )
    documents = [
        "{}",
        '{"n":1,"o":{"d":[1],"v":"x","z":1},"m":{"1":"2020-01-01"},"j":{"a":{"b":1}},"f":"nan","x":1.5}',
    ]
    check(f"SELECT CAST(arrayJoin([{', '.join(map(literal, documents))}]), 'JSON({paths})')")


def test_states_and_nulls(check):
    check("SELECT maxState('a\\'\\t') AS s, [s], (s, 1), sumMapState([1], [2]), uniqState(1)")
    check("SELECT CAST(NULL, 'Dynamic') AS d, [d], CAST(NULL, 'Variant(UInt8)') AS v, (v, NULL), map(1, d)")
    check("SELECT reinterpret(toUInt8(2), 'Bool') AS b, [b]")


def test_cells_and_columns_agree_with_rows(server):
    [block] = query_blocks(server, "SELECT number, ['a\\t', NULL] FROM numbers(3)")
    formatter = chn.formatter_new(chn.TEXT_TSV, None, None)
    assert formatter.rows(block, 1, 2) == "1\t['a\\t',NULL]\n2\t['a\\t',NULL]\n"
    assert formatter.rows(block, 3, 0) == ""
    assert formatter.cell(block.column(1), 2) == "['a\\t',NULL]"
    assert column_values(formatter.column(block.column(0)).column(0)) == ["0", "1", "2"]
    for call in (lambda: formatter.cell(block.column(0), 3), lambda: formatter.rows(block, 1, 2**64 - 1)):
        with pytest.raises(ChnError, match="no .*row") as misuse:
            call()
        assert misuse.value.status == chn.ERR_MISUSE
    with pytest.raises(ChnError, match="style 9"):
        chn.formatter_new(9, None, None)


def test_times_are_shown_in_their_zones_unless_a_callback_refuses(server):
    sql = "SELECT toDateTime(0), toDateTime(0, 'Asia/Tokyo'), toDateTime(0, 'Fixed/UTC+05:30:00')"
    [block] = query_blocks(server, sql)
    assert chn.formatter_new(chn.TEXT_TSV, None, None).rows(block, 0, 1) == server.sql(sql) + "\n"
    refuse = ffi.callback("chn_zone_fn", lambda *_: chn.ERR_UNSUPPORTED)
    with pytest.raises(ChnError, match="no rules for the time zone 'Asia/Tokyo'"):
        chn.formatter_new(chn.TEXT_TSV, refuse, None).cell(block.column(1), 0)
