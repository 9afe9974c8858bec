// Each packet's codec in both directions.

#include "conversation.hpp"
#include "tcp/packets/announcement_response.hpp"
#include "tcp/packets/codes.hpp"
#include "tcp/packets/exception.hpp"
#include "tcp/packets/hello.hpp"
#include "tcp/packets/progress.hpp"
#include "tcp/packets/query.hpp"
#include "tcp/packets/table_columns.hpp"
#include "tcp/packets/tables_status.hpp"

#include <gtest/gtest.h>
#include <netinet/in.h>
#include <sys/socket.h>
#include <unistd.h>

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
    query.envelope.client = {interface, "",      "",      "os",      "host",    "name", 1, 2, 3, 54400,
                             2,         "agent", "proxy", "referer", "handler", "/url", 1, 4, 5};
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

TEST(Packets, AnnouncementResponseHasItsSpecifiedLayout) {
    const auto word = [](char low) { return low + std::string(7, '\0'); };
    AnnouncementResponse response{8, {{"all", 2, 3, 4, 5, true, {{6, 7}}, 300, "p", 9}}, "t"};
    const std::string part = word(1) + "\3all" + word(2) + word(3) + "\4\0\0\0"s + word(5) + '1' + word(1) +
                             word(6) + word(7) + "\xAC\x02";
    for (const auto &[version, gated] : {std::pair{4, ""}, {5, "\1p"}, {6, "\1p\x09"}, {8, "\1p\x09"}}) {
        response.version = version;
        Output out;
        write_announcement_response(out, response);
        EXPECT_EQ(drained(out), word(static_cast<char>(version)) + '\1' + part + gated + "\1t");
        round_trip(response, write_announcement_response, read_announcement_response);
    }

    const std::string too_old = word(2);
    Input in;
    in.view(as_bytes(too_old));
    EXPECT_EQ(error_of([&] { read_announcement_response(in, response).take(); }).status, CHN_ERR_PROTOCOL);
}

TEST(Packets, ClientPacketsWithNoLayoutAreRefusedByName) {
    for (const auto &row : {std::pair{6, "KeepAlive"},
                            {8, "IgnoredPartUUIDs"},
                            {9, " ReadTaskResponse"},
                            {10, "MergeTreeReadTaskResponse"},
                            {13, "QueryPlan"}}) {
        const Error error = error_of([&] { to_client_code(static_cast<uint64_t>(row.first)); });
        EXPECT_EQ(error.status, CHN_ERR_UNSUPPORTED);
        EXPECT_NE(error.message.find(row.second), std::string::npos) << error.message;
    }
}

class Descriptor {
public:
    explicit Descriptor(int descriptor) : number(descriptor) {
        const timeval patience{120, 0};
        if (setsockopt(number, SOL_SOCKET, SO_RCVTIMEO, &patience, sizeof patience) != 0) {
            throw std::runtime_error("no socket");
        }
    }
    Descriptor(const Descriptor &) = delete;
    Descriptor &operator=(const Descriptor &) = delete;
    ~Descriptor() { close(number); }

    const int number;
};

// Plays the server, for a real one that is the client.
class ServingEnd {
public:
    explicit ServingEnd(const Descriptor &listener) : socket_(accept(listener.number, nullptr, nullptr)) {}

    void finish(Task<> task) {
        while (!task.done()) {
            const ssize_t count = recv(socket_.number, in.claim(1024).data(), 1024, 0);
            if (count <= 0) throw std::runtime_error("the real server stopped sending");
            in.commit_claim(static_cast<size_t>(count));
            in.resume();
        }
        task.take();
    }

    ClientCode next_code() {
        finish(read_code());
        return code_;
    }

    void flush() {
        const std::string bytes = drained(out);
        ASSERT_EQ(send(socket_.number, bytes.data(), bytes.size(), MSG_NOSIGNAL), std::ssize(bytes));
    }

    Input in;
    Output out;

private:
    Task<> read_code() {
        const uint64_t number = co_await in.varuint();
        code_ = to_client_code(number);
    }

    Descriptor socket_;
    ClientCode code_ = ClientCode::hello;
};

class RealClient : public testing::TestWithParam<const char *> {};

// The directions that no client of a real server uses, with that server's remote() as the oracle.
TEST_P(RealClient, IsUnderstoodAndUnderstands) {
    const Descriptor listener(socket(AF_INET, SOCK_STREAM | SOCK_CLOEXEC, 0));
    sockaddr_in address{};
    address.sin_family = AF_INET;
    address.sin_addr.s_addr = htonl(INADDR_LOOPBACK);
    socklen_t size = sizeof address;
    ASSERT_EQ(bind(listener.number, reinterpret_cast<sockaddr *>(&address), size), 0);
    ASSERT_EQ(listen(listener.number, 1), 0);
    ASSERT_EQ(getsockname(listener.number, reinterpret_cast<sockaddr *>(&address), &size), 0);

    RealPeer http(GetParam());
    const std::string request =
        concat("GET /?max_rows_to_read=300&connect_timeout_with_failover_ms=100000&query=SELECT+*+FROM+",
               "remote('127.0.0.1:", ntohs(address.sin_port),
               "',db.t,'someone','word') HTTP/1.0\r\nUser-Agent: packet test\r\n\r\n");
    const Bytes pieces[] = {as_bytes(request)};
    ASSERT_EQ(http.send(pieces), request.size());

    ServingEnd end(listener);
    ClientHello hello;
    ASSERT_EQ(end.next_code(), ClientCode::hello);
    end.finish(read_client_hello(end.in, hello));
    EXPECT_EQ(hello.user + hello.password, "someoneword");
    const Revision revision(std::min(hello.revision, newest_revision.number()));
    write_code(end.out, ServerCode::hello);
    write_server_hello(end.out, full_server_hello(revision));
    end.flush();

    Addendum addendum;
    end.finish(read_addendum(end.in, addendum, revision));
    ASSERT_EQ(end.next_code(), ClientCode::tables_status_request);
    TablesStatusRequest status;
    end.finish(read_tables_status_request(end.in, status, false));
    ASSERT_EQ(status.tables.size(), 1);
    EXPECT_EQ(status.tables[0].table, "t");
    write_code(end.out, ServerCode::tables_status_response);
    write_tables_status(end.out, {{{"db", "other"}, true, 300, 1}, {status.tables[0]}}, revision);
    end.flush();

    ASSERT_EQ(end.next_code(), ClientCode::query);
    QueryPacket query;
    end.finish(read_query(end.in, query.request, query.envelope, revision, revision));
    EXPECT_EQ(query.request.sql, "DESC TABLE db.t");
    EXPECT_EQ(query.envelope.client.http_user_agent, "packet test");
    const auto limit = std::ranges::find(query.request.settings, "max_rows_to_read", &Setting::name);
    ASSERT_NE(limit, query.request.settings.end());
    EXPECT_EQ(limit->value, "300");
    EXPECT_EQ(end.next_code(), ClientCode::data);

    write_code(end.out, ServerCode::progress);
    write_progress(end.out, {1, 200, 3, 4, 5, 6, 7}, revision);
    write_code(end.out, ServerCode::profile_info);
    write_profile_info(end.out, {1, 2, 300, true, 4, true, 5}, revision);
    write_code(end.out, ServerCode::exception);
    write_exception(end.out, {nested_exceptions[0]});
    end.flush();

    std::array<uint8_t, 4096> space{};
    while (!http.receive({{}, space}).closed) http.wait({Advance::needs_io, {}, true, false, never});
    EXPECT_NE(http.recording.bytes.find("the outer one"), std::string::npos) << http.recording.bytes;
}

INSTANTIATE_TEST_SUITE_P(, RealClient,
                         testing::Values("CHN_TEST_HTTP_URL_18_16", "CHN_TEST_HTTP_URL_26_7",
                                         "CHN_TEST_HTTP_URL_26_9"));

} // namespace
} // namespace chn::test
