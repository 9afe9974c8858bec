#include "tcp/responder.hpp"

#include "session/reply.hpp"
#include "sql/insert.hpp"
#include "sql/settings.hpp"
#include "tcp/packets/exception.hpp"
#include "tcp/packets/fields.hpp"
#include "tcp/packets/progress.hpp"
#include "types/parse.hpp"

#include <algorithm>

namespace chn {
namespace {

constexpr int32_t unexpected_packet_code = 101;
constexpr int32_t too_many_sessions_code = 202;
constexpr int32_t socket_timeout_code = 209;
constexpr int32_t authentication_failed_code = 516;
// A client that leaves more than this unread gets no more of what it need not have.
constexpr size_t most_unread_bytes = size_t{64} << 10;

BlockPtr no_profile_events() {
    constexpr std::pair<const char *, const char *> columns[] = {
        {"host_name", "String"}, {"current_time", "DateTime"},
        {"thread_id", "UInt64"}, {"type", "Enum8('increment' = 1, 'gauge' = 2)"},
        {"name", "String"},      {"value", "Int64"},
    };
    static const BlockPtr &shared = *new BlockPtr([&] {
        auto block = std::make_shared<Block>();
        for (const auto &[name, type] : columns)
            block->add(name, Column(parse_type(type, Limits()), nullptr));
        return block;
    }());
    return shared;
}

const Block &required_block(const BlockPtr &block) {
    if (!block || block->columns.empty()) fail(CHN_ERR_MISUSE, "this event needs a block that has columns");
    return *block;
}

} // namespace

Responder::Responder(SessionConfig config)
    : config_(std::move(config)), sender_(config_), receiver_(config_) {}

// --- What the client sends ---

Expecting Responder::expected() const {
    switch (phase_) {
    case Phase::hello: return Expecting::hello;
    case Phase::external_data: return Expecting::external_data;
    case Phase::taking_rows: return Expecting::rows;
    case Phase::answering: return Expecting::cancel;
    default: return skips_rows_ ? Expecting::request_or_late_rows : Expecting::request;
    }
}

bool Responder::wants_input() const {
    if (phase_ == Phase::login || phase_ == Phase::refused) return false;
    // A request may change the encoder, and has answers that would pile up.
    return phase_ != Phase::idle || (!pong_is_due_ && is_drained());
}

Incoming Responder::advance() {
    if (phase_ == Phase::login) fail(CHN_ERR_MISUSE, "the client's login must be welcomed or refused first");
    if (std::exchange(cancel_is_untold_, false)) return {CHN_REQUEST_CANCEL, nullptr};
    for (pump(); wants_input(); pump()) {
        if (phase_ == Phase::addendum) {
            if (!receiver_.next_addendum(addendum_)) break;
            absorb_addendum();
            continue;
        }
        ClientPacket *packet = receiver_.next(expected());
        if (packet == nullptr) break;
        config_.trace(CHN_TRACE_RECEIVED, packet_name(packet->code));
        if (Incoming incoming = absorb(*packet); incoming.kind != 0) return incoming;
    }
    return {};
}

void Responder::look_for_cancel() {
    if (!looks_for_cancel()) return;
    bool is_untold = false;
    while (advance().kind == CHN_REQUEST_CANCEL) is_untold = true;
    cancel_is_untold_ = is_untold;
}

Incoming Responder::absorb(ClientPacket &packet) {
    switch (packet.code) {
    case ClientCode::hello: return absorb_hello(std::move(packet.hello));
    case ClientCode::query: begin_query(packet); return {};
    case ClientCode::ping: pong_is_due_ = true; return {};
    case ClientCode::ignored_part_uuids: ignored_parts_ = std::move(packet.ignored_parts); return {};
    case ClientCode::tables_status_request: {
        std::vector<TableStatus> tables;
        for (TableName &name : packet.tables_status.tables) tables.push_back({std::move(name)});
        write_tables_status(sender_.begin_packet(ServerCode::tables_status_response), tables, revision());
        sender_.end_packet();
        return {};
    }
    case ClientCode::cancel:
        if (phase_ == Phase::external_data) {
            sender_.send_bare(ServerCode::end_of_stream);
            end_query();
        }
        if (phase_ == Phase::idle || std::exchange(is_cancelled_, true)) return {};
        phase_ = Phase::answering;
        return {CHN_REQUEST_CANCEL, nullptr};
    default: return absorb_data(packet);
    }
}

Incoming Responder::absorb_hello(ClientHello hello) {
    hello_ = std::move(hello);
    sender_.format.revision = Revision(std::min(hello_.revision, config_.max_revision.number()));
    if (hello_.revision < oldest_revision.number()) {
        fail(CHN_ERR_UNSUPPORTED, "the client's protocol revision is ", hello_.revision,
             ", and the oldest that is supported is ", oldest_revision.number());
    }
    if (hello_.user == interserver_user || hello_.user.starts_with(ssh_user_prefix))
        fail(CHN_ERR_UNSUPPORTED, "this server takes a password or a JWT, and no SSH key or cluster secret");
    phase_ = Phase::login;
    return {CHN_REQUEST_LOGIN, nullptr};
}

void Responder::absorb_addendum() {
    // The client has chosen. Where we insist, it must have yielded.
    const auto chosen = [](bool chunked) { return chunked ? Chunking::chunked : Chunking::notchunked; };
    if (agree_on_chunking(config_.send_chunking, chosen(addendum_.chunked_receive), "the client's choice"))
        sender_.begin_chunks();
    if (agree_on_chunking(config_.receive_chunking, chosen(addendum_.chunked_send), "the client's choice"))
        receiver_.begin_chunks();
    phase_ = Phase::idle;
}

void Responder::begin_query(ClientPacket &packet) {
    request_ = std::move(packet.request);
    request_.ignored_parts = std::exchange(ignored_parts_, {});
    if (request_.quota_key.empty()) request_.quota_key = addendum_.quota_key;
    state_ = {};
    progress_sent_ = {};
    external_bytes_ = 0;
    skips_rows_ = is_cancelled_ = false;
    takes_rows_ = find_open_insert(request_.sql).has_value();
    acknowledges_rows_ = revision().has(Gate::profile_events_in_insert);
    for (const Setting &setting : request_.settings) {
        if (setting.name == "send_profile_events" && !is_switched_on(setting.value))
            acknowledges_rows_ = false;
    }

    known_.begin_query(request_);
    is_compressed_ = packet.envelope.compressed;
    std::optional<Compression> compression;
    if (is_compressed_) compression = known_.answer_compression(config_.compression.value_or(Compression()));
    sender_.set_compression(compression);
    receiver_.set_compression(compression);
    sender_.encodings = known_.answer_encodings(config_.encodings).for_peer();
    sender_.format.binary_types = known_.binary_types_from_server();
    receiver_.format.binary_types = known_.binary_types_to_server();
    phase_ = Phase::external_data;
}

// A block with no columns ends the external data, and then an insert's rows.
Incoming Responder::absorb_data(ClientPacket &packet) {
    if (phase_ == Phase::external_data) return absorb_external_data(packet);
    BlockPtr block = std::move(packet.block);
    const bool is_end = block->columns.empty();
    if (skips_rows_) {
        skips_rows_ = !is_end;
        return {};
    }
    acknowledge_rows();
    if (!is_end) return block->rows == 0 ? Incoming() : Incoming{CHN_REQUEST_ROWS, std::move(block)};
    phase_ = Phase::answering;
    return {CHN_REQUEST_END_OF_ROWS, nullptr};
}

Incoming Responder::absorb_external_data(ClientPacket &packet) {
    BlockPtr block = std::move(packet.block);
    if (block->columns.empty()) {
        phase_ = Phase::answering;
        return {CHN_REQUEST_QUERY, nullptr};
    }
    external_bytes_ += block->byte_size() + sizeof(Column) * block->columns.size() + packet.name.size();
    check_limit("the size of a query's external tables", external_bytes_, "max_block_bytes",
                config_.limits.max_block_bytes);
    auto &blocks = packet.code == ClientCode::scalar ? request_.scalars : request_.tables;
    blocks.push_back({std::move(packet.name), std::move(block)});
    return {};
}

// ClickHouse answers each block with its profile events, and some clients wait for that.
void Responder::acknowledge_rows() {
    if (acknowledges_rows_ && !sender_.busy() && output().pending() < most_unread_bytes)
        sender_.send_block(ServerCode::profile_events, no_profile_events());
}

// --- What the caller answers ---

void Responder::pump() {
    sender_.pump();
    if (sender_.drained() && std::exchange(pong_is_due_, false)) sender_.send_bare(ServerCode::pong);
}

void Responder::welcome(ServerInfo server) {
    if (phase_ != Phase::login) fail(CHN_ERR_MISUSE, "there is no login to welcome");
    server.revision = std::min(server.revision, config_.max_revision.number());
    server.negotiated = Revision(std::min(server.revision, hello_.revision));
    server.parallel_replicas_version = parallel_replicas_version;
    const bool insists =
        config_.send_chunking == Chunking::chunked || config_.receive_chunking == Chunking::chunked;
    if (insists) require_gate(server.negotiated, Gate::chunked_packets, "chunked packets");

    sender_.format = receiver_.format = {server.negotiated};
    sender_.format.empty_dictionaries = server.has_empty_dictionaries();
    receiver_.own_revision = Revision(server.revision);
    known_.greet(server);
    phase_ = revision().has(Gate::addendum) ? Phase::addendum : Phase::idle;
    write_server_hello(sender_.begin_packet(ServerCode::hello),
                       {std::move(server), config_.send_chunking, config_.receive_chunking});
}

void Responder::require_query() const {
    if (phase_ != Phase::answering && phase_ != Phase::taking_rows)
        fail(CHN_ERR_MISUSE, "there is no query to answer");
}

// What the client's revision lacks is left out, unless the client would be misled.
void Responder::send(chn_event kind, const BlockPtr &block) {
    require_query();
    switch (kind) {
    case CHN_EVENT_HEADER: return send_header(required_block(block), false);
    case CHN_EVENT_RETURNED_HEADER: return send_header(required_block(block), true);
    case CHN_EVENT_DATA: return send_rows(ServerCode::data, block);
    case CHN_EVENT_TOTALS: return send_rows(ServerCode::totals, block);
    case CHN_EVENT_EXTREMES: return send_rows(ServerCode::extremes, block);
    case CHN_EVENT_LOG:
        required_block(block);
        if (revision().has(Gate::server_logs)) sender_.send_block(ServerCode::log, block);
        return;
    case CHN_EVENT_PROFILE_EVENTS:
        required_block(block);
        // An insert's have been sent, one for each block, which is how clients count them.
        if (revision().has(Gate::profile_events) && !takes_rows_)
            sender_.send_block(ServerCode::profile_events, block);
        return;
    case CHN_EVENT_PROGRESS: return send_progress();
    case CHN_EVENT_PROFILE_INFO:
        write_profile_info(sender_.begin_packet(ServerCode::profile_info), state_.profile, revision());
        return sender_.end_packet();
    case CHN_EVENT_COLUMN_DEFAULTS:
        if (revision().has(Gate::column_defaults)) sender_.send_table_columns({"", state_.column_defaults});
        return;
    case CHN_EVENT_TIME_ZONE:
        if (!revision().has(Gate::time_zone_updates)) return;
        sender_.begin_packet(ServerCode::time_zone_update).string(state_.time_zone);
        return sender_.end_packet();
    default: fail(CHN_ERR_MISUSE, "a server cannot send the event ", kind);
    }
}

void Responder::send_header(const Block &block, bool is_returned) {
    BlockPtr &header = is_returned ? state_.returned_header : state_.header;
    if (header) fail(CHN_ERR_MISUSE, "the header has been sent");
    if (is_returned && !(takes_rows_ && state_.header && has_returning_clause(request_.sql)))
        fail(CHN_ERR_MISUSE, "only an insert with RETURNING has a second header, after its schema");
    if (is_returned && !revision().has(Gate::insert_returning))
        fail(CHN_ERR_MISUSE,
             "the client's protocol revision is too old for the rows of an INSERT ... RETURNING");
    header = header_of(block, config_.memory);
    sender_.send_block(ServerCode::data, header);
    if (takes_rows_ && !is_returned && !is_cancelled_) phase_ = Phase::taking_rows;
}

void Responder::send_rows(ServerCode code, const BlockPtr &block) {
    const BlockPtr &header = takes_rows_ ? state_.returned_header : state_.header;
    if (!header) fail(CHN_ERR_MISUSE, "rows need their header to be sent first");
    if (const std::string difference = difference_from_header(required_block(block), *header);
        !difference.empty())
        fail(CHN_ERR_MISUSE, "cannot send ", difference);
    if (block->rows != 0) sender_.send_block(code, block);
}

void Responder::send_progress() {
    write_progress(sender_.begin_packet(ServerCode::progress),
                   take_progress_step(progress_sent_, state_.progress), revision());
    sender_.end_packet();
}

void Responder::end() {
    require_query();
    // The client would take that for the news that its rows are stored.
    if (phase_ == Phase::taking_rows || (takes_rows_ && !state_.header && !is_cancelled_))
        fail(CHN_ERR_MISUSE, "an insert cannot succeed before the end of its rows");
    sender_.send_bare(ServerCode::end_of_stream);
    if (!is_cancelled_) known_.query_succeeded();
    end_query();
}

void Responder::send_exception(int32_t code, std::string message) {
    if (phase_ != Phase::login) require_query();
    write_exception(sender_.begin_packet(ServerCode::exception),
                    {{code, "DB::Exception", std::move(message), ""}});
    sender_.end_packet();
    if (phase_ == Phase::login) {
        phase_ = Phase::refused;
        return;
    }
    skips_rows_ = takes_rows_;
    end_query();
}

void Responder::end_query() {
    phase_ = Phase::idle;
    cancel_is_untold_ = false;
    request_.tables.clear();
    request_.scalars.clear();
    receiver_.return_buffers();
}

void Responder::report(const Error &failure) {
    if (sender_.busy() || phase_ == Phase::refused) return;
    int32_t code = failure.status == CHN_ERR_TIMEOUT ? socket_timeout_code : unexpected_packet_code;
    if (phase_ == Phase::hello && failure.status == CHN_ERR_LIMIT) code = too_many_sessions_code;
    if (phase_ == Phase::hello && failure.status == CHN_ERR_UNSUPPORTED) code = authentication_failed_code;
    write_exception(sender_.begin_packet(ServerCode::exception),
                    {{code, "DB::Exception", printable(failure.message), ""}});
    sender_.end_packet();
    phase_ = Phase::refused;
}

} // namespace chn
