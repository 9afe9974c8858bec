// Moves records between a TlsStream and the transport below it.

#include "os/thread_cancel.hpp"
#include "tls/context.hpp"

#include <algorithm>

namespace chn {
namespace {

// Records cross the socket in batches, which start small so that an idle connection holds little.
constexpr size_t smallest_tls_batch = size_t{4} << 10;
constexpr size_t largest_tls_batch = size_t{256} << 10;
constexpr size_t tls_record_size = size_t{16} << 10;
constexpr uint8_t alert_record = 21;
constexpr uint8_t handshake_record = 22;

constexpr const char *plain_port_advice =
    "use its secure port (usually 9440, or 8443 for https), or a scheme without TLS";

class RecordTransport final : public TlsTransport {
public:
    RecordTransport(std::shared_ptr<TlsContext> context, Transport &inner, const std::string &host)
        : context_(std::move(context)), inner_(inner), host_(host), peer_(context_->peer(host)) {
        const std::string session = context_->session(host_);
        offers_session_ = !session.empty();
        stream_ = context_->backend().open(buffers_, peer_, as_bytes(session));
    }

    bool handshake() override {
        try {
            while (!established_) {
                established_ = stream_->handshake();
                if (!exchange_handshake()) return false;
            }
        } catch (const Error &failure) {
            if (!offers_session_ || failure.status != CHN_ERR_TLS) throw;
            context_->stop_resuming(host_);
            throw ResumptionFailed(failure);
        }
        return true;
    }

    Received receive(ReceiveSpace space) override {
        size_t count = decrypt(space);
        // The transport below is asked only when there is nothing to give, so it may also be one that waits.
        while (count == 0 && !closed_ && !failure_ && buffers_.incoming.empty() && refill())
            count = decrypt(space);
        // What came before a failure may hold the server's explanation, so it goes first.
        if (count == 0 && failure_) std::rethrow_exception(failure_);
        return {count, count == 0 && closed_};
    }

    size_t send(std::span<const Bytes> pieces) override {
        flush();
        if (has_unsent()) return 0;
        size_t taken = 0;
        // Small pieces share a record, since each costs a header, a tag and a cipher set-up.
        uint8_t joined[tls_record_size];
        size_t joined_size = 0;
        for (Bytes piece : pieces) {
            while (!piece.empty() && taken < largest_tls_batch - 2 * tls_record_size) {
                const size_t count = std::min(piece.size(), tls_record_size - joined_size);
                if (count == tls_record_size) {
                    stream_->write(piece.first(count));
                } else {
                    copy_bytes(joined + joined_size, piece.data(), count);
                    joined_size += count;
                    if (joined_size == tls_record_size)
                        stream_->write({joined, std::exchange(joined_size, 0)});
                }
                piece = piece.subspan(count);
                taken += count;
            }
        }
        if (joined_size != 0) stream_->write({joined, joined_size});
        flush();
        return taken;
    }

    void close() noexcept override {
        if (!established_ || closed_ || failure_) return;
        const ThreadCancelDeferred deferred;
        try {
            stream_->close();
            flush();
        } catch (const std::exception &) {
            // The peer has gone already.
        }
    }

    bool has_unsent() const override { return sent_ < buffers_.outgoing.size(); }

    void flush() override {
        Buffer &outgoing = buffers_.outgoing;
        while (has_unsent()) {
            const Bytes rest = outgoing.bytes().subspan(sent_);
            const size_t count = inner_.send({&rest, 1});
            if (count == 0) return;
            sent_ += count;
        }
        if (sent_ != 0 && sent_ < smallest_tls_batch && outgoing.capacity() > tls_record_size)
            outgoing.release();
        outgoing.clear();
        sent_ = 0;
    }

private:
    // Receives the next batch of records, in place of the last. Returns whether there was one.
    bool refill() {
        if (batch_.capacity() != batch_size_) {
            batch_.release();
            batch_.reserve(batch_size_);
            batch_size_ = batch_.capacity();
        }
        const Received got = inner_.receive({{}, {batch_.data(), batch_size_}});
        buffers_.incoming = {batch_.data(), got.count};
        closed_ = got.closed && got.count == 0;
        if (got.count == batch_size_) {
            batch_size_ = std::min(4 * batch_size_, largest_tls_batch);
        } else if (got.count != 0 && got.count < smallest_tls_batch) {
            batch_size_ = smallest_tls_batch;
        }
        return got.count != 0;
    }

    // Sends what the handshake has written, and gets it more records if it needs them. Returns false if it
    // has to wait.
    bool exchange_handshake() {
        try {
            flush();
            if (established_) return true;
            if (!refill() && !closed_) return false;
        } catch (const Error &error) {
            if (error.status != CHN_ERR_NETWORK) throw;
            closed_ = true;
        }
        if (peer_.is_client) return check_client_greeting();
        if (closed_) {
            // A proxy closes without a word while the server behind it restarts.
            fail(answered_ ? CHN_ERR_TLS : CHN_ERR_NETWORK,
                 "the server closed the connection during the TLS handshake; ",
                 answered_ ? "it may require a client certificate (tls_cert_file)"
                           : concat("if this port does not speak TLS, ", plain_port_advice));
        }
        const uint8_t first = buffers_.incoming[0];
        if (!std::exchange(answered_, true) && first != alert_record && first != handshake_record) {
            fail(CHN_ERR_TLS, "the server answered in plain ", first == 'H' ? "HTTP" : "bytes",
                 ", not TLS: ", plain_port_advice);
        }
        return true;
    }

    bool check_client_greeting() {
        if (closed_) fail(CHN_ERR_NETWORK, "the client closed the connection during the TLS handshake");
        if (!std::exchange(answered_, true) && buffers_.incoming[0] != handshake_record)
            fail(CHN_ERR_TLS, "the client does not speak TLS, and this port does");
        return true;
    }

    // Fills the space from the records that have arrived, and returns how much. A failure is kept in
    // failure_.
    size_t decrypt(ReceiveSpace space) {
        size_t count = 0;
        try {
            while (!closed_ && !failure_ && !(space.direct.empty() && space.staging.empty())) {
                MutableBytes &to = space.direct.empty() ? space.staging : space.direct;
                const Received got = stream_->read(to);
                closed_ = got.closed;
                if (got.count == 0) break;
                to = to.subspan(got.count);
                count += got.count;
            }
            if (!buffers_.new_session.empty())
                context_->keep_session(host_, std::exchange(buffers_.new_session, ""));
        } catch (const Error &) {
            failure_ = std::current_exception();
        } catch (const std::bad_alloc &) {
            failure_ = std::current_exception();
        }
        return count;
    }

    const std::shared_ptr<TlsContext> context_;
    Transport &inner_;
    const std::string host_;
    const TlsPeer peer_;
    TlsBuffers buffers_;
    std::unique_ptr<TlsStream> stream_;

    Buffer batch_; // holds the incoming records
    size_t batch_size_ = smallest_tls_batch;
    size_t sent_ = 0; // of the outgoing records

    bool offers_session_ = false;
    bool answered_ = false;
    bool established_ = false;
    bool closed_ = false;
    std::exception_ptr failure_;
};

} // namespace

std::unique_ptr<TlsTransport> make_tls_transport(std::shared_ptr<TlsContext> context, Transport &inner,
                                                 const std::string &host) {
    return std::make_unique<RecordTransport>(std::move(context), inner, host);
}

} // namespace chn
