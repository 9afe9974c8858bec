#include "client/query.hpp"

#include "builder/convert_column.hpp"
#include "sql/insert.hpp"
#include "tls/crypto.hpp"
#include "types/literals.hpp"

#include <algorithm>

namespace chn {
namespace {

constexpr size_t most_parameters = 1'000'000;

constexpr std::string_view query_kind_names[] = {"initial", "secondary"};
constexpr std::string_view marker_style_names[] = {"plain", "pyformat"};
constexpr std::string_view stage_names[] = {"fetch_columns", "with_mergeable_state", "complete",
                                            "with_mergeable_state_after_aggregation",
                                            "with_mergeable_state_after_aggregation_and_limit"};

bool parse_hex(std::string_view text, std::span<uint8_t> bytes) {
    if (text.size() != 2 * bytes.size()) return false;
    for (size_t i = 0; i < bytes.size(); i++) {
        const int high = hex_digit_value(text[2 * i]);
        const int low = hex_digit_value(text[2 * i + 1]);
        if (high < 0 || low < 0) return false;
        bytes[i] = static_cast<uint8_t>(high * 16 + low);
    }
    return true;
}

void set_trace_parent(Query &query, std::string_view text) {
    const std::vector<std::string_view> parts = split(trimmed(text), '-');
    if (parts.empty()) {
        query.request.trace.reset();
        return;
    }
    TraceContext trace;
    if (parts.size() != 4 || parts[0] != "00" || !parse_hex(parts[1], trace.trace_id) ||
        !parse_hex(parts[2], trace.span_id) || !parse_hex(parts[3], {&trace.flags, 1})) {
        fail(CHN_ERR_OPTION,
             "takes a W3C trace context: 00, then 32, 16 and 2 hex digits, joined by hyphens");
    }
    trace.state = query.trace_state;
    query.request.trace = std::move(trace);
}

void set_trace_state(Query &query, std::string_view text) {
    query.trace_state = text;
    if (query.request.trace) query.request.trace->state = text;
}

template <auto Member>
void set_request_member(Query &query, std::string_view text) {
    parse_value(text, query.request.*Member);
}

template <auto Member>
void set_replica_member(Query &query, std::string_view text) {
    parse_value(text, query.request.replica.*Member);
}

void set_stage(Query &query, std::string_view text) {
    if (lower_case(trimmed(text)) == "query_plan")
        fail(CHN_ERR_OPTION, "cannot be query_plan, since only ClickHouse's planner can make a plan");
    query.request.stage = parse_choice(text, stage_names);
}

void add_ignored_part(Query &query, std::string_view text) try {
    const Column cell = make_cell(simple_type(CHN_KIND_UUID), Value::of_text(text), {});
    query.request.ignored_parts.push_back(load<Uuid>(cell.values.data()));
} catch (const Error &) {
    fail(CHN_ERR_OPTION, "takes a UUID");
}

struct QueryOption {
    std::string_view name;
    void (*set)(Query &query, std::string_view text);
};

constexpr QueryOption query_options[] = {
    {"query_id", set_request_member<&Request::query_id>},
    {"operation_timeout_ms",
     [](Query &query, std::string_view text) { query.timeout = Milliseconds{parse_duration(text, 1)}; }},
    {"receive_data_timeout_ms",
     [](Query &query, std::string_view text) { query.data_timeout = Milliseconds{parse_duration(text, 1)}; }},
    {"compression",
     [](Query &query, std::string_view text) { query.request.compression.emplace(parse_compression(text)); }},
    {"returning", [](Query &query, std::string_view text) { set_returning_clause(query.request.sql, text); }},
    {"deduplication_token",
     [](Query &query, std::string_view text) {
         put_setting(query.request.settings, {"insert_deduplication_token", std::string(text)});
     }},
    {"markers",
     [](Query &query, std::string_view text) {
         query.request.marker_style = static_cast<MarkerStyle>(parse_choice(text, marker_style_names));
     }},
    {"raw_format", set_request_member<&Request::raw_format>},
    {"quota_key", set_request_member<&Request::quota_key>},
    {"traceparent", set_trace_parent},
    {"tracestate", set_trace_state},
    {"client_agent", set_request_member<&Request::client_agent>},
    {"script_query_number", set_request_member<&Request::script_query_number>},
    {"script_line_number", set_request_member<&Request::script_line_number>},
    {"query_kind",
     [](Query &query, std::string_view text) {
         query.request.query_kind = static_cast<uint8_t>(parse_choice(text, query_kind_names) + 1);
     }},
    {"stage", set_stage},
    {"collaborate_with_initiator", set_replica_member<&ParallelReplica::asks_for_tasks>},
    {"replica_count", set_replica_member<&ParallelReplica::count>},
    {"replica_number", set_replica_member<&ParallelReplica::number>},
    {"ignored_part_uuid", add_ignored_part},
    {"initial_user", set_request_member<&Request::initial_user>},
    {"initial_query_id", set_request_member<&Request::initial_query_id>},
    {"initial_address", set_request_member<&Request::initial_address>},
    {"initial_time_us", set_request_member<&Request::initial_time_us>},
    {"distributed_depth", set_request_member<&Request::distributed_depth>},
    {"internal", set_request_member<&Request::is_internal>},
    {"forwarded_jwt", set_request_member<&Request::forwarded_jwt>},
    {"external_role",
     [](Query &query, std::string_view text) { query.request.external_roles.emplace_back(text); }},
    {"current_role",
     [](Query &query, std::string_view text) {
         auto &roles = query.request.current_roles;
         if (!roles || text.empty()) roles.emplace();
         if (!text.empty()) roles->emplace_back(text);
     }},
};

std::string quoted_identifier(std::string_view name, const char *owner) {
    if (name.empty()) fail(CHN_ERR_MISUSE, owner, " has an empty name");
    return sql_quoted(name, '`');
}

Argument::Form argument_form(chn_param_kind kind) {
    switch (kind) {
    case CHN_PARAM_STRING: return Argument::Form::text;
    case CHN_PARAM_NULL: return Argument::Form::value;
    case CHN_PARAM_IDENTIFIER: return Argument::Form::identifier;
    case CHN_PARAM_TEXT: return Argument::Form::escaped_text;
    default: fail(CHN_ERR_MISUSE, "there is no kind of parameter numbered ", kind);
    }
}

} // namespace

Query Query::insert(const TableName &name, const std::vector<std::string_view> &columns) {
    Query query;
    Request &request = query.request;
    if (!name.database.empty()) request.insert_table = quoted_identifier(name.database, "the database") + '.';
    request.insert_table += quoted_identifier(name.table, "the table");
    request.sql = "INSERT INTO " + request.insert_table;
    for (const std::string_view column : columns) {
        request.sql += request.insert_columns.empty() ? " (" : ", ";
        request.sql += request.insert_columns.emplace_back(quoted_identifier(column, "a column"));
    }
    request.sql += columns.empty() ? " VALUES" : ") VALUES";
    return query;
}

void Query::set(std::string_view name, std::string_view value) {
    if (set_prefixed_setting(request.settings, name, value)) return;
    const QueryOption *option = std::ranges::find(query_options, name, &QueryOption::name);
    if (option == std::end(query_options)) {
        fail(CHN_ERR_OPTION, "there is no query option ", in_quotes(name),
             "; a server setting is written setting.NAME");
    }
    naming_option(name, [&] { option->set(*this, value); });
}

Argument &Query::new_argument(std::string_view name) {
    if (name.empty()) fail(CHN_ERR_MISUSE, "a parameter needs a name");
    if (request.arguments.size() == most_parameters && !request.arguments.contains(name)) {
        fail(CHN_ERR_LIMIT, "a query can have at most ", most_parameters, " parameters");
    }
    Argument fresh{Argument::Form::value, std::make_shared<std::optional<Value>>()};
    return request.arguments[std::string(name)] = std::move(fresh);
}

Argument &Query::next_argument() {
    Argument &argument = new_argument(concat(positions + 1));
    positions++;
    return argument;
}

void Query::set_parameter(std::string_view name, chn_param_kind kind, std::string_view value) {
    Argument given{argument_form(kind), std::make_shared<std::optional<Value>>(
                                            kind == CHN_PARAM_NULL ? Value() : Value::of_text(value))};
    new_argument(name) = std::move(given);
}

std::string QueryIds::next() {
    using Words = std::array<uint64_t, 2>;
    if (!last_) last_ = load<Words>(as_bytes(system_crypto()->random_bytes(sizeof(Words))).data());
    (*last_)[1]++;
    // The bits that say version 4, variant 1.
    const Words uuid{((*last_)[0] & ~uint64_t{0xF000}) | 0x4000, ((*last_)[1] << 2 >> 2) | uint64_t{1} << 63};
    std::array<char, max_literal_size> text;
    return {text.data(), put_uuid(text.data(), reinterpret_cast<const uint8_t *>(uuid.data()))};
}

} // namespace chn
