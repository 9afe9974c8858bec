#include "session/value_session.hpp"

#include "builder/convert_column.hpp"
#include "native/aggregate_state.hpp"
#include "native/block_writer.hpp"
#include "session/binder.hpp"
#include "session/default_insert.hpp"
#include "session/value_settings.hpp"

#include <algorithm>

namespace chn {
namespace {

void set_setting(Request &request, Setting setting) {
    std::erase_if(request.settings, [&](const Setting &other) { return other.name == setting.name; });
    request.settings.push_back(std::move(setting));
}

// A query of the library's own, as the same user and with the same settings.
Request own_query(Request request, std::string sql) {
    request.sql = std::move(sql);
    request.is_insert = false;
    request.query_id.clear();
    request.raw_format.clear();
    request.stage = Request().stage;
    request.arguments.clear();
    request.tables.clear();
    request.scalars.clear();
    std::erase_if(request.settings, [](const Setting &setting) { return shapes_results(setting.name); });
    return request;
}

// A block that has just been decoded is not yet shared with anyone who could be reading it.
void tell_context(const BlockPtr &block, const ContextPtr &context) {
    if (block && !block->context) std::const_pointer_cast<Block>(block)->set_context(context);
}

class ValueSession final : public Session {
public:
    ValueSession(std::unique_ptr<Session> protocol, const Limits &limits)
        : protocol_(std::move(protocol)), limits_(limits) {}

    ReceiveSpace receive_space() override { return protocol_->receive_space(); }
    void received(size_t count) override { protocol_->received(count); }
    void peer_closed() override { protocol_->peer_closed(); }
    Output &output() override { return protocol_->output(); }
    Advance advance(int32_t mask, Event &event) override;

    bool trusts_transport(int64_t idle_ms) const override { return protocol_->trusts_transport(idle_ms); }
    bool outlives_transport() override { return protocol_->outlives_transport(); }
    void transport_replaced() override { protocol_->transport_replaced(); }

    void start_query(RequestPtr request, std::shared_ptr<QueryState> state) override;
    void start_ping() override { protocol_->start_ping(); }
    void start_tables_status(std::vector<TableName> tables) override {
        protocol_->start_tables_status(std::move(tables));
    }

    bool writable() const override { return stage_ == Stage::running && !waiting_ && protocol_->writable(); }
    void write_block(BlockPtr block) override;
    void write_end() override;
    bool cancel() override;

    bool needs_ping() const override { return protocol_->needs_ping(); }
    const ServerInfo &server() const override { return protocol_->server(); }

private:
    enum class Stage : uint8_t {
        none, // no query, or a cancelled one
        asking_zone,
        describing_values,
        running,
        ending_plain_insert, // which has met a DEFAULT cell
        describing_defaults,
    };

    Advance run(int32_t mask, Event &event);
    bool absorb(Event &event);
    bool feed_own_rows();
    void end_stage();
    void end_query();

    void start_own(Stage stage, Request request);
    void start_statement();
    void start_bound_rows();
    void start_default_insert();
    void send(BlockPtr block);
    BuildRules rules() const { return {check_aggregate_state, context_}; }

    std::unique_ptr<Session> protocol_;
    Limits limits_;
    ValueSettings settings_;
    Stage stage_ = Stage::none;

    // Of the present query
    RequestPtr request_; // once bound, as it was sent
    std::shared_ptr<QueryState> state_;
    std::shared_ptr<QueryState> sent_state_; // of the statement that the server is running; may be `state_`
    ContextPtr context_;
    std::unique_ptr<Binder> binder_;
    std::optional<Error> refusal_; // thrown once the insert that it stopped has ended
    TableDescription table_;

    // Of its rows
    BlockPtr header_;
    BlockPtr waiting_; // for the statement that will take it
    std::optional<DefaultInsert> defaults_;
    uint64_t rows_ = 0;
    bool has_own_rows_ = false;
};

void ValueSession::start_query(RequestPtr request, std::shared_ptr<QueryState> state) try {
    settings_.begin_query(*request, server(),
                          request->is_insert || !request->arguments.empty() || !request->tables.empty());
    request_ = std::move(request);
    state_ = std::move(state);
    if (settings_.context()) return start_statement();
    // The header tells the zone even if a setting leaves no rows.
    Request probe = own_query(*request_, "SELECT toDateTime(0, timezone())");
    for (const Setting &setting : settings_.zone_settings()) set_setting(probe, setting);
    start_own(Stage::asking_zone, std::move(probe));
} catch (Error &refusal) {
    end_query();
    refusal.connection_alive = refusal.connection_alive || refusal.status != CHN_ERR_NETWORK;
    throw;
}

// Starts a statement whose header and rows are not the caller's to see.
void ValueSession::start_own(Stage stage, Request request) {
    state_->is_preparing = !state_->rows_sent;
    sent_state_ = std::make_shared<QueryState>();
    sent_state_->time_zone = state_->time_zone;
    table_ = {};
    protocol_->start_query(std::make_shared<const Request>(std::move(request)), sent_state_);
    stage_ = stage;
}

void ValueSession::start_statement() {
    context_ = settings_.context();
    state_->time_zone = context_->time_zone;
    if (needs_binding(*request_) && !binder_) {
        binder_ = std::make_unique<Binder>(request_, rules(), server().is_old());
        request_ = std::make_shared<const Request>(binder_->head());
        if (binder_->rows() == Binder::Rows::bound) return start_bound_rows();
        if (binder_->rows() == Binder::Rows::mixed) {
            return start_own(Stage::describing_values,
                             own_query(*request_, describe_sql(find_open_insert(request_->sql).value())));
        }
    }
    if (!request_->tables.empty()) {
        auto settled = std::make_shared<Request>(*request_);
        for (NamedBlock &table : settled->tables)
            table.block = convert_block(table.block, *table.block, rules(), 0);
        request_ = std::move(settled);
    }
    sent_state_ = state_;
    protocol_->start_query(request_, state_);
    state_->is_preparing = false;
    stage_ = Stage::running;
}

void ValueSession::start_bound_rows() {
    auto insert = std::make_shared<Request>(*request_);
    insert->is_insert = true;
    request_ = insert;
    has_own_rows_ = true;
    start_own(Stage::running, *insert);
}

void ValueSession::start_default_insert() {
    Request insert = *request_;
    if (defaults_.emplace(header_, table_).is_needed()) {
        if (server().is_old())
            fail(CHN_ERR_UNSUPPORTED, "this server is too old to compute a column's DEFAULT for single rows: "
                                      "leave the column out of the insert");
        insert.sql = defaults_->sql(find_open_insert(request_->sql).value());
        for (const char *name : {"limit", "offset"}) set_setting(insert, {name, "0", 0});
    }
    // The server numbers an insert's blocks from 0, and would take these for the ones that it has.
    for (Setting &setting : insert.settings) {
        if (setting.name == "insert_deduplication_token" && !setting.value.empty() && state_->rows_sent)
            setting.value += "_defaults";
    }
    start_own(Stage::running, std::move(insert));
}

Advance ValueSession::advance(int32_t mask, Event &event) try {
    return stage_ == Stage::none && !refusal_ ? protocol_->advance(mask, event) : run(mask, event);
} catch (...) {
    end_query();
    throw;
}

Advance ValueSession::run(int32_t mask, Event &event) {
    for (;;) {
        const int32_t own_mask = stage_ == Stage::asking_zone ? CHN_EVENT_HEADER : CHN_EVENT_DATA;
        const int32_t hidden = sent_state_ != state_ ? CHN_EVENT_HEADER | CHN_EVENT_COLUMN_DEFAULTS : 0;
        const Advance outcome =
            protocol_->advance(stage_ == Stage::running ? mask & ~hidden : own_mask, event);
        if (stage_ == Stage::running) {
            if (state_->time_zone != context_->time_zone)
                context_ = std::make_shared<const ValueContext>(
                    ValueContext{state_->time_zone, context_->null_as_default});
            tell_context(sent_state_->header, context_);
            if (sent_state_ != state_) state_->progress = sent_state_->progress;
        }
        try {
            if (outcome == Advance::event && absorb(event)) return outcome;
            if (outcome == Advance::finished) end_stage();
        } catch (Error &refusal) {
            if (refusal.status == CHN_ERR_NETWORK || !protocol_->cancel()) throw;
            refusal.connection_alive = true;
            if (outcome == Advance::finished) throw;
            refusal_ = refusal;
            stage_ = Stage::none;
        }
        if (outcome != Advance::event && (outcome != Advance::finished || !request_)) return outcome;
        event = {};
    }
}

// Returns whether the event is the caller's.
bool ValueSession::absorb(Event &event) {
    if (stage_ != Stage::running) {
        if (event.kind == CHN_EVENT_DATA) table_.add(*event.block);
        return false;
    }
    tell_context(event.block, context_);
    if (event.kind != CHN_EVENT_WRITABLE) return true;
    if (!header_) {
        header_ = sent_state_->header;
        if (binder_ && binder_->rows() == Binder::Rows::awaited) binder_->check_row_size(*header_);
    }
    return !feed_own_rows();
}

// Returns false if it is for the caller to write next.
bool ValueSession::feed_own_rows() {
    if (waiting_) {
        send(std::exchange(waiting_, nullptr));
    } else if (has_own_rows_ && rows_ == 0) {
        write_block(binder_->block(*header_));
    } else if (has_own_rows_) {
        write_end();
    } else {
        return false;
    }
    return true;
}

void ValueSession::end_stage() {
    if (refusal_) throw Error(*refusal_);
    switch (stage_) {
    case Stage::asking_zone: {
        const BlockPtr &header = sent_state_->header;
        if (!header || header->columns.empty())
            fail(CHN_ERR_PROTOCOL, "the server did not tell its time zone");
        settings_.learn_zone(header->columns[0].type->time_zone);
        return start_statement();
    }
    case Stage::describing_values: {
        // With a column that the table lacks, the server's complaint is the best.
        const BlockPtr header = table_.insert_header(find_open_insert(request_->sql).value(), limits_);
        const Block unknown;
        request_ = std::make_shared<const Request>(binder_->with_rows(header ? *header : unknown, table_));
        return start_statement();
    }
    case Stage::ending_plain_insert:
        state_->end_sent = false;
        return start_own(Stage::describing_defaults,
                         own_query(*request_, describe_sql(find_open_insert(request_->sql).value())));
    case Stage::describing_defaults: return start_default_insert();
    default:
        if (has_own_rows_) state_->progress.written_rows = rows_;
        settings_.query_succeeded();
        return end_query();
    }
}

void ValueSession::end_query() {
    stage_ = Stage::none;
    binder_.reset();
    request_.reset();
    state_.reset();
    sent_state_.reset();
    refusal_.reset();
    header_.reset();
    waiting_.reset();
    defaults_.reset();
    rows_ = 0;
    has_own_rows_ = false;
}

void ValueSession::write_block(BlockPtr block) {
    try {
        if (!writable()) fail(CHN_ERR_MISUSE, "the insert cannot take a block now");
        if (!header_) header_ = sent_state_->header;
        block = convert_block(block, *header_, rules(), rows_);
        if (defaults_ || has_default_cells(*block)) match_schema(block, *header_);
    } catch (Error &refusal) {
        refusal.connection_alive = true;
        throw;
    }
    const size_t rows = block->rows;
    // The server has told the columns' expressions, or else it must be asked.
    const std::string &told = sent_state_->column_defaults;
    const bool may_have_expressions = told.empty() || told.find("\tDEFAULT\t") != std::string::npos ||
                                      told.find("\tEPHEMERAL\t") != std::string::npos;
    if (!defaults_ && has_default_cells(*block) && may_have_expressions && find_open_insert(request_->sql)) {
        waiting_ = std::move(block);
        protocol_->write_end();
        stage_ = Stage::ending_plain_insert;
    } else {
        send(std::move(block));
    }
    rows_ += rows;
}

void ValueSession::send(BlockPtr block) {
    protocol_->write_block(defaults_ && defaults_->is_needed() ? defaults_->flagged_block(block)
                                                               : std::move(block));
    state_->rows_sent = state_->rows_sent || sent_state_->rows_sent;
    state_->is_preparing = state_->is_preparing && !state_->rows_sent;
}

void ValueSession::write_end() {
    protocol_->write_end();
    state_->end_sent = true;
}

bool ValueSession::cancel() {
    end_query();
    return protocol_->cancel();
}

} // namespace

std::unique_ptr<Session> make_value_session(std::unique_ptr<Session> protocol, const Limits &limits) {
    return std::make_unique<ValueSession>(std::move(protocol), limits);
}

} // namespace chn
