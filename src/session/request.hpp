#pragma once

#include "columns/block.hpp"
#include "compress/compression.hpp"
#include "sql/markers.hpp"
#include "values/value.hpp"

#include <array>
#include <map>

namespace chn {

struct Setting {
    static constexpr uint64_t important = 1;
    static constexpr uint64_t custom = 2;

    std::string name;
    std::string value; // raw: the session quotes a custom setting's
    uint64_t flags = important;
    bool is_tagged = false; // a custom value such as UInt64_42, which is not quoted
};

// A parameter as the caller gave it.
struct Argument {
    enum class Form : uint8_t {
        value,
        text,         // for the server to read, if it has to guess a type
        escaped_text, // the same, with the escapes of TabSeparated
        identifier,
    };
    Form form = Form::value;
    std::shared_ptr<std::optional<Value>> value; // empty until all of it has been put
};

// A parameter as the server takes it.
struct Parameter {
    std::string name;
    std::string text; // with the layer of escaping that its kind needs; the session adds the transport's
};

struct NamedBlock {
    std::string name;
    BlockPtr block;
};

// W3C trace context, with ids in the order of their hex text.
struct TraceContext {
    std::array<uint8_t, 16> trace_id{};
    std::array<uint8_t, 8> span_id{};
    std::string state;
    uint8_t flags = 0;
};

// A server's place among those that read one table in parallel.
struct ParallelReplica {
    bool asks_for_tasks = false;
    uint64_t count = 0;
    uint64_t number = 0;
};

// As it lies in a column.
using Uuid = std::array<uint8_t, 16>;

// One query, whatever the transport.
struct Request {
    std::string sql;
    bool is_insert = false;
    std::string query_id;
    std::vector<Setting> settings; // the connection's and the query's, one of each name
    // Binding turns the arguments into parameters and into literals of the SQL.
    std::map<std::string, Argument, std::less<>> arguments;
    MarkerStyle marker_style = MarkerStyle::plain;
    std::vector<Parameter> parameters;
    bool has_inlined_values = false;
    std::vector<NamedBlock> tables;
    std::vector<NamedBlock> scalars;

    // For an insert from chn_query_new_insert, the quoted names that `sql` was made of.
    std::string insert_table;
    std::vector<std::string> insert_columns;

    // HTTP only: an output or input format whose bytes pass through, in blocks of one String.
    std::string raw_format;

    // In place of the connection's. An empty method is no compression.
    std::optional<std::optional<CompressionMethod>> compression;

    uint8_t query_kind = 1; // 1 initial, 2 secondary
    uint64_t stage = 2;     // complete
    std::string quota_key;
    std::string initial_user;
    std::string initial_query_id;
    std::string initial_address = "0.0.0.0:0";
    int64_t initial_time_us = 0;
    std::vector<std::string> external_roles;
    std::optional<std::vector<std::string>> current_roles;
    std::optional<TraceContext> trace;
    std::string client_agent;
    std::string forwarded_jwt;
    uint64_t distributed_depth = 0;
    uint64_t script_query_number = 0;
    uint64_t script_line_number = 0;
    bool is_internal = false;
    ParallelReplica replica;
    std::vector<Uuid> ignored_parts;
};

using RequestPtr = std::shared_ptr<const Request>;

} // namespace chn
