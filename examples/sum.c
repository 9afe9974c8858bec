#include <chnative/chnative.h>
#include <inttypes.h>
#include <stdio.h>

int main(int argc, char **argv) {
    if (argc != 3) return 2; /* a URL, and a query whose first column is UInt64 */
    chn_error *error = NULL;
    chn_conn *conn = NULL;
    chn_result *result = NULL;
    chn_block *block = NULL;
    uint64_t sum = 0;

    if (chn_connect(argv[1], &conn, &error) == CHN_OK &&
        chn_conn_query(conn, argv[2], &result, &error) == CHN_OK) {
        while (!error && chn_result_next_block(result, &block, &error) == CHN_OK) { /* then CHN_DONE */
            const void *data = NULL;
            if (chn_column_values(chn_block_column(block, 0), sizeof(uint64_t), &data, &error) == CHN_OK) {
                const uint64_t *values = data;
                for (size_t i = 0, rows = chn_block_rows(block); i < rows; i++) sum += values[i];
            }
            chn_block_free(block);
        }
    }
    int failed = error != NULL;
    if (failed) fprintf(stderr, "%s\n", chn_error_message(error));
    else printf("%" PRIu64 "\n", sum);
    chn_error_free(error);
    chn_result_free(result);
    chn_conn_free(conn);
    return failed;
}
