#pragma once

#include "http/upload.hpp"

namespace chn {

// One request and its response at a time, on a socket that is kept for as long as it can be trusted.
class Exchanges {
public:
    Exchanges(const SessionConfig &config, bool through_proxy);

    ReceiveSpace space();
    void commit(size_t count);
    void peer_closed();
    Upload &upload() { return upload_; }

    // Ends the last exchange, however far it got.
    void begin(HttpCall call);
    void end();
    const HttpCall &call() const { return *call_; }

    void write_rows(OutgoingBlock rows);
    void end_rows();
    bool is_drained() const { return download_ && upload_.drained(); }

    // Not while a socket is needed.
    Download::Outcome next(Download::Piece &piece);
    const ResponseHead *head() { return download_ ? download_->head() : nullptr; }
    bool is_framed() const { return download_->is_framed(); }

    bool needs_socket() const { return call_ && !download_; }
    void socket_replaced();
    bool trusts_socket(int64_t idle_ms) const;

    // After the loss of a socket: whether that did no harm, in which case another is needed.
    bool repeat_elsewhere();
    void forbid_repeat() { call_->repeatable = false; }

private:
    void launch();

    const SessionConfig &config_;
    const bool through_proxy_;
    BlockReader blocks_;
    std::optional<HttpCall> call_;
    Upload upload_;
    std::optional<Download> download_;

    bool socket_is_spent_ = false;
    bool socket_was_used_ = false;
    int64_t keep_alive_ms_ = 0; // 0 if the peer has not said
    bool rows_ended_ = false;
    std::array<uint8_t, 64> unasked_{};
};

} // namespace chn
