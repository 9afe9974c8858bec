#include "client_handles.hpp"
#include "guard.hpp"
#include "handles.hpp"

#include <chnative/result.h>

using namespace chn;
using namespace chn::capi;

namespace {

chn_result *start_result(const chn_conn *conn, Query &&query, const chn_cancel *cancel) {
    auto result = std::make_unique<chn_result>();
    result->start(required(conn, "conn"), Operation::Kind::query, std::move(query), cancel);
    return result.release();
}

chn_status next_event(chn_result &result, int32_t mask, Event &event) {
    if (result.operation->succeeded()) return CHN_DONE;
    const Advance outcome = result.with_connection([&](Connection &connection, Operation &operation) {
        return connection.next(operation, mask, event);
    });
    return outcome == Advance::event ? CHN_OK : outcome == Advance::finished ? CHN_DONE : CHN_AGAIN;
}

} // namespace

void chn_result::start(const chn_conn &conn, Operation::Kind kind, Query query, const chn_cancel *cancel) {
    operation = conn.connection->start(kind, std::move(query), token_of(cancel));
    connection = conn.connection;
    arrow = connection->origin().options().arrow;
}

chn_status chn::capi::next_block(chn_result &result, BlockPtr &block) {
    Event next;
    const chn_status status = next_event(result, CHN_EVENT_DATA, next);
    if (next.kind == CHN_EVENT_WRITABLE) fail(CHN_ERR_MISUSE, "an insert takes blocks, and gives none");
    block = std::move(next.block);
    return status;
}

chn_status chn::capi::result_header(chn_result &result, BlockPtr &header) {
    const QueryState &state = *result.operation->state;
    Event next;
    const chn_status status = state.header ? CHN_OK : next_event(result, CHN_EVENT_HEADER, next);
    header = state.header;
    if (header) return CHN_OK;
    return status == CHN_OK ? CHN_DONE : status;
}

chn_status chn_conn_query(chn_conn *conn, const char *sql, chn_result **result, chn_error **error) {
    return guard(error, [&] {
        chn_result *&made = output(result, "result");
        Query query;
        query.request.sql = text_argument(sql, CHN_CSTR, "sql");
        made = start_result(conn, std::move(query), nullptr);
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
        return required(conn, "conn").connection->execute(text_argument(sql, CHN_CSTR, "sql")) ? CHN_OK
                                                                                               : CHN_AGAIN;
    });
}

chn_status chn_result_next(chn_result *result, int32_t mask, chn_event *event, chn_block **block,
                           chn_error **error) {
    return guard(error, [&] {
        chn_block *&made = output(block, "block");
        chn_event &kind = output(event, "event");
        return pull_into_handle(made, [&](BlockPtr &pulled) {
            Event next;
            const chn_status status = next_event(required(result, "result"), mask, next);
            pulled = std::move(next.block);
            kind = next.kind;
            return status;
        });
    });
}

chn_status chn_result_next_block(chn_result *result, chn_block **block, chn_error **error) {
    return guard(error, [&] {
        return pull_into_handle(output(block, "block"),
                                [&](BlockPtr &next) { return next_block(required(result, "result"), next); });
    });
}

chn_status chn_result_header(chn_result *result, chn_block **header, chn_error **error) {
    return guard(error, [&]() -> chn_status {
        chn_block *&made = output(header, "header");
        BlockPtr columns;
        const chn_status status = result_header(required(result, "result"), columns);
        made = new_handle(std::move(columns));
        return status;
    });
}

uint64_t chn_result_number(const chn_result *result, int32_t which) {
    if (result == nullptr) return 0;
    const Progress &progress = result->operation->state->progress;
    const ProfileInfo &profile = result->operation->state->profile;
    switch (which) {
    case CHN_RESULT_READ_ROWS: return progress.read_rows;
    case CHN_RESULT_READ_BYTES: return progress.read_bytes;
    case CHN_RESULT_TOTAL_ROWS_TO_READ: return progress.total_rows_to_read;
    case CHN_RESULT_TOTAL_BYTES_TO_READ: return progress.total_bytes_to_read;
    case CHN_RESULT_WRITTEN_ROWS: return progress.written_rows;
    case CHN_RESULT_WRITTEN_BYTES: return progress.written_bytes;
    case CHN_RESULT_ELAPSED_NS: return progress.elapsed_ns;
    case CHN_RESULT_ROWS: return profile.rows;
    case CHN_RESULT_BLOCKS: return profile.blocks;
    case CHN_RESULT_BYTES: return profile.bytes;
    case CHN_RESULT_APPLIED_LIMIT: return profile.applied_limit ? 1 : 0;
    case CHN_RESULT_ROWS_BEFORE_LIMIT: return profile.rows_before_limit;
    case CHN_RESULT_APPLIED_AGGREGATION: return profile.applied_aggregation ? 1 : 0;
    case CHN_RESULT_ROWS_BEFORE_AGGREGATION: return profile.rows_before_aggregation;
    default: return 0;
    }
}

const char *chn_result_text(const chn_result *result, int32_t which, size_t *size) {
    if (result == nullptr) return text_result(nullptr, size);
    const Operation &operation = *result->operation;
    switch (which) {
    case CHN_RESULT_QUERY_ID: return text_result(&operation.request->query_id, size);
    case CHN_RESULT_TIME_ZONE: return text_result(&operation.state->time_zone, size);
    case CHN_RESULT_COLUMN_DEFAULTS: return text_result(&operation.state->column_defaults, size);
    default: return text_result(nullptr, size);
    }
}

void chn_result_free(chn_result *result) {
    // An insert's result is the insert's to free.
    if (result != nullptr && result->operation->kind != Operation::Kind::insert) delete result;
}
