"""Compression frames and their checksums, judged by real servers in both directions."""

import random

import pytest

from support import block_rows, blocks, chn, query_rows, query_value

METHODS = ["stored", "lz4", "lz4hc", "zstd"]
# Columns that take each of the LZ4 loops: rising, nearly constant, repetitive and random bytes.
COLUMNS = "n UInt64, few Array(UInt16), url String, noise UInt64"
ROWS = """
    SELECT number AS n, arrayMap(i -> toUInt16(i), range(intHash32(n) % 4)) AS few,
        concat('https://example.com/', toString(intHash32(n) % 9999), '/item') AS url, intHash64(n) AS noise
    FROM system.numbers LIMIT 150000
"""
DIGEST = "SELECT count(), sum(cityHash64(n, few, url, noise)) FROM "


def copy_rows(reader, writer, sql, table):
    with reader.query(sql) as result, writer.insert(table, None, 0) as insert:
        for block in blocks(result):
            insert.write(block)
        insert.finish()


def test_checksums_agree_at_every_length(any_db):
    """CityHash takes other paths below 16, 144 and 272 bytes, and for each remainder after that."""
    any_db.sql("CREATE TABLE t (s String) ENGINE = Memory")
    noise = random.Random(1).randbytes(420).hex()
    sizes = range(420)
    sql = f"SELECT substring(unhex('{noise}'), 1, number) AS s FROM numbers({len(sizes)})"
    with (
        chn.connect(any_db.url(compression="lz4", max_block_size=1)) as reader,
        chn.connect(any_db.url(compression="stored")) as writer,
    ):
        copy_rows(reader, writer, sql, "t")
    stored = any_db.sql("SELECT lower(hex(s)) FROM t ORDER BY length(s)").split("\n")
    assert stored == [noise[: 2 * size] for size in sizes]


@pytest.mark.parametrize(
    ("method", "threads"), [*((method, 0) for method in METHODS), ("lz4", 2), ("zstd", 2)]
)
def test_rows_survive_both_ways(any_db, method, threads):
    any_db.sql(f"CREATE TABLE t ({COLUMNS}) ENGINE = Memory")
    url = any_db.url(compression=method, compression_threads=threads)
    with chn.connect(url) as reader, chn.connect(url) as writer:
        copy_rows(reader, writer, ROWS, "t")
    assert any_db.sql(DIGEST + "t") == any_db.sql(f"{DIGEST} ({ROWS})")


@pytest.mark.parametrize("method", ["none", "lz4", "lz4hc", "zstd"])
def test_the_server_chooses_how_to_answer(server, method):
    with chn.connect(server.url(compression="lz4", network_compression_method=method)) as conn:
        assert query_rows(conn, "SELECT number FROM numbers(3000)") == [(n,) for n in range(3000)]
        assert query_value(conn, "SELECT lower(getSetting('network_compression_method'))") == method


@pytest.mark.parametrize("compression", ["none", "lz4"])
@pytest.mark.parametrize("revision", [54460, 54492])
def test_profile_events_are_passed_over_only_when_unwanted(server, compression, revision):
    with chn.connect(server.url(compression=compression, max_revision=revision)) as conn:
        for number in range(3):
            assert query_value(conn, f"SELECT {number}") == number
            with conn.query("SELECT 1") as result:
                _, events = result.next(chn.EVENT_PROFILE_EVENTS)
                assert "SelectedRows" in {name for *_, name, _ in block_rows(events)}
                assert list(blocks(result)) == []
