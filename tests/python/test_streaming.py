"""What a steady stream costs: no more memory and no more page faults, however long it runs."""

import pytest

pytestmark = pytest.mark.unsanitized

# Prints the peak KiB and the page faults at the start, after a tenth of the rows and at the end, and then the
# bytes of the largest block. With a table as its last argument, it inserts what it reads.
METER = r"""
#include <chnative/chnative.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/resource.h>

static chn_error *error;

static chn_status check(chn_status status) {
    if (status >= 0) return status;
    fputs(chn_error_message(error), stderr);
    exit(1);
}

static void report(void) {
    char line[256];
    long peak = 0;
    FILE *status = fopen("/proc/self/status", "r");
    while (fgets(line, sizeof line, status)) sscanf(line, "VmHWM: %ld", &peak);
    fclose(status);
    struct rusage usage;
    getrusage(RUSAGE_SELF, &usage);
    printf("%ld %ld\n", peak, usage.ru_minflt);
}

int main(int argc, char **argv) {
    chn_conn *reader, *writer;
    chn_result *result;
    chn_insert *insert = NULL;
    chn_block *block;
    size_t rows = 0, tenth = strtoul(argv[3], NULL, 10) / 10, largest = 0;
    check(chn_connect(argv[1], &reader, &error));
    check(chn_connect(argv[1], &writer, &error));
    if (argc > 4) check(chn_conn_insert(writer, argv[4], NULL, 0, &insert, &error));
    report();
    check(chn_conn_query(reader, argv[2], &result, &error));
    while (check(chn_result_next_block(result, &block, &error)) == CHN_OK) {
        if (rows <= tenth && rows + chn_block_rows(block) > tenth) report();
        rows += chn_block_rows(block);
        if (chn_block_bytes(block) > largest) largest = chn_block_bytes(block);
        if (insert) check(chn_insert_write(insert, block, &error));
        chn_block_free(block);
    }
    report();
    if (insert) check(chn_insert_finish(insert, &error));
    printf("%zu\n", largest);
    return 0;
}
"""
ROWS = 3_000_000
SQL = f"SELECT number AS n, toString(intHash32(n)) AS s, range(n % 4) AS a FROM numbers({ROWS})"


@pytest.fixture(scope="module")
def meter(compile_c):
    return compile_c(METER)


@pytest.mark.parametrize("revision", [54460, 54492])
@pytest.mark.parametrize("compression", ["none", "lz4"])
@pytest.mark.parametrize("inserts", [False, True])
def test_ten_times_the_rows_take_no_more_memory(meter, db, inserts, compression, revision):
    db.sql("CREATE TABLE sink (n UInt64, s String, a Array(UInt8)) ENGINE = Null")
    url = db.url(compression=compression, max_revision=revision, max_threads=1, max_block_size=50_000)
    *marks, largest_block = meter(url, SQL, str(ROWS), *["sink"] * inserts, text=True).stdout.splitlines()
    (base, _), (_, early_faults), (peak, faults) = (map(int, mark.split()) for mark in marks)
    connections = 1 + inserts
    assert (peak - base) * 1024 <= 2 * int(largest_block) + connections * 4_000_000
    # A buffer may still grow once. Without reuse, the rest of the rows would take over 20,000 faults.
    assert faults - early_faults < 1000
