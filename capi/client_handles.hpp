#pragma once

// The handles of connections and of what runs on them.

#include "builder_handle.hpp"
#include "client/connection.hpp"
#include "sql/markers.hpp"

struct chn_cancel {
    chn::CancelPtr token = std::make_shared<chn::CancelToken>();
    std::atomic<size_t> references{1};
};

struct chn_conn {
    std::shared_ptr<chn::Connection> connection;
};

struct chn_query {
    chn::Query query;
    std::unique_ptr<chn_builder> parameter{};                      // made at the first chn_query_param
    mutable std::optional<std::vector<chn::MarkerText>> markers{}; // found when they are first asked for
};

struct chn_result {
    chn_result() = default;
    chn_result(const chn_result &) = delete;
    chn_result &operator=(const chn_result &) = delete;
    ~chn_result() {
        if (connection) connection->drop(*operation);
    }

    void start(const chn_conn &conn, chn::Operation::Kind kind, chn::Query query, const chn_cancel *cancel);

    // Runs `call` on the connection. One whose operation has ended is let go, so that a pool can have it
    // back.
    template <class Call>
    auto with_connection(const Call &call) {
        struct LetGo {
            chn_result &result;
            ~LetGo() {
                if (result.operation->phase == chn::Operation::Phase::ended) result.connection.reset();
            }
        } const let_go{*this};
        return call(*connection, *operation);
    }

    std::shared_ptr<chn::Connection> connection; // null once the operation has ended
    chn::OperationPtr operation;
    chn::arrow::ExportOptions arrow; // the connection's
};

namespace chn::capi {
struct ArrowInsert;
}

struct chn_insert {
    chn_result result;
    std::shared_ptr<chn::capi::ArrowInsert> arrow; // a stream that is partly written
    uint64_t rows = 0;
};

namespace chn::capi {

// chn_result_header, chn_result_next_block and chn_insert_write for the rest of the C API: a failure is
// thrown.
chn_status result_header(chn_result &result, BlockPtr &header);
chn_status next_block(chn_result &result, BlockPtr &block);
chn_status write_block(chn_insert &insert, const BlockPtr &block);

inline CancelPtr token_of(const chn_cancel *cancel) {
    return cancel != nullptr ? cancel->token : nullptr;
}

Query insert_query(const char *database, const char *table, const char *const *columns,
                   const size_t *column_sizes, size_t count);

} // namespace chn::capi
