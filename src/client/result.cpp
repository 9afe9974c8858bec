#include "client/result.hpp"

#include "client/outcome.hpp"

namespace chn {

Result::Result(std::shared_ptr<Connection> connection, Operation::Kind kind, Query query, CancelPtr cancel)
    : arrow_options_(connection->context().options().arrow),
      operation_(connection->start(kind, std::move(query), std::move(cancel))),
      connection_(std::move(connection)) {}

Result::Result(ReturnedBy source)
    : arrow_options_(source.insert.arrow_options_), operation_(std::make_shared<Operation>()) {
    Operation &insert = *source.insert.operation_;
    operation_->kind = Operation::Kind::query;
    operation_->phase = Operation::Phase::ended;
    operation_->request = insert.request;
    operation_->state = std::make_shared<QueryState>(*insert.state);
    const BlockPtr &header = operation_->state->header = insert.state->returned_header;
    std::list<Event> &events = operation_->held_events;
    if (header) events.push_back({CHN_EVENT_HEADER, header});
    events.splice(events.end(), insert.held_events);
    insert.returns_rows = false;
}

Result::~Result() {
    if (connection_) connection_->drop(*operation_);
}

// Throws the failure that the operation ended in.
bool Result::has_succeeded() const {
    if (!connection_ && operation_->failure) throw Error(*operation_->failure);
    return !connection_;
}

template <class Call>
auto Result::on_connection(const Call &call) {
    struct ReleaseAtEnd {
        Result &result;
        ~ReleaseAtEnd() {
            if (result.operation_->is_delivered) result.connection_.reset();
        }
    } const release{*this};
    return call(*connection_);
}

chn_status Result::next(int32_t mask, Event &event) {
    if (has_succeeded()) return operation_->take_held_event(mask, event) ? CHN_OK : CHN_DONE;
    const Advance outcome =
        on_connection([&](Connection &connection) { return connection.next(*operation_, mask, event); });
    return outcome == Advance::event ? CHN_OK : outcome == Advance::finished ? CHN_DONE : CHN_AGAIN;
}

chn_status Result::next_block(BlockPtr &block) {
    Event event;
    const chn_status status = next(CHN_EVENT_DATA, event);
    if (event.kind == CHN_EVENT_WRITABLE)
        fail(CHN_ERR_MISUSE, operation_->returns_rows
                                 ? "the insert has returned no more rows so far: finish it first"
                                 : "an insert takes blocks, and gives none");
    block = std::move(event.block);
    return status;
}

chn_status Result::header(BlockPtr &header) {
    const QueryState &state = *operation_->state;
    Event event;
    const chn_status status = state.header ? CHN_OK : next(CHN_EVENT_HEADER, event);
    header = state.header;
    if (header) return CHN_OK;
    return status == CHN_OK ? CHN_DONE : status;
}

uint64_t Result::number(int32_t which) const {
    const QueryState &state = *operation_->state;
    switch (which) {
    case CHN_RESULT_INSERTED_ROWS: return inserted_rows(*operation_);
    case CHN_RESULT_TASK: return state.task.kind;
    case CHN_RESULT_TASK_ORDER: return state.task.order;
    case CHN_RESULT_TASK_MARKS: return state.task.marks;
    default: return state.number(which);
    }
}

void Result::answer_task(const BlockPtr &answer) {
    if (has_succeeded()) fail(CHN_ERR_MISUSE, "the query has ended, and takes no task");
    on_connection([&](Connection &connection) { connection.answer_task(*operation_, answer); });
}

void Result::require_open_insert() const {
    if (has_succeeded()) fail(CHN_ERR_MISUSE, "the insert has ended, and takes no more rows");
}

chn_status Result::write(const BlockPtr &block) {
    require_open_insert();
    if (!on_connection([&](Connection &connection) { return connection.write(*operation_, block); }))
        return CHN_AGAIN;
    rows_written_ += block->rows;
    return CHN_OK;
}

void Result::offer(const BlockPtr &block) {
    require_open_insert();
    on_connection([&](Connection &connection) { connection.offer(*operation_, block); });
    if (block) rows_written_ += block->rows;
}

chn_status Result::finish() {
    if (has_succeeded()) return CHN_OK;
    return on_connection([&](Connection &connection) { return connection.finish(*operation_); }) ? CHN_OK
                                                                                                 : CHN_AGAIN;
}

chn_status Result::finish_returning() {
    if (operation_->returns_rows) return finish();
    refuse_call({CHN_ERR_MISUSE, "the insert has no RETURNING clause, or its rows have been taken"},
                operation_.get());
}

// A refusal by the importer leaves the insert as it was.
template <class Import>
auto Result::importing(const Import &import) const try {
    return import();
} catch (Error &refusal) {
    refuse_call(std::move(refusal), operation_.get(), connection_ != nullptr);
}

chn_status Result::write_arrow(ArrowArrayStream &stream) {
    if (stream.release == nullptr) fail(CHN_ERR_MISUSE, "the Arrow stream has been released");
    if (arrow_ && arrow_->stream_data != stream.private_data)
        fail(CHN_ERR_MISUSE, "after CHN_AGAIN, the same Arrow stream must be passed again");
    // Any outcome but CHN_AGAIN is the end of this stream.
    std::unique_ptr<ArrowProgress> progress = std::move(arrow_);
    if (!progress) {
        BlockPtr schema;
        if (header(schema) == CHN_AGAIN) return CHN_AGAIN;
        if (!schema) fail(CHN_ERR_MISUSE, "the insert has ended, and takes no more rows");
        progress = importing([&] {
            return std::make_unique<ArrowProgress>(ArrowProgress{stream.private_data, {stream, *schema}});
        });
    }
    while (progress->unsent ||
           (progress->unsent = importing([&] { return progress->importer.next(stream); }))) {
        if (write(progress->unsent) == CHN_OK) progress->unsent.reset();
        // A server that keeps up never makes the caller wait, and the stream may have no end.
        if (progress->unsent || (connection_ && connection_->limits_its_waits())) {
            arrow_ = std::move(progress);
            return CHN_AGAIN;
        }
    }
    return CHN_OK;
}

} // namespace chn
