"""The reader and the writer: sources, sinks, and files as people have them."""

import gzip
import random

import pytest

from support import ChnError, block_rows, call_with_status, chn, ffi, schema
from support.streams import make_options, read_blocks, read_rows, write_blocks

QUERY = """
    SELECT number AS id, toString(number * 7) AS text, range(number % 4) AS list,
           toLowCardinality(toString(number % 3)) AS label
    FROM numbers(3000) SETTINGS max_block_size = 1000
"""
ROWS = [(n, str(n * 7), list(range(n % 4)), str(n % 3)) for n in range(3000)]


@pytest.fixture(scope="module")
def native(server):
    return server.http(QUERY, default_format="Native")


def failure(data, **options):
    with pytest.raises(ChnError) as caught:
        read_blocks(data, **options)
    return caught.value


def callback_reader(source, **options):
    """`source(capacity)` gives bytes, or a status."""

    @ffi.callback("chn_read_fn")
    def read(_context, buffer, capacity, count):
        piece = source(capacity)
        if isinstance(piece, int):
            return piece
        ffi.memmove(buffer, piece, len(piece))
        count[0] = len(piece)
        return chn.OK

    reader = chn.reader_new(make_options(**options), read, None, None)
    reader.callback = read
    return reader


def test_a_server_file_is_read_and_written_back_byte_for_byte(native):
    blocks = read_blocks(native)
    assert [name for name, _ in schema(blocks[0])] == ["id", "text", "list", "label"]
    assert [row for block in blocks for row in block_rows(block)] == ROWS
    assert write_blocks(blocks) == native


def test_a_file_of_the_oldest_server_is_read(old_server):
    assert read_rows(old_server.http("SELECT number, toString(number) FROM numbers(2) FORMAT Native")) == [
        (0, "0"),
        (1, "1"),
    ]


@pytest.mark.parametrize("revision", [54412, 54454, 54480, 54488, 54492])
def test_each_revision_is_the_servers_own_layout(server, revision):
    data = server.http(QUERY, default_format="Native", client_protocol_version=revision)
    assert read_rows(data, revision=revision) == ROWS
    assert write_blocks(read_blocks(data, revision=revision), revision=revision) == data


def test_compressed_output_of_the_server_is_read(server):
    assert read_rows(server.http(QUERY, default_format="Native", compress=1), compression="lz4") == ROWS


@pytest.mark.parametrize("method", ["stored", "lz4", "lz4hc", "zstd"])
def test_the_server_takes_our_frames(db, native, method):
    db.sql(f"CREATE TABLE t ENGINE = Memory EMPTY AS {QUERY}")
    db.http(
        "INSERT INTO t FORMAT Native", write_blocks(read_blocks(native), compression=method), decompress=1
    )
    assert db.sql("SELECT * FROM t ORDER BY id") == db.sql(QUERY)


def test_a_higher_level_compresses_better(server):
    blocks = read_blocks(server.http("SELECT toString(number * number) FROM numbers(50000) FORMAT Native"))
    fast, tight = (len(write_blocks(blocks, compression="zstd", compression_level=n)) for n in (1, 15))
    assert tight < fast


def test_a_large_block_leaves_in_bounded_frames(server):
    blocks = read_blocks(
        server.http("SELECT number FROM numbers(600000) FORMAT Native", max_block_size=600000)
    )
    data = write_blocks(blocks, compression="stored")
    [block] = read_blocks(data, compression="stored", max_frame_bytes=(1 << 20) + 64)
    assert block.rows() == 600000


@pytest.mark.parametrize("compression", ["none", "lz4"])
def test_an_empty_file_is_an_empty_result(compression):
    assert read_blocks(b"", compression=compression) == []


def test_joined_files_read_as_one(native):
    assert read_rows(native + native) == ROWS + ROWS


def test_an_end_marker_loses_no_later_rows(native):
    assert read_rows(native + b"\0\0" + native) == ROWS + ROWS


@pytest.mark.parametrize("compression", ["none", "lz4"])
@pytest.mark.parametrize("kept", [0.1, 0.5, 0.9999])
def test_a_cut_file_says_so(native, compression, kept):
    data = write_blocks(read_blocks(native), compression=compression)
    error = failure(data[: int(len(data) * kept)], compression=compression)
    assert error.status == chn.ERR_FORMAT
    assert error.message.startswith("the data is cut short")


@pytest.mark.parametrize("compression", ["none", "zstd"])
@pytest.mark.parametrize(
    ("written", "read", "hint"),
    [
        (54488, 0, "a revision from 54454 to 54491"),
        (54412, 0, "a revision from 1 to 54453"),
        (54492, 0, "revision 54492"),
        (0, 54488, "revision 0"),
        (54492, 54488, "revision 54492"),
        (54488, 54492, "a revision from 54454 to 54491"),
        (54412, 54488, "a revision from 1 to 54453"),
    ],
)
def test_a_file_at_another_revision_names_it(native, compression, written, read, hint):
    data = write_blocks(read_blocks(native), revision=written, compression=compression)
    assert f"written at {hint}" in failure(data, revision=read, compression=compression).message


def test_a_compressed_file_given_as_plain_says_so(server):
    for rows in range(1, 40):
        data = server.http(f"SELECT number FROM numbers({rows}) FORMAT Native", compress=1)
        assert "read it as compressed" in failure(data).message


def test_a_plain_file_given_as_compressed_says_so(native):
    assert "read it as plain" in failure(native, compression="lz4").message


@pytest.mark.parametrize("compression", ["none", "lz4"])
@pytest.mark.parametrize(
    ("output_format", "hint"),
    [
        ("CSV", "CSV"),
        ("CSVWithNames", "CSV"),
        ("TabSeparated", "TSV"),
        ("JSONEachRow", "JSON"),
        ("Parquet", "Parquet"),
        ("Arrow", "Arrow"),
        ("ArrowStream", "Arrow"),
    ],
)
def test_another_format_is_named(server, compression, output_format, hint):
    assert hint in failure(server.http(QUERY, default_format=output_format), compression=compression).message


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "cp1252"])
def test_a_spreadsheets_csv_is_named(encoding):
    assert "CSV" in failure("id;naïve\r\n1;2\r\n".encode(encoding)).message


def test_a_gzip_file_is_named(native):
    assert "gzip" in failure(gzip.compress(native)).message


def test_the_cause_is_named_for_a_callback_too(native):
    pieces = iter([gzip.compress(native)[:9000], chn.DONE])
    with pytest.raises(ChnError, match="gzip"):
        callback_reader(lambda _: next(pieces)).next()


def test_a_changed_byte_in_a_frame_is_a_checksum_error(native):
    data = bytearray(write_blocks(read_blocks(native), compression="lz4"))
    data[100] ^= 1
    assert failure(bytes(data), compression="lz4").status == chn.ERR_CHECKSUM


def test_a_source_may_stall_anywhere(native):
    chance = random.Random(1)
    left = memoryview(native)

    def source(capacity):
        nonlocal left
        if chance.random() < 0.5:
            return chn.AGAIN
        size = min(capacity, chance.randint(1, 300))
        piece, left = left[:size], left[size:]
        return bytes(piece) or chn.DONE

    reader, rows, statuses = callback_reader(source), [], set()
    while chn.DONE not in statuses:
        status, [block] = call_with_status("chn_reader_next", reader)
        statuses.add(status)
        rows += block_rows(block) if block else []
    assert rows == ROWS
    assert statuses == {chn.OK, chn.AGAIN, chn.DONE}


@pytest.mark.parametrize("outcome", [-1, b""])
def test_a_failed_source_is_an_error_that_stays(native, outcome):
    pieces = iter([native[:50], outcome, native[50:]])
    reader = callback_reader(lambda _: next(pieces))
    for _ in range(2):
        with pytest.raises(ChnError, match="read callback") as caught:
            reader.next()
        assert caught.value.status == chn.ERR_CALLBACK


@pytest.mark.parametrize("compression", ["none", "lz4"])
def test_a_sink_may_stall_anywhere(native, compression):
    chance = random.Random(2)
    written = bytearray()

    @ffi.callback("chn_write_fn")
    def write(_context, data, size, count):
        if chance.random() < 0.5:
            return chn.AGAIN
        count[0] = chance.randint(1, min(size, 500))
        written.extend(ffi.buffer(data, count[0]))
        return chn.OK

    writer = chn.writer_new(make_options(compression=compression), write, None)
    for block in read_blocks(native):
        while writer.write(block) == chn.AGAIN:
            pass
    assert read_rows(bytes(written), compression=compression) == ROWS


def test_a_half_written_block_cannot_be_swapped_for_another(native):
    first, second, _ = read_blocks(native)
    stall = ffi.callback("chn_write_fn", lambda *_: chn.AGAIN)
    writer = chn.writer_new(None, stall, None)
    assert writer.write(first) == chn.AGAIN
    with pytest.raises(ChnError, match="same block"):
        writer.write(second)


def test_a_failed_sink_is_an_error_that_stays(native):
    statuses = iter([-1, chn.OK])
    sink = ffi.callback("chn_write_fn", lambda *_: next(statuses))
    writer = chn.writer_new(None, sink, None)
    for block in read_blocks(native):
        with pytest.raises(ChnError, match="write callback failed"):
            writer.write(block)


def test_each_take_gives_the_bytes_since_the_last(native):
    writer = chn.writer_new(None, None, None)
    pieces = []
    for block in read_blocks(native):
        writer.write(block)
        pieces.append(writer.take())
    assert b"".join(pieces) == native
    assert writer.take() == b""


def test_block_info_is_open_to_the_caller_and_written_back():
    info = b"\1\1\2" + (7).to_bytes(4, "little") + b"\3\2" + bytes([3, 0, 0, 0, 5, 0, 0, 0]) + b"\0"
    data = info + b"\1\1\1c\5UInt8\0\x2a"
    [block] = read_blocks(data, revision=54488)
    overflows, bucket, late, count = block.info()
    assert (overflows, bucket, late[0:count][0], late[1], count) == (1, 7, 3, 5, 2)
    assert write_blocks([block], revision=54488) == data
