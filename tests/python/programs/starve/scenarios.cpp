#include "scenarios.hpp"

#include "heap.hpp"

#include <cstring>

namespace {

using Begin = const std::function<void()> &;

// Two blocks with every layout.
constexpr const char *source_sql = R"(
    SELECT number AS n, repeat('long text ', n) AS text, if(n % 2, NULL, n) AS maybe, map('k', [n]) AS pairs,
           toLowCardinality(toString(n % 2)) AS word, n::Dynamic AS any, toString(n)::Variant(String, UInt8) AS either,
           concat('{"a":', toString(n), ',"b":{"c":"x"}}')::JSON(max_dynamic_paths = 1) AS doc
    FROM numbers(4) SETTINGS max_block_size = 2, max_threads = 1)";
constexpr const char *table_sql = R"(
    CREATE TEMPORARY TABLE t (n UInt64, tags Array(LowCardinality(String)), any Dynamic, doc JSON) ENGINE = Memory)";

template <class T, void (*release)(T *)>
struct Held {
    Held() = default;
    Held(const Held &) = delete;
    ~Held() { release(handle); }
    operator T *() const { return handle; }
    T **operator&() { return &handle; }
    T *handle = nullptr;
};
#define HELD(kind) Held<chn_##kind, chn_##kind##_free>

template <class Struct>
struct Released : Struct {
    Released() : Struct{} {}
    Released(const Released &) = delete;
    ~Released() {
        if (this->release != nullptr) this->release(this);
    }
};

template <class Call>
chn_status try_once(const Call &call) {
    HELD(error) error;
    const chn_status status = call(&error);
    if (status >= 0) return status;
    if (chn_error_status(error) != status) fault("the error is not the status's", chn_status_name(status));
    if (strstr(chn_error_message(error), "out of memory") == nullptr)
        fault("wrong cause", chn_error_message(error));
    return status;
}

template <class Call>
chn_status once(const Call &call) {
    const chn_status status = try_once(call);
    if (status < 0) throw GaveUp();
    return status;
}

// Repeats a call that fails. If the job then comes to its end, nothing may have been lost or doubled.
template <class Call>
chn_status twice(const Call &call) {
    chn_status status = try_once(call);
    if (status < 0) status = call(nullptr);
    if (status < 0) throw GaveUp();
    return status;
}
#define ONCE(function, ...) once([&](chn_error **error) { return function(__VA_ARGS__, error); })
#define TWICE(function, ...) twice([&](chn_error **error) { return function(__VA_ARGS__, error); })

uint64_t mix(uint64_t sum, const chn_block *block) {
    HELD(formatter) formatter;
    const char *text = nullptr;
    size_t size = 0;
    TWICE(chn_formatter_new, CHN_TEXT_TSV, nullptr, nullptr, &formatter);
    TWICE(chn_formatter_rows, formatter, block, 0, chn_block_rows(block), &text, &size);
    for (size_t i = 0; i < size; i++) sum = sum * 31 + static_cast<uint8_t>(text[i]);
    return sum;
}

template <class Source>
uint64_t read_blocks(chn_status (*next)(Source *, chn_block **, chn_error **), Source *source) {
    for (uint64_t sum = 0;;) {
        HELD(block) block;
        if (TWICE(next, source, &block) == CHN_DONE) return sum;
        sum = mix(sum, block);
    }
}

uint64_t read_query(chn_conn *conn, const char *sql) {
    HELD(result) result;
    TWICE(chn_conn_query, conn, sql, &result);
    return read_blocks(chn_result_next_block, result.handle);
}

uint64_t connect(const char *url, Begin begin) {
    begin();
    HELD(conn) conn;
    TWICE(chn_connect, url, &conn);
    TWICE(chn_conn_ping, conn, nullptr);
    return chn_conn_server_number(conn, CHN_SERVER_VERSION_MAJOR);
}

uint64_t query(const char *url, Begin begin) {
    HELD(conn) conn;
    ONCE(chn_connect, url, &conn);
    begin();
    return read_query(conn, source_sql);
}

uint64_t server_error(const char *url, Begin begin) {
    HELD(conn) conn;
    HELD(error) error;
    ONCE(chn_connect, url, &conn);
    begin();
    if (chn_conn_execute(conn, "SELECT throwIf(1)", &error) == CHN_ERR_NO_MEMORY) throw GaveUp();
    return static_cast<uint64_t>(chn_error_exception_code(error, 0));
}

uint64_t pool_and_loop(const char *url, Begin begin) {
    begin();
    HELD(options) options;
    HELD(pool) pool;
    HELD(loop) loop;
    HELD(query) query;
    TWICE(chn_options_new, url, &options);
    TWICE(chn_pool_new, options, &pool);
    TWICE(chn_loop_new, &loop);
    TWICE(chn_query_new, "SELECT {text:String}", CHN_CSTR, &query);
    TWICE(chn_query_set_param, query, "text", CHN_PARAM_STRING, "longer than a small string", CHN_CSTR);
    uint64_t sum = 0;
    for (int turn = 0; turn < 2; turn++) {
        HELD(conn) conn;
        HELD(cancel) cancel;
        HELD(result) result;
        TWICE(chn_pool_acquire, pool, &conn);
        TWICE(chn_cancel_new, &cancel);
        chn_conn_set_wait(conn, 0);
        ONCE(chn_conn_start_query, conn, query, cancel, &result);
        for (chn_status status = CHN_OK; status != CHN_DONE;) {
            HELD(block) block;
            void *tag = nullptr;
            status = TWICE(chn_result_next_block, result, &block);
            if (status == CHN_OK) sum = mix(sum, block);
            if (status != CHN_AGAIN) continue;
            TWICE(chn_loop_watch, loop, conn, nullptr);
            if (TWICE(chn_loop_next, loop, 60000, &tag) != CHN_OK) fault("the loop", "lost its watch");
        }
    }
    if (chn_pool_number(pool, CHN_POOL_IN_USE) != 0) fault("the pool", "has lost a place");
    return sum;
}

// A failure takes the whole row back.
chn_status put_row(chn_builder *rows, uint64_t n, chn_error **error) {
    chn_status status = chn_builder_put_uint(rows, n, error);
    if (status == CHN_OK) status = chn_builder_open(rows, error);
    if (status == CHN_OK) status = chn_builder_put_text(rows, n % 2 ? "odd" : "even", CHN_CSTR, error);
    if (status == CHN_OK) status = chn_builder_close(rows, error);
    if (status == CHN_OK) status = chn_builder_choose(rows, n % 2 ? "UInt8" : "Date", CHN_CSTR, error);
    if (status == CHN_OK) status = chn_builder_put_uint(rows, n, error);
    if (status == CHN_OK) status = chn_builder_open(rows, error);
    if (status == CHN_OK) status = chn_builder_path(rows, n % 2 ? "a.b" : "c", CHN_CSTR, error);
    if (status == CHN_OK) status = chn_builder_put_text(rows, "value", CHN_CSTR, error);
    if (status == CHN_OK) status = chn_builder_close(rows, error);
    return status == CHN_OK ? chn_builder_end_row(rows, error) : status;
}

uint64_t stored_rows(chn_conn *conn) {
    heap::stop_failing();
    return read_query(conn, "SELECT * FROM t ORDER BY n");
}

uint64_t insert(const char *url, Begin begin) {
    HELD(conn) conn;
    HELD(insert) insert;
    HELD(block) header;
    HELD(builder) rows;
    ONCE(chn_connect, url, &conn);
    ONCE(chn_conn_execute, conn, table_sql);
    begin();
    TWICE(chn_conn_insert, conn, "t", nullptr, 0, &insert);
    TWICE(chn_result_header, chn_insert_result(insert), &header);
    TWICE(chn_builder_new, header, &rows);
    for (uint64_t n = 0; n < 4; n++) {
        TWICE(put_row, rows, n);
        if (n % 2 == 0) continue;
        HELD(block) block;
        ONCE(chn_builder_finish, rows, &block);
        TWICE(chn_insert_write, insert, block);
    }
    once([&](chn_error **error) { return chn_insert_finish(insert, error); });
    return stored_rows(conn);
}

void check_stream(ArrowArrayStream &stream, int code) {
    if (code == 0) return;
    const char *message = stream.get_last_error(&stream);
    if (strstr(message, "out of memory") == nullptr) fault("wrong cause in a stream", message);
    throw GaveUp();
}

uint64_t arrow_export(const char *url, Begin begin) {
    HELD(conn) conn;
    HELD(result) result;
    Released<ArrowArrayStream> stream;
    Released<ArrowSchema> schema;
    ONCE(chn_connect, url, &conn);
    ONCE(chn_conn_query, conn, source_sql, &result);
    begin();
    TWICE(chn_result_export_arrow, result, nullptr, &stream);
    result.handle = nullptr;
    check_stream(stream, stream.get_schema(&stream, &schema));
    for (uint64_t sum = 0;;) {
        Released<ArrowArray> array;
        HELD(block) block;
        check_stream(stream, stream.get_next(&stream, &array));
        if (array.release == nullptr) return sum;
        ONCE(chn_block_import_arrow, nullptr, &schema, &array, 0, &block);
        sum = mix(sum, block);
    }
}

uint64_t arrow_insert(const char *url, Begin begin) {
    HELD(conn) source;
    HELD(conn) target;
    HELD(result) result;
    HELD(insert) insert;
    Released<ArrowArrayStream> stream;
    ONCE(chn_connect, url, &source);
    ONCE(chn_connect, url, &target);
    ONCE(chn_conn_execute, target, "CREATE TEMPORARY TABLE t (n UInt16, tags Array(LowCardinality(String)))");
    ONCE(chn_conn_query, source, "SELECT number AS n, [toString(n)] AS tags FROM numbers(4)", &result);
    ONCE(chn_result_export_arrow, result, nullptr, &stream);
    result.handle = nullptr;
    ONCE(chn_conn_insert, target, "t", nullptr, 0, &insert);
    begin();
    ONCE(chn_insert_write_arrow, insert, &stream);
    once([&](chn_error **error) { return chn_insert_finish(insert, error); });
    return stored_rows(target);
}

uint64_t file(const char *url, Begin begin) {
    HELD(options) options;
    HELD(conn) conn;
    HELD(result) result;
    HELD(block) original;
    HELD(writer) writer;
    HELD(reader) reader;
    ONCE(chn_options_new, url, &options);
    ONCE(chn_connect, url, &conn);
    ONCE(chn_conn_query, conn, source_sql, &result);
    ONCE(chn_result_next_block, result, &original);
    begin();
    TWICE(chn_writer_new, options, nullptr, nullptr, &writer);
    TWICE(chn_writer_write, writer, original);
    size_t size = 0;
    const void *bytes = chn_writer_take(writer, &size);
    TWICE(chn_reader_new_memory, options, bytes, size, nullptr, nullptr, &reader);
    return read_blocks(chn_reader_next, reader.handle);
}

// Shows that the sweep notices a leak.
uint64_t leaky(const char *url, Begin begin) {
    chn_options *first = nullptr;
    HELD(options) second;
    begin();
    ONCE(chn_options_new, url, &first);
    ONCE(chn_options_new, url, &second);
    chn_options_free(first);
    return 1;
}

constexpr Scenario scenarios[] = {
    {"connect", connect},
    {"query", query},
    {"server_error", server_error},
    {"pool_and_loop", pool_and_loop},
    {"insert", insert},
    {"arrow_export", arrow_export},
    {"arrow_insert", arrow_insert},
    {"file", file},
    {"leaky", leaky},
};

} // namespace

const Scenario &find_scenario(std::string_view name) {
    for (const Scenario &scenario : scenarios) {
        if (scenario.name == name) return scenario;
    }
    fault("no such scenario", name.data());
}
