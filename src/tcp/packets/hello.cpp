#include "tcp/packets/hello.hpp"

#include "base/error.hpp"
#include "tcp/packets/fields.hpp"
#include "tcp/packets/settings.hpp"

#include <algorithm>

namespace chn {
namespace {

constexpr uint64_t max_password_rules = 256;
constexpr uint64_t max_password_rule_bytes = 4096;

constexpr std::array<std::string_view, 4> chunking_names = {"chunked", "notchunked", "chunked_optional",
                                                            "notchunked_optional"};

std::string_view chunking_name(Chunking chunking) {
    return chunking_names[static_cast<size_t>(chunking)];
}

bool prefers_chunks(Chunking chunking) {
    return chunking == Chunking::chunked || chunking == Chunking::chunked_optional;
}

bool insists(Chunking chunking) {
    return chunking == Chunking::chunked || chunking == Chunking::notchunked;
}

Task<Chunking> read_chunking(Input &in) {
    const std::string name = co_await read_field(in, "a chunking mode");
    const auto *found = std::find(chunking_names.begin(), chunking_names.end(), name);
    // The name is not shown: from a port that echoes, it could be our own password.
    if (found == chunking_names.end()) fail(CHN_ERR_PROTOCOL, "the peer named an unknown chunking mode");
    co_return static_cast<Chunking>(found - chunking_names.begin());
}

Task<> read_password_rules(Input &in, std::vector<PasswordRule> &rules) {
    const uint64_t count = co_await in.varuint();
    check_field("the list of password rules", count, max_password_rules);
    rules.resize(count);
    for (PasswordRule &rule : rules) {
        rule.pattern = co_await read_field(in, "a password rule", max_password_rule_bytes);
        rule.message = co_await read_field(in, "a password rule's message", max_password_rule_bytes);
    }
}

} // namespace

void write_client_hello(Output &out, const ClientHello &hello) {
    out.string(hello.name);
    out.varuint(hello.version_major);
    out.varuint(hello.version_minor);
    out.varuint(hello.revision);
    out.string(hello.database);
    out.string(hello.user);
    out.string(hello.password);
    if (hello.user == interserver_user) {
        out.string(hello.cluster);
        out.string(hello.salt);
    }
}

Task<> read_client_hello(Input &in, ClientHello &hello) {
    hello.name = co_await read_field(in, "the client's name");
    hello.version_major = co_await in.varuint();
    hello.version_minor = co_await in.varuint();
    hello.revision = co_await in.varuint();
    hello.database = co_await read_field(in, "the database's name");
    hello.user = co_await read_field(in, "the user's name");
    hello.password = co_await read_field(in, "the password");
    if (hello.user == interserver_user) {
        hello.cluster = co_await read_field(in, "the cluster's name");
        hello.salt = co_await read_field(in, "the salt");
    }
}

void write_server_hello(Output &out, const ServerHello &hello) {
    const ServerInfo &info = hello.info;
    const Revision revision = info.negotiated;
    out.string(info.name);
    out.varuint(info.version_major);
    out.varuint(info.version_minor);
    out.varuint(info.revision);
    if (revision.has(Gate::versioned_parallel_replicas)) out.varuint(info.parallel_replicas_version);
    if (revision.has(Gate::server_time_zone)) out.string(info.time_zone);
    if (revision.has(Gate::server_display_name)) out.string(info.display_name);
    if (revision.has(Gate::version_patch)) out.varuint(info.version_patch);
    if (revision.has(Gate::chunked_packets)) {
        out.string(chunking_name(hello.send_chunking));
        out.string(chunking_name(hello.receive_chunking));
    }
    if (revision.has(Gate::password_rules)) {
        out.varuint(info.password_rules.size());
        for (const PasswordRule &rule : info.password_rules) {
            out.string(rule.pattern);
            out.string(rule.message);
        }
    }
    if (revision.has(Gate::interserver_nonce)) out.fixed(info.nonce);
    if (revision.has(Gate::server_settings)) write_settings(out, info.settings);
    if (revision.has(Gate::query_plan_serialization)) out.varuint(info.query_plan_version);
    if (revision.has(Gate::versioned_cluster_function)) out.varuint(info.cluster_function_version);
}

Task<> read_server_hello(Input &in, ServerHello &hello, Revision client) {
    ServerInfo &info = hello.info;
    info.name = co_await read_field(in, "the server's name");
    info.version_major = co_await in.varuint();
    info.version_minor = co_await in.varuint();
    info.revision = co_await in.varuint();
    const Revision revision(std::min(info.revision, client.number()));
    info.negotiated = revision;

    if (revision.has(Gate::versioned_parallel_replicas)) {
        info.parallel_replicas_version = co_await in.varuint();
    }
    if (revision.has(Gate::server_time_zone)) {
        info.time_zone = co_await read_field(in, "the time zone");
    }
    if (revision.has(Gate::server_display_name)) {
        info.display_name = co_await read_field(in, "the display name");
    }
    if (revision.has(Gate::version_patch)) {
        info.version_patch = co_await in.varuint();
    }
    if (revision.has(Gate::chunked_packets)) {
        hello.send_chunking = co_await read_chunking(in);
        hello.receive_chunking = co_await read_chunking(in);
    }
    if (revision.has(Gate::password_rules)) {
        co_await read_password_rules(in, info.password_rules);
    }
    if (revision.has(Gate::interserver_nonce)) {
        info.nonce = co_await in.fixed<uint64_t>();
    }
    if (revision.has(Gate::server_settings)) {
        co_await read_settings(in, info.settings);
    }
    if (revision.has(Gate::query_plan_serialization)) {
        info.query_plan_version = co_await in.varuint();
    }
    if (revision.has(Gate::versioned_cluster_function)) {
        info.cluster_function_version = co_await in.varuint();
    }
}

void write_addendum(Output &out, const Addendum &addendum, Revision revision) {
    if (revision.has(Gate::addendum)) out.string(addendum.quota_key);
    if (revision.has(Gate::chunked_packets)) {
        out.string(chunking_name(addendum.chunked_send ? Chunking::chunked : Chunking::notchunked));
        out.string(chunking_name(addendum.chunked_receive ? Chunking::chunked : Chunking::notchunked));
    }
    if (revision.has(Gate::versioned_parallel_replicas)) out.varuint(addendum.replicas_version);
}

Task<> read_addendum(Input &in, Addendum &addendum, Revision revision) {
    if (revision.has(Gate::addendum)) {
        addendum.quota_key = co_await read_field(in, "the quota key");
    }
    if (revision.has(Gate::chunked_packets)) {
        const Chunking send = co_await read_chunking(in);
        const Chunking receive = co_await read_chunking(in);
        addendum.chunked_send = prefers_chunks(send);
        addendum.chunked_receive = prefers_chunks(receive);
    }
    if (revision.has(Gate::versioned_parallel_replicas)) {
        addendum.replicas_version = co_await in.varuint();
    }
}

bool agree_on_chunking(Chunking server, Chunking client, std::string_view option) {
    if (!insists(server)) return prefers_chunks(client);
    if (insists(client) && client != server) {
        fail(CHN_ERR_UNSUPPORTED, "the server takes only '", chunking_name(server), "' packets, but ", option,
             " is '", chunking_name(client), "'");
    }
    return prefers_chunks(server);
}

} // namespace chn
