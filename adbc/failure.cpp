#include "failure.hpp"

#include <chnative/cpp/base.hpp>

#include <algorithm>
#include <cstring>

namespace adbc {
namespace {

struct Meaning {
    Status status;
    const char *sqlstate;
};

struct ServerMeaning {
    Meaning meaning;
    std::string_view names; // of the server's codes, each with a space on both sides
};

constexpr ServerMeaning server_meanings[] = {
    {{Status::not_found, "42S02"}, " UNKNOWN_TABLE "},
    {{Status::not_found, "3F000"}, " UNKNOWN_DATABASE "},
    {{Status::already_exists, "42S01"},
     " TABLE_ALREADY_EXISTS DATABASE_ALREADY_EXISTS DICTIONARY_ALREADY_EXISTS "},
    {{Status::invalid_argument, "42S22"},
     " UNKNOWN_IDENTIFIER NO_SUCH_COLUMN_IN_TABLE THERE_IS_NO_COLUMN NOT_FOUND_COLUMN_IN_BLOCK "},
    {{Status::invalid_argument, "42000"},
     " SYNTAX_ERROR UNKNOWN_FUNCTION UNKNOWN_TYPE UNKNOWN_STORAGE UNKNOWN_SETTING UNKNOWN_FORMAT "
     "BAD_ARGUMENTS "
     "ILLEGAL_TYPE_OF_ARGUMENT NUMBER_OF_ARGUMENTS_DOESNT_MATCH ILLEGAL_COLUMN NO_COMMON_TYPE "
     "NOT_AN_AGGREGATE "
     "ILLEGAL_AGGREGATION AMBIGUOUS_IDENTIFIER DUPLICATE_COLUMN INCORRECT_QUERY UNKNOWN_QUERY_PARAMETER "},
    {{Status::invalid_data, "22012"}, " ILLEGAL_DIVISION "},
    {{Status::invalid_data, "22003"},
     " DECIMAL_OVERFLOW VALUE_IS_OUT_OF_RANGE_OF_DATA_TYPE ARGUMENT_OUT_OF_BOUND "},
    {{Status::invalid_data, "22000"},
     " TYPE_MISMATCH CANNOT_CONVERT_TYPE INCORRECT_DATA BAD_QUERY_PARAMETER "
     "FUNCTION_THROW_IF_VALUE_IS_NON_ZERO "},
    {{Status::integrity, "23000"}, " VIOLATED_CONSTRAINT CANNOT_INSERT_NULL_IN_ORDINARY_COLUMN "},
    {{Status::not_implemented, "0A000"}, " NOT_IMPLEMENTED UNSUPPORTED_METHOD SUPPORT_IS_DISABLED "},
    {{Status::cancelled, "HY008"}, " QUERY_WAS_CANCELLED QUERY_WAS_CANCELLED_BY_CLIENT "},
    {{Status::timeout, "HYT00"}, " TIMEOUT_EXCEEDED SOCKET_TIMEOUT TOO_SLOW "},
    {{Status::unauthenticated, "28000"},
     " AUTHENTICATION_FAILED UNKNOWN_USER WRONG_PASSWORD REQUIRED_PASSWORD "},
    {{Status::unauthorized, "42501"}, " ACCESS_DENIED DATABASE_ACCESS_DENIED "},
    {{Status::unauthorized, "25006"}, " READONLY "},
    {{Status::internal, "HY000"}, " LOGICAL_ERROR "},
};

Meaning meaning_of_server_error(const chnative::Error &error) {
    const char *known_name = chn_exception_code_name(error.server_code());
    const std::string name = std::string(" ") + (known_name != nullptr ? known_name : "?") + ' ';
    for (const auto &[meaning, names] : server_meanings) {
        if (names.find(name) != std::string_view::npos) return meaning;
    }
    if (name.starts_with(" CANNOT_PARSE_")) return {Status::invalid_data, "22018"};
    return {error.transient() ? Status::io : Status::unknown, "HY000"};
}

Meaning meaning_of(const chnative::Error &error) {
    switch (error.status()) {
    case CHN_ERR_SERVER: return meaning_of_server_error(error);
    case CHN_ERR_MISUSE:
    case CHN_ERR_OPTION: return {Status::invalid_argument, "HY024"};
    case CHN_ERR_TYPE: return {Status::invalid_argument, "42000"};
    case CHN_ERR_VALUE: return {Status::invalid_data, "22000"};
    case CHN_ERR_UNSUPPORTED: return {Status::not_implemented, "0A000"};
    case CHN_ERR_LIMIT: return {Status::invalid_data, "54000"};
    case CHN_ERR_BUSY: return {Status::invalid_state, "HY010"};
    case CHN_ERR_CANCELLED: return {Status::cancelled, "HY008"};
    case CHN_ERR_TIMEOUT: return {Status::timeout, "HYT00"};
    case CHN_ERR_CONNECT:
    case CHN_ERR_TLS: return {Status::io, "08001"};
    case CHN_ERR_OUTCOME_UNKNOWN: return {Status::io, "08007"};
    case CHN_ERR_CALLBACK: return {Status::io, "HY000"};
    case CHN_ERR_NO_MEMORY: return {Status::internal, "HY001"};
    case CHN_ERR_INTERNAL: return {Status::internal, "HY000"};
    default: return {Status::io, "08S01"};
    }
}

void release_error(CError *error) {
    delete[] error->message;
    error->message = nullptr;
    error->release = nullptr;
}

} // namespace

void fail_lacking(const std::string &feature) {
    throw Failure(Status::not_implemented, "ClickHouse has no " + feature, "0A000");
}

void fail_state(const std::string &message) {
    throw Failure(Status::invalid_state, message, "HY010");
}

void fail_argument(const std::string &message) {
    throw Failure(Status::invalid_argument, message, "HY024");
}

Failure current_failure() try { throw; } catch (const Failure &failure) {
    return failure;
} catch (const chnative::Error &error) {
    const Meaning meaning = meaning_of(error);
    Failure failure(meaning.status, error.what(), meaning.sqlstate);
    failure.server_code = error.server_code();
    return failure;
} catch (const std::bad_alloc &) {
    return {Status::internal, "out of memory", "HY001"};
} catch (const std::exception &error) {
    return {Status::internal, error.what()};
}

Status report_current_exception(CError *error) noexcept try {
    const Failure failure = current_failure();
    if (error == nullptr) return failure.status;
    if (error->release != nullptr) error->release(error);
    const size_t size = std::strlen(failure.what()) + 1;
    error->message = new char[size];
    std::copy_n(failure.what(), size, error->message);
    error->vendor_code = failure.server_code;
    std::copy_n(failure.sqlstate, sizeof error->sqlstate, error->sqlstate);
    error->release = release_error;
    return failure.status;
} catch (const std::bad_alloc &) {
    return Status::internal;
}

} // namespace adbc
