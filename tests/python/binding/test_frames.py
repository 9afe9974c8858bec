"""Arrow consumers and sources, and NumPy."""

import gc
from datetime import date

import duckdb
import numpy
import polars
import pyarrow
import pytest

import chnative
from binding.conftest import FAILS_LATE, TRICKLE, wait_for
from chnative import _arrow
from support import ffi, lib

pytestmark = pytest.mark.unsanitized

THREE_BLOCKS = "SELECT number AS n, toString(n) AS s, [n] AS a FROM numbers(30) SETTINGS max_block_size = 10"
ROWS = [(n, str(n), [n]) for n in range(30)]


def by_pyarrow(source):
    table = pyarrow.table(source)
    table.validate(full=True)
    return [tuple(row.values()) for row in table.to_pylist()]


def by_polars(source):
    return polars.DataFrame(source).rows()


def by_duckdb(source):
    with duckdb.connect() as database:
        return database.sql("SELECT * FROM source").fetchall()


each_consumer = pytest.mark.parametrize("consume", [by_pyarrow, by_polars, by_duckdb])


@each_consumer
def test_results_tables_and_blocks_are_arrow(conn, consume):
    assert consume(conn.query(THREE_BLOCKS)) == ROWS
    assert consume(conn.query("SELECT 1 WHERE 0")) == []
    table = conn.query(THREE_BLOCKS).read_all()
    conn.close()
    assert consume(table) == consume(table) == ROWS
    assert consume(table.blocks[1]) == ROWS[10:20]


@each_consumer
def test_an_exception_in_mid_stream_reaches_the_consumer(conn, consume):
    with pytest.raises(Exception, match="late failure"):
        consume(conn.query(FAILS_LATE))
    assert consume(conn.query(THREE_BLOCKS)) == ROWS


def test_an_exception_before_any_row_keeps_its_class(conn):
    with pytest.raises(chnative.ServerError):
        pyarrow.table(conn.query("SELECT throwIf(number = 0) FROM numbers(1)"))


def test_a_result_is_read_once(conn):
    result = conn.query(THREE_BLOCKS)
    first, second = (pyarrow.RecordBatchReader.from_stream(result) for _ in range(2))
    assert first.read_next_batch().num_rows == 10
    with pytest.raises(OSError, match="read already"):
        second.read_all()
    with pytest.raises(chnative.InterfaceError, match="read already"):
        pyarrow.table(result)
    assert first.read_all().num_rows == 20


def test_totals_and_progress_come_beside_the_stream(conn):
    reports = []
    result = conn.query(
        "SELECT number, 1 FROM numbers(4) GROUP BY number WITH TOTALS", on_progress=reports.append
    )
    assert pyarrow.table(result).num_rows == 4
    assert (result.totals, reports[-1].read_rows) == ((0, 1), 4)


def test_arrow_options(conn, server):
    sql = r"SELECT '\xFF' AS s"
    with pytest.raises(pyarrow.ArrowInvalid, match="arrow_strings"):
        pyarrow.table(conn.query(sql))
    assert by_pyarrow(conn.query(sql, arrow_strings="binary")) == [(b"\xff",)]
    with chnative.connect(server.url(arrow_strings="binary")) as binary:
        assert by_pyarrow(binary.query(sql)) == [(b"\xff",)]


def test_a_stream_dropped_by_an_exception_frees_the_connection(conn, watched):
    with pytest.raises(ZeroDivisionError):
        for _ in pyarrow.RecordBatchReader.from_stream(conn.query(TRICKLE, query_id=watched.id)):
            raise ZeroDivisionError
    conn.query(THREE_BLOCKS).__arrow_c_stream__()
    [block] = conn.query("SELECT 1").blocks()
    block.__arrow_c_array__()
    conn.ping()
    watched.await_end()
    gc.collect()
    wait_for(lambda: _arrow.sweep() or not _arrow._exports)


class OneBatch:
    def __init__(self, table):
        self.__arrow_c_array__ = table.combine_chunks().to_batches()[0].__arrow_c_array__


@pytest.mark.parametrize(
    "convert",
    [
        pyarrow.table,
        pyarrow.Table.to_reader,
        OneBatch,
        polars.DataFrame,
        lambda table: duckdb.from_arrow(table),
    ],
    ids=["table", "reader", "batch", "polars", "duckdb"],
)
def test_inserting_from_arrow(conn, db, convert):
    conn.execute("CREATE TABLE t (n UInt8, s LowCardinality(String), d Int8 DEFAULT 7) ENGINE = Memory")
    assert conn.insert("t", convert(pyarrow.table({"s": ["a", "b"], "n": [1, 2]}))) == 2
    with pytest.raises(chnative.DataError, match=r"row 1, column .n.: 256") as caught:
        conn.insert("t", convert(pyarrow.table({"n": [1, 256]})))
    assert caught.value.connection_alive
    assert conn.query("SELECT * FROM t").fetchall() == [(1, "a", 7), (2, "b", 7)]


def test_copying_between_connections(conn, db):
    conn.execute("CREATE TABLE t (n UInt64, s String, a Array(UInt64)) ENGINE = Memory")
    with chnative.connect(db.url()) as source:
        conn.insert("t", source.query(THREE_BLOCKS, arrow_lossless=True))
    assert conn.query("SELECT * FROM t ORDER BY n").fetchall() == ROWS


def test_an_endless_source_can_be_stopped(conn):
    conn.execute("CREATE TABLE t (n Int64) ENGINE = Null")
    batch = pyarrow.record_batch({"n": [1]})

    def batches():
        yield from [batch] * 3
        conn.cancel()
        while True:
            yield batch

    with pytest.raises(chnative.QueryCancelledError):
        conn.insert("t", pyarrow.RecordBatchReader.from_batches(batch.schema, batches()))


def test_a_failing_source_fails_the_insert(conn):
    conn.execute("CREATE TABLE t (n Int64) ENGINE = Null")
    batch = pyarrow.record_batch({"n": [1]})

    def batches():
        yield batch
        raise OSError("disk on fire")

    with pytest.raises(chnative.DataError, match="(?s)disk on fire.*may have been stored"):
        conn.insert("t", pyarrow.RecordBatchReader.from_batches(batch.schema, batches()))


@pytest.mark.parametrize(
    ("sql", "expected", "is_view"),
    [
        ("toInt16(number - 1)", numpy.array([-1, 0], "i2"), True),
        ("toFloat32(number)", numpy.array([0, 1], "f4"), True),
        ("toBool(number)", numpy.array([False, True]), True),
        ("toFixedString(toString(number), 2)", numpy.array([b"0", b"1"], "S2"), True),
        ("toDateTime64(number, 3)", numpy.array([0, 1000], "M8[ms]"), True),
        ("toDateTime64(number, 2)", numpy.array([0, 100], "M8[10ms]"), True),
        ("[toFloat32(number), 5]::QBit(Float32, 2)", numpy.array([[0, 5], [1, 5]], "f4"), True),
        ("toDateTime(number)", numpy.array([0, 1], "M8[s]"), False),
        ("toDate(number)", numpy.array([date(1970, 1, 1), date(1970, 1, 2)], "M8[D]"), False),
        ("toBFloat16(number)", numpy.array([0, 1], "f4"), False),
        ("[number]", numpy.fromiter([[0], [1]], object), False),
    ],
)
def test_numpy(server, sql, expected, is_view):
    with chnative.connect(server.url()) as conn:
        [block] = conn.query(f"SELECT {sql} FROM numbers(2)").blocks()
        array = block.column(0).to_numpy()
        assert numpy.shares_memory(array, numpy.asarray(block.column(0))) == is_view
        del block
        conn.execute("SELECT number + 9 FROM numbers(2)")
    assert array.flags.writeable != is_view
    numpy.testing.assert_array_equal(array, expected, strict=True)


def test_numpy_keeps_nulls(conn):
    table = conn.query("SELECT nullIf(number, 1) AS n FROM numbers(4) SETTINGS max_block_size = 2").read_all()
    assert table.to_numpy("n").tolist() == [0, None, 2, 3]
    assert numpy.asarray(table.blocks[0].column(0)).tolist() == [0, None]
    assert conn.query("SELECT toNullable(1) WHERE 0").read_all().to_numpy(0).dtype == numpy.uint8


def test_inserting_numpy_values(conn):
    conn.execute("CREATE TABLE t (n UInt8, b Bool, v Array(Float32)) ENGINE = Memory")
    conn.insert("t", {"n": numpy.arange(2), "b": numpy.array([True, False]), "v": numpy.eye(2, dtype="f4")})
    assert conn.query("SELECT * FROM t").fetchall() == [(0, True, [1, 0]), (1, False, [0, 1])]


@pytest.mark.parametrize(
    ("fill", "cause"),
    [
        (lambda feed, block: None, "neither a block nor the end"),
        (lambda feed, block: [lib.chn_feed_put(feed, block) for _ in range(2)], "answered twice"),
        (
            lambda feed, block: (lib.chn_feed_put(feed, ffi.NULL), lib.chn_feed_fail(feed, b"regret")),
            "regret",
        ),
        (None, "freed before the end"),
    ],
)
def test_a_feed_that_is_cut_short_never_passes_for_the_end(conn, fill, cause):
    [block] = conn.query("SELECT 1").blocks()
    header = ffi.cast("chn_block *", block._handle.value)
    stream, feed = ffi.new("struct ArrowArrayStream *"), ffi.new("chn_feed **")
    callback = ffi.callback("void(void *)", lambda _: fill(feed[0], header) and None)
    assert lib.chn_feed_new(header, ffi.NULL, callback, ffi.NULL, stream, feed, ffi.NULL) == lib.CHN_OK
    reader = pyarrow.RecordBatchReader._import_from_c(int(ffi.cast("uintptr_t", stream)))
    assert lib.chn_feed_is_open(feed[0])
    if fill is None:
        lib.chn_feed_free(feed[0])
        feed[0] = ffi.NULL
    with pytest.raises(OSError, match=cause):
        reader.read_all()
    assert not lib.chn_feed_is_open(feed[0])
    lib.chn_feed_free(feed[0])
