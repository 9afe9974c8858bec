#include "session/session.hpp"

#include "builder/convert_column.hpp"
#include "native/aggregate_state.hpp"
#include "sql/statement.hpp"

#include <algorithm>

namespace chn {
namespace {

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
    request.replica = {};
    request.ignored_parts.clear();
    std::erase_if(request.settings, [](const Setting &setting) { return shapes_results(setting.name); });
    return request;
}

// A block that has just been decoded is not yet shared with anyone who could be reading it.
void tell_context(const BlockPtr &block, const ContextPtr &context) {
    if (block && !block->context) std::const_pointer_cast<Block>(block)->set_context(context);
}

} // namespace

Session::Session(std::unique_ptr<Protocol> protocol, const SessionConfig &config,
                 std::vector<Setting> settings)
    : protocol_(std::move(protocol)), limits_(config.limits), compression_(config.compression),
      standing_(std::move(settings)) {}

BuildRules Session::rules() const {
    return {check_aggregate_state, context_};
}

void Session::start_query(const std::shared_ptr<Request> &request, std::shared_ptr<QueryState> state) try {
    is_as_opened_ = is_as_opened_ && !may_change_session(request->sql);
    // Over the native protocol, an old server never answers an insert that ends in a FORMAT.
    if (request->is_insert && server().is_old()) {
        if (const std::optional<InsertClauses> insert = find_open_insert(request->sql))
            request->sql = concat(insert->head, "VALUES");
    }
    standing_.begin_query(*request);
    settings_.begin_query(*request, server(),
                          request->is_insert || !request->arguments.empty() || !request->tables.empty());
    request_ = request;
    state_ = std::move(state);
    const bool lacks_read_only =
        server().hides_settings && !knows_read_only_ && compression_of(*request, compression_);
    if (!settings_.context() || lacks_read_only) return ask_for_settings();
    start_statement();
} catch (...) {
    end_query();
    throw;
}

// The answers are in the header's types, a zone and a scale, since a setting may leave the query no rows.
void Session::ask_for_settings() {
    Request probe = own_query(*request_, "SELECT toDateTime(0, timezone())");
    if (server().hides_settings) probe.sql += ", toDecimal32(0, least(getSetting('readonly'), 2))";
    for (const Setting &setting : settings_.zone_settings()) replace_setting(probe.settings, setting);
    start_own(Stage::asking_settings, std::move(probe));
}

// Starts a statement whose header and rows are not the caller's to see.
void Session::start_own(Stage stage, Request request) {
    state_->is_preparing = !state_->rows_sent;
    sent_state_ = std::make_shared<QueryState>();
    sent_state_->time_zone = state_->time_zone;
    table_ = {};
    protocol_->start_query(std::make_shared<const Request>(std::move(request)), sent_state_);
    stage_ = stage;
}

void Session::start_statement() {
    context_ = settings_.context();
    state_->time_zone = context_->time_zone;
    if (needs_binding(*request_) && !binder_) {
        binder_ = std::make_unique<Binder>(request_, rules(),
                                           SqlDialect{server().is_old(), protocol_->inlines_values()});
        request_ = std::make_shared<const Request>(binder_->head());
        if (binder_->rows() == Binder::Rows::bound) return start_bound_rows();
        if (binder_->rows() == Binder::Rows::mixed) {
            return start_own(Stage::describing_values,
                             own_query(*request_, describe_sql(find_open_insert(request_->sql).value())));
        }
    }
    // The server would store the rows before the mistake showed.
    if (request_->is_insert && has_returning_clause(request_->sql) && !find_open_insert(request_->sql))
        fail(CHN_ERR_MISUSE, "the statement returns rows and takes none: run it as a query");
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

void Session::start_bound_rows() {
    auto insert = std::make_shared<Request>(*request_);
    insert->is_insert = true;
    request_ = insert;
    has_own_rows_ = true;
    start_own(Stage::running, *insert);
}

void Session::start_default_insert() {
    Request insert = *request_;
    if (defaults_.emplace(header_, table_).is_needed()) {
        if (server().is_old())
            fail(CHN_ERR_UNSUPPORTED, "this server is too old to compute a column's DEFAULT for single rows: "
                                      "leave the column out of the insert");
        insert.sql = defaults_->sql(find_open_insert(request_->sql).value());
        for (const char *name : {"limit", "offset"}) replace_setting(insert.settings, {name, "0", 0});
    }
    // The server numbers an insert's blocks from 0, and would take these for the ones that it has.
    for (Setting &setting : insert.settings) {
        if (setting.name == "insert_deduplication_token" && !setting.value.empty() && state_->rows_sent)
            setting.value += "_defaults";
    }
    start_own(Stage::running, std::move(insert));
}

Advance Session::advance(int32_t mask, Event &event) try {
    return stage_ == Stage::none && !refusal_ ? protocol_->advance(mask, event) : run(mask, event);
} catch (...) {
    end_query();
    throw;
}

Advance Session::run(int32_t mask, Event &event) {
    for (;;) {
        const int32_t own_mask = stage_ == Stage::asking_settings ? CHN_EVENT_HEADER : CHN_EVENT_DATA;
        const int32_t hidden = sent_state_ != state_ ? CHN_EVENT_HEADER | CHN_EVENT_COLUMN_DEFAULTS : 0;
        const Advance outcome = stage_ == Stage::running ? protocol_->advance(mask & ~hidden, event)
                                                         : advance_own(own_mask, event);
        if (stage_ == Stage::running) {
            if (state_->time_zone != context_->time_zone)
                context_ = std::make_shared<const ValueContext>(
                    ValueContext{state_->time_zone, context_->null_as_default});
            tell_context(sent_state_->header, context_);
            tell_context(sent_state_->returned_header, context_);
            if (sent_state_ != state_) state_->progress = sent_state_->progress;
        }
        try {
            if (outcome == Advance::event && absorb(event)) return outcome;
            if (outcome == Advance::finished) end_stage();
        } catch (Error &refusal) {
            if (refusal.status == CHN_ERR_NETWORK || !protocol_->cancel()) throw;
            if (outcome == Advance::finished) throw;
            refusal_ = refusal;
            stage_ = Stage::none;
        }
        if (outcome != Advance::event && (outcome != Advance::finished || !request_)) return outcome;
        event = {};
    }
}

Advance Session::advance_own(int32_t mask, Event &event) try {
    return protocol_->advance(mask, event);
} catch (const Error &refusal) {
    const bool is_describing = stage_ == Stage::describing_values || stage_ == Stage::describing_defaults;
    if (!is_describing || !protocol_->is_idle() || std::exchange(was_denied_description_, true)) throw;
    const std::optional<std::string> sql =
        describe_granted_sql(find_open_insert(request_->sql).value(), refusal);
    if (!sql) throw;
    start_own(stage_, own_query(*request_, *sql));
    return protocol_->advance(mask, event);
}

// Returns whether the event is the caller's.
bool Session::absorb(Event &event) {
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
bool Session::feed_own_rows() {
    if (waiting_) {
        send(match_schema(std::exchange(waiting_, nullptr), *header_));
    } else if (has_own_rows_ && rows_ == 0) {
        write_block(check_block(binder_->block(*header_)));
    } else if (has_own_rows_) {
        write_end();
    } else {
        return false;
    }
    return true;
}

void Session::end_stage() {
    if (refusal_) throw Error(*refusal_);
    switch (stage_) {
    case Stage::asking_settings: {
        const BlockPtr &header = sent_state_->header;
        if (!header || header->columns.empty())
            fail(CHN_ERR_PROTOCOL, "the server did not tell its time zone");
        settings_.learn_zone(header->columns[0].type->time_zone);
        if (header->columns.size() > 1) protocol_->learn_read_only(header->columns[1].type->scale);
        knows_read_only_ = true;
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
        standing_.query_succeeded();
        settings_.query_succeeded();
        return end_query();
    }
}

void Session::end_query() {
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
    was_denied_description_ = false;
}

OutgoingBlock Session::check_block(const BlockPtr &block) const {
    const Block &header = header_ ? *header_ : *sent_state_->header;
    OutgoingBlock rows = match_schema(convert_block(block, header, rules(), rows_), header);
    if (must_ask_for_defaults(*rows.block) && has_returning_clause(request_->sql)) {
        fail(CHN_ERR_UNSUPPORTED,
             "an insert with RETURNING cannot give single rows a column's DEFAULT: leave "
             "the column out of the insert");
    }
    return rows;
}

// That takes a second statement.
bool Session::must_ask_for_defaults(const Block &rows) const {
    if (defaults_ || !has_default_cells(rows)) return false;
    // The server has told the columns' expressions, or else it must be asked.
    const std::string &told = sent_state_->column_defaults;
    const bool may_have_expressions = told.empty() || told.find("\tDEFAULT\t") != std::string::npos ||
                                      told.find("\tEPHEMERAL\t") != std::string::npos;
    return may_have_expressions && find_open_insert(request_->sql);
}

void Session::write_block(OutgoingBlock rows) {
    if (!header_) header_ = sent_state_->header;
    rows_ += rows.block->rows;
    if (request_->raw_format.empty()) state_->rows_taken = rows_;
    if (!must_ask_for_defaults(*rows.block)) return send(std::move(rows));
    waiting_ = std::move(rows.block);
    protocol_->write_end();
    stage_ = Stage::ending_plain_insert;
}

void Session::send(OutgoingBlock rows) {
    if (defaults_ && defaults_->is_needed())
        rows = match_schema(defaults_->flagged_block(rows.block), *sent_state_->header);
    protocol_->write_block(std::move(rows));
    state_->rows_sent = state_->rows_sent || sent_state_->rows_sent;
    state_->is_preparing = state_->is_preparing && !state_->rows_sent;
}

void Session::write_end() {
    protocol_->write_end();
    state_->end_sent = true;
}

void Session::answer_task(const BlockPtr &answer) {
    if (stage_ != Stage::running || !state_->task.question)
        fail(CHN_ERR_MISUSE, "the server has not asked for a task");
    const Block &question = *state_->task.question;
    protocol_->answer_task(answer ? match_schema(convert_block(answer, question, rules(), 0), question).block
                                  : nullptr);
}

bool Session::cancel() {
    end_query();
    return protocol_->cancel();
}

} // namespace chn
