#include "http/exchanges.hpp"

#include <charconv>

namespace chn {
namespace {

// From "Keep-Alive: timeout=30, max=100".
int64_t keep_alive_ms_of(const ResponseHead &head) {
    constexpr std::string_view label = "timeout=";
    std::string_view field = head.field("Keep-Alive");
    const size_t start = field.find(label);
    if (start == std::string_view::npos) return 0;
    field.remove_prefix(start + label.size());
    uint32_t seconds = 0;
    std::from_chars(field.data(), field.data() + field.size(), seconds);
    return int64_t{seconds} * 1000;
}

} // namespace

Exchanges::Exchanges(const SessionConfig &config, bool through_proxy)
    : config_(config), through_proxy_(through_proxy), blocks_(config.limits, config.memory), upload_(config) {
}

ReceiveSpace Exchanges::space() {
    return download_ ? download_->space() : ReceiveSpace{{}, unasked_};
}

void Exchanges::commit(size_t count) {
    if (download_) return download_->commit(count);
    // Such as a proxy's 408 before it closes.
    socket_is_spent_ = true;
}

void Exchanges::peer_closed() {
    socket_is_spent_ = true;
    if (download_) download_->peer_closed();
}

void Exchanges::begin(HttpCall call) {
    end();
    call_ = std::move(call);
    // Some forward proxies close after every response without saying so, and the close could cross this
    // request.
    if (through_proxy_ && socket_was_used_ && (!call_->repeatable || call_->takes_rows))
        socket_is_spent_ = true;
    if (!socket_is_spent_) launch();
}

void Exchanges::launch() {
    download_.emplace(call_->expected, config_, blocks_);
    config_.trace(CHN_TRACE_SENT, call_->takes_rows ? "request, with rows to follow" : "request");
    upload_.begin(*call_);
    if (rows_ended_) upload_.end();
}

void Exchanges::end() {
    if (download_) {
        const bool was_sent = upload_.drained() && (rows_ended_ || !call_->takes_rows);
        socket_is_spent_ = socket_is_spent_ || !was_sent || !download_->leaves_socket_usable();
        socket_was_used_ = true;
        if (!socket_is_spent_) keep_alive_ms_ = keep_alive_ms_of(*head());
    }
    download_.reset();
    upload_.drop();
    call_.reset();
    rows_ended_ = false;
}

void Exchanges::write_rows(OutgoingBlock rows) {
    forbid_repeat();
    if (call_->takes_raw_rows) {
        upload_.write_raw(std::move(rows.block));
    } else {
        upload_.write_rows(std::move(rows));
    }
}

void Exchanges::end_rows() {
    forbid_repeat();
    rows_ended_ = true;
    if (download_) upload_.end();
}

Download::Outcome Exchanges::next(Download::Piece &piece) {
    const Download::Outcome outcome = download_->next(piece);
    if (outcome == Download::Outcome::needs_bytes) upload_.pump();
    return outcome;
}

void Exchanges::socket_replaced() {
    socket_is_spent_ = false;
    socket_was_used_ = false;
    keep_alive_ms_ = 0;
    if (needs_socket()) launch();
}

bool Exchanges::trusts_socket(int64_t idle_ms) const {
    // Near the end of its time, the peer's close could cross the request.
    const int64_t margin = std::min<int64_t>(1000, keep_alive_ms_ / 2);
    return !socket_is_spent_ && (keep_alive_ms_ == 0 || idle_ms < keep_alive_ms_ - margin);
}

bool Exchanges::repeat_elsewhere() {
    socket_is_spent_ = true;
    if (!download_) return true;
    // A kept socket that closes without a word has most likely timed out. A fresh one gets no such benefit.
    if (!socket_was_used_ || !download_->is_silent() || !call_->repeatable) return false;
    download_.reset();
    upload_.drop();
    return true;
}

} // namespace chn
