#include "session/link.hpp"

namespace chn {
namespace {

// Sends and receives in one step, so that one busy connection cannot starve the others on its thread.
constexpr int rounds_in_a_step = 32;
constexpr size_t pieces_in_a_send = 64;

} // namespace

Link::Link(Session &session, Transport &transport, const LinkTimeouts &timeouts, bool in_handshake)
    : session_(session), protocol_(session.protocol()), transport_(transport), timeouts_(timeouts),
      in_handshake_(in_handshake) {}

Step Link::step(Instant now, int32_t mask, bool may_block) try {
    if (!started_) started_ = now;
    bool has_blocked = false;
    for (int round = 0; round < rounds_in_a_step; round++) {
        Step step;
        step.outcome = session_.advance(mask, step.event);
        if (step.outcome == Advance::needs_pause) {
            if (pause_has_passed(now)) continue;
            return {Advance::needs_io, {}, false, false, pause_end_};
        }
        const bool writable = step.outcome == Advance::event && step.event.kind == CHN_EVENT_WRITABLE;
        // An insert looks for an exception after each block, even if its sends never have to wait.
        if (writable && sent_since_receive_ && receive(false)) continue;
        if (step.outcome == Advance::needs_io || (writable && has_unsent())) {
            const bool blocking = may_block && !peer_is_slow_ && !has_unsent();
            has_blocked = has_blocked || blocking;
            if (send() || receive(blocking)) continue;
            if (!has_blocked) return wait(now);
            // Blocking has made `now` too old to time a wait from.
            peer_is_slow_ = true;
            break;
        }
        waiting_since_.reset();
        if (step.outcome == Advance::finished) {
            in_handshake_ = false;
            flush();
        }
        return step;
    }
    if (in_handshake_) wait(now);
    return {Advance::needs_io, {}, true, has_unsent(), now};
} catch (const Error &error) {
    waiting_since_.reset();
    if (error.status != CHN_ERR_NETWORK) throw;
    if (protocol_.outlives_transport()) return {Advance::needs_transport, {}};
    if (send_failure_) throw Error(*send_failure_);
    throw;
}

bool Link::pause_has_passed(Instant now) {
    if (pause_end_ == never) pause_end_ = now + Protocol::pause_ms;
    if (now < pause_end_) return false;
    pause_end_ = never;
    protocol_.pause_ended();
    return true;
}

void Link::flush() {
    for (int round = 0; round < rounds_in_a_step; round++) {
        if (!send()) return;
    }
}

bool Link::has_unsent() const {
    return protocol_.output().pending() != 0 || transport_.has_unsent();
}

bool Link::send() {
    if (send_failure_) return false;
    bool moved = false;
    try {
        if (transport_.has_unsent()) {
            transport_.flush();
            moved = !transport_.has_unsent();
        }
        Output &output = protocol_.output();
        if (output.pending() != 0) {
            std::array<Bytes, pieces_in_a_send> pieces;
            const size_t count = transport_.send(std::span(pieces).first(output.gather(pieces)));
            output.consume(count);
            moved = moved || count != 0;
        }
    } catch (const Error &failure) {
        send_failure_ = failure;
    }
    if (moved) {
        sent_since_receive_ = true;
        waiting_since_.reset();
    }
    return moved;
}

bool Link::receive(bool blocking) {
    sent_since_receive_ = false;
    if (closed_) return false;
    const ReceiveSpace space = protocol_.receive_space();
    const Transport::Received received =
        blocking ? transport_.receive_blocking(space) : transport_.receive(space);
    if (received.count != 0) protocol_.received(received.count);
    closed_ = received.closed;
    if (closed_) protocol_.peer_closed();
    if (received.count == 0 && !closed_) return false;
    peer_is_slow_ = false;
    waiting_since_.reset();
    return true;
}

Step Link::wait(Instant now) {
    if (send_failure_) throw Error(*send_failure_);
    if (closed_) fail(CHN_ERR_NETWORK, "the server closed the connection");
    if (!waiting_since_) waiting_since_ = now;

    const bool sending = has_unsent();
    const Instant deadline =
        in_handshake_ ? deadline_after(started_.value_or(now), timeouts_.handshake)
                      : deadline_after(*waiting_since_, sending ? timeouts_.send : timeouts_.receive);
    if (now < deadline) return {Advance::needs_io, {}, true, sending, deadline};
    if (in_handshake_) {
        fail(CHN_ERR_TIMEOUT, "the server did not finish the handshake in ", timeouts_.handshake,
             " ms (handshake_timeout_ms)", timeouts_.handshake_advice);
    }
    if (sending) fail(CHN_ERR_TIMEOUT, "the server took no bytes for ", timeouts_.send, " ms (send_timeout)");
    fail(CHN_ERR_TIMEOUT, "the server sent nothing for ", timeouts_.receive, " ms (receive_timeout)");
}

} // namespace chn
