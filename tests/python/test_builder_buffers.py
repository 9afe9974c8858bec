"""Building from whole buffers, copied or borrowed."""

import ctypes
import mmap
import struct

import pytest

from support import ChnError, block_rows, chn, ffi
from support.building import insert_blocks, new_builder, put_row
from support.streams import read_rows, uint64s, write_blocks


class Lender:
    """Lends bytes at a chosen distance from an aligned address, and counts their returns."""

    def __init__(self, shift=0):
        self.shift, self.memory, self.returned = shift, [], 0
        self.release = ffi.callback("void(void *)", self.take_back)

    def take_back(self, _):
        self.returned += 1

    def lend(self, data):
        self.memory.append(ffi.new("char[]", bytes(self.shift) + data))
        return self.memory[-1] + self.shift

    def scribble(self):
        for memory in self.memory:
            ffi.buffer(memory)[:] = b"\xaa" * len(memory)


def give(builder, path, kind, data, width=1):
    slot = builder.slot(0)
    for index in path:
        slot = slot.child(index)
    if kind == "offsets":
        slot.set_offsets(uint64s(*data), len(data) - 1, None, None)
    else:
        chn.slot_set_values(slot, data, len(data) // width, width, None, None)


@pytest.mark.parametrize("shift", [0, 1, 4])
@pytest.mark.parametrize("borrowed", [False, True])
def test_buffers_at_any_alignment_reach_the_server(any_db, shift, borrowed):
    lender = Lender(shift)
    release = lender.release if borrowed else None
    builder = new_builder(n="UInt64", s="String", a="Array(Nullable(Float32))")
    builder.slot(0).set_values(lender.lend(uint64s(1, 2**64 - 1)), 2, 8, release, None)
    builder.slot(1).set_offsets(lender.lend(uint64s(0, 0, 3)), 2, release, None)
    builder.slot(1).set_values(lender.lend(b"abc"), 3, 1, release, None)
    builder.slot(2).set_offsets(lender.lend(uint64s(0, 2, 2)), 2, release, None)
    builder.slot(2).child(0).set_values(lender.lend(b"\0\1"), 2, 1, release, None)
    builder.slot(2).child(0).child(0).set_values(lender.lend(struct.pack("<2f", 0.5, 9)), 2, 4, release, None)
    if not borrowed:
        lender.scribble()
    assert (builder.rows(), builder.bytes()) == (2, 16 + 24 + 3 + 24 + 2 + 8)
    block = builder.finish()
    builder.free()

    any_db.sql("CREATE TABLE t (n UInt64, s String, a Array(Nullable(Float32))) ENGINE = Memory")
    insert_blocks(any_db.url(), "t", block)
    assert any_db.sql("SELECT * FROM t") == f"1\t\t[0.5,NULL]\n{2**64 - 1}\tabc\t[]"
    block.free()
    assert lender.returned == (6 if borrowed else 0)


def test_a_borrowed_buffer_is_used_in_place_until_the_block_is_freed():
    lender, builder = Lender(), new_builder(n="UInt64")
    lent = lender.lend(uint64s(1, 2))
    builder.slot(0).set_values(lent, 2, 8, lender.release, None)
    block = builder.finish()
    builder.free()
    assert (block.column(0).values(8), lender.returned) == (lent, 0)
    block.free()
    assert lender.returned == 1


def test_a_borrowed_buffer_comes_back_once_whatever_happens():
    lender, builder = Lender(), new_builder(n="UInt64", m="UInt64")

    def lend(slot, width=8):
        chn.slot_set_values(slot, lender.lend(uint64s(1)), 1, width, lender.release, None)

    for slot, width in [(None, 8), (builder.slot(0), 4)]:
        with pytest.raises(ChnError):
            lend(slot, width)
    assert lender.returned == 2
    lend(builder.slot(0))
    lend(builder.slot(0))
    assert lender.returned == 3
    builder.reset()
    assert lender.returned == 4
    lend(builder.slot(0))
    with pytest.raises(ChnError, match="column 'm' has 0 rows, but column 'n' has 1"):
        builder.finish()
    assert lender.returned == 5
    lend(builder.slot(0))
    builder.free()
    assert lender.returned == 6


@pytest.mark.parametrize("options", [{}, {"revision": 54492}, {"compression": "lz4"}], ids=str)
@pytest.mark.parametrize("type_name", ["String", "LowCardinality(String)"])
def test_nothing_is_read_past_the_end_of_a_borrowed_buffer(type_name, options):
    size = 4 * mmap.PAGESIZE
    pages = mmap.mmap(-1, size + mmap.PAGESIZE)
    pages.write(b"ab" * (size // 2))
    start = ffi.from_buffer(pages)
    guard = ctypes.c_void_p(int(ffi.cast("uintptr_t", start)) + size)
    assert ctypes.CDLL(None).mprotect(guard, mmap.PAGESIZE, 0) == 0

    lender, builder = Lender(), new_builder(s=type_name)
    slot = builder.slot(0) if type_name == "String" else builder.slot(0).child(0)
    slot.set_offsets(uint64s(*range(0, size + 1, 2)), size // 2, None, None)
    slot.set_values(start, size, 1, lender.release, None)
    with builder.finish() as block:
        assert read_rows(write_blocks([block], **options), **options) == [("ab",)] * (size // 2)


def test_json_documents_and_implied_buffers(modern_db):
    builder = new_builder(j="Nullable(JSON)", k="LowCardinality(Nullable(UInt8))")
    give(builder, [], "values", b"\0\1")
    give(builder, [0], "offsets", [0, 7, 7])
    give(builder, [0], "values", b'{"a":1}')
    chn.slot_set_values(builder.slot(1).child(0).child(0), b"\5\0", 2, 1, None, None)
    definition = "CREATE TABLE t (j Nullable(JSON), k LowCardinality(Nullable(UInt8))) ENGINE = Memory"
    modern_db.sql(definition, allow_suspicious_low_cardinality_types=1)
    insert_blocks(modern_db.url(), "t", builder.finish())
    assert modern_db.sql("SELECT * FROM t") == '{"a":1}\t5\n\\N\t0'


@pytest.mark.parametrize(
    ("type_name", "buffers", "reason"),
    [
        ("String", [([], "offsets", [1, 1]), ([], "values", b"a")], "the first offset is 1"),
        ("String", [([], "offsets", [0, 2, 1]), ([], "values", b"a")], "offset 2 is below"),
        (
            "String",
            [([], "offsets", [0, 2]), ([], "values", b"a")],
            "last offset is 2, but there are 1 bytes",
        ),
        ("Array(UInt8)", [([], "offsets", [0, 1])], "but there are 0 elements"),
        ("Nullable(UInt8)", [([], "values", b"\0\0"), ([0], "values", b"a")], "has 1 rows, not 2"),
        ("Tuple(UInt8, UInt8)", [([0], "values", b"a")], "child 1"),
        ("LowCardinality(UInt8)", [([], "values", b"\1"), ([0], "values", b"a")], "an index is 1"),
        ("Variant(UInt8)", [([], "values", b"\1\0\0\0", 4)], "discriminator 0 is 1"),
        ("Variant(UInt8)", [([], "values", b"\0\0\0\0", 4)], "has 0 rows, not 1"),
        (
            "Array(Enum8('a' = 1))",
            [([], "offsets", [0, 2, 3]), ([0], "values", b"\1\1\2")],
            "^row 1, .*2 is not",
        ),
        ("Decimal(2, 0)", [([], "values", struct.pack("<2i", 99, 100), 4)], "^row 1, .*100 is out of range"),
        ("JSON", [([], "offsets", [0, 2, 3]), ([], "values", b"{}{")], "^row 1, .*not a JSON object"),
        ("AggregateFunction(count)", [([], "offsets", [0, 2]), ([], "values", b"\1\1")], "^row 0, .*state"),
    ],
)
def test_buffers_that_disagree_are_refused_and_dropped(type_name, buffers, reason):
    builder = new_builder(c=type_name)
    for buffer in buffers:
        give(builder, *buffer)
    with pytest.raises(ChnError, match=reason) as failure:
        builder.finish()
    assert (failure.value.status, "column 'c'" in str(failure.value)) == (chn.ERR_VALUE, True)
    assert builder.finish().rows() == 0


@pytest.mark.parametrize(
    ("type_name", "call", "reason"),
    [
        ("UInt32", ("set_values", b"12345678", 1, 8, None, None), "width of 4, not 8"),
        ("UInt32", ("set_values", None, 1, 4, None, None), "the buffer is NULL"),
        ("UInt32", ("set_values", b"", 2**63, 4, None, None), "cannot be in memory"),
        ("UInt32", ("set_offsets", uint64s(0), 0, None, None), "has no offsets"),
        ("Array(UInt8)", ("set_values", b"1", 1, 1, None, None), "go in its children"),
        ("LowCardinality(String)", ("set_values", b"123", 1, 3, None, None), "1, 2, 4 or 8"),
        ("Variant(UInt8)", ("add_child", "String"), "only a Dynamic or a JSON"),
    ],
)
def test_misuse_of_a_slot(type_name, call, reason):
    with pytest.raises(ChnError, match=f"column 'c': .*{reason}") as failure:
        getattr(new_builder(c=type_name).slot(0), call[0])(*call[1:])
    assert failure.value.status == chn.ERR_MISUSE


def test_one_block_is_built_one_way():
    builder = new_builder(n="UInt8")
    assert (builder.slot(1), builder.slot(0).child(0)) == (None, None)
    put_row(builder, 1)
    with pytest.raises(ChnError, match="being built from rows"):
        give(builder, [], "values", b"\2")
    assert block_rows(builder.finish()) == [(1,)]
    give(builder, [], "values", b"\2")
    with pytest.raises(ChnError, match="being built from buffers"):
        put_row(builder, 3)
    assert block_rows(builder.finish()) == [(2,)]
