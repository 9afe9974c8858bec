#include "http/http_protocol.hpp"

#include "http/call_maker.hpp"
#include "http/exchanges.hpp"
#include "http/redirect.hpp"
#include "http/telemetry.hpp"
#include "session/reply.hpp"
#include "session/table_description.hpp"

#include <deque>

namespace chn {
namespace {

constexpr int32_t unknown_setting_code = 115;
constexpr int32_t read_only_code = 164;
constexpr int32_t session_not_found_code = 372;
constexpr int32_t session_locked_code = 373;
// A lock that outlasts so many pauses is another client's.
constexpr int most_pauses_for_session = 8;
constexpr size_t longest_own_answer = size_t{64} << 20;

int32_t server_code_of(const Error &error) {
    return error.exceptions.empty() ? 0 : error.exceptions.front().code;
}

class HttpProtocol final : public Protocol {
public:
    HttpProtocol(SessionConfig config, HttpConfig http)
        : config_(std::move(config)), exchanges_(config_, http.through_proxy),
          calls_(config_, std::move(http)), asked_layout_(config_.max_revision) {
        begin(Stage::greeting, calls_.greeting(asked_layout_));
    }

    ReceiveSpace receive_space() override { return exchanges_.space(); }
    void received(size_t count) override { exchanges_.commit(count); }
    void peer_closed() override { exchanges_.peer_closed(); }
    Output &output() override { return exchanges_.upload().wire(); }
    Advance advance(int32_t mask, Event &event) override;
    bool is_idle() const override { return stage_ == Stage::idle; }

    bool inlines_values() const override { return true; }
    int64_t patience_ms() const override { return calls_.facts().patience_ms; }
    void pad_insert() override;
    bool trusts_transport(int64_t idle_ms) const override { return exchanges_.trusts_socket(idle_ms); }
    bool outlives_transport() override { return stage_ != Stage::broken && exchanges_.repeat_elsewhere(); }
    void transport_replaced() override { exchanges_.socket_replaced(); }
    void pause_ended() override;
    bool needs_ping() const override { return session_may_be_locked_; }

    void start_query(RequestPtr request, std::shared_ptr<QueryState> state) override;
    void start_ping() override;
    void start_tables_status(std::vector<TableName> tables) override;

    bool writable() const override { return takes_rows() && exchanges_.is_drained(); }
    void write_block(OutgoingBlock rows) override;
    void write_end() override;
    bool cancel() override;

    const ServerInfo &server() const override { return calls_.facts().info; }

private:
    // What the present request is for.
    enum class Stage : uint8_t {
        idle,
        greeting,
        ping,
        awaiting_session, // before the ping is repeated
        describing_insert,
        describing_text, // of a result that may have totals or extremes
        running,
        describing_result, // which was empty, and so came with no header
        dropping,          // a cancelled query's answer, as far as it has arrived
        killing,
        pausing, // before the second kill, of a query that the server may not have begun yet
        killing_again,
        broken,
    };

    Advance run(int32_t mask, Event &event);
    void absorb(Download::Piece &piece, int32_t mask);
    void absorb_block(chn_event kind, BlockPtr block);
    void end_stage(int32_t mask);
    void end_query(int32_t mask);
    bool survive(Error &error);
    bool await_session();
    bool follow_redirect(const Error &refusal);
    void absorb_text(std::string_view text);

    void plan_query(const Request &request);
    void describe_insert();
    void begin_insert();
    void begin_result_with_extras();
    void read_result_as_text();
    void begin(Stage stage, HttpCall call);
    void finish();

    bool is_cancelled() const { return stage_ >= Stage::dropping && stage_ != Stage::broken; }
    bool takes_rows() const {
        return stage_ == Stage::running && reply_->has_schema() && !reply_->state().end_sent;
    }

    SessionConfig config_;
    Exchanges exchanges_;
    CallMaker calls_;
    Revision asked_layout_;
    Stage stage_ = Stage::idle;
    // The server lets go of a session only after it has reported a failure, or has noticed that we left.
    bool session_may_be_locked_ = false;

    // Of the present operation
    std::optional<ActiveStream> stream_;
    std::optional<Reply> reply_;
    std::deque<Event> events_;
    std::optional<InsertClauses> insert_; // refers to the request's SQL
    bool is_raw_ = false;
    bool was_answered_ = false;
    bool was_denied_description_ = false;
    int redirects_ = 0;
    int session_pauses_ = 0;
    uint64_t rows_received_ = 0;
    std::optional<TextResult> text_result_; // reads the present response
    BlockPtr text_header_;                  // of a result that comes as text
    BlockPtr second_run_header_;            // if the query must run again, for its totals and extremes
    bool is_second_run_ = false;

    // The answer to a request of the library's own
    std::string text_;
    TableDescription description_;
};

Advance HttpProtocol::advance(int32_t mask, Event &event) {
    if (stage_ == Stage::broken) fail(CHN_ERR_NETWORK, "the connection was lost to an earlier error");
    for (;;) {
        try {
            return run(mask, event);
        } catch (Error &error) {
            if (!survive(error)) throw;
        } catch (...) {
            stage_ = Stage::broken;
            throw;
        }
    }
}

Advance HttpProtocol::run(int32_t mask, Event &event) {
    for (;;) {
        while (!events_.empty()) {
            event = std::move(events_.front());
            events_.pop_front();
            if ((event.kind & mask) != 0) return Advance::event;
            event = {};
        }
        if (stage_ == Stage::idle) return Advance::finished;
        if (stage_ == Stage::pausing || stage_ == Stage::awaiting_session) return Advance::needs_pause;
        if (exchanges_.needs_socket()) return Advance::needs_transport;

        Download::Piece piece;
        const Download::Outcome outcome = exchanges_.next(piece);
        if (outcome == Download::Outcome::piece) {
            absorb(piece, mask);
        } else if (outcome == Download::Outcome::done) {
            end_stage(mask);
        } else if (stage_ == Stage::dropping) {
            was_answered_ = exchanges_.head() != nullptr;
            begin(Stage::killing, calls_.kill());
        } else if (writable()) {
            event = {CHN_EVENT_WRITABLE, nullptr};
            return Advance::event;
        } else {
            return Advance::needs_io;
        }
    }
}

void HttpProtocol::absorb(Download::Piece &piece, int32_t mask) {
    if (stage_ == Stage::dropping) return;
    if (stage_ != Stage::running) {
        if (piece.block == nullptr || piece.block->rows == 0) return;
        if (!exchanges_.call().expected.raw) return description_.add(*piece.block);
        text_ += text_cell(*piece.block, "data", 0);
        if (text_.size() > longest_own_answer)
            fail(CHN_ERR_LIMIT, "the server describes itself in over ", longest_own_answer, " bytes");
        return;
    }
    if (text_result_ && holds_payload(piece.kind)) return absorb_text(text_cell(*piece.block, "data", 0));
    if (is_second_run_) return;
    QueryState &state = reply_->state();
    switch (piece.kind) {
    case CHN_PACKET_DATA: absorb_block(CHN_EVENT_DATA, std::move(piece.block)); break;
    case CHN_PACKET_TOTALS: absorb_block(CHN_EVENT_TOTALS, std::move(piece.block)); break;
    case CHN_PACKET_EXTREMES: absorb_block(CHN_EVENT_EXTREMES, std::move(piece.block)); break;
    case CHN_PACKET_PROGRESS:
        absorb_progress(piece.json, state);
        // A framed insert counts what it wrote as its result.
        if (calls_.kind() == StatementKind::insert && !reply_->returns_rows() &&
            state.progress.written_rows == 0) {
            state.progress.written_rows = state.profile.rows;
            state.progress.written_bytes = state.profile.bytes;
        }
        events_.push_back({CHN_EVENT_PROGRESS, nullptr});
        break;
    case CHN_PACKET_LOG:
        if ((mask & CHN_EVENT_LOG) == 0) break;
        events_.push_back({CHN_EVENT_LOG, log_block(piece.json, state.time_zone, config_.memory)});
        break;
    default:
        if ((mask & CHN_EVENT_PROFILE_EVENTS) == 0) break;
        events_.push_back(
            {CHN_EVENT_PROFILE_EVENTS, profile_events_block(piece.json, state.time_zone, config_.memory)});
    }
}

// Empty text is the end.
void HttpProtocol::absorb_text(std::string_view text) {
    std::vector<Event> blocks;
    text.empty() ? text_result_->finish(blocks) : text_result_->add(text, blocks);
    for (Event &block : blocks) absorb_block(block.kind, std::move(block.block));
}

void HttpProtocol::absorb_block(chn_event kind, BlockPtr block) {
    if (kind == CHN_EVENT_DATA) rows_received_ += block->rows;
    // Raw totals can come with no rows before them.
    if (is_raw_ && reply_->state().header == nullptr && block->rows != 0) {
        absorb_block(CHN_EVENT_DATA, raw_block({}, config_.memory));
    }
    events_.push_back(kind == CHN_EVENT_DATA ? reply_->absorb_data(std::move(block), config_.memory)
                                             : reply_->absorb_rows(kind, std::move(block)));
    if (reply_->misuse() != nullptr) fail(CHN_ERR_MISUSE, reply_->misuse());
    if (BlockPtr rows = reply_->take_held_rows()) events_.push_back({CHN_EVENT_DATA, std::move(rows)});
}

void HttpProtocol::end_stage(int32_t mask) {
    switch (stage_) {
    case Stage::greeting:
        calls_.greet(read_greeting(*exchanges_.head(), as_bytes(text_), asked_layout_, config_.limits));
        return finish();
    case Stage::ping: session_may_be_locked_ = false; return finish();
    case Stage::describing_insert: return begin_insert();
    case Stage::describing_text: return begin_result_with_extras();
    case Stage::running: return end_query(mask);
    case Stage::describing_result:
        absorb_block(CHN_EVENT_DATA, text_.empty() ? description_.result_header(config_.limits)
                                                   : header_from_text(text_, config_.limits));
        return finish();
    case Stage::killing:
        if (was_answered_ || !text_.empty()) return finish();
        exchanges_.end();
        stage_ = Stage::pausing;
        return;
    default: return finish();
    }
}

void HttpProtocol::end_query(int32_t mask) {
    QueryState &state = reply_->state();
    if (insert_ && state.header == nullptr) {
        fail(CHN_ERR_TYPE, "the table's description lacks one of the columns ", in_quotes(insert_->columns));
    }
    if (insert_ && !(state.end_sent && exchanges_.is_drained())) {
        fail(CHN_ERR_PROTOCOL, "the server ended the query before it had all of its rows");
    }
    if (text_result_) absorb_text({});
    const std::string_view summary = exchanges_.head()->field("X-ClickHouse-Summary");
    if (!exchanges_.is_framed() && !summary.empty() && !is_second_run_) {
        absorb_progress(summary, state);
        events_.push_back({CHN_EVENT_PROGRESS, nullptr});
    }
    if (exchanges_.call().expected.is_counted && !is_raw_ && !is_second_run_ &&
        rows_received_ < state.profile.rows)
        fail(CHN_ERR_NETWORK, "the response was cut short after ", rows_received_, " of ", state.profile.rows,
             " rows");
    if (BlockPtr header = std::exchange(second_run_header_, nullptr)) {
        if (state.header == nullptr) absorb_block(CHN_EVENT_DATA, header);
        is_second_run_ = true;
        calls_.renew_query_id();
        begin(Stage::running, calls_.query_in_text(*header));
        text_result_.emplace(std::move(header), calls_.extra_rows(), false, config_.limits);
        return;
    }
    calls_.query_succeeded();
    if (calls_.outdates_facts()) return begin(Stage::greeting, calls_.greeting(asked_layout_));
    if (reply_->returns_rows() && reply_->result_header() == nullptr && (insert_ || !is_raw_))
        return begin(Stage::describing_result, calls_.describe_result());
    if (state.header == nullptr && !is_raw_ && (mask & CHN_EVENT_HEADER) != 0) {
        if (calls_.kind() == StatementKind::select)
            return begin(Stage::describing_result, calls_.describe_result());
        if (calls_.kind() == StatementKind::other_read)
            return begin(Stage::describing_result, calls_.repeat_for_header());
    }
    finish();
}

// Returns whether the operation goes on, or has ended well, in spite of the error.
bool HttpProtocol::survive(Error &error) {
    if (error.status == CHN_ERR_NETWORK && exchanges_.repeat_elsewhere()) return true;
    if (follow_redirect(error)) return true;
    const int32_t code = server_code_of(error);
    if (stage_ == Stage::ping && code == session_locked_code && session_may_be_locked_)
        return await_session();
    session_may_be_locked_ = calls_.has_session() && stage_ != Stage::ping && code != session_locked_code;
    // The query itself will tell what is wrong with it, or else its rows are all that can be had.
    if (stage_ == Stage::describing_text && error.status == CHN_ERR_SERVER &&
        code != session_not_found_code && !reply_->returns_rows()) {
        begin(Stage::running, calls_.query());
        return true;
    }
    if (stage_ == Stage::describing_insert && !std::exchange(was_denied_description_, true)) {
        if (std::optional<std::string> sql = describe_granted_sql(*insert_, error)) {
            begin(Stage::describing_insert, calls_.describe(std::move(*sql)));
            return true;
        }
    }
    if (stage_ == Stage::greeting && asked_layout_.number() != 0 &&
        (code == unknown_setting_code || code == read_only_code)) {
        asked_layout_ = Revision();
        begin(Stage::greeting, calls_.greeting(asked_layout_));
        return true;
    }
    if (stage_ == Stage::dropping && error.status != CHN_ERR_SERVER) {
        begin(Stage::killing, calls_.kill());
        return true;
    }
    if (stage_ == Stage::describing_text) reply_->state().is_preparing = true;
    const bool was_whole = (error.status == CHN_ERR_SERVER && code != session_not_found_code) ||
                           (error.status == CHN_ERR_UNSUPPORTED && stage_ == Stage::describing_text);
    const bool is_aside = is_cancelled() || stage_ == Stage::describing_result;
    const bool is_broken = !was_whole || stage_ == Stage::greeting;
    finish();
    if (is_broken) stage_ = Stage::broken;
    return was_whole && is_aside;
}

bool HttpProtocol::await_session() {
    if (session_pauses_++ == most_pauses_for_session) {
        end_stage(0);
    } else {
        exchanges_.end();
        stage_ = Stage::awaiting_session;
    }
    return true;
}

void HttpProtocol::pause_ended() {
    stage_ == Stage::awaiting_session ? start_ping() : begin(Stage::killing_again, calls_.kill());
}

bool HttpProtocol::follow_redirect(const Error &refusal) {
    if (refusal.http_status == 0 || exchanges_.head() == nullptr) return false;
    std::optional<Location> location = redirect_of(*exchanges_.head(), calls_.http());
    // Rows are not kept, so they cannot be sent again.
    const bool has_sent_rows = reply_ && (reply_->state().rows_sent || reply_->state().end_sent);
    if (!location || has_sent_rows || redirects_++ == most_redirects) return false;
    if (!location->origin.empty()) {
        if (stage_ != Stage::greeting) return false;
        stage_ = Stage::broken;
        throw MovedElsewhere(refusal, std::move(*location));
    }
    config_.trace(CHN_TRACE_RETRY, "following a redirect");
    begin(stage_, calls_.redirected(exchanges_.call(), std::move(location->path)));
    return true;
}

void HttpProtocol::begin(Stage stage, HttpCall call) {
    stage_ = Stage::broken; // should memory run out
    text_.clear();
    description_ = {};
    exchanges_.begin(std::move(call));
    stage_ = stage;
}

void HttpProtocol::finish() {
    exchanges_.end();
    text_ = std::string();
    description_ = {};
    insert_.reset();
    reply_.reset();
    stream_.reset();
    text_result_.reset();
    text_header_.reset();
    second_run_header_.reset();
    is_second_run_ = false;
    was_denied_description_ = false;
    redirects_ = 0;
    session_pauses_ = 0;
    rows_received_ = 0;
    stage_ = Stage::idle;
}

void HttpProtocol::start_query(RequestPtr request, std::shared_ptr<QueryState> state) {
    events_.clear();
    was_answered_ = false;
    try {
        calls_.begin_query(request);
        stream_.emplace(config_.memory);
        reply_.emplace(request, std::move(state));
        plan_query(*request);
    } catch (const Error &) {
        finish();
        throw;
    }
}

void HttpProtocol::plan_query(const Request &request) {
    is_raw_ = !request.raw_format.empty();
    const StatementKind kind = calls_.kind();
    if (request.is_insert && (kind == StatementKind::select || kind == StatementKind::other_read)) {
        fail(CHN_ERR_MISUSE, "the statement returns rows and takes none: run it as a query");
    }
    insert_ = find_open_insert(request.sql);
    if (insert_ && !request.is_insert) {
        fail(CHN_ERR_MISUSE, "the statement waits for rows, which a query cannot send: run it as an insert");
    }
    if (calls_.extra_rows().any()) return begin(Stage::describing_text, calls_.describe_result());
    insert_ ? describe_insert() : begin(Stage::running, calls_.query());
}

void HttpProtocol::describe_insert() {
    if (is_raw_) return begin_insert();
    begin(Stage::describing_insert, calls_.describe(describe_sql(*insert_)));
}

void HttpProtocol::begin_insert() {
    BlockPtr schema =
        is_raw_ ? raw_block({}, config_.memory) : description_.insert_header(*insert_, config_.limits);
    QueryState &state = reply_->state();
    if (!is_raw_) {
        state.column_defaults = description_.column_defaults_text();
        events_.push_back({CHN_EVENT_COLUMN_DEFAULTS, nullptr});
    }
    begin(Stage::running, calls_.insert(*insert_, text_header_.get()));
    state.header = std::move(schema);
    if (state.header != nullptr) {
        events_.push_back({CHN_EVENT_HEADER, state.header});
        if (text_header_) read_result_as_text();
    } else {
        // With no rows, the statement only draws the server's own complaint about its columns.
        exchanges_.end_rows();
    }
}

void HttpProtocol::begin_result_with_extras() {
    const BlockPtr header = description_.result_header(config_.limits);
    std::const_pointer_cast<Block>(header)->set_context(
        std::make_shared<const ValueContext>(ValueContext{reply_->state().time_zone}));
    if (!calls_.can_answer_in_text(*header)) {
        if (reply_->returns_rows()) {
            fail(CHN_ERR_UNSUPPORTED,
                 "over HTTP, totals and extremes come only as text, which would change the "
                 "values that this insert returns: use a clickhouse:// URL");
        }
        second_run_header_ = header;
        return begin(Stage::running, calls_.query());
    }
    text_header_ = header;
    if (insert_) return describe_insert();
    begin(Stage::running, calls_.query_in_text(*header));
    read_result_as_text();
}

void HttpProtocol::read_result_as_text() {
    text_result_.emplace(text_header_, calls_.extra_rows(), true, config_.limits);
    absorb_block(CHN_EVENT_DATA, text_header_);
}

void HttpProtocol::pad_insert() {
    if (writable()) exchanges_.upload().pad(reply_->state().header);
}

void HttpProtocol::start_ping() {
    events_.clear();
    begin(Stage::ping, calls_.own_statement("SELECT 1", true));
}

void HttpProtocol::start_tables_status(std::vector<TableName> /*tables*/) {
    fail(CHN_ERR_UNSUPPORTED, "HTTP cannot carry a TablesStatus request: use a clickhouse:// URL");
}

void HttpProtocol::write_block(OutgoingBlock rows) {
    if (rows.block->rows == 0) return;
    reply_->state().rows_sent = true;
    exchanges_.write_rows(std::move(rows));
}

void HttpProtocol::write_end() {
    reply_->state().end_sent = true;
    exchanges_.end_rows();
}

bool HttpProtocol::cancel() {
    events_.clear();
    if (stage_ == Stage::idle || is_cancelled()) return true;
    if (stage_ == Stage::broken || stage_ == Stage::greeting) return false;
    session_may_be_locked_ = calls_.has_session();
    if (stage_ != Stage::running || exchanges_.needs_socket()) {
        finish();
        return true;
    }
    if (reply_->state().rows_sent || reply_->state().end_sent) return false;
    // An insert that has had no rows ends with its socket.
    if (insert_) {
        finish();
        return true;
    }
    exchanges_.forbid_repeat();
    stage_ = Stage::dropping;
    return true;
}

} // namespace

std::unique_ptr<Protocol> make_http_protocol(SessionConfig config, HttpConfig http) {
    return std::make_unique<HttpProtocol>(std::move(config), std::move(http));
}

} // namespace chn
