"""Limits, and blocks that claim more than they hold."""

import itertools
import resource

import pytest

from support import ChnError, chn, ffi
from support.streams import (
    make_options,
    one_column,
    read_blocks,
    read_rows,
    sized,
    uint64s,
    varuint,
    write_blocks,
)

LAST_GAP = 1 << 62
SPARSE = b"\1\1"
REPLICATED = b"\1\4"


def failure(data, **options):
    with pytest.raises(ChnError) as caught:
        read_blocks(data, **options)
    return caught.value


def nested_arrays(depth):
    return one_column("Array(" * depth + "UInt8" + ")" * depth, 1, uint64s(1) * depth + b"\7")


@pytest.mark.parametrize(
    ("option", "enough", "data", "revision"),
    [
        ("max_block_rows", 100, one_column("UInt8", 100, bytes(100)), 0),
        ("max_block_columns", 3, b"\3\1" + b"\1c\5UInt8\0" * 3, 0),
        ("max_string_bytes", 50, one_column("String", 2, sized("a") + sized("b" * 50)), 0),
        ("max_string_bytes", 500, one_column("String", 2, sized("a") + sized("b" * 500)), 0),
        ("max_string_bytes", 50, one_column("String", 2, uint64s(1, 51) + bytes(51), b"\0"), 54492),
        ("max_type_bytes", 12, one_column("Array(UInt8)", 1, uint64s(0)), 0),
        ("max_type_depth", 10, nested_arrays(9), 0),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_limit_is_exact_and_is_named(option, enough, data, revision):
    assert len(read_blocks(data, revision=revision, **{option: enough})) == 1
    error = failure(data, revision=revision, **{option: enough - 1})
    assert error.status == chn.ERR_LIMIT
    assert option in error.message


def test_the_frame_limit_is_named():
    data = write_blocks(read_blocks(one_column("UInt8", 5000, bytes(5000))), compression="lz4")
    assert "max_frame_bytes" in failure(data, compression="lz4", max_frame_bytes=4096).message


@pytest.mark.parametrize(
    ("type_name", "kinds", "body"),
    [
        ("FixedString(1000000)", SPARSE, varuint(100_000 | LAST_GAP)),
        ("String", REPLICATED, varuint(100_000) + b"\1" + bytes(100_000) + b"\1" + sized(bytes(1 << 20))),
    ],
    ids=["sparse", "replicated"],
)
def test_a_column_that_expands_counts_in_full(type_name, kinds, body):
    error = failure(one_column(type_name, 100_000, body, kinds), revision=54488)
    assert error.status == chn.ERR_LIMIT
    assert "max_block_bytes" in error.message


def test_a_nine_byte_column_cannot_claim_any_row_count():
    data = one_column("UInt8", 1 << 50, varuint(1 << 50 | LAST_GAP), SPARSE)
    assert "max_block_rows" in failure(data, revision=54488).message


@pytest.mark.parametrize(
    "data",
    [
        one_column("UInt256", 100_000_000, b"\0"),
        one_column("String", 250_000_000, b"\1a"),
        one_column("String", 1, varuint(1 << 30)),
        one_column("Array(UInt8)", 1, uint64s(4_000_000_000)),
        one_column("LowCardinality(String)", 1, uint64s(1, 0x600, 400_000_000)),
        one_column("AggregateFunction(groupArray, UInt64)", 1, varuint(400_000_000)),
        varuint(1_000_000) + b"\1",
    ],
    ids=["values", "strings", "string", "elements", "keys", "state", "columns"],
)
@pytest.mark.unsanitized
def test_a_count_alone_takes_no_memory(chnative, data):
    def cap_memory():
        resource.setrlimit(resource.RLIMIT_AS, (150 << 20, 150 << 20))

    done = chnative("cat", "/dev/stdin", input=data, check=False, preexec_fn=cap_memory)
    assert b"cut short" in done.stderr


def test_the_deepest_type_that_the_limit_allows_is_read_and_written():
    data = nested_arrays(1023)
    assert write_blocks(read_blocks(data, max_type_depth=1024)) == data


def test_dynamic_values_cannot_nest_past_the_limit():
    value = b"\x1e\x2b\x20\1" * 100_000
    data = one_column("Dynamic", 1, uint64s(2) + b"\0" + uint64s(0) + b"\0" + sized(value))
    assert "max_type_depth" in failure(data).message


@pytest.mark.parametrize(
    ("type_name", "body", "cause"),
    [
        ("Array(UInt8)", uint64s(2, 1) + b"\0\0", "offset is smaller"),
        ("LowCardinality(String)", uint64s(1, 0x600, 1) + b"\0" + uint64s(2) + b"\0\1", "index is 1"),
        ("LowCardinality(String)", uint64s(1, 0x600, 1) + b"\0" + uint64s(3) + bytes(3), "3 indexes for 2"),
        ("LowCardinality(String)", uint64s(9), "version 9"),
        ("Variant(String, UInt8)", uint64s(0) + b"\1\2", "discriminator is 2"),
        ("Variant(String, UInt8)", uint64s(1) + b"\3\1\0", "malformed"),
        ("Dynamic", uint64s(2) + b"\2" + sized("Int8") * 2 + uint64s(0), "twice"),
        ("JSON", uint64s(2) + b"\2" + sized("a") * 2, "twice"),
        ("JSON", uint64s(77), "version 77"),
        ("Frobnicate(3)", b"", "Frobnicate"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_malformed_column_is_named_with_its_fault(type_name, body, cause):
    message = failure(one_column(type_name, 2, body)).message
    assert "column 'c'" in message
    assert cause in message


def test_sparse_gaps_must_add_up():
    data = one_column("UInt8", 5, varuint(1) + varuint(4 | LAST_GAP) + b"\1", SPARSE)
    assert "do not add up" in failure(data, revision=54488).message
    assert read_rows(data.replace(varuint(4 | LAST_GAP), varuint(3 | LAST_GAP)), revision=54488) == [
        (0,),
        (1,),
        (0,),
        (0,),
        (0,),
    ]


@pytest.mark.slow
@pytest.mark.unsanitized
def test_a_block_of_more_than_four_gib_needs_only_a_higher_limit():
    rows, size = 4100, 1 << 20
    row = sized(b"x" * (size - 1) + b"y")

    def read_block(**options):
        stream = itertools.chain([one_column("String", rows, b"")], itertools.repeat(row, rows))
        piece = memoryview(b"")

        @ffi.callback("chn_read_fn")
        def read(_context, buffer, capacity, count):
            nonlocal piece
            piece = piece or memoryview(next(stream, b""))
            count[0] = min(capacity, len(piece))
            ffi.memmove(buffer, piece, count[0])
            piece = piece[count[0] :]
            return chn.OK if count[0] else chn.DONE

        return chn.reader_new(make_options(**options), read, None, None).next()

    block = read_block(max_block_bytes=5 << 30)
    offsets, data = block.column(0).strings()
    assert offsets[rows] == rows * size > 1 << 32
    assert ffi.unpack(data + offsets[rows] - 2, 2) == b"xy"

    written = 0

    @ffi.callback("chn_write_fn")
    def write(_context, _data, size, count):
        nonlocal written
        written += size
        count[0] = size
        return chn.OK

    chn.writer_new(None, write, None).write(block)
    assert written == len(one_column("String", rows, b"")) + rows * len(row)
