"""Memory follows the values that there are, and not the rows, types and paths that they are spread over."""

import subprocess
import sys

import pytest

from support import chn, query_rows
from support.client import new_query

PEAK_OF_CAT = """
import os, subprocess, sys
reader = subprocess.Popen(sys.argv[1:], stdout=subprocess.PIPE)
assert len(reader.stdout.read(100)) == 100
print(*[line.split()[1] for line in open(f"/proc/{reader.pid}/status") if line.startswith("VmHWM")])
reader.kill()
"""


def varuint(number):
    return bytes([number & 127 | 128]) + varuint(number >> 7) if number > 127 else bytes([number])


@pytest.mark.unsanitized
@pytest.mark.parametrize("type_", [b"\x06UInt64", b"\x06String"])
def test_the_defaults_of_a_sparse_column_take_no_memory(chnative, tmp_path, type_):
    rows, block_info, sparse, last_gap = 2**28, b"\x00", b"\x01\x01", 2**62
    file = tmp_path / "sparse.native"
    file.write_bytes(
        block_info + b"\x01" + varuint(rows) + b"\x01c" + type_ + sparse + varuint(last_gap | rows)
    )
    command = [sys.executable, "-c", PEAK_OF_CAT, chnative.path, "cat", file, "--revision=54465"]
    assert int(subprocess.check_output(command, env=chnative.env)) < 100_000


@pytest.mark.parametrize("flattened", [0, 1])
def test_a_new_json_path_in_every_row(db, flattened):
    db.sql("CREATE TABLE t (j JSON(max_dynamic_paths = 200)) ENGINE = Memory")
    with chn.connect(db.url(write_flattened=flattened)) as conn:
        insert = conn.start_insert(new_query("INSERT INTO t VALUES"), None)
        builder = chn.builder_new(insert.result().header())
        for number in range(500):
            builder.open()
            for path in {f"p{number}", "p0", f"p{number // 2}"}:
                builder.path(path)
                builder.put_int(number)
            builder.close()
            builder.end_row()
        block = builder.finish()
        assert block.bytes() < 1000 * block.rows()
        insert.write(block)
        insert.finish()
        sql = "SELECT sum(length(JSONAllPaths(j))), sum(j.p0.:Int64), sum(j.p249.:Int64) FROM t"
        assert query_rows(conn, sql) == [(1497, sum(range(500)), 249 + 498 + 499)]
