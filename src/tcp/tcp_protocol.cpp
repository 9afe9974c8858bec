#include "tcp/tcp_protocol.hpp"

#include "session/known_settings.hpp"
#include "session/reply.hpp"
#include "tcp/login.hpp"
#include "tcp/packets/fields.hpp"
#include "tcp/packets/progress.hpp"
#include "tcp/packets/read_tasks.hpp"
#include "tcp/packets/tables_status.hpp"
#include "tcp/receiver.hpp"
#include "tcp/sender.hpp"

#include <chnative/version.h>

#include <algorithm>

namespace chn {
namespace {

// An operation that moves less keeps its codecs and its send buffer for the next one.
constexpr uint64_t small_operation_bytes = uint64_t{32} << 10;

class TcpProtocol final : public Protocol {
public:
    explicit TcpProtocol(SessionConfig config);

    ReceiveSpace receive_space() override { return receiver_.space(); }
    void received(size_t count) override { receiver_.commit(count); }
    void peer_closed() override { closed_ = true; }
    Output &output() override { return sender_.wire(); }
    Advance advance(int32_t mask, Event &event) override;
    bool is_idle() const override { return phase_ == Phase::idle; }

    void start_query(RequestPtr request, std::shared_ptr<QueryState> state) override;
    void start_ping() override;
    void start_tables_status(std::vector<TableName> tables) override;

    bool writable() const override { return takes_rows() && sender_.drained(); }
    void write_block(OutgoingBlock rows) override;
    void write_end() override;
    bool cancel() override;

    bool needs_ping() const override { return needs_ping_ || receiver_.has_unread(); }
    void answer_task(const BlockPtr &answer) override;
    void learn_read_only(uint64_t level) override { known_.learn_read_only(level); }
    const ServerInfo &server() const override { return server_; }

private:
    enum class Phase : uint8_t {
        idle,
        reading,
        ending, // the last packet has come, but perhaps not the end of its chunks
        broken,
    };

    Advance run(int32_t mask, Event &event);
    Event absorb(ServerPacket &packet);
    Event absorb_result(ServerPacket &packet);
    Event absorb_data(BlockPtr block);
    void greet(ServerHello hello);
    void absorb_exception(std::vector<ServerException> chain);
    void absorb_end();
    void give_up_task();
    void send_cancel();

    void begin(Awaited awaited);
    Advance finish();
    [[noreturn]] void fail_closed() const;

    bool in_handshake() const { return awaited_ == Awaited::hello || awaited_ == Awaited::challenge; }
    bool takes_rows() const {
        return phase_ == Phase::reading && !cancelled_ && reply_ && reply_->has_schema() &&
               !reply_->state().end_sent;
    }
    bool rows_unfinished() const {
        return reply_ && reply_->has_schema() && !(reply_->state().end_sent && sender_.drained());
    }

    SessionConfig config_;
    Login login_;
    Sender sender_;
    Receiver receiver_;
    ServerInfo server_;
    KnownSettings known_;
    QueryEnvelope envelope_;

    Phase phase_ = Phase::reading;
    Awaited awaited_ = Awaited::hello;
    bool closed_ = false;
    bool needs_ping_ = false;

    // Of the present operation
    std::optional<ActiveStream> stream_;
    std::optional<Reply> reply_;
    std::optional<Error> failure_; // thrown once the server has ended its answer
    uint64_t received_before_ = 0;
    bool sent_much_ = false;
    bool cancelled_ = false;
};

TcpProtocol::TcpProtocol(SessionConfig config)
    : config_(std::move(config)), login_(config_), sender_(config_), receiver_(config_) {
    const uint64_t revision = config_.max_revision.number();
    if (revision < oldest_revision.number() || revision > newest_revision.number()) {
        fail(CHN_ERR_OPTION, "max_revision must be from ", oldest_revision.number(), " to ",
             newest_revision.number(), ", not ", revision);
    }
    ClientInfo &client = envelope_.client;
    client.quota_key = config_.quota_key;
    if (login_.uses_secret()) client.initial_user = config_.credentials.user;
    client.os_user = config_.os_user;
    client.hostname = config_.client_hostname;
    client.name = config_.client_name;
    client.version_major = CHN_VERSION_MAJOR;
    client.version_minor = CHN_VERSION_MINOR;
    client.version_patch = CHN_VERSION_PATCH;
    client.revision = revision;

    write_client_hello(sender_.begin_packet(ClientCode::hello), login_.hello());
    if (login_.uses_ssh()) {
        sender_.send_bare(ClientCode::ssh_challenge_request);
        awaited_ = Awaited::challenge;
    }
}

Advance TcpProtocol::advance(int32_t mask, Event &event) {
    if (phase_ == Phase::idle) return Advance::finished;
    if (phase_ == Phase::broken) fail(CHN_ERR_NETWORK, "the connection was lost to an earlier error");
    try {
        return run(mask, event);
    } catch (...) {
        if (phase_ != Phase::idle) phase_ = Phase::broken;
        stream_.reset();
        throw;
    }
}

Advance TcpProtocol::run(int32_t mask, Event &event) {
    while (phase_ == Phase::reading) {
        if (reply_ && reply_->state().task.question) give_up_task();
        Event next{CHN_EVENT_DATA, reply_ ? reply_->take_held_rows() : nullptr};
        if (next.block == nullptr) {
            ServerPacket *packet = receiver_.next(awaited_, (mask & CHN_EVENT_PROFILE_EVENTS) != 0);
            if (packet == nullptr) break;
            next = absorb(*packet);
        }
        if ((next.kind & mask) != 0 && !cancelled_) {
            event = std::move(next);
            return Advance::event;
        }
    }
    if (phase_ == Phase::ending && receiver_.framing_complete()) return finish();
    if (closed_) fail_closed();
    sender_.pump();
    if (!writable()) return Advance::needs_io;
    event = {CHN_EVENT_WRITABLE, nullptr};
    return Advance::event;
}

Event TcpProtocol::absorb(ServerPacket &packet) {
    if (packet.block) {
        config_.trace(CHN_TRACE_RECEIVED, packet_name(packet.code), ", ", packet.block->rows, " rows");
    } else {
        config_.trace(CHN_TRACE_RECEIVED, packet_name(packet.code));
    }
    switch (packet.code) {
    case ServerCode::ssh_challenge: {
        const std::string signature = login_.answer_challenge(packet.text);
        sender_.begin_packet(ClientCode::ssh_challenge_response).string(signature);
        awaited_ = Awaited::hello;
        return {};
    }
    case ServerCode::hello: greet(std::move(*packet.hello)); return {};
    case ServerCode::exception: absorb_exception(std::move(packet.exceptions)); return {};
    case ServerCode::end_of_stream: absorb_end(); return {};
    case ServerCode::pong:
        needs_ping_ = false;
        phase_ = Phase::ending;
        return {};
    case ServerCode::tables_status_response:
        phase_ = Phase::ending;
        return {CHN_EVENT_DATA, std::move(packet.block)};
    default: return absorb_result(packet);
    }
}

Event TcpProtocol::absorb_result(ServerPacket &packet) {
    if (cancelled_ || !reply_) {
        packet.block.reset();
        return {};
    }
    QueryState &state = reply_->state();
    switch (packet.code) {
    case ServerCode::data: return absorb_data(std::move(packet.block));
    case ServerCode::totals: return reply_->absorb_rows(CHN_EVENT_TOTALS, std::move(packet.block));
    case ServerCode::extremes: return reply_->absorb_rows(CHN_EVENT_EXTREMES, std::move(packet.block));
    case ServerCode::log: return {CHN_EVENT_LOG, std::move(packet.block)};
    case ServerCode::profile_events: return {CHN_EVENT_PROFILE_EVENTS, std::move(packet.block)};
    case ServerCode::progress:
        add_progress(state.progress, packet.progress);
        return {CHN_EVENT_PROGRESS, nullptr};
    case ServerCode::profile_info: state.profile = packet.profile; return {CHN_EVENT_PROFILE_INFO, nullptr};
    case ServerCode::table_columns: return reply_->absorb_column_defaults(std::move(packet.text));
    case ServerCode::time_zone_update:
        if (!packet.text.empty()) state.time_zone = std::move(packet.text);
        return {CHN_EVENT_TIME_ZONE, nullptr};
    case ServerCode::part_uuids: return {CHN_EVENT_PART_UUIDS, std::move(packet.block)};
    case ServerCode::read_task_request:
    case ServerCode::announcement:
    case ServerCode::merge_tree_read_task_request:
        if (sender_.busy() || reply_->is_insert())
            fail(CHN_ERR_PROTOCOL, "the server sent ", packet_name(packet.code), " while we were sending");
        state.task = std::move(packet.task);
        return {CHN_EVENT_TASK, state.task.question};
    default: return {};
    }
}

Event TcpProtocol::absorb_data(BlockPtr block) {
    Event event = reply_->absorb_data(std::move(block), config_.memory);
    if (reply_->misuse() != nullptr) {
        failure_.emplace(CHN_ERR_MISUSE, reply_->misuse());
        if (sender_.busy()) throw Error(*failure_);
        send_cancel();
    }
    return event;
}

// The server would wait for ever.
void TcpProtocol::give_up_task() {
    reply_->state().task.question.reset();
    if (cancelled_) return;
    failure_.emplace(CHN_ERR_MISUSE, "the server asked for a task of a distributed read, and got no answer: "
                                     "take CHN_EVENT_TASK, and call chn_result_answer");
    send_cancel();
}

void TcpProtocol::answer_task(const BlockPtr &answer) {
    ReadTask &task = reply_->state().task;
    if (task.kind == CHN_TASK_FILE && answer && answer->rows > 1)
        fail(CHN_ERR_MISUSE, "the server takes one file at a time, not ", answer->rows);
    const uint64_t version = receiver_.replicas_version;
    task.question.reset();
    if (task.kind == CHN_TASK_PARTS && !awaits_announcement_response(task, version)) return;
    phase_ = Phase::broken; // should memory run out
    if (task.kind == CHN_TASK_FILE) {
        write_file_response(sender_.begin_packet(ClientCode::read_task_response), answer.get());
    } else if (task.kind == CHN_TASK_PARTS) {
        write_announcement_response(sender_.begin_packet(ClientCode::announcement_response), task,
                                    answer.get(), version);
    } else {
        write_ranges_response(sender_.begin_packet(ClientCode::merge_tree_read_task_response), task,
                              answer.get(), version);
    }
    sender_.end_packet();
    phase_ = Phase::reading;
}

void TcpProtocol::greet(ServerHello hello) {
    server_ = std::move(hello.info);
    const Revision revision = server_.negotiated;
    if (revision.number() < oldest_revision.number()) {
        fail(CHN_ERR_UNSUPPORTED, "the server's protocol revision is ", server_.revision,
             ", and the oldest that is supported is ", oldest_revision.number());
    }
    if (login_.uses_secret()) require_gate(revision, Gate::interserver_secret, "cluster secrets");
    server_.chunked_send = agree_on_chunking(hello.receive_chunking, config_.send_chunking, "send_chunking");
    server_.chunked_receive =
        agree_on_chunking(hello.send_chunking, config_.receive_chunking, "receive_chunking");
    write_addendum(sender_.wire(), {config_.quota_key, server_.chunked_send, server_.chunked_receive},
                   revision);
    if (server_.chunked_send) sender_.begin_chunks();
    if (server_.chunked_receive) receiver_.begin_chunks();

    sender_.format.revision = revision;
    receiver_.format.revision = revision;
    receiver_.format.empty_dictionaries = server_.has_empty_dictionaries();
    receiver_.replicas_version = std::clamp(server_.parallel_replicas_version,
                                            oldest_parallel_replicas_version, parallel_replicas_version);
    // With apply_settings_from_server=0, a server sends an empty list.
    server_.tells_settings = !server_.settings.empty();
    server_.hides_settings = revision.has(Gate::server_settings) && !server_.tells_settings;
    known_.greet(server_);
    phase_ = Phase::ending;
}

void TcpProtocol::absorb_exception(std::vector<ServerException> chain) {
    // An old server leaves the marker unread after these, and takes it for the next request.
    constexpr int32_t syntax_error = 62;
    constexpr int32_t query_id_in_use = 216;
    const int32_t code = chain.front().code;
    const bool out_of_step = !Revision(server_.revision).has(Gate::settings_as_strings) &&
                             (code == syntax_error || code == query_id_in_use);

    Error error = error_from_exceptions(std::move(chain));
    const bool still_sending = sender_.busy() || (!cancelled_ && rows_unfinished());
    if (in_handshake() || awaited_ == Awaited::pong || still_sending || out_of_step) throw std::move(error);
    if (!cancelled_) failure_ = std::move(error);
    needs_ping_ = true;
    phase_ = Phase::ending;
}

void TcpProtocol::absorb_end() {
    if (!cancelled_) {
        if (rows_unfinished() || sender_.busy()) {
            fail(CHN_ERR_PROTOCOL, "the server ended the query before it had all of its rows");
        }
        known_.query_succeeded();
    }
    phase_ = Phase::ending;
}

void TcpProtocol::begin(Awaited awaited) {
    phase_ = Phase::reading;
    awaited_ = awaited;
    cancelled_ = false;
    received_before_ = receiver_.bytes_received();
    sent_much_ = sender_.busy() || sender_.wire().pending() > small_operation_bytes;
}

Advance TcpProtocol::finish() {
    if (sent_much_) sender_.shrink();
    if (receiver_.bytes_received() - received_before_ > small_operation_bytes) receiver_.shrink();
    receiver_.return_buffers();
    reply_.reset();
    stream_.reset();
    phase_ = Phase::idle;
    if (!failure_) return Advance::finished;
    throw Error(*std::exchange(failure_, std::nullopt));
}

void TcpProtocol::fail_closed() const {
    if (failure_) throw Error(*failure_);
    const bool silent = receiver_.bytes_received() == received_before_;
    const char *secret_hint = silent && login_.uses_secret()
                                  ? "; it does that if the cluster, its secret or the user is wrong"
                                  : "";
    if (in_handshake())
        fail(CHN_ERR_NETWORK, "the server closed the connection during the handshake", secret_hint);
    fail(CHN_ERR_NETWORK, "the server closed the connection ",
         silent ? "without answering" : "before the end of its answer", secret_hint);
}

void TcpProtocol::start_query(RequestPtr request, std::shared_ptr<QueryState> state) {
    const Revision own_revision(server_.revision);
    check_query(*request, server_.negotiated, own_revision);

    known_.begin_query(*request);
    envelope_.added_settings.clear();
    const std::optional<Compression> compression = compression_of(*request, config_.compression);
    envelope_.compressed = compression.has_value();
    if (compression) known_.ask_for_compression(*compression, envelope_.added_settings);
    sender_.set_compression(compression);
    receiver_.set_compression(compression);
    if (login_.uses_secret()) envelope_.secret_hash = login_.sign_query(*request, envelope_.client, server_);
    receiver_.format.binary_types = known_.binary_types_from_server();
    sender_.format.binary_types = known_.binary_types_to_server();

    // Half a packet must never be followed by another, should memory run out.
    phase_ = Phase::broken;
    stream_.emplace(config_.memory);
    if (!request->ignored_parts.empty()) {
        write_part_uuids(sender_.begin_packet(ClientCode::ignored_part_uuids), request->ignored_parts);
        sender_.end_packet();
    }
    write_query(sender_.begin_packet(ClientCode::query), *request, envelope_, server_.negotiated,
                own_revision);
    sender_.end_packet();
    sender_.send_externals(request);
    reply_.emplace(std::move(request), std::move(state));
    begin(Awaited::result);
}

void TcpProtocol::start_ping() {
    sender_.send_bare(ClientCode::ping);
    begin(Awaited::pong);
}

void TcpProtocol::start_tables_status(std::vector<TableName> tables) {
    require_gate(server_.negotiated, Gate::tables_status, "requests for the status of tables");
    if (tables.size() > max_list_entries)
        fail(CHN_ERR_LIMIT, "one request can ask after at most ", max_list_entries, " tables");
    TablesStatusRequest request{std::nullopt, std::move(tables)};
    if (login_.uses_secret() && server_.negotiated.has(Gate::signed_tables_status)) {
        request.secret_hash = login_.sign(tables_status_digest(request.tables), server_);
    }
    phase_ = Phase::broken;
    write_tables_status_request(sender_.begin_packet(ClientCode::tables_status_request), request);
    sender_.end_packet();
    begin(Awaited::tables_status);
}

void TcpProtocol::write_block(OutgoingBlock rows) {
    // An empty block would end the insert.
    if (rows.block->rows == 0) return;
    reply_->state().rows_sent = true;
    sent_much_ = true;
    sender_.send_rows(std::move(rows));
}

void TcpProtocol::write_end() {
    sender_.send_marker();
    reply_->state().end_sent = true;
}

bool TcpProtocol::cancel() {
    if (phase_ == Phase::idle) return true;
    if (phase_ == Phase::broken || in_handshake()) return false;
    failure_.reset();
    if (phase_ == Phase::reading && reply_ && !cancelled_) {
        // An old server takes Cancel for the end of the rows, and stores them.
        if (sender_.busy() || reply_->state().rows_sent || reply_->state().end_sent) return false;
        send_cancel();
    }
    cancelled_ = true;
    return true;
}

void TcpProtocol::send_cancel() {
    sender_.send_bare(ClientCode::cancel);
    cancelled_ = true;
}

} // namespace

std::unique_ptr<Protocol> make_tcp_protocol(SessionConfig config) {
    return std::make_unique<TcpProtocol>(std::move(config));
}

} // namespace chn
