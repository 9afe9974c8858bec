#pragma once

// The binary interface of ADBC 1.1.0, as far as a driver needs it. Like Arrow's C interface, it is meant to
// be declared by each user. The order of the members is the interface.

#include <chnative/arrow.h>

#include <cstddef>
#include <cstdint>

namespace adbc {

enum class Status : uint8_t {
    ok,
    unknown,
    not_implemented,
    not_found,
    already_exists,
    invalid_argument,
    invalid_state,
    invalid_data,
    integrity,
    internal,
    io,
    cancelled,
    timeout,
    unauthenticated,
    unauthorized,
};

inline constexpr int version_1_0_0 = 1'000'000;
inline constexpr int version_1_1_0 = 1'001'000;

// A caller of version 1.0.0 has only the members up to `release`, and we use no others.
struct CError {
    char *message;
    int32_t vendor_code;
    char sqlstate[5];
    void (*release)(CError *);
    void *private_data;
    void *private_driver;
};

struct CErrorDetail {
    const char *key;
    const uint8_t *value;
    size_t value_length;
};

// A database, a connection or a statement.
struct CHandle {
    void *private_data;
    void *private_driver;
};

template <class... Arguments>
using Entry = Status (*)(CHandle *, Arguments..., CError *);

using GetText = Entry<const char *, char *, size_t *>;
using GetBytes = Entry<const char *, uint8_t *, size_t *>;
using GetDouble = Entry<const char *, double *>;
using GetInt = Entry<const char *, int64_t *>;
using SetText = Entry<const char *, const char *>;
using SetBytes = Entry<const char *, const uint8_t *, size_t>;
using SetDouble = Entry<const char *, double>;
using SetInt = Entry<const char *, int64_t>;

struct CDriver {
    void *private_data;
    void *private_manager;
    Status (*release)(CDriver *, CError *);

    Entry<> database_init;
    Entry<> database_new;
    SetText database_set_option;
    Entry<> database_release;

    Entry<> connection_commit;
    Entry<const uint32_t *, size_t, ArrowArrayStream *> connection_get_info;
    Entry<int, const char *, const char *, const char *, const char **, const char *, ArrowArrayStream *>
        connection_get_objects;
    Entry<const char *, const char *, const char *, ArrowSchema *> connection_get_table_schema;
    Entry<ArrowArrayStream *> connection_get_table_types;
    Entry<CHandle *> connection_init;
    Entry<> connection_new;
    SetText connection_set_option;
    Entry<const uint8_t *, size_t, ArrowArrayStream *> connection_read_partition;
    Entry<> connection_release;
    Entry<> connection_rollback;

    Entry<ArrowArray *, ArrowSchema *> statement_bind;
    Entry<ArrowArrayStream *> statement_bind_stream;
    Entry<ArrowArrayStream *, int64_t *> statement_execute_query;
    Entry<ArrowSchema *, void *, int64_t *> statement_execute_partitions;
    Entry<ArrowSchema *> statement_get_parameter_schema;
    Entry<CHandle *> statement_new; // of a connection
    Entry<> statement_prepare;
    Entry<> statement_release;
    SetText statement_set_option;
    Entry<const char *> statement_set_sql_query;
    Entry<const uint8_t *, size_t> statement_set_substrait_plan;

    // From version 1.1.0
    int (*error_get_detail_count)(const CError *);
    CErrorDetail (*error_get_detail)(const CError *, int);
    const CError *(*error_from_array_stream)(ArrowArrayStream *, Status *);

    GetText database_get_option;
    GetBytes database_get_option_bytes;
    GetDouble database_get_option_double;
    GetInt database_get_option_int;
    SetBytes database_set_option_bytes;
    SetDouble database_set_option_double;
    SetInt database_set_option_int;

    Entry<> connection_cancel;
    GetText connection_get_option;
    GetBytes connection_get_option_bytes;
    GetDouble connection_get_option_double;
    GetInt connection_get_option_int;
    Entry<const char *, const char *, const char *, char, ArrowArrayStream *> connection_get_statistics;
    Entry<ArrowArrayStream *> connection_get_statistic_names;
    SetBytes connection_set_option_bytes;
    SetDouble connection_set_option_double;
    SetInt connection_set_option_int;

    Entry<> statement_cancel;
    Entry<ArrowSchema *> statement_execute_schema;
    GetText statement_get_option;
    GetBytes statement_get_option_bytes;
    GetDouble statement_get_option_double;
    GetInt statement_get_option_int;
    SetBytes statement_set_option_bytes;
    SetDouble statement_set_option_double;
    SetInt statement_set_option_int;
};

} // namespace adbc
