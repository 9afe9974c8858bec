// The calls on a connection: who may make which, and when.

#include "client/connection.hpp"

#include "client/outcome.hpp"

#include <algorithm>

namespace chn {
namespace {

using Kind = Operation::Kind;
using Phase = Operation::Phase;

// How long a new operation waits for the end of a result whose rows may all have been read.
constexpr int64_t read_ahead_ms = 1000;
constexpr int64_t non_blocking_read_ahead_ms = 20;

} // namespace

Connection::~Connection() {
    if (process_.inherited()) return;
    ticker_.reset();
    waiter_.leave_loop();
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
    refuse_call({CHN_ERR_MISUSE, "the connection was made before a fork: the child needs its own"}, nullptr,
                false);
}

Connection::Lock Connection::lock_to_start() {
    require_own_process();
    Lock lock(mutex_, std::try_to_lock);
    if (!lock) refuse_call({CHN_ERR_BUSY, "the connection is busy with another thread's call"}, nullptr);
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
    waiter_.begin_call(never_waits_ ? 0 : wait_ms_.load());
}

void Connection::set_transport(std::unique_ptr<Transport> transport) {
    const Lock lock = lock_to_start();
    if (pool_) fail(CHN_ERR_MISUSE, "a pool's connection cannot be given a transport");
    if (peer_ || opener_ || lost_) fail(CHN_ERR_MISUSE, "a transport must be set before connecting");
    own_transport_ = std::move(transport);
    never_waits_ = true;
}

int32_t Connection::status() const {
    if (process_.inherited()) return CHN_CONN_LOST;
    const int32_t status = status_;
    const DescriptorPtr socket = status == CHN_CONN_IDLE && has_socket_ ? socket_.lock() : nullptr;
    return socket && peer_has_hung_up(*socket) ? CHN_CONN_LOST : status;
}

bool Connection::is_reusable() {
    if (status() != CHN_CONN_IDLE) return false;
    const Lock lock = lock_to_start();
    if (!channel_) return !lost_;
    if (!channel_->can_be_reused(monotonic_now())) return false;
    channel_->restart_catching_up();
    waiter_.begin_call(never_waits_ ? 0 : longest_drain_for_reuse_ms);
    try {
        while (channel_->is_draining() && !channel_->catch_up(monotonic_now(), waiter_.new_wait())) {
            if (!waiter_.wait()) return false;
        }
    } catch (...) {
        lose("it failed while a dropped query was ending");
        throw;
    }
    return true;
}

OperationPtr Connection::make_operation(Kind kind, CancelPtr cancel) const {
    auto operation = std::make_shared<Operation>();
    operation->kind = kind;
    operation->cancel = std::move(cancel);
    operation->timeout_ms = context_->options().operation_timeout.ms;
    return operation;
}

OperationPtr Connection::make_operation(Kind kind, CancelPtr cancel, Query query) {
    OperationPtr operation = make_operation(kind, std::move(cancel));
    if (query.timeout) operation->timeout_ms = query.timeout->ms;
    Request &request = query.request;
    request.is_insert = kind == Kind::insert;
    if (request.is_insert) {
        complete_bare_insert(request.sql);
        operation->returns_rows = has_returning_clause(request.sql);
    } else {
        operation->data_timeout_ms = query.data_timeout.value_or(context_->options().data_timeout).ms;
    }
    if (request.query_id.empty()) request.query_id = query_ids_.next();
    operation->request = std::make_shared<Request>(std::move(request));
    operation->state = std::make_shared<QueryState>();
    return operation;
}

void Connection::begin(OperationPtr operation) {
    // A call that has no handle to free is given up by its token. Any operation takes a connect over.
    if (current_ && !current_->has_handle() && current_->is_cancelled()) abandon();
    if (current_ && current_->reader == std::this_thread::get_id()) read_to_end_of_rows();
    if (current_ && current_->kind != Kind::connect) {
        refuse_call(
            {CHN_ERR_BUSY, current_->has_handle()
                               ? "the connection is busy: its result or insert must end, or be freed, first"
                               : "the connection is busy: a call that gave CHN_AGAIN must be repeated first"},
            nullptr);
    }
    current_ = std::move(operation);
    if (!lost_) status_ = CHN_CONN_BUSY;
    const Instant now = monotonic_now();
    current_->deadline = deadline_after(now, current_->timeout_ms);
    if (!channel_) return;
    channel_->restart_catching_up();
    // To learn of a close before the request is sent makes the failure one that is safe to retry.
    const bool was_long_idle = now - channel_->idle_since() >= context_->options().pool_ping_after.ms;
    if (was_long_idle && channel_->is_idle() && channel_->has_unexpected_input()) channel_->require_ping();
}

// A caller that has read the last row cannot know that the server's last packets are still to come. This ends
// the present query if it has no more rows, and keeps its events and any failure for its result. Only the
// thread that reads the result may do it, since that reads the query's state with no lock.
void Connection::read_to_end_of_rows() {
    const OperationPtr query = current_;
    std::list<Event> &held = query->held_events;
    const int32_t mask = query->reader_mask | CHN_EVENT_DATA | CHN_EVENT_TOTALS | CHN_EVENT_EXTREMES;
    waiter_.begin_call(never_waits_ ? 0 : wait_ms_ == 0 ? non_blocking_read_ahead_ms : read_ahead_ms);
    try {
        while (held.empty() || held.back().kind != CHN_EVENT_DATA) {
            // The room comes first, since a failure to make it would lose the event.
            std::list<Event> next(1);
            if (run(*query, mask, next.front(), Goal::read_ahead) != Advance::event) return;
            held.splice(held.end(), next);
        }
    } catch (const Error &) {
        // The operation has kept it.
    }
}

bool Connection::resumes(Kind kind, const CancelPtr &cancel) const {
    return current_ && current_->kind == kind && current_->cancel == cancel;
}

// Runs the present operation, which has no handle, to its end.
bool Connection::complete() {
    begin_call();
    const OperationPtr operation = current_;
    const int32_t mask = operation->kind == Kind::tables_status ? CHN_EVENT_DATA : 0;
    for (Event event;; operation->answer = std::move(event.block)) {
        const Advance outcome = run(*operation, mask, event);
        if (outcome != Advance::event) return outcome == Advance::finished;
    }
}

bool Connection::connect(CancelPtr cancel) {
    const Lock lock = lock_to_start();
    if (!resumes(Kind::connect, cancel)) begin(make_operation(Kind::connect, std::move(cancel)));
    return complete();
}

bool Connection::ping(CancelPtr cancel) {
    const Lock lock = lock_to_start();
    if (!resumes(Kind::ping, cancel)) begin(make_operation(Kind::ping, std::move(cancel)));
    return complete();
}

bool Connection::execute(const Query &query, CancelPtr cancel) {
    const Lock lock = lock_to_start();
    if (!resumes(Kind::execute, cancel) || current_->request->sql != query.request.sql)
        begin(make_operation(Kind::execute, std::move(cancel), query));
    return complete();
}

BlockPtr Connection::tables_status(std::vector<TableName> tables, CancelPtr cancel) {
    const Lock lock = lock_to_start();
    const auto same_table = [](const TableName &left, const TableName &right) {
        return left.database == right.database && left.table == right.table;
    };
    if (!resumes(Kind::tables_status, cancel) || !std::ranges::equal(current_->tables, tables, same_table)) {
        begin(make_operation(Kind::tables_status, std::move(cancel)));
        current_->tables = std::move(tables);
    }
    const OperationPtr operation = current_;
    return complete() ? operation->answer : nullptr;
}

OperationPtr Connection::start(Kind kind, Query query, CancelPtr cancel) {
    const Lock lock = lock_to_start();
    OperationPtr operation = make_operation(kind, std::move(cancel), std::move(query));
    begin(operation);
    begin_call();
    Event none;
    run(*operation, 0, none, Goal::sent);
    return operation;
}

Advance Connection::next(Operation &operation, int32_t mask, Event &event) {
    require_own_process();
    const Lock lock(mutex_);
    if (operation.take_held_event(mask, event)) return Advance::event;
    // If it has ended, the waiter may be another operation's.
    if (operation.phase != Phase::ended) begin_call();
    const Advance outcome = run(operation, mask, event);
    if (operation.kind == Kind::query &&
        (event.kind == CHN_EVENT_DATA || operation.reader != std::thread::id())) {
        operation.reader = std::this_thread::get_id();
        operation.reader_mask = mask;
    }
    return outcome;
}

void Connection::offer(Operation &operation, const BlockPtr &block) {
    const Lock lock = lock_to_continue();
    if (operation.phase != Phase::running || !(operation.is_writable || channel_->session().writable())) {
        refuse_call({CHN_ERR_MISUSE, "the insert takes a block, or its end, only after CHN_EVENT_WRITABLE"},
                    &operation);
    }
    queue(operation, block);
}

// Runs an insert until it can take more, or has ended. The server may go on only once its rows are read.
Advance Connection::await_room(Operation &operation) {
    Event writable;
    if (!operation.returns_rows) return run(operation, 0, writable);
    for (;;) {
        std::list<Event> next(1);
        const Advance outcome =
            run(operation, CHN_EVENT_DATA | CHN_EVENT_TOTALS | CHN_EVENT_EXTREMES, next.front());
        if (outcome != Advance::event || next.front().kind == CHN_EVENT_WRITABLE) return outcome;
        operation.held_events.splice(operation.held_events.end(), next);
    }
}

bool Connection::write(Operation &operation, const BlockPtr &block) {
    const Lock lock = lock_to_continue();
    if (operation.told_to_finish)
        refuse_call({CHN_ERR_MISUSE, "the insert has been told to finish"}, &operation);
    const Advance outcome = await_room(operation);
    if (outcome == Advance::needs_io) return false;
    if (outcome == Advance::finished) {
        refuse_call(
            {CHN_ERR_MISUSE, "the statement has ended without asking for rows: the block was not sent"},
            &operation);
    }
    queue(operation, block);
    await_room(operation);
    // The caller will not wait on the descriptor after a call that has succeeded.
    waiter_.stop_waiting();
    return true;
}

bool Connection::finish(Operation &operation) {
    const Lock lock = lock_to_continue();
    for (;; queue(operation, nullptr)) {
        const Advance outcome = await_room(operation);
        if (outcome != Advance::event) return outcome == Advance::finished;
    }
}

void Connection::answer_task(Operation &operation, const BlockPtr &answer) {
    const Lock lock = lock_to_continue();
    try {
        if (operation.phase != Phase::running) fail(CHN_ERR_MISUSE, "the server has not asked for a task");
        channel_->answer_task(answer);
    } catch (Error &refusal) {
        refuse_call(std::move(refusal), &operation);
    }
}

void Connection::drop(Operation &operation) noexcept {
    if (process_.inherited()) return;
    const Lock lock(mutex_);
    if (current_.get() != &operation) return;
    waiter_.leave_loop();
    abandon();
}

Connection::Watch Connection::watch() {
    require_own_process();
    const Lock lock(mutex_);
    return {waiter_.interest(), waiter_.deadline()};
}

void Connection::watch_in(Loop &loop, void *tag) {
    require_own_process();
    const Lock lock(mutex_);
    waiter_.watch_in(loop, tag);
}

void Connection::leave_loop() noexcept {
    if (process_.inherited()) return;
    // A call that holds the lock, on one of the connection's results, has ended the watch itself.
    const Lock lock(mutex_, std::try_to_lock);
    if (lock) waiter_.leave_loop();
}

} // namespace chn
