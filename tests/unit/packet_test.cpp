// Each packet's codec in both directions.

#include "conversation.hpp"
#include "tcp/packets/codes.hpp"
#include "tcp/packets/exception.hpp"
#include "tcp/packets/hello.hpp"
#include "tcp/packets/progress.hpp"
#include "tcp/packets/query.hpp"
#include "tcp/packets/table_columns.hpp"
#include "tcp/packets/tables_status.hpp"

#include <gtest/gtest.h>

#include <algorithm>

namespace chn::test {
namespace {

using namespace std::string_literals;

std::string drained(Output &out) {
    Buffer bytes;
    out.move_to(bytes);
    return std::string(as_text(bytes.bytes()));
}

// Read a byte at a time, the packet must end with its last byte, and be written as the same bytes again.
template <class Packet, class Write, class Read>
Packet round_trip(const Packet &packet, const Write &write, const Read &read) {
    Output out;
    write(out, packet);
    const std::string bytes = drained(out);
    Packet copy{};
    Input in;
    Task<> task = read(in, copy);
    for (const char &byte : bytes) {
        if (task.done()) break;
        in.feed(as_bytes({&byte, 1}));
        in.resume();
        EXPECT_EQ(task.done(), &byte == &bytes.back());
    }
    if (task.done()) task.take();
    write(out, copy);
    EXPECT_EQ(drained(out), bytes);
    return copy;
}

template <class Packet>
void round_trip_at(Revision revision, const Packet &packet, void (*write)(Output &, const Packet &, Revision),
                   Task<> (*read)(Input &, Packet &, Revision)) {
    round_trip(
        packet, [&](Output &out, const Packet &value) { write(out, value, revision); },
        [&](Input &in, Packet &value) { return read(in, value, revision); });
}

ServerHello full_server_hello(Revision negotiated) {
    ServerHello hello{{}, Chunking::chunked_optional, Chunking::notchunked_optional};
    ServerInfo &info = hello.info;
    info.name = "Scripted";
    info.display_name = "display";
    info.time_zone = "Asia/Seoul";
    info.version_major = 26;
    info.version_minor = 9;
    info.version_patch = 1;
    info.revision = newest_revision.number();
    info.negotiated = negotiated;
    info.nonce = 0x0102030405060708;
    info.parallel_replicas_version = 8;
    info.query_plan_version = 2;
    info.cluster_function_version = 7;
    info.settings = {{"max_threads", "3", 0}};
    info.password_rules = {{".{12}", "be long"}};
    return hello;
}

struct QueryPacket {
    Request request;
    QueryEnvelope envelope;
};

QueryPacket full_query(uint8_t interface) {
    QueryPacket query;
    Request &request = query.request;
    request.sql = "SELECT {p:String}";
    request.query_id = "id";
    request.settings = {{"max_threads", "300"}, {"distributed_ddl_task_timeout", "-3"}, {"totals_mode", "a"}};
    request.parameters = {{"p", "it's \\\0"s}};
    request.query_kind = 2;
    request.stage = 1;
    request.quota_key = "quota";
    request.initial_user = "user";
    request.initial_query_id = "first";
    request.initial_address = "[::1]:5";
    request.initial_time_us = -7;
    request.external_roles = {"a", "b"};
    request.current_roles = {"c"};
    request.trace = TraceContext{{1, 2, 3, 4, 5, 6, 7, 8, 9}, {10, 11}, "state", 1};
    request.client_agent = "agent";
    request.forwarded_jwt = "token";
    request.distributed_depth = 2;
    request.script_query_number = 3;
    request.script_line_number = 400;
    request.is_internal = true;
    query.envelope.client = {interface, "",    "", "os",    "host",  "name",    1,         2,
                             3,         54400, 2,  "agent", "proxy", "referer", "handler", "/url"};
    request.replica = {true, 4, 5};
    query.envelope.secret_hash = "hash";
    query.envelope.compressed = true;
    return query;
}

const std::vector<ServerException> nested_exceptions = {
    {1001, "DB::Exception", "DB::Exception: the outer one", "outer trace"},
    {1002, "Poco::Exception", "the inner one", "inner trace"},
};

const std::vector<TableStatus> table_statuses = {{{"db", "plain"}}, {{"db", "replica"}, true, 300, 1}};

TEST(Packets, RoundTripAtEveryRevision) {
    for (uint64_t number = oldest_revision.number(); number <= newest_revision.number(); number++) {
        SCOPED_TRACE(number);
        const Revision revision(number);
        round_trip(full_server_hello(revision), write_server_hello,
                   [&](Input &in, ServerHello &hello) { return read_server_hello(in, hello, revision); });
        round_trip_at(revision, Addendum{"quota", true, false, 7}, write_addendum, read_addendum);
        round_trip_at(revision, Progress{1, 200, 3, 4, 5, 6, UINT64_MAX}, write_progress, read_progress);
        round_trip_at(revision, ProfileInfo{1, 2, 300, true, 4, true, 5}, write_profile_info,
                      read_profile_info);
        round_trip_at(revision, table_statuses, write_tables_status, read_tables_status);
        for (const uint8_t interface : {ClientInfo::tcp, ClientInfo::http, uint8_t{3}}) {
            round_trip(
                full_query(interface),
                [&](Output &out, const QueryPacket &query) {
                    write_query(out, query.request, query.envelope, revision, revision);
                },
                [&](Input &in, QueryPacket &query) {
                    return read_query(in, query.request, query.envelope, revision, revision);
                });
        }
    }
}

TEST(Packets, RoundTripWithNoGates) {
    ClientHello hello{"name", 1, 2, 54492, "db", "user", "password", "cluster", "salt"};
    EXPECT_EQ(round_trip(hello, write_client_hello, read_client_hello).salt, "");
    hello.user = interserver_user;
    EXPECT_EQ(round_trip(hello, write_client_hello, read_client_hello).salt, "salt");
    EXPECT_EQ(round_trip(nested_exceptions, write_exception, read_exception).size(), 2);
    EXPECT_EQ(round_trip(TableColumns{"t", "text"}, write_table_columns, read_table_columns).table, "t");
    for (const bool is_signed : {false, true}) {
        TablesStatusRequest request{std::nullopt, {{"db", "a"}, {"db", "b"}}};
        if (is_signed) request.secret_hash = "hash";
        round_trip(request, write_tables_status_request, [&](Input &in, TablesStatusRequest &copy) {
            return read_tables_status_request(in, copy, is_signed);
        });
    }
}

TEST(Packets, ClientPacketsWithNoLayoutAreRefusedByName) {
    for (const auto &row : {std::pair{6, "KeepAlive"}, {13, "QueryPlan"}}) {
        const Error error = error_of([&] { to_client_code(static_cast<uint64_t>(row.first)); });
        EXPECT_EQ(error.status, CHN_ERR_UNSUPPORTED);
        EXPECT_NE(error.message.find(row.second), std::string::npos) << error.message;
    }
}

} // namespace
} // namespace chn::test
