#pragma once

// The handles of connections and of what runs on them.

#include "builder_handle.hpp"
#include "client/result.hpp"
#include "sql/markers.hpp"

struct chn_cancel {
    chn::CancelPtr token = std::make_shared<chn::CancelToken>();
    std::atomic<size_t> references{1};
};

struct chn_conn {
    std::shared_ptr<chn::Connection> connection;
};

struct chn_loop {
    chn::Loop loop;
};

struct chn_query {
    chn::Query query;
    std::unique_ptr<chn_builder> parameter{};                      // made at the first chn_query_param
    mutable std::optional<std::vector<chn::MarkerText>> markers{}; // found when they are first asked for
};

struct chn_result : chn::Result {
    using Result::Result;
};

struct chn_insert {
    chn_result result;
};

namespace chn::capi {

inline CancelPtr token_of(const chn_cancel *cancel) {
    return cancel != nullptr ? cancel->token : nullptr;
}

// Fills in the outputs of chn_conn_watch, and gives its result.
uint64_t tell_watch(const Connection::Watch &watch, int32_t *fd, int32_t *wants, int64_t *timeout_ms);

Query insert_query(const char *database, const char *table, const char *const *columns,
                   const size_t *column_sizes, size_t count);

} // namespace chn::capi
