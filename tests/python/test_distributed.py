"""Being the initiator of a distributed read, and being the client of a real cluster."""

import threading
import uuid

import pytest

from servers import Server, cluster
from support import ChnError, block_rows, chn, query_rows, query_value
from support.client import eventually, fails, uint64_block
from support.exchanges import make_query, records, run, text_block

pytestmark = pytest.mark.server  # some of these start their own

RANGE_COLUMNS = {
    "partition_id": "String",
    **dict.fromkeys(["min_block", "max_block", "level", "mutation", "legacy_max_level"], "Int64"),
    "projection": "String",
    **dict.fromkeys(["rows", "min_marks_per_task", "end", "begin"], "Int64"),
}


def as_initiator(conn, query, answer):
    """The rows of a query whose tasks get `answer(kind, records)`, and the order in which it reads."""
    rows = []
    with conn.start_query(query, None) as result:
        while (event := result.next(chn.EVENT_DATA | chn.EVENT_TASK))[0]:
            if event[0] == chn.EVENT_DATA:
                rows += block_rows(event[1])
            else:
                result.answer(answer(result.number(chn.RESULT_TASK), records(event[1])))
        return rows, result.number(chn.RESULT_TASK_ORDER)


def replica_query(sql):
    settings = {
        "allow_experimental_parallel_reading_from_replicas": 1,
        "max_parallel_replicas": 2,
        "cluster_for_parallel_replicas": "replicas",
        "parallel_replicas_for_non_replicated_merge_tree": 1,
        "max_threads": 1,
        "enable_analyzer": 1,
    }
    options = {"collaborate_with_initiator": 1, "replica_count": 2, "replica_number": 1}
    return make_query(sql, settings, query_kind="secondary", stage="with_mergeable_state", **options)


@pytest.fixture
def marks(modern_db):
    modern_db.sql("CREATE TABLE t (n UInt64) ENGINE = MergeTree ORDER BY n SETTINGS index_granularity = 10")
    modern_db.sql("INSERT INTO t SELECT number FROM numbers(100)")
    return modern_db


@pytest.mark.parametrize("revision", [54470, 54488, 54495])
@pytest.mark.parametrize(("clause", "order"), [("", 0), ("ORDER BY n", 1)])
def test_a_replica_reads_the_marks_that_it_is_given(marks, revision, clause, order):
    announced, ranges = [], [(2, 3), (7, 9)]

    def answer(kind, parts):
        if kind == chn.TASK_PARTS:
            announced.extend(parts)
            return text_block(RANGE_COLUMNS, [[part[name] for name in RANGE_COLUMNS] for part in parts])
        assert kind == chn.TASK_RANGES
        if not ranges:
            return None
        given = announced[0] | dict(zip(["begin", "end"], ranges.pop(0), strict=True))
        return text_block(RANGE_COLUMNS, [[given[name] for name in RANGE_COLUMNS]])

    conn = chn.connect(marks.url(max_revision=revision))
    rows, read_order = as_initiator(conn, replica_query(f"SELECT n FROM t {clause}"), answer)
    assert [(part["partition_id"], part["begin"], part["end"]) for part in announced] == [("all", 0, 10)]
    assert (sorted(row[0] for row in rows), read_order) == ([*range(20, 30), *range(70, 90)], order)


def test_a_task_that_nobody_answers_fails_the_query(marks):
    conn = chn.connect(marks.url())
    with fails(chn.ERR_MISUSE, "chn_result_answer", alive=True):
        run(conn, replica_query("SELECT n FROM t"))
    with conn.query("SELECT 1") as result, fails(chn.ERR_MISUSE, "not asked"):
        result.answer(None)
    assert query_value(conn, "SELECT 2") == 2


def test_a_worker_reads_the_files_that_it_is_given(modern_server, tmp_path):
    for name in "abc":
        (tmp_path / f"{name}.csv").write_text(f"{name}\n")
    paths = [tmp_path / "c.csv", tmp_path / "a.csv"]

    def answer(kind, _):
        assert kind == chn.TASK_FILE
        return text_block({"path": "String"}, [[paths.pop()]]) if paths else None

    sql = f"SELECT * FROM fileCluster('shards', '{tmp_path}/*.csv', 'CSV', 's String')"
    query = make_query(sql, {"max_threads": 1}, query_kind="secondary", collaborate_with_initiator=1)
    rows, _ = as_initiator(chn.connect(modern_server.url()), query, answer)
    assert sorted(rows) == [("a",), ("c",)]


def test_a_query_plan_is_refused_by_name():
    with fails(chn.ERR_OPTION, "planner"):
        make_query("SELECT 1", stage="query_plan")


@pytest.fixture(scope="module")
def members():
    with cluster(2) as servers:
        for server in servers:
            server.sql("""CREATE TABLE part (n UInt64) ENGINE = MergeTree ORDER BY n
                          SETTINGS non_replicated_deduplication_window = 10000""")
            server.sql("CREATE TABLE whole AS part ENGINE = Distributed(shards, default, part, n)")
        yield servers


def pool_of(servers: list[Server], **options):
    url = servers[0].url(alt_hosts=f"127.0.0.1:{servers[1].tcp_port}", **options)
    return chn.pool_new(chn.options_new(url))


def insert_numbers(conn, table, numbers, **options):
    with conn.start_insert(make_query(f"INSERT INTO {table}", **options), None) as insert:
        insert.write(uint64_block(n=numbers))
        insert.finish()


def numbers_on(server):
    return [int(n) for n in server.sql("SELECT n FROM part ORDER BY n").split()]


@pytest.mark.unsanitized
def test_inserts_split_between_shards_and_reads_merge(members):
    pool = pool_of(members, host_order="round_robin", distributed_foreground_insert=1, compression="lz4")
    with pool.acquire() as first, pool.acquire() as second:
        insert_numbers(first, "whole", range(500))
        insert_numbers(second, "whole", range(500, 1000))
        assert first.server_text(chn.SERVER_ADDRESS) != second.server_text(chn.SERVER_ADDRESS)
        assert [numbers_on(server) for server in members] == [[*range(0, 1000, 2)], [*range(1, 1000, 2)]]
        for conn in (first, second):
            assert query_rows(conn, "SELECT n FROM whole ORDER BY n") == [(n,) for n in range(1000)]
            assert query_rows(conn, "SELECT uniqExact(n % 10), sum(n) FROM whole") == [(10, 499_500)]


@pytest.mark.unsanitized
def test_a_pool_fails_over_with_no_acknowledged_row_lost_or_doubled(members):
    for server in members:
        server.sql("TRUNCATE TABLE part")
    pool = pool_of(members, async_insert=0)
    acknowledged, unknown, failures, stop = [], [], [], threading.Event()

    def write(first):
        for batch in range(first, 10**9, 40):
            numbers = range(batch, batch + 10)
            while not stop.is_set():
                try:
                    with pool.acquire() as conn:
                        insert_numbers(conn, "part", numbers, deduplication_token=uuid.uuid4())
                    acknowledged.extend(numbers)
                    break
                except ChnError as error:
                    failures.append(error)
                    # Another server could not tell that this one has the rows.
                    if not error.retry_safe:
                        unknown.extend(numbers)
                        break
            if stop.is_set():
                return

    writers = [threading.Thread(target=write, args=(first,)) for first in (0, 10, 20, 30)]
    for writer in writers:
        writer.start()
    try:
        eventually(lambda: len(acknowledged) >= 200)
        members[0].kill()
        before = len(acknowledged)
        eventually(lambda: len(acknowledged) >= before + 200)
    finally:
        stop.set()
        for writer in writers:
            writer.join()
    with pool.acquire() as conn, fails(chn.ERR_SERVER):
        query_rows(conn, "SELECT count() FROM whole")

    members[0].start()
    with pool.acquire() as conn:
        stored = [n for (n,) in query_rows(conn, "SELECT n FROM whole")]
    assert all(map(numbers_on, members)) and all(error.transient for error in failures)
    assert len(stored) == len(set(stored))
    assert set(acknowledged) <= set(stored) <= {*acknowledged, *unknown}
