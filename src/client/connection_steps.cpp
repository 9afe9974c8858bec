// How a connection moves its operation on, and how that ends.

#include "client/connection.hpp"
#include "client/outcome.hpp"

namespace chn {
namespace {

// How long an interrupted call goes on reading. A server notices Cancel only between writes, so one that is
// streaming must be read to its end or cut off. A quiet one will notice by itself.
constexpr int64_t quiet_grace_ms = 20;
constexpr int64_t streaming_grace_ms = 1000;
// A server first looks for Cancel 100 ms into a query. One that is quiet until then may be about to stream.
constexpr int64_t young_query_ms = 200;

// How often bytes move, within the time for which an HTTP server waits, while the caller pauses.
constexpr int64_t keep_alives_in_a_timeout = 6;

void add_interruptions(const Operation &operation, Wait &wait) {
    wait.until(operation.deadline);
    // With no descriptor the wait is short, or the caller moves the bytes and does its own waiting.
    if (operation.cancel && !wait.interests.empty()) wait.add(operation.cancel->wakeup());
}

// Asked only when all that has come is read, so that a caller's own delay does not count.
bool lacks_data(Operation &operation, Instant now, Wait &wait) {
    const QueryState &state = *operation.state;
    if (state.gave_rows || state.progress.read_rows != 0) operation.data_deadline = never;
    wait.until(operation.data_deadline);
    return now >= operation.data_deadline;
}

} // namespace

// Steps and waits, until the goal, the operation's end or the end of the call's time.
Advance Connection::run(Operation &operation, int32_t mask, Event &event, Goal goal) {
    try {
        while (operation.phase != Operation::Phase::ended) {
            stepped_at_ = monotonic_now();
            const Advance outcome = step(operation, mask, event, goal, stepped_at_);
            if (outcome == Advance::finished) {
                end(operation);
            } else if (outcome == Advance::event || !waiter_.wait()) {
                return outcome;
            }
        }
    } catch (...) {
        break_off(operation);
    }
    if (goal != Goal::read_ahead) operation.is_delivered = true;
    if (operation.failure) throw Error(*operation.failure);
    return Advance::finished;
}

// Says `finished` for a failure too, which the operation keeps.
Advance Connection::step(Operation &operation, int32_t mask, Event &event, Goal goal, Instant now) {
    using Phase = Operation::Phase;
    if (operation.phase != Phase::failing && operation.must_stop(now))
        interrupt(operation, now, interruption_of(operation));
    Wait &wait = waiter_.new_wait();
    try {
        if (operation.phase == Phase::preparing && prepare(now, wait)) {
            if (operation.kind == Operation::Kind::connect) return Advance::finished;
            send_request(operation, now);
            if (goal == Goal::sent) return Advance::event;
        }
        if (operation.phase == Phase::running) {
            const bool may_block = waiter_.is_unlimited() && !operation.cancel &&
                                   operation.deadline == never && operation.data_deadline == never;
            if (std::exchange(operation.just_sent, false) && !may_block && wait_ms_ != 0 &&
                operation.data_deadline == never)
                channel_->skip_next_receive();
            const bool lacked_header = operation.state && !operation.state->header;
            Step step = channel_->step(now, mask, wait, may_block);
            if (lacked_header && operation.state->header)
                operation.began_at = may_block ? monotonic_now() : now;
            operation.is_writable = step.event.kind == CHN_EVENT_WRITABLE;
            event = std::move(step.event);
            if (step.outcome != Advance::needs_io) return step.outcome;
            if (operation.data_deadline != never && lacks_data(operation, now, wait))
                interrupt(operation, now, lack_of_data(operation));
        }
        if (operation.phase != Phase::failing) {
            add_interruptions(operation, wait);
            return Advance::needs_io;
        }
    } catch (Error &error) {
        if (!channel_ || !channel_->has_survived()) lose(error.message);
        record_failure(operation, std::move(error));
    }
    return !channel_ || wind_down(operation, now, waiter_.new_wait()) ? Advance::finished : Advance::needs_io;
}

// Returns true once there is a channel that can take a request.
bool Connection::prepare(Instant now, Wait &wait) {
    if (lost_) fail(CHN_ERR_NETWORK, "the connection was lost earlier, and a new one is needed: ", *lost_);
    if (channel_) return channel_->catch_up(now, wait) && channel_->renew_socket(now, wait);
    if (own_transport_) {
        opener_ = std::make_unique<Opener>(context_, std::move(own_transport_));
    } else if (!opener_) {
        opener_ = std::make_unique<Opener>(context_, pool_ ? &lease_.emplace(pool_, now) : nullptr);
    }
    channel_ = opener_->step(now, wait);
    if (!channel_) return false;
    peer_ = channel_->peer();
    opener_.reset();
    waiter_.forget_all_but(channel_->descriptor());
    if (!channel_->speaks_http()) socket_ = channel_->descriptor();
    has_socket_ = true;
    return channel_->renew_socket(now, wait);
}

void Connection::send_request(Operation &operation, Instant now) {
    if (operation.has_handle() && channel_->speaks_http() && !never_waits_)
        ticker_.emplace([this] { keep_alive(); });
    switch (operation.kind) {
    case Operation::Kind::ping: channel_->start_ping(); break;
    case Operation::Kind::tables_status: channel_->start_tables_status(operation.tables); break;
    default: channel_->start_query(operation.request, operation.state);
    }
    operation.phase = Operation::Phase::running;
    operation.just_sent = true;
    operation.began_at = now;
    operation.data_deadline = deadline_after(now, operation.data_timeout_ms);
}

// A block, or with null the end of the rows.
void Connection::queue(Operation &operation, const BlockPtr &block) {
    OutgoingBlock rows;
    try {
        if (block) rows = channel_->session().check_block(block);
    } catch (Error &refusal) {
        refuse_call(std::move(refusal), &operation);
    }
    try {
        operation.is_writable = false;
        operation.told_to_finish = !block;
        block ? channel_->write_block(std::move(rows)) : channel_->write_end();
    } catch (...) {
        break_off(operation);
    }
}

// On the ticker's thread. An HTTP server drops a client that pauses for 30 s, where a native one waits for
// the query's own timeouts. This makes up the difference.
void Connection::keep_alive() noexcept try {
    const Lock lock(mutex_, std::try_to_lock);
    // A caller that is waiting for bytes would not wake if they were taken from under it.
    if (!lock || !current_ || current_->phase != Operation::Phase::running || waiter_.is_waiting()) return;
    const Options &options = context_->options();
    const Instant now = monotonic_now();
    const int64_t period = channel_->session().protocol().patience_ms() / keep_alives_in_a_timeout;
    const bool is_insert = current_->kind == Operation::Kind::insert;
    const Instant last =
        deadline_after(stepped_at_, is_insert ? options.receive_timeout.ms : options.send_timeout.ms);
    if (period == 0 || now < std::max(stepped_at_, kept_alive_at_) + period || now >= last) return;
    kept_alive_at_ = now;
    try {
        channel_->keep_alive();
    } catch (const std::exception &) {
        // Half of what it wrote must not be followed by rows.
        lose("memory ran out while the caller paused");
        record_failure(*current_, {CHN_ERR_NO_MEMORY, "out of memory"});
    }
} catch (const std::bad_alloc &) {
    // The operation has its failure, but for the last words of its message.
}

void Connection::interrupt(Operation &operation, Instant now, Error reason) {
    if (!channel_ || !channel_->drop_operation()) lose(reason.message);
    operation.interrupted_at = now;
    record_failure(operation, std::move(reason));
}

// Finds out whether the channel has survived the operation's failure, so that the error can tell. The server
// closes it after some exceptions and not after others. Returns false while there is more to wait for.
bool Connection::wind_down(Operation &operation, Instant now, Wait &wait) {
    try {
        if (channel_->catch_up(now, wait)) return true;
    } catch (const Error &) {
        lose(operation.failure->message);
        return true;
    }
    if (!operation.interrupted_at) {
        add_interruptions(operation, wait);
        return operation.must_stop(now);
    }
    const bool streaming = channel_->is_streaming();
    const int64_t grace = streaming || channel_->speaks_http() ? streaming_grace_ms : quiet_grace_ms;
    const Instant limit = std::max(*operation.interrupted_at + grace, operation.began_at + young_query_ms);
    wait.until(limit);
    if (now >= limit && streaming) lose(operation.failure->message);
    return now >= limit;
}

// Inside a catch block, for a failure that may have left the channel in any state: ends the operation with
// it.
void Connection::break_off(Operation &operation) {
    const auto end_with = [&](Error error) {
        lose(error.message);
        try {
            if (!operation.failure) record_failure(operation, std::move(error));
        } catch (const std::bad_alloc &) {
            // Only the last words of its message are missing, and it must end.
        }
        end(operation);
        operation.is_delivered = operation.held_events.empty();
    };
    try {
        throw;
    } catch (Error &error) {
        end_with(std::move(error));
        throw Error(*operation.failure);
    } catch (const std::bad_alloc &) {
        end_with({CHN_ERR_NO_MEMORY, "out of memory"});
        throw;
    } catch (...) {
        end_with({CHN_ERR_INTERNAL, "an earlier call was broken off"});
        throw;
    }
}

// Gives up the present operation, if there is one, without waiting.
void Connection::abandon() noexcept {
    if (!current_) return;
    bool kept = false;
    try {
        kept = channel_ && channel_->drop_operation();
    } catch (const std::exception &) {
        // Then the channel is closed.
    }
    if (!kept) lose("it was closed to abort an unfinished operation");
    const OperationPtr operation = current_;
    end(*operation);
}

// A connection that has never been open has no session to lose, and may try again.
void Connection::lose(std::string_view reason) noexcept {
    if (!lost_ && (peer_ || (never_waits_ && !own_transport_))) {
        status_ = CHN_CONN_LOST;
        lost_.emplace();
        try {
            *lost_ = reason;
        } catch (const std::bad_alloc &) {
            // It is as lost without the reason.
        }
    }
    opener_.reset();
    channel_.reset();
    lease_.reset();
}

void Connection::end(Operation &operation) noexcept {
    record_end(operation, channel_ != nullptr);
    ticker_.reset();
    waiter_.forget_all_but(channel_ ? channel_->descriptor() : nullptr);
    current_.reset();
    if (!lost_) status_ = CHN_CONN_IDLE;
}

} // namespace chn
