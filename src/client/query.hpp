#pragma once

#include "client/options.hpp"
#include "sql/names.hpp"

#include <chnative/query.h>

namespace chn {

// A query as the caller makes it, before a connection adds its settings and an id.
struct Query {
    Request request;
    // In place of the connection's
    std::optional<Milliseconds> timeout;
    std::optional<Milliseconds> data_timeout;
    std::string trace_state;
    size_t positions = 0; // that next_argument has given out

    // An INSERT whose names are quoted here. An empty database is the connection's.
    static Query insert(const TableName &name, const std::vector<std::string_view> &columns);

    // `name` is a query option, or a setting with its prefix. A failure changes nothing.
    void set(std::string_view name, std::string_view value);
    void set_parameter(std::string_view name, chn_param_kind kind, std::string_view value);

    // A parameter with no value yet, in place of any of that name.
    Argument &new_argument(std::string_view name);
    Argument &next_argument();
};

// Ids in the form of random UUIDs, for queries that have none. Only the first takes a system call.
class QueryIds {
public:
    std::string next();

private:
    std::optional<std::array<uint64_t, 2>> last_;
};

} // namespace chn
