"""Threads, random cancels and server restarts. `tools/dev release soak` runs it for longer."""

import os
import subprocess
from collections import defaultdict
from pathlib import Path

import pytest

from servers import Server

SECONDS = int(os.environ.get("CHN_SOAK_SECONDS", "10"))
POOL_SIZE = 4


@pytest.mark.slow
@pytest.mark.timeout(SECONDS + 600)
@pytest.mark.parametrize("scheme", ["url", "http_url"])
def test_acknowledged_rows_are_there_once_and_nothing_grows(compile_c, scheme, tmp_path):
    program = compile_c(Path(__file__).parent / "programs" / "soak.cpp", "-std=c++20", "-pthread")
    with Server() as server, (tmp_path / "report").open("w") as report:
        server.sql("CREATE TABLE t (batch UInt64, n UInt64) ENGINE = MergeTree ORDER BY (batch, n)")
        url = getattr(server, scheme)(compression="lz4", pool_size=POOL_SIZE, async_insert=0)
        restarts = 0
        with program.start(url, str(SECONDS), stdout=report) as soak:
            while soak.poll() is None:
                try:
                    soak.wait(timeout=2 + SECONDS / 60)
                except subprocess.TimeoutExpired:
                    server.restart()
                    restarts += 1
        assert soak.returncode == 0
        found = server.sql("SELECT batch, count(), uniqExact(n) FROM t GROUP BY batch")
    counts = {batch: rest for batch, *rest in (map(int, line.split()) for line in found.splitlines())}
    lines = defaultdict(list)
    for kind, first, second in map(str.split, (tmp_path / "report").read_text().splitlines()):
        lines[kind].append((int(first), int(second)))
    heap, descriptors = zip(*lines["round"], strict=True)
    print({kind: len(each) for kind, each in lines.items()}, f"{restarts=} {max(descriptors)=}")
    third = len(heap) // 3
    print(f"most heap: {max(heap[:third])} in the first third, {max(heap[-third:])} in the last")

    assert min(restarts, len(lines["stored"]), len(lines["cancelled"]), len(lines["interrupted"])) > 0
    assert [batch for batch, rows in lines["stored"] if counts.get(batch) != [rows, rows]] == []
    assert [batch for batch, _ in lines["absent"] if batch in counts] == []
    assert [batch for batch, (rows, distinct) in counts.items() if rows != distinct] == []
    # Between rounds, only the pool's idle connections hold anything. Three standard descriptors, libuv's
    # pipe and the listing's own come on top.
    assert max(descriptors) <= POOL_SIZE + 6
    assert max(heap[-third:]) <= max(heap[:third]) + (512 << 10)
