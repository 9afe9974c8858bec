#include "client/outcome.hpp"

#include "sql/insert.hpp"

namespace chn {
namespace {

bool had_no_effect(const Operation &operation) {
    if (operation.phase == Operation::Phase::preparing || operation.request == nullptr ||
        operation.state->is_preparing)
        return true;
    // SQL that has not yet asked for rows may be an INSERT ... SELECT.
    const bool waits_for_rows = operation.kind == Operation::Kind::insert &&
                                (operation.state->header || !operation.request->insert_table.empty());
    return waits_for_rows && !operation.state->rows_sent;
}

bool lost_the_reply(const Error &error) {
    return error.status != CHN_ERR_SERVER && error.status != CHN_ERR_CANCELLED &&
           error.status != CHN_ERR_MISUSE;
}

} // namespace

Error interruption_of(const Operation &operation) {
    if (operation.is_cancelled()) return {CHN_ERR_CANCELLED, "the operation was cancelled"};
    return {CHN_ERR_TIMEOUT,
            concat("the operation did not end in ", operation.timeout_ms, " ms (operation_timeout_ms)")};
}

Error lack_of_data(const Operation &operation) {
    return {CHN_ERR_TIMEOUT, concat("the query neither gave nor read a row in ", operation.data_timeout_ms,
                                    " ms (receive_data_timeout_ms)")};
}

void record_failure(Operation &operation, Error cause) {
    Error &error = operation.failure.emplace(std::move(cause));
    error.retry_safe = had_no_effect(operation);
    operation.phase = Operation::Phase::failing;
    if (error.retry_safe || error.status == CHN_ERR_SERVER) return;
    const QueryState &state = *operation.state;
    const bool all_sent = state.rows_sent ? state.end_sent : is_insert_statement(operation.request->sql);
    if (all_sent && lost_the_reply(error)) {
        error.status = CHN_ERR_OUTCOME_UNKNOWN;
        error.message = "outcome unknown: the insert was sent, but " + error.message;
    } else if (state.rows_sent) {
        error.message += "; rows that were already sent may have been stored";
    }
}

void record_end(Operation &operation, bool connection_survived) noexcept {
    if (operation.failure) operation.failure->connection_alive = connection_survived;
    operation.phase = Operation::Phase::ended;
}

void refuse_call(Error cause, const Operation *operation, bool connection_is_usable) {
    cause.connection_alive = connection_is_usable;
    cause.retry_safe = operation == nullptr || had_no_effect(*operation);
    throw std::move(cause);
}

uint64_t inserted_rows(const Operation &operation) {
    if (operation.phase != Operation::Phase::ended || operation.failure) return 0;
    const QueryState &state = *operation.state;
    if (state.rows_taken) return *state.rows_taken;
    return count_sql_rows(operation.request->sql).value_or(state.progress.written_rows);
}

} // namespace chn
