#include "client_handles.hpp"
#include "guard.hpp"
#include "handles.hpp"

#include <chnative/result.h>

using namespace chn;
using namespace chn::capi;

namespace {

chn_result *start_result(const chn_conn *conn, Query &&query, const chn_cancel *cancel) {
    return new chn_result(required(conn, "conn").connection, Operation::Kind::query, std::move(query),
                          token_of(cancel));
}

Query query_of(const char *sql) {
    Query query;
    query.request.sql = text_argument(sql, CHN_CSTR, "sql");
    return query;
}

} // namespace

chn_status chn_conn_query(chn_conn *conn, const char *sql, chn_result **result, chn_error **error) {
    return guard(error, [&] {
        chn_result *&made = output(result, "result");
        made = start_result(conn, query_of(sql), nullptr);
    });
}

chn_status chn_conn_start_query(chn_conn *conn, const chn_query *query, chn_cancel *cancel,
                                chn_result **result, chn_error **error) {
    return guard(error, [&] {
        chn_result *&made = output(result, "result");
        made = start_result(conn, Query(required(query, "query").query), cancel);
    });
}

chn_status chn_conn_execute(chn_conn *conn, const char *sql, chn_error **error) {
    return guard(error, [&] {
        return required(conn, "conn").connection->execute(query_of(sql), nullptr) ? CHN_OK : CHN_AGAIN;
    });
}

chn_status chn_conn_execute_query(chn_conn *conn, const chn_query *query, chn_cancel *cancel,
                                  chn_error **error) {
    return guard(error, [&] {
        Connection &connection = *required(conn, "conn").connection;
        return connection.execute(required(query, "query").query, token_of(cancel)) ? CHN_OK : CHN_AGAIN;
    });
}

chn_status chn_result_next(chn_result *result, int32_t mask, chn_event *event, chn_block **block,
                           chn_error **error) {
    return guard(error, [&] {
        chn_block *&made = output(block, "block");
        chn_event &kind = output(event, "event");
        return pull_into_handle(made, [&](BlockPtr &pulled) {
            Event next;
            const chn_status status = required(result, "result").next(mask, next);
            pulled = std::move(next.block);
            kind = next.kind;
            return status;
        });
    });
}

chn_status chn_result_next_block(chn_result *result, chn_block **block, chn_error **error) {
    return guard(error, [&] {
        return pull_into_handle(output(block, "block"),
                                [&](BlockPtr &next) { return required(result, "result").next_block(next); });
    });
}

chn_status chn_result_header(chn_result *result, chn_block **header, chn_error **error) {
    return guard(error, [&]() -> chn_status {
        chn_block *&made = output(header, "header");
        BlockPtr columns;
        const chn_status status = required(result, "result").header(columns);
        made = new_handle(std::move(columns));
        return status;
    });
}

uint64_t chn_result_number(const chn_result *result, int32_t which) {
    return guard_value([&] { return required(result, "result").number(which); });
}

const char *chn_result_text(const chn_result *result, int32_t which, size_t *size) {
    if (result == nullptr) return text_result(nullptr, size);
    const Operation &operation = result->operation();
    switch (which) {
    case CHN_RESULT_QUERY_ID: return text_result(&operation.request->query_id, size);
    case CHN_RESULT_TIME_ZONE: return text_result(&operation.state->time_zone, size);
    case CHN_RESULT_COLUMN_DEFAULTS: return text_result(&operation.state->column_defaults, size);
    case CHN_RESULT_TASK_STREAM: return text_result(&operation.state->task.stream, size);
    default: return text_result(nullptr, size);
    }
}

chn_status chn_result_answer(chn_result *result, const chn_block *block, chn_error **error) {
    return guard(error,
                 [&] { required(result, "result").answer_task(block != nullptr ? block->block : nullptr); });
}

void chn_result_free(chn_result *result) {
    // An insert's result is the insert's to free.
    if (result != nullptr && !result->is_insert()) delete result;
}
