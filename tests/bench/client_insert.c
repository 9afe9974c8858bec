/* The inserts: every block is built anew from the prepared arrays, whole or row by row. */
#include "client.h"

#include <err.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>

struct array {
    void *data;
    size_t count, width;
};

struct strings {
    struct array offsets, bytes;
};

static struct array ids, times, country_keys, nulls, scores, tag_offsets, tags, attr_offsets;
static struct strings countries, urls, keys, values;

static struct array load(const char *name, size_t width) {
    char path[4096];
    snprintf(path, sizeof path, "%s/%s", job_text("BENCH_ARRAYS"), name);
    struct stat facts;
    FILE *file = fopen(path, "rb");
    if (!file || stat(path, &facts)) err(1, "%s", path);
    struct array array = {malloc((size_t)facts.st_size), (size_t)facts.st_size / width, width};
    if (!array.data || fread(array.data, width, array.count, file) != array.count) err(1, "%s", path);
    fclose(file);
    return array;
}

static void load_arrays(void) {
    ids = load("id", 8);
    times = load("time", 4);
    country_keys = load("country.keys", 1);
    countries = (struct strings){load("country.offsets", 8), load("country.bytes", 1)};
    urls = (struct strings){load("url.offsets", 8), load("url.bytes", 1)};
    nulls = load("score.nulls", 1);
    scores = load("score.values", 8);
    tag_offsets = load("tags.offsets", 8);
    tags = load("tags.values", 4);
    attr_offsets = load("attrs.offsets", 8);
    keys = (struct strings){load("keys.offsets", 8), load("keys.bytes", 1)};
    values = (struct strings){load("values.offsets", 8), load("values.bytes", 1)};
}

static void keep(void *context) {
    (void)context;
}

/* These two return the slot's first child. */
static chn_slot *lend_values(chn_slot *slot, struct array array) {
    check(chn_slot_set_values(slot, array.data, array.count, array.width, keep, NULL, &error));
    return chn_slot_child(slot, 0);
}

static chn_slot *lend_offsets(chn_slot *slot, struct array offsets) {
    check(chn_slot_set_offsets(slot, offsets.data, offsets.count - 1, keep, NULL, &error));
    return chn_slot_child(slot, 0);
}

static void lend_strings(chn_slot *slot, struct strings strings) {
    lend_offsets(slot, strings.offsets);
    lend_values(slot, strings.bytes);
}

static void fill_from_arrays(chn_builder *builder) {
    lend_values(chn_builder_slot(builder, 0), ids);
    lend_values(chn_builder_slot(builder, 1), times);
    lend_strings(lend_values(chn_builder_slot(builder, 2), country_keys), countries);
    lend_strings(chn_builder_slot(builder, 3), urls);
    lend_values(lend_values(chn_builder_slot(builder, 4), nulls), scores);
    lend_values(lend_offsets(chn_builder_slot(builder, 5), tag_offsets), tags);
    chn_slot *pairs = lend_offsets(chn_builder_slot(builder, 6), attr_offsets);
    lend_strings(chn_slot_child(pairs, 0), keys);
    lend_strings(chn_slot_child(pairs, 1), values);
}

static uint64_t offset(const struct array *offsets, size_t row) {
    return ((const uint64_t *)offsets->data)[row];
}

static void put_string(chn_builder *builder, const struct strings *strings, size_t row) {
    uint64_t start = offset(&strings->offsets, row), end = offset(&strings->offsets, row + 1);
    check(chn_builder_put_text(builder, (const char *)strings->bytes.data + start, end - start, &error));
}

static void fill_by_rows(chn_builder *builder) {
    for (size_t row = 0; row < ids.count; row++) {
        check(chn_builder_put_uint(builder, ((const uint64_t *)ids.data)[row], &error));
        check(chn_builder_put_uint(builder, ((const uint32_t *)times.data)[row], &error));
        put_string(builder, &countries, ((const uint8_t *)country_keys.data)[row]);
        put_string(builder, &urls, row);
        if (((const uint8_t *)nulls.data)[row])
            check(chn_builder_put_null(builder, &error));
        else
            check(chn_builder_put_double(builder, ((const double *)scores.data)[row], &error));

        check(chn_builder_open(builder, &error));
        for (size_t i = offset(&tag_offsets, row); i < offset(&tag_offsets, row + 1); i++)
            check(chn_builder_put_uint(builder, ((const uint32_t *)tags.data)[i], &error));
        check(chn_builder_close(builder, &error));

        check(chn_builder_open(builder, &error));
        for (size_t i = offset(&attr_offsets, row); i < offset(&attr_offsets, row + 1); i++) {
            put_string(builder, &keys, i);
            put_string(builder, &values, i);
        }
        check(chn_builder_close(builder, &error));
        check(chn_builder_end_row(builder, &error));
    }
}

static uint64_t insert_blocks(chn_conn *conn, void (*fill)(chn_builder *)) {
    chn_insert *insert = NULL;
    chn_block *block = NULL;
    chn_builder *builder = NULL;
    uint64_t rows = 0;
    load_arrays();
    check(chn_conn_insert(conn, "sink", NULL, 0, &insert, &error));
    check(chn_result_header(chn_insert_result(insert), &block, &error));
    check(chn_builder_new(block, &builder, &error));
    chn_block_free(block);
    for (size_t left = job_number("BENCH_COUNT"); left; left--) {
        fill(builder);
        check(chn_builder_finish(builder, &block, &error));
        check(chn_insert_write(insert, block, &error));
        rows += chn_block_rows(block);
        chn_block_free(block);
    }
    check(chn_insert_finish(insert, &error));
    chn_builder_free(builder);
    chn_insert_free(insert);
    return rows;
}

uint64_t insert_arrays(chn_conn *conn) {
    return insert_blocks(conn, fill_from_arrays);
}
uint64_t insert_rows(chn_conn *conn) {
    return insert_blocks(conn, fill_by_rows);
}
