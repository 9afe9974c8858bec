#include "client/tables.hpp"
#include "client_handles.hpp"
#include "guard.hpp"
#include "handles.hpp"
#include "session/binder.hpp"
#include "types/literals.hpp"

#include <chnative/query.h>

using namespace chn;
using namespace chn::capi;

namespace {

NamedBlock named_block(const char *name, const chn_block *block) {
    return {&required(name, "name"), required(block, "block").block};
}

const std::vector<MarkerText> &markers(const chn_query *query) {
    const Request &request = required(query, "query").query.request;
    if (!query->markers) query->markers = find_markers(request.sql, request.marker_style).texts();
    return *query->markers;
}

} // namespace

Query capi::insert_query(const char *database, const char *table, const char *const *columns,
                         const size_t *column_sizes, size_t count) {
    if (count != 0) required(columns, "columns");
    std::vector<std::string_view> names;
    for (size_t i = 0; i < count; i++) {
        names.push_back(text_argument(columns[i], column_sizes ? column_sizes[i] : CHN_CSTR, "columns[i]"));
    }
    const std::string name(text_argument(table, CHN_CSTR, "table"));
    return Query::insert(database != nullptr ? TableName{database, name} : split_table_name(name), names);
}

chn_status chn_query_new(const char *sql, size_t size, chn_query **query, chn_error **error) {
    return guard(error, [&] {
        chn_query *&made = output(query, "query");
        Query plain;
        plain.request.sql = text_argument(sql, size, "sql");
        made = new chn_query{std::move(plain)};
    });
}

chn_status chn_query_new_insert(const char *database, const char *table, const char *const *columns,
                                const size_t *column_sizes, size_t count, chn_query **query,
                                chn_error **error) {
    return guard(error, [&] {
        chn_query *&made = output(query, "query");
        made = new chn_query{insert_query(database, table, columns, column_sizes, count)};
    });
}

chn_status chn_query_set(chn_query *query, const char *name, const char *value, size_t size,
                         chn_error **error) {
    return guard(error, [&] {
        required(query, "query").markers.reset();
        query->query.set(text_argument(name, CHN_CSTR, "name"), text_argument(value, size, "value"));
    });
}

chn_builder *chn_query_param(chn_query *query, const char *name) {
    return guard_value([&] {
        Query &target = required(query, "query").query;
        if (!query->parameter) query->parameter = std::make_unique<chn_builder>(nullptr);
        query->parameter->builder.record_into(
            (name != nullptr ? target.new_argument(name) : target.next_argument()).value);
        return query->parameter.get();
    });
}

uint64_t chn_query_number(const chn_query *query, int32_t which) {
    return guard_value([&]() -> uint64_t {
        switch (which) {
        case CHN_QUERY_MARKERS: return markers(query).size();
        case CHN_QUERY_TAKES_BLOCKS: return takes_blocks(required(query, "query").query.request) ? 1 : 0;
        default: return 0;
        }
    });
}

const char *chn_query_marker(const chn_query *query, size_t index, size_t *size) {
    return text_result(
        index < chn_query_number(query, CHN_QUERY_MARKERS) ? &markers(query)[index].name : nullptr, size);
}

const char *chn_query_marker_type(const chn_query *query, size_t index, size_t *size) {
    return text_result(
        index < chn_query_number(query, CHN_QUERY_MARKERS) ? &markers(query)[index].type : nullptr, size);
}

chn_status chn_query_set_param(chn_query *query, const char *name, chn_param_kind kind, const char *value,
                               size_t size, chn_error **error) {
    return guard(error, [&] {
        const std::string_view text = kind == CHN_PARAM_NULL ? "" : text_argument(value, size, "value");
        required(query, "query").query.set_parameter(text_argument(name, CHN_CSTR, "name"), kind, text);
    });
}

chn_status chn_query_add_table(chn_query *query, const char *name, const chn_block *block,
                               chn_error **error) {
    return guard(error,
                 [&] { required(query, "query").query.request.tables.push_back(named_block(name, block)); });
}

chn_status chn_query_add_scalar(chn_query *query, const char *name, const chn_block *block,
                                chn_error **error) {
    return guard(error, [&] {
        NamedBlock scalar = named_block(name, block);
        if (scalar.block->rows != 1) fail(CHN_ERR_MISUSE, "a scalar has one row, not ", scalar.block->rows);
        required(query, "query").query.request.scalars.push_back(std::move(scalar));
    });
}

void chn_query_free(chn_query *query) {
    delete query;
}

size_t chn_quote(int32_t kind, const char *text, size_t size, char *buffer, size_t capacity) {
    if (buffer == nullptr) capacity = 0;
    if (capacity != 0) buffer[0] = '\0';
    if (kind != CHN_QUOTE_IDENTIFIER && kind != CHN_QUOTE_STRING) return 0;
    return guard_value([&] {
        const char quote = kind == CHN_QUOTE_STRING ? '\'' : '`';
        const std::string sql = sql_quoted(text_argument(text, size, "text"), quote);
        if (sql.size() < capacity) std::memcpy(buffer, sql.c_str(), sql.size() + 1);
        return sql.size();
    });
}

chn_status chn_split_script(const char *script, size_t size, chn_block **statements, chn_error **error) {
    return guard(error, [&] {
        chn_block *&made = output(statements, "statements");
        made = new_handle(script_table(text_argument(script, size, "script")));
    });
}

chn_status chn_find_clauses(const char *sql, size_t size, chn_block **clauses, chn_error **error) {
    return guard(error, [&] {
        chn_block *&made = output(clauses, "clauses");
        made = new_handle(clause_table(text_argument(sql, size, "sql")));
    });
}
