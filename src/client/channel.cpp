#include "client/channel.hpp"

namespace chn {
namespace {

constexpr uint64_t streaming_bytes = uint64_t{256} << 10;
constexpr uint64_t short_answer_bytes = uint64_t{32} << 10;
// A blocked sender goes on only when a third of its buffer, of up to 4 MiB, is free.
constexpr size_t keep_alive_read_bytes = size_t{1} << 20;

} // namespace

Channel::Channel(ClientContextPtr context, const Host &host, const Address &address,
                 int64_t connect_timeout_ms)
    : context_(std::move(context)), host_(host), session_(context_->make_session(host_)),
      transports_(*context_, host_, address, connect_timeout_ms) {}

Channel::Channel(ClientContextPtr context, std::unique_ptr<Transport> own_transport)
    : context_(std::move(context)), host_(context_->hosts().front()), session_(context_->make_session(host_)),
      transports_(*context_, host_, std::move(own_transport)) {}

Channel::~Channel() {
    // It may own threads that a forked child lacks, and locks that those held. Its pages are the parent's.
    if (process_.inherited()) std::ignore = session_.release();
    transports_.close(state_ > State::idle);
}

bool Channel::open_link(Instant now, Wait &wait) {
    if (link_) return true;
    if (!transports_.open(now, wait)) return false;
    const Options &options = context_->options();
    LinkTimeouts timeouts{options.handshake_timeout.ms, options.send_timeout.ms, options.receive_timeout.ms};
    if (speaks_http()) timeouts.handshake_advice = "";
    link_.emplace(*session_, transports_, timeouts, state_ == State::logging_in);
    return true;
}

void Channel::reconnect() {
    context_->options().trace(CHN_TRACE_RETRY, "opening another socket to ", host_.text());
    link_.reset();
    transports_.reconnect(state_ > State::idle);
    received_before_ = 0;
    session_->protocol().transport_replaced();
}

bool Channel::renew_socket(Instant now, Wait &wait) {
    if (!speaks_http() || socket() == nullptr) return true;
    if (link_ && (link_->is_broken() || !session_->protocol().trusts_transport(now - idle_since_) ||
                  has_unexpected_input()))
        reconnect();
    return open_link(now, wait);
}

bool Channel::open(Instant now, Wait &wait) {
    try {
        if (step(now, 0, wait).outcome != Advance::finished) return false;
    } catch (Error &error) {
        const bool met_silence =
            error.status == CHN_ERR_NETWORK && socket() != nullptr && socket()->bytes_received() == 0;
        if (met_silence && !context_->tls()) {
            error.message += concat("; a port that expects TLS does that (use ",
                                    speaks_http() ? "https://" : "clickhouses:// or secure=true", ')');
        }
        throw;
    }
    peer_ = std::make_shared<Peer>(Peer{session_->server(), host_.text()});
    opened_at_ = now;
    return true;
}

bool Channel::catch_up(Instant now, Wait &wait) {
    const Options &options = context_->options();
    while (state_ != State::idle || needs_ping_ || session_->protocol().needs_ping()) {
        if (state_ == State::idle) {
            needs_ping_ = false;
            session_->protocol().start_ping();
            begin(State::pinging);
        }
        const bool pinging = state_ == State::pinging;
        const int64_t timeout = pinging ? options.ping_timeout.ms : options.cancel_timeout.ms;
        if (!catch_up_deadline_) catch_up_deadline_ = deadline_after(now, timeout);
        if (step(now, 0, wait).outcome != Advance::needs_io) continue;
        if (now < *catch_up_deadline_) {
            wait.until(*catch_up_deadline_);
            return false;
        }
        if (pinging)
            fail(CHN_ERR_TIMEOUT, "the server did not answer a ping in ", timeout,
                 " ms (sync_request_timeout)");
        fail(CHN_ERR_TIMEOUT, "the server did not end the query before this one in ", timeout,
             " ms after it was cancelled (cancel_timeout_ms)");
    }
    return true;
}

void Channel::begin(State state) {
    state_ = state;
    gave_rows_ = false;
    catch_up_deadline_.reset();
    if (socket() != nullptr) received_before_ = socket()->bytes_received();
    if (link_) link_->flush();
}

void Channel::become_idle(Instant now) {
    state_ = State::idle;
    idle_since_ = now;
    end_by_reset(false);
}

void Channel::end_by_reset(bool reset) {
    if (Socket *own = transports_.socket()) own->end_by_reset(reset);
}

void Channel::start_query(const std::shared_ptr<Request> &request, std::shared_ptr<QueryState> state) {
    // The server checks a signed query's user against the address in the query, not the socket's.
    if (signs_queries_ && socket() != nullptr && request->initial_address == Request().initial_address)
        request->initial_address = socket()->own_address();
    session_->start_query(request, std::move(state));
    begin(State::running);
}

void Channel::start_ping() {
    session_->protocol().start_ping();
    begin(State::running);
}

void Channel::start_tables_status(std::vector<TableName> tables) {
    session_->protocol().start_tables_status(std::move(tables));
    begin(State::running);
}

Step Channel::step(Instant now, int32_t mask, Wait &wait, bool may_block) try {
    for (; open_link(now, wait); reconnect()) {
        Step step = link_->step(now, mask, may_block);
        if (step.outcome == Advance::needs_transport) continue;
        if (step.event.kind == CHN_EVENT_DATA) gave_rows_ = true;
        if (step.outcome == Advance::finished) become_idle(now);
        if (step.wants_read) transports_.wait_for(wait, step.wants_write);
        wait.until(step.deadline);
        return step;
    }
    return {};
} catch (const Error &) {
    if (has_survived()) become_idle(now);
    throw;
}

bool Channel::has_survived() const {
    // HTTP can open another socket.
    return link_ && session_->protocol().is_idle() &&
           (!link_->is_broken() || (speaks_http() && socket() != nullptr));
}

void Channel::skip_next_receive() {
    if (socket() != nullptr && session_->protocol().output().pending() == 0)
        transports_.socket()->set_next_receive(Socket::NextReceive::skipped);
}

void Channel::write_block(OutgoingBlock rows) {
    session_->write_block(std::move(rows));
    // From now on even the death of the process must not pass for the end of the rows.
    end_by_reset(true);
}

void Channel::keep_alive() {
    if (!link_) return;
    session_->protocol().pad_insert();
    link_->flush();
    transports_.read_ahead(keep_alive_read_bytes);
}

bool Channel::drop_operation() {
    if (state_ != State::running) return true;
    if (!session_->cancel()) return false;
    state_ = State::draining;
    if (!speaks_http()) {
        link_->flush();
        return true;
    }
    // The answer may be here in full, which spares the socket. If not, the request to stop goes as far as it
    // can.
    try {
        if (link_) link_->listen();
        Wait ignored;
        step(monotonic_now(), 0, ignored);
    } catch (const Error &) {
        return false;
    }
    return true;
}

bool Channel::is_streaming() const {
    return bytes_in_operation() > streaming_bytes;
}

bool Channel::can_be_reused(Instant now) try {
    if (!session_->is_as_opened()) return false;
    if (!is_draining()) return true;
    if (is_streaming()) return false;
    if (speaks_http()) return true;
    Wait ignored;
    step(now, 0, ignored);
    // A few rows and no more: most likely only the last packets are missing.
    return is_idle() || (gave_rows_ && bytes_in_operation() <= short_answer_bytes);
} catch (const Error &) {
    return false;
}

} // namespace chn
