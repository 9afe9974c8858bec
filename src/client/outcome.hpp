#pragma once

// What a failure means for the caller: whether the connection survived, whether a retry is safe, and whether
// rows may have been stored. Nothing else sets Error::connection_alive and Error::retry_safe. The layers
// below throw only the cause.

#include "client/operation.hpp"

namespace chn {

// Why an operation that must_stop() does.
Error interruption_of(const Operation &operation);
Error lack_of_data(const Operation &operation);

// Keeps the error, with what is known of the operation's effect, and makes it `failing`.
void record_failure(Operation &operation, Error cause);
// Makes it `ended`.
void record_end(Operation &operation, bool connection_survived) noexcept;

// Throws the error of a call that changed nothing. `operation` is the one that it was made on, and may be
// null.
[[noreturn]] void refuse_call(Error cause, const Operation *operation, bool connection_is_usable = true);

// The rows that a statement that has succeeded gave to its table, without those of materialized views where
// that can be told.
uint64_t inserted_rows(const Operation &operation);

} // namespace chn
