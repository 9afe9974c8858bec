#include "tcp/packets/client_info.hpp"

#include "tcp/packets/fields.hpp"

#include <algorithm>

namespace chn {
namespace {

// Trace and span ids travel as 64-bit little-endian words. This is its own inverse.
template <size_t size>
std::array<uint8_t, size> with_words_reversed(std::array<uint8_t, size> id) {
    for (auto word = id.begin(); word != id.end(); word += 8) std::reverse(word, word + 8);
    return id;
}

void write_trace(Output &out, const std::optional<TraceContext> &trace) {
    write_flag(out, trace.has_value());
    if (!trace) return;
    out.fixed(with_words_reversed(trace->trace_id));
    out.fixed(with_words_reversed(trace->span_id));
    out.string(trace->state);
    out.fixed(trace->flags);
}

Task<> read_trace(Input &in, std::optional<TraceContext> &context) {
    const bool present = co_await read_flag(in);
    if (!present) co_return;
    TraceContext &trace = context.emplace();
    co_await in.read(trace.trace_id.data(), trace.trace_id.size());
    co_await in.read(trace.span_id.data(), trace.span_id.size());
    trace.trace_id = with_words_reversed(trace.trace_id);
    trace.span_id = with_words_reversed(trace.span_id);
    trace.state = co_await read_field(in, "the trace state");
    trace.flags = co_await in.fixed<uint8_t>();
}

void write_interface(Output &out, const ClientInfo &client, Revision revision) {
    out.fixed(client.interface);
    if (client.interface == ClientInfo::tcp) {
        out.string(client.os_user);
        out.string(client.hostname);
        out.string(client.name);
        out.varuint(client.version_major);
        out.varuint(client.version_minor);
        out.varuint(client.revision);
    } else if (client.interface == ClientInfo::http) {
        out.fixed(client.http_method);
        out.string(client.http_user_agent);
        if (revision.has(Gate::forwarded_for_in_client_info)) out.string(client.forwarded_for);
        if (revision.has(Gate::referer_in_client_info)) out.string(client.http_referer);
        if (revision.has(Gate::http_handler_in_client_info)) {
            out.string(client.http_handler_name);
            out.string(client.http_request_url);
        }
    }
}

Task<> read_interface(Input &in, ClientInfo &client, Revision revision) {
    client.interface = co_await in.fixed<uint8_t>();
    if (client.interface == ClientInfo::tcp) {
        client.os_user = co_await read_field(in, "the OS user");
        client.hostname = co_await read_field(in, "the client's host name");
        client.name = co_await read_field(in, "the client's name");
        client.version_major = co_await in.varuint();
        client.version_minor = co_await in.varuint();
        client.revision = co_await in.varuint();
    } else if (client.interface == ClientInfo::http) {
        client.http_method = co_await in.fixed<uint8_t>();
        client.http_user_agent = co_await read_field(in, "the user agent");
        if (revision.has(Gate::forwarded_for_in_client_info)) {
            client.forwarded_for = co_await read_field(in, "X-Forwarded-For");
        }
        if (revision.has(Gate::referer_in_client_info)) {
            client.http_referer = co_await read_field(in, "the referer");
        }
        if (revision.has(Gate::http_handler_in_client_info)) {
            client.http_handler_name = co_await read_field(in, "the HTTP handler's name");
            client.http_request_url = co_await read_field(in, "the request's URL", max_text_bytes);
        }
    }
}

void write_client_extras(Output &out, const Request &request, Revision revision) {
    if (revision.has(Gate::parallel_replicas)) {
        out.varuint(request.replica.asks_for_tasks ? 1 : 0);
        out.varuint(request.replica.count);
        out.varuint(request.replica.number);
    }
    if (revision.has(Gate::script_position)) {
        out.varuint(request.script_query_number);
        out.varuint(request.script_line_number);
    }
    if (revision.has(Gate::jwt_in_interserver)) {
        write_flag(out, !request.forwarded_jwt.empty());
        if (!request.forwarded_jwt.empty()) out.string(request.forwarded_jwt);
    }
    if (revision.has(Gate::client_agent)) out.string(request.client_agent);
    if (revision.has(Gate::internal_query_flag)) write_flag(out, request.is_internal);
    if (revision.has(Gate::current_roles)) {
        write_flag(out, request.current_roles.has_value());
        if (request.current_roles) write_names(out, *request.current_roles);
    }
}

Task<> read_client_extras(Input &in, Request &request, Revision revision) {
    if (revision.has(Gate::parallel_replicas)) {
        const uint64_t collaborates = co_await in.varuint();
        request.replica.asks_for_tasks = collaborates != 0;
        request.replica.count = co_await in.varuint();
        request.replica.number = co_await in.varuint();
    }
    if (revision.has(Gate::script_position)) {
        request.script_query_number = co_await in.varuint();
        request.script_line_number = co_await in.varuint();
    }
    if (revision.has(Gate::jwt_in_interserver)) {
        const bool present = co_await read_flag(in);
        if (present) {
            request.forwarded_jwt = co_await read_field(in, "the JWT");
        }
    }
    if (revision.has(Gate::client_agent)) {
        request.client_agent = co_await read_field(in, "the client agent");
    }
    if (revision.has(Gate::internal_query_flag)) {
        request.is_internal = co_await read_flag(in);
    }
    if (revision.has(Gate::current_roles)) {
        const bool present = co_await read_flag(in);
        if (present) {
            request.current_roles = co_await read_names(in, "the current roles");
        }
    }
}

} // namespace

void write_client_info(Output &out, const ClientInfo &client, const Request &request, Revision revision) {
    out.fixed(request.query_kind);
    if (request.query_kind == 0) return;
    out.string(client.initial_user_of(request));
    out.string(request.initial_query_id);
    out.string(request.initial_address);
    if (revision.has(Gate::initial_query_start_time)) out.fixed(request.initial_time_us);
    write_interface(out, client, revision);
    if (revision.has(Gate::quota_key_in_client_info)) {
        out.string(request.quota_key.empty() ? client.quota_key : request.quota_key);
    }
    if (revision.has(Gate::distributed_depth)) out.varuint(request.distributed_depth);
    if (revision.has(Gate::version_patch) && client.interface == ClientInfo::tcp) {
        out.varuint(client.version_patch);
    }
    if (revision.has(Gate::open_telemetry)) write_trace(out, request.trace);
    write_client_extras(out, request, revision);
}

Task<> read_client_info(Input &in, ClientInfo &client, Request &request, Revision revision) {
    request.query_kind = co_await in.fixed<uint8_t>();
    if (request.query_kind == 0) co_return;
    request.initial_user = co_await read_field(in, "the initial user");
    request.initial_query_id = co_await read_field(in, "the initial query id");
    request.initial_address = co_await read_field(in, "the initial address");
    if (revision.has(Gate::initial_query_start_time)) {
        request.initial_time_us = co_await in.fixed<int64_t>();
    }
    co_await read_interface(in, client, revision);
    if (revision.has(Gate::quota_key_in_client_info)) {
        request.quota_key = co_await read_field(in, "the quota key");
    }
    if (revision.has(Gate::distributed_depth)) {
        request.distributed_depth = co_await in.varuint();
    }
    if (revision.has(Gate::version_patch) && client.interface == ClientInfo::tcp) {
        client.version_patch = co_await in.varuint();
    }
    if (revision.has(Gate::open_telemetry)) {
        co_await read_trace(in, request.trace);
    }
    co_await read_client_extras(in, request, revision);
}

} // namespace chn
