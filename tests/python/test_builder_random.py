"""Random nested types and values, built through the C API and confirmed by a server.

CHN_TEST_SEEDS=FIRST:END tries other seeds.
"""

import os
import random

import pytest

from support import ChnError, chn
from support.arrow import export_batch, import_batch
from support.random_types import Json, contains, random_type

SEEDS = range(*map(int, os.environ.get("CHN_TEST_SEEDS", "0:20").split(":")))
ROWS = 12
SETTINGS = {
    "allow_suspicious_low_cardinality_types": 1,
    "allow_suspicious_variant_types": 1,
    "enable_nullable_tuple_type": 1,
}


def from_rows(builder, types, rows, rng):
    for row in rows:
        # A row that is taken back, cancelled or failed, must leave no trace.
        if rng.random() < 0.4:
            for type_ in types[: rng.randint(1, len(types))]:
                type_.put(builder, type_.draw(rng), rng)
            if rng.random() < 0.5:
                builder.cancel_row()
            else:
                with pytest.raises(ChnError, match="nothing is open"):
                    builder.close()
        for type_, value in zip(types, row, strict=True):
            type_.put(builder, value, rng)
        builder.end_row()
    return builder.finish()


def from_buffers(builder, types, rows, rng):
    for i, type_ in enumerate(types):
        type_.fill(builder.slot(i), [row[i] for row in rows], rng)
    return builder.finish()


def through_arrow(builder, types, rows, rng):
    block = from_rows(builder, types, rows, rng)
    variant = rng.choice(["sparse_union", "dense_union", "struct"])
    batch = export_batch(block, arrow_lossless=True, arrow_variant=variant)
    batch.validate(full=True)
    return [import_batch(block, part) for part in (batch.slice(0, 5), batch.slice(5))]


@pytest.mark.parametrize("seed", SEEDS)
def test_the_server_reads_what_was_built(modern_db, seed):
    db, rng = modern_db, random.Random(f"{seed} {modern_db.engine}")
    types = [random_type(rng, depth) for depth in (0, 1, 2, 3, 4)]
    columns = ", ".join(f"c{i} {type_.name}" for i, type_ in enumerate(types))
    for table in ("built", "expected"):
        db.sql(f"CREATE TABLE {table} ({columns}) ENGINE = Memory", **SETTINGS)

    def draw_rows():
        drawn = [[type_.draw(rng) for type_ in types] for _ in range(ROWS)]
        encoded.extend(type_.encode(value) for row in drawn for type_, value in zip(types, row, strict=True))
        return drawn

    encoded = []
    url = db.url(compression=rng.choice(["none", "lz4"]), write_flattened=rng.random() < 0.2)
    with chn.connect(url) as conn, conn.insert("built", None, 0) as insert:
        builder = chn.builder_new(insert.result().header())
        for build in (from_rows, from_buffers, from_rows):
            insert.write(build(builder, types, draw_rows(), rng))
        for block in through_arrow(builder, types, draw_rows(), rng):
            insert.write(block)
        insert.finish()
    db.http("INSERT INTO expected FORMAT RowBinary", b"".join(encoded), **SETTINGS)

    assert db.sql("SELECT count() FROM built") == str(4 * ROWS)
    for i, type_ in enumerate(types):
        # RowBinary shows the types within a Dynamic too, but has a JSON's paths in no fixed order.
        form = "TabSeparated" if contains(type_, Json) else "RowBinary"
        built, expected = (
            db.http(f"SELECT c{i} FROM {table} FORMAT {form}", max_threads=1)
            for table in ("built", "expected")
        )
        assert built == expected, type_.name
