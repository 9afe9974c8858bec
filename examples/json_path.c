/* Reads the path a.b of a JSON column, whether it is typed, dynamic or in the shared data. */
#include <chnative/chnative.h>
#include <inttypes.h>
#include <stdio.h>

static void print_path(const chn_column *json, size_t row, chn_error **error) {
    const chn_column *holder = NULL;
    size_t at = 0;
    const void *values = NULL;
    if (chn_column_locate(json, row, "a.b", CHN_CSTR, &holder, &at, error) != CHN_OK) return;

    if (holder == NULL) {
        puts("absent");
    } else if (chn_type_kind(chn_column_type(holder)) != CHN_KIND_INT64) {
        printf("a value of type %s\n", chn_type_text(chn_column_type(holder), CHN_TYPE_NAME, NULL));
    } else if (chn_column_values(holder, sizeof(int64_t), &values, error) == CHN_OK) {
        printf("%" PRId64 "\n", ((const int64_t *)values)[at]);
    }
}

int main(int argc, char **argv) {
    if (argc != 2) return 2; /* a URL */
    const char *sql = "SELECT arrayJoin(['{\"a\":{\"b\":42}}', '{\"a\":{\"b\":\"x\"}}', '{}'])::JSON AS json";
    chn_error *error = NULL;
    chn_conn *conn = NULL;
    chn_result *result = NULL;
    chn_block *block = NULL;

    if (chn_connect(argv[1], &conn, &error) == CHN_OK &&
        chn_conn_query(conn, sql, &result, &error) == CHN_OK) {
        while (!error && chn_result_next_block(result, &block, &error) == CHN_OK) {
            for (size_t row = 0; !error && row < chn_block_rows(block); row++)
                print_path(chn_block_column(block, 0), row, &error);
            chn_block_free(block);
        }
    }
    int failed = error != NULL;
    if (failed) fprintf(stderr, "%s\n", chn_error_message(error));
    chn_error_free(error);
    chn_result_free(result);
    chn_conn_free(conn);
    return failed;
}
