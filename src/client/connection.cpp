// The calls on a connection: who may make which, and when.

#include "client/connection.hpp"

#include <algorithm>

namespace chn {
namespace {

using Kind = Operation::Kind;

[[noreturn]] void refuse_call(chn_status status, const char *message) {
    Error error(status, message);
    error.connection_alive = true;
    error.retry_safe = true;
    throw std::move(error);
}

} // namespace

Connection::~Connection() {
    if (process_.inherited()) return;
    driver_.leave_loop();
    abandon();
    if (!lease_ || !channel_) return;
    try {
        lease_->give_back(std::move(channel_));
    } catch (const std::bad_alloc &) {
        // It has been closed instead.
    }
}

void Connection::require_own_process() const {
    if (!process_.inherited()) return;
    Error error(CHN_ERR_MISUSE, "the connection was made before a fork: the child needs its own");
    error.retry_safe = true;
    throw std::move(error);
}

Connection::Lock Connection::lock_to_start() {
    require_own_process();
    Lock lock(mutex_, std::try_to_lock);
    if (!lock) refuse_call(CHN_ERR_BUSY, "the connection is busy with another thread's call");
    return lock;
}

// While an operation runs, others hold the lock only for as long as it takes to refuse them.
Connection::Lock Connection::lock_to_continue() {
    require_own_process();
    Lock lock(mutex_);
    begin_call();
    return lock;
}

void Connection::begin_call() {
    driver_.begin_call(never_waits_ ? 0 : wait_ms_.load());
}

void Connection::set_transport(std::unique_ptr<Transport> transport) {
    const Lock lock = lock_to_start();
    if (pool_) fail(CHN_ERR_MISUSE, "a pool's connection cannot be given a transport");
    if (peer_ || opener_ || lost_) fail(CHN_ERR_MISUSE, "a transport must be set before connecting");
    own_transport_ = std::move(transport);
    never_waits_ = true;
}

OperationPtr Connection::make_operation(Kind kind, CancelPtr cancel, Query *query) {
    const Options &options = origin_->options();
    auto operation = std::make_shared<Operation>();
    operation->kind = kind;
    operation->cancel = std::move(cancel);
    operation->timeout_ms = options.operation_timeout.ms;
    if (query == nullptr) return operation;

    if (query->timeout) operation->timeout_ms = query->timeout->ms;
    Request &request = query->request;
    request.is_insert = kind == Kind::insert;
    if (request.is_insert) complete_bare_insert(request.sql);
    if (request.query_id.empty()) request.query_id = query_ids_.next();
    if (!options.settings.empty()) {
        for (Setting &own : std::exchange(request.settings, options.settings)) {
            put_setting(request.settings, std::move(own));
        }
    }
    operation->request = std::make_shared<Request>(std::move(request));
    operation->state = std::make_shared<QueryState>();
    return operation;
}

void Connection::begin(OperationPtr operation) {
    // A call that has no handle to free is given up by its token. Any operation takes a connect over.
    if (current_ && current_->kind < Kind::query && current_->cancelled()) abandon();
    if (current_ && current_->kind != Kind::connect) {
        refuse_call(CHN_ERR_BUSY,
                    current_->kind < Kind::query
                        ? "the connection is busy: a call that gave CHN_AGAIN must be repeated first"
                        : "the connection is busy: its result or insert must end, or be freed, first");
    }
    current_ = std::move(operation);
    const Instant now = monotonic_now();
    current_->deadline = deadline_after(now, current_->timeout_ms);
    if (!channel_) return;
    channel_->resume_settling();
    // To learn of a close before the request is sent makes the failure one that is safe to retry.
    const bool rested = now - channel_->idle_since() >= origin_->options().pool_ping_after.ms;
    if (rested && channel_->idle() && channel_->disturbed()) channel_->doubt();
}

// Runs the present operation, which has no handle, to its end.
bool Connection::complete() {
    begin_call();
    const OperationPtr operation = current_;
    const int32_t mask = operation->kind == Kind::tables_status ? CHN_EVENT_DATA : 0;
    for (Event event;; operation->answer = std::move(event.block)) {
        const Advance outcome = drive_to_event(*operation, mask, event);
        if (outcome != Advance::event) return outcome == Advance::finished;
    }
}

bool Connection::connect(CancelPtr cancel) {
    const Lock lock = lock_to_start();
    if (!resumes(Kind::connect) || current_->cancel != cancel)
        begin(make_operation(Kind::connect, std::move(cancel)));
    return complete();
}

bool Connection::ping(CancelPtr cancel) {
    const Lock lock = lock_to_start();
    if (!resumes(Kind::ping) || current_->cancel != cancel)
        begin(make_operation(Kind::ping, std::move(cancel)));
    return complete();
}

bool Connection::execute(std::string_view sql) {
    const Lock lock = lock_to_start();
    if (!resumes(Kind::execute) || current_->request->sql != sql) {
        Query query;
        query.request.sql = sql;
        begin(make_operation(Kind::execute, nullptr, &query));
    }
    return complete();
}

BlockPtr Connection::tables_status(std::vector<TableName> tables, CancelPtr cancel) {
    const Lock lock = lock_to_start();
    const auto same_table = [](const TableName &left, const TableName &right) {
        return left.database == right.database && left.table == right.table;
    };
    if (!resumes(Kind::tables_status) || current_->cancel != cancel ||
        !std::ranges::equal(current_->tables, tables, same_table)) {
        begin(make_operation(Kind::tables_status, std::move(cancel)));
        current_->tables = std::move(tables);
    }
    const OperationPtr operation = current_;
    return complete() ? operation->answer : nullptr;
}

OperationPtr Connection::start(Kind kind, Query query, CancelPtr cancel) {
    const Lock lock = lock_to_start();
    OperationPtr operation = make_operation(kind, std::move(cancel), &query);
    begin(operation);
    begin_call();
    Event sent;
    drive(*operation, 0, sent);
    return operation;
}

Advance Connection::next(Operation &operation, int32_t mask, Event &event) {
    const Lock lock = lock_to_continue();
    return drive_to_event(operation, mask, event);
}

void Connection::offer(Operation &operation, BlockPtr block) {
    const Lock lock = lock_to_continue();
    if (operation.phase != Operation::Phase::running || !channel_->writable()) {
        refuse_call(CHN_ERR_MISUSE, "the insert takes a block, or its end, only after CHN_EVENT_WRITABLE");
    }
    queue(operation, std::move(block));
}

void Connection::queue(Operation &operation, BlockPtr block) {
    try {
        const bool is_end = block == nullptr;
        channel_->write(std::move(block));
        operation.told_to_finish = is_end;
    } catch (Error &error) {
        error.retry_safe = error.connection_alive;
        if (error.connection_alive) throw;
        operation.set_failure(error);
        lose(error.message);
        end(operation);
        operation.succeeded();
    }
}

bool Connection::write(Operation &operation, BlockPtr block) {
    const Lock lock = lock_to_continue();
    if (operation.told_to_finish) refuse_call(CHN_ERR_MISUSE, "the insert has been told to finish");
    Event writable;
    const Advance outcome = drive_to_event(operation, 0, writable);
    if (outcome == Advance::needs_io) return false;
    if (outcome == Advance::finished) {
        refuse_call(CHN_ERR_MISUSE,
                    "the statement has ended without asking for rows: the block was not sent");
    }
    queue(operation, std::move(block));
    drive_to_event(operation, 0, writable);
    return true;
}

bool Connection::finish(Operation &operation) {
    const Lock lock = lock_to_continue();
    for (Event writable;; queue(operation, nullptr)) {
        const Advance outcome = drive_to_event(operation, 0, writable);
        if (outcome != Advance::event) return outcome == Advance::finished;
    }
}

void Connection::drop(Operation &operation) noexcept {
    if (process_.inherited()) return;
    const Lock lock(mutex_);
    if (current_.get() != &operation) return;
    driver_.leave_loop();
    abandon();
}

Connection::Watch Connection::watch() {
    require_own_process();
    const Lock lock(mutex_);
    return {driver_.interest(), driver_.deadline()};
}

void Connection::watch_in(Loop &loop, void *tag) {
    require_own_process();
    const Lock lock(mutex_);
    driver_.watch_in(loop, tag);
}

void Connection::leave_loop() noexcept {
    if (process_.inherited()) return;
    // A call that holds the lock, on one of the connection's results, has ended the watch itself.
    const Lock lock(mutex_, std::try_to_lock);
    if (lock) driver_.leave_loop();
}

} // namespace chn
