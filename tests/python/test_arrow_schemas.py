"""Arrow schemas that no table explains: their own types, and malformed ones."""

from datetime import timedelta
from decimal import Decimal

import pyarrow as pa
import pytest

from support import chn, ffi, schema
from support.arrow import c_structs, import_batch
from support.building import header_of
from support.client import fails
from support.text import block_text

UNION = pa.UnionArray.from_sparse(pa.array([0], pa.int8()), [pa.array([7]), pa.array(["a"])])


def one_field(array):
    nullable = pa.types.is_null(array.type)
    return pa.record_batch([array], pa.schema([pa.field("c", array.type, nullable=nullable)]))


@pytest.mark.parametrize(
    ("array", "type_name", "text"),
    [
        (pa.nulls(1), "Nullable(Nothing)", "\\N"),
        (pa.array([True]), "Bool", "true"),
        (pa.array([1.5], pa.float32()), "Float32", "1.5"),
        (pa.array([0.1]), "Float64", "0.1"),
        (pa.array([Decimal("-1.25")], pa.decimal128(5, 2)), "Decimal(5, 2)", "-1.25"),
        (pa.array([Decimal("300")], pa.decimal128(3, -2)), "Decimal(5, 0)", "300"),
        (pa.array([timedelta(seconds=61.5)], pa.duration("ms")), "Time64(3)", "00:01:01.500"),
        (pa.array([(0, 0, 5)], pa.month_day_nano_interval()), "IntervalNanosecond", "5"),
        (pa.array([b"abc"], pa.binary(3)), "FixedString(3)", "abc"),
        (UNION, "Variant(Int64, String)", "7"),
        (pa.DictionaryArray.from_arrays(pa.array([1], pa.int8()), ["a", "b"]), "LowCardinality(String)", "b"),
        (
            pa.DictionaryArray.from_arrays(pa.array([1], pa.uint16()), ["a", "b"]),
            "LowCardinality(String)",
            "b",
        ),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_field_with_no_metadata_takes_its_nearest_type(array, type_name, text):
    block = import_batch(None, one_field(array))
    assert (schema(block), block_text(block)) == ([("c", type_name)], f"{text}\n".encode())


def test_booleans_fill_a_column_of_numbers():
    assert block_text(import_batch(header_of(c="Float64"), one_field(pa.array([True, False])))) == b"1\n0\n"


@pytest.mark.parametrize(
    ("text", "status", "cause"),
    [
        ("?", chn.ERR_UNSUPPORTED, "unknown format"),
        ("d:5", chn.ERR_FORMAT, "malformed format"),
        ("d:5,2,48", chn.ERR_FORMAT, "malformed format"),
        ("w:x", chn.ERR_FORMAT, "malformed format"),
        ("w:-1", chn.ERR_FORMAT, "malformed format"),
        ("+l", chn.ERR_FORMAT, "number of children"),
        ("+us:0,0", chn.ERR_FORMAT, "bad type id"),
        ("+us:0", chn.ERR_FORMAT, "one type id for each"),
        (None, chn.ERR_MISUSE, "missing"),
    ],
)
def test_a_malformed_schema_is_refused(text, status, cause):
    c_schema, array = c_structs(one_field(UNION))
    kept = ffi.new("char[]", text.encode()) if text else ffi.NULL
    c_schema.children[0].format = kept
    with fails(status, cause):
        chn.block_import_arrow(None, c_schema, array, 0)
    assert array.release == ffi.NULL


@pytest.mark.parametrize(
    ("member", "value", "cause"), [("offset", -1, "length or offset"), ("n_buffers", 1, "number of buffers")]
)
def test_a_malformed_array_is_refused(member, value, cause):
    c_schema, array = c_structs(one_field(pa.array([1])))
    setattr(array.children[0], member, value)
    with fails((chn.ERR_FORMAT, chn.ERR_MISUSE), cause):
        chn.block_import_arrow(None, c_schema, array, 0)
