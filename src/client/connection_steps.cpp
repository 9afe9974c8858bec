// How a connection moves its operation on, and what becomes of both after a failure.

#include "client/connection.hpp"

namespace chn {
namespace {

using Phase = Operation::Phase;

// How long an interrupted call goes on reading. A server notices Cancel only between writes, so one that is
// streaming must be heard out or cut off. A quiet one will notice by itself.
constexpr int64_t quiet_grace_ms = 20;
constexpr int64_t streaming_grace_ms = 1000;
// A server first looks for Cancel 100 ms into a query. One that is quiet until then may be about to stream.
constexpr int64_t young_query_ms = 200;

// Each of these is the operation's to heed, whatever else it is waiting for.
void add_interruptions(const Operation &operation, Wait &wait) {
    wait.until(operation.deadline);
    // Without a descriptor the caller moves the bytes, and does its own waiting.
    if (operation.cancel && !wait.interests.empty()) wait.add(operation.cancel->bell());
}

} // namespace

// Steps and waits. An event of kind 0 says that the request has just been sent.
Advance Connection::drive(Operation &operation, int32_t mask, Event &event) {
    if (operation.succeeded()) return Advance::finished;
    const auto break_off = [&](Error error) {
        if (operation.phase == Phase::ended) return;
        lose(error.message);
        try {
            if (!operation.failure) operation.set_failure(std::move(error));
        } catch (const std::bad_alloc &) {
            // Only the last words of its message are missing, and it must end.
        }
        end(operation);
    };
    try {
        for (;;) {
            const Advance outcome = step(operation, mask, event, monotonic_now());
            if (outcome != Advance::needs_io || !driver_.wait()) return outcome;
        }
    } catch (const Error &error) {
        break_off(error);
        throw Error(*operation.failure);
    } catch (const std::bad_alloc &) {
        break_off(Error(CHN_ERR_NO_MEMORY, "out of memory"));
        throw;
    } catch (...) {
        break_off(Error(CHN_ERR_INTERNAL, "an earlier call was broken off"));
        throw;
    }
}

Advance Connection::drive_to_event(Operation &operation, int32_t mask, Event &event) {
    const Advance outcome = drive(operation, mask, event);
    return outcome == Advance::event && event.kind == 0 ? drive(operation, mask, event) : outcome;
}

Advance Connection::step(Operation &operation, int32_t mask, Event &event, Instant now) {
    if (operation.phase != Phase::failing) {
        if (std::optional<Error> reason = operation.interruption(now)) {
            interrupt(operation, std::move(*reason), now);
        } else {
            try {
                return run(operation, mask, event, now, driver_.new_wait());
            } catch (Error &error) {
                if (!error.connection_alive) lose(error.message);
                operation.set_failure(std::move(error));
            }
        }
    }
    if (channel_ && !wind_down(operation, now, driver_.new_wait())) return Advance::needs_io;
    end(operation);
    throw Error(*operation.failure);
}

Advance Connection::run(Operation &operation, int32_t mask, Event &event, Instant now, Wait &wait) {
    Advance outcome = Advance::needs_io;
    if (operation.phase == Phase::running) {
        if (std::exchange(operation.just_sent, false) && wait_ms_ != 0) channel_->expect_silence();
        const bool lacked_header = operation.state && !operation.state->header;
        Step step = channel_->step(now, mask, wait);
        if (lacked_header && operation.state->header) operation.began_at = now;
        event = std::move(step.event);
        outcome = step.outcome;
    } else if (prepare(now, wait)) {
        send_request(operation);
        operation.began_at = now;
        event = {};
        outcome = operation.kind == Operation::Kind::connect ? Advance::finished : Advance::event;
    }
    if (outcome == Advance::needs_io) add_interruptions(operation, wait);
    if (outcome == Advance::finished) end(operation);
    return outcome;
}

// Returns true once there is a channel that can take a request.
bool Connection::prepare(Instant now, Wait &wait) {
    if (lost_) fail(CHN_ERR_NETWORK, "the connection was lost earlier, and a new one is needed: ", *lost_);
    if (channel_) return channel_->settle(now, wait) && channel_->freshen(now, wait);
    if (own_transport_) {
        opener_ = std::make_unique<Opener>(origin_, std::move(own_transport_));
    } else if (!opener_) {
        opener_ = std::make_unique<Opener>(origin_, pool_ ? &lease_.emplace(pool_, now) : nullptr);
    }
    channel_ = opener_->step(now, wait);
    if (!channel_) return false;
    peer_ = channel_->peer();
    opener_.reset();
    driver_.forget_all_but(channel_->descriptor());
    return channel_->freshen(now, wait);
}

void Connection::send_request(Operation &operation) {
    switch (operation.kind) {
    case Operation::Kind::connect: break;
    case Operation::Kind::ping: channel_->start_ping(); break;
    case Operation::Kind::tables_status: channel_->start_tables_status(operation.tables); break;
    default: channel_->start_query(operation.request, operation.state);
    }
    operation.phase = Phase::running;
    operation.just_sent = true;
}

void Connection::interrupt(Operation &operation, Error reason, Instant now) {
    if (!channel_ || !channel_->drop_operation()) lose(reason.message);
    operation.interrupted_at = now;
    operation.set_failure(std::move(reason));
}

// Finds out whether the channel has survived the operation's failure, so that the error can tell. The server
// closes it after some exceptions and not after others. Returns false while there is more to wait for.
bool Connection::wind_down(Operation &operation, Instant now, Wait &wait) {
    try {
        if (channel_->settle(now, wait)) return true;
    } catch (const Error &) {
        lose(operation.failure->message);
        return true;
    }
    if (!operation.interrupted_at) {
        add_interruptions(operation, wait);
        return operation.interruption(now).has_value();
    }
    const bool streaming = channel_->streaming();
    const int64_t grace = streaming || channel_->stops_by_request() ? streaming_grace_ms : quiet_grace_ms;
    const Instant limit = std::max(*operation.interrupted_at + grace, operation.began_at + young_query_ms);
    wait.until(limit);
    if (now >= limit && streaming) lose(operation.failure->message);
    return now >= limit;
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
    if (operation.failure) operation.failure->connection_alive = channel_ != nullptr;
    operation.phase = Phase::ended;
    driver_.forget_all_but(channel_ ? channel_->descriptor() : nullptr);
    current_.reset();
}

} // namespace chn
