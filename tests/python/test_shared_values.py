"""Values past a Dynamic's max_types or a JSON's max_dynamic_paths, which travel one by one."""

import pytest

from support import blocks, chn, column_values, ffi
from support.building import insert_blocks, new_builder
from support.client import fails
from support.streams import read_blocks, uint64s, write_blocks
from support.text import block_text


@pytest.mark.parametrize(
    "value",
    [
        "[1::UInt8, 'a', NULL]::Array(Variant(UInt8, String))",
        "[1::UInt8::Dynamic, NULL, [2]::Dynamic]",
        "arrayMap(n -> toString(n), range(300))::Array(LowCardinality(String))",
        "[1.5, 2]::QBit(Float32, 2)",
        "(SELECT sumState(number) FROM numbers(9))",
        """['{"a": {"b": 1}, "c": [2]}'::JSON(a.b UInt8)]""",
    ],
)
def test_a_shared_value_is_read_and_written(db, value):
    sql = f"SELECT materialize({value})::Dynamic(max_types = 0) AS d"
    data = write_blocks(blocks(chn.connect(db.url()).query(sql)))
    db.sql("CREATE TABLE t (d Dynamic(max_types = 0)) ENGINE = Memory")
    insert_blocks(db.url(), "t", *read_blocks(data))
    assert db.http("SELECT d FROM t FORMAT Native") == db.http(f"{sql} FORMAT Native")


def test_a_path_is_found_among_the_shared_ones(server):
    sql = """SELECT '{"a":1,"b":2,"c":3,"d":4,"e":5}'::JSON(max_dynamic_paths = 0) FORMAT Native"""
    [block] = read_blocks(server.http(sql))

    def value_at(path):
        holder, row = block.column(0).locate(0, path)
        return holder and column_values(holder)[row]

    assert [value_at(path) for path in "0abcbbdez"] == [None, 1, 2, 3, 2, 2, 4, 5, None]
    with fails(chn.ERR_MISUSE, "past the column's 1 rows"):
        block.column(0).locate(1, "a")


def with_shared_paths(paths, discriminators):
    """One document, whose paths each have the value 7."""
    builder = new_builder(j="JSON(typed UInt8)")

    def fill(slot, data, width):
        slot.set_values(ffi.from_buffer(data), len(data) // width, width, None, None)

    document = builder.slot(0)
    fill(document.child(0), b"\1", 1)
    shared = document.child(1)
    shared.set_offsets(ffi.from_buffer(uint64s(0, len(paths))), 1, None, None)
    names, values = shared.child(0).child(0), shared.child(0).child(1)
    ends = [len("".join(paths[:count])) for count in range(len(paths) + 1)]
    names.set_offsets(ffi.from_buffer(uint64s(*ends)), len(paths), None, None)
    fill(names, "".join(paths).encode(), 1)
    fill(values.add_child("UInt8"), b"\7" * discriminators.count(0), 1)
    fill(values, b"".join(d.to_bytes(4, "little") for d in discriminators), 4)
    return builder.finish()


def test_shared_paths_are_given_as_buffers(db):
    block = with_shared_paths(["a", "b.c"], [0, 0])
    db.sql("CREATE TABLE t (j JSON(typed UInt8)) ENGINE = Memory")
    insert_blocks(db.url(), "t", block)
    assert db.http("SELECT j FROM t") == block_text(block) == b'{"a":7,"b":{"c":7},"typed":1}\n'


@pytest.mark.parametrize(
    ("paths", "discriminators", "cause"),
    [
        (["b", "a"], [0, 0], "out of order"),
        (["a", "a"], [0, 0], "repeated"),
        (["typed"], [0], "a slot of its own"),
        (["a"], [chn.NULL_DISCRIMINATOR], "is NULL"),
    ],
)
def test_bad_shared_paths_are_refused(paths, discriminators, cause):
    with fails(chn.ERR_VALUE, cause):
        with_shared_paths(paths, discriminators)
