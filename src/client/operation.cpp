#include "client/operation.hpp"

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

std::optional<Error> Operation::interruption(Instant now) const {
    if (cancelled()) return Error(CHN_ERR_CANCELLED, "the operation was cancelled");
    if (now < deadline) return std::nullopt;
    return Error(CHN_ERR_TIMEOUT,
                 concat("the operation did not end in ", timeout_ms, " ms (operation_timeout_ms)"));
}

void Operation::set_failure(Error cause) {
    Error &error = failure.emplace(std::move(cause));
    error.retry_safe = had_no_effect(*this);
    phase = Phase::failing;
    if (error.retry_safe || error.status == CHN_ERR_SERVER) return;
    const bool all_sent = state->rows_sent ? state->end_sent : is_insert_statement(request->sql);
    if (all_sent && lost_the_reply(error)) {
        error.status = CHN_ERR_OUTCOME_UNKNOWN;
        error.message = "outcome unknown: the insert was sent, but " + error.message;
    } else if (state->rows_sent) {
        error.message += "; rows that were already sent may have been stored";
    }
}

} // namespace chn
