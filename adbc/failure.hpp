#pragma once

#include "abi.hpp"

#include <stdexcept>
#include <string>

namespace adbc {

// A failure in ADBC's terms.
struct Failure : std::runtime_error {
    Failure(Status failure_status, const std::string &message, const char *failure_sqlstate = "HY000")
        : std::runtime_error(message), status(failure_status), sqlstate(failure_sqlstate) {}

    Status status;
    const char *sqlstate;
    int32_t server_code = 0;
};

[[noreturn]] void fail_lacking(const std::string &feature);
[[noreturn]] void fail_state(const std::string &message);
[[noreturn]] void fail_argument(const std::string &message);

// Inside a catch block: the exception, which may be the library's.
Failure current_failure();

// Inside a catch block: stores the exception for the caller, unless `error` is null, and returns its status.
Status report_current_exception(CError *error) noexcept;

} // namespace adbc
