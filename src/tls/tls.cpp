#include "base/error.hpp"
#include "os/thread_cancel.hpp"
#include "tls/tls_context.hpp"

#include <algorithm>
#include <arpa/inet.h>

#ifndef MBEDTLS_PRIVATE
#define MBEDTLS_PRIVATE(member) member
#endif

namespace chn {
namespace {

// Records cross the socket in batches, which start small so that an idle connection holds little.
constexpr size_t smallest_tls_batch = size_t{4} << 10;
constexpr size_t largest_tls_batch = size_t{128} << 10;
constexpr size_t tls_record_size = size_t{16} << 10;

constexpr const char *plain_port_advice =
    "use its secure port (usually 9440, or 8443 for https), or a scheme without TLS";

// The bytes of an IP address, or nothing for a name.
std::string address_bytes(const std::string &host) {
    const std::string without_zone = host.substr(0, host.find('%'));
    char bytes[16];
    if (inet_pton(AF_INET, without_zone.c_str(), bytes) == 1) return {bytes, 4};
    if (inet_pton(AF_INET6, without_zone.c_str(), bytes) == 1) return {bytes, 16};
    return {};
}

bool certifies_address(const mbedtls_x509_crt &certificate, std::string_view address) {
    for (const auto *name = &certificate.subject_alt_names; name != nullptr; name = name->next) {
        if (name->buf.tag == (MBEDTLS_ASN1_CONTEXT_SPECIFIC | MBEDTLS_X509_SAN_IP_ADDRESS) &&
            as_text({name->buf.p, name->buf.len}) == address) {
            return true;
        }
    }
    return false;
}

// Whether mbedTLS has only dealt with a message of its own, and the call should be made again.
bool is_tls_interlude([[maybe_unused]] int code) {
#ifdef MBEDTLS_ERR_SSL_RECEIVED_NEW_SESSION_TICKET
    return code == MBEDTLS_ERR_SSL_RECEIVED_NEW_SESSION_TICKET;
#else
    return false;
#endif
}

// mbedTLS sees only the two buffers, so no exception crosses its frames and no lock is held during I/O.
class MbedTransport final : public TlsTransport {
public:
    MbedTransport(std::shared_ptr<TlsContext> context, Transport &inner, const std::string &host)
        : context_(std::move(context)), inner_(inner),
          name_(context_->server_name().empty() ? host : context_->server_name()),
          address_(address_bytes(name_)) {
        if (name_.ends_with('.')) name_.pop_back();
        const auto lock = lock_tls_library();
        check(mbedtls_ssl_setup(ssl_.get(), context_->config()));
        // SNI must not carry an address, so verify_address checks that in place of mbedTLS.
        check(mbedtls_ssl_set_hostname(ssl_.get(), address_.empty() ? name_.c_str() : nullptr));
        if (!address_.empty()) mbedtls_ssl_set_verify(ssl_.get(), verify_address, this);
        mbedtls_ssl_set_bio(ssl_.get(), this, queue_records, take_records, nullptr);
    }

    bool handshake() override {
        while (!established_) {
            starved_ = false;
            const int code = call(mbedtls_ssl_handshake);
            if (code != 0 && code != MBEDTLS_ERR_SSL_WANT_READ && !is_tls_interlude(code)) check(code);
            established_ = code == 0;
            if (!exchange_handshake(!established_ && starved_)) return false;
        }
        return true;
    }

    Received receive(ReceiveSpace space) override {
        size_t count = 0;
        drained_ = false;
        for (MutableBytes to : {space.direct, space.staging}) {
            const size_t filled = decrypt(to);
            count += filled;
            if (filled < to.size()) break;
        }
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
            while (!piece.empty() && taken < largest_tls_batch) {
                const size_t count = std::min(piece.size(), tls_record_size - joined_size);
                if (count == tls_record_size) {
                    encrypt(piece.first(count));
                } else {
                    copy_bytes(joined + joined_size, piece.data(), count);
                    joined_size += count;
                    if (joined_size == tls_record_size) encrypt({joined, std::exchange(joined_size, 0)});
                }
                piece = piece.subspan(count);
                taken += count;
            }
        }
        encrypt({joined, joined_size});
        flush();
        return taken;
    }

    void close() noexcept override {
        const ThreadCancelDeferred deferred;
        try {
            if (established_ && !closed_ && !failure_ && call(mbedtls_ssl_close_notify) == 0) flush();
        } catch (const std::exception &) {
            // The peer has gone already.
        }
    }

    bool has_unsent() const override { return sent_ < outgoing_.size(); }

    void flush() override {
        while (has_unsent()) {
            const Bytes rest = outgoing_.bytes().subspan(sent_);
            const size_t count = inner_.send({&rest, 1});
            if (count == 0) return;
            sent_ += count;
        }
        if (sent_ != 0 && sent_ < smallest_tls_batch && outgoing_.capacity() > tls_record_size) {
            outgoing_.release();
        }
        outgoing_.clear();
        sent_ = 0;
    }

private:
    static int verify_address(void *self, mbedtls_x509_crt *certificate, int depth, uint32_t *flags) {
        if (depth == 0 && !certifies_address(*certificate, static_cast<MbedTransport *>(self)->address_)) {
            *flags |= MBEDTLS_X509_BADCERT_CN_MISMATCH;
        }
        return 0;
    }

    static int queue_records(void *self, const unsigned char *data, size_t size) {
        try {
            static_cast<MbedTransport *>(self)->outgoing_.append({data, size});
        } catch (const std::exception &) {
            return MBEDTLS_ERR_SSL_ALLOC_FAILED;
        }
        return static_cast<int>(size);
    }

    static int take_records(void *self, unsigned char *to, size_t capacity) {
        auto &transport = *static_cast<MbedTransport *>(self);
        Bytes &unread = transport.unread_;
        const size_t count = std::min(capacity, unread.size());
        transport.starved_ = count == 0;
        if (count == 0) return MBEDTLS_ERR_SSL_WANT_READ;
        copy_bytes(to, unread.data(), count);
        unread = unread.subspan(count);
        return static_cast<int>(count);
    }

    template <class Function, class... Arguments>
    int call(Function function, Arguments... arguments) {
        const auto lock = lock_tls_library();
        return function(ssl_.get(), arguments...);
    }

    // Receives the next batch of records. Returns whether there was one.
    bool refill() {
        if (incoming_.capacity() != batch_) {
            incoming_.release();
            incoming_.reserve(batch_);
            batch_ = incoming_.capacity();
        }
        const Received got = inner_.receive({{}, {incoming_.data(), batch_}});
        unread_ = {incoming_.data(), got.count};
        closed_ = got.closed && got.count == 0;
        drained_ = got.count < batch_;
        if (!drained_) {
            batch_ = std::min(4 * batch_, largest_tls_batch);
        } else if (got.count != 0 && got.count < smallest_tls_batch) {
            batch_ = smallest_tls_batch;
        }
        return got.count != 0;
    }

    // Returns false if the handshake has to wait.
    bool exchange_handshake(bool needs_records) {
        try {
            flush();
            if (!needs_records) return true;
            if (!refill() && !closed_) return false;
        } catch (const Error &error) {
            if (error.status != CHN_ERR_NETWORK) throw;
            closed_ = true;
        }
        if (closed_) {
            // A proxy closes without a word while the server behind it restarts.
            fail(answered_ ? CHN_ERR_TLS : CHN_ERR_NETWORK,
                 "the server closed the connection during the TLS handshake; ",
                 answered_ ? "it may require a client certificate (tls_cert_file)"
                           : concat("if this port does not speak TLS, ", plain_port_advice));
        }
        constexpr uint8_t alert = 21;
        constexpr uint8_t handshake = 22;
        if (!std::exchange(answered_, true) && unread_[0] != alert && unread_[0] != handshake) {
            fail(CHN_ERR_TLS, "the server answered in plain ", unread_[0] == 'H' ? "HTTP" : "bytes",
                 ", not TLS: ", plain_port_advice);
        }
        return true;
    }

    // Fills `to`, unless the records run out first. A failure is kept in failure_.
    size_t decrypt(MutableBytes to) {
        size_t filled = 0;
        try {
            while (filled < to.size() && !closed_ && !failure_) {
                starved_ = false;
                const int code = call(mbedtls_ssl_read, to.data() + filled, to.size() - filled);
                if (code > 0) {
                    filled += static_cast<size_t>(code);
                } else if (code == 0 || code == MBEDTLS_ERR_SSL_PEER_CLOSE_NOTIFY) {
                    closed_ = true;
                } else if (code == MBEDTLS_ERR_SSL_WANT_READ) {
                    // mbedTLS also says this between messages of its own, with records still to be read.
                    if (starved_ && ((drained_ && filled != 0) || !refill())) break;
                } else if (!is_tls_interlude(code)) {
                    check(code);
                }
            }
        } catch (const Error &) {
            failure_ = std::current_exception();
        }
        return filled;
    }

    void encrypt(Bytes plain) {
        while (!plain.empty()) {
            const int code = call(mbedtls_ssl_write, plain.data(), plain.size());
            if (is_tls_interlude(code)) continue;
            check(std::min(code, 0));
            plain = plain.subspan(static_cast<size_t>(code));
        }
    }

    void check(int code) {
        if (code == 0) return;
        if (code == MBEDTLS_ERR_SSL_ALLOC_FAILED) throw std::bad_alloc();
        // A certificate for another use has a code of its own, and is told only by these flags.
        const uint32_t faults = established_ ? 0 : mbedtls_ssl_get_verify_result(ssl_.get());
        const bool misused =
            faults != UINT32_MAX &&
            (faults & (MBEDTLS_X509_BADCERT_KEY_USAGE | MBEDTLS_X509_BADCERT_EXT_KEY_USAGE)) != 0;
        if (code == MBEDTLS_ERR_X509_CERT_VERIFY_FAILED || misused) {
            fail(CHN_ERR_TLS, "the server's certificate ", certificate_faults());
        }
        if (code == MBEDTLS_ERR_SSL_FATAL_ALERT_MESSAGE) {
            fail(CHN_ERR_TLS, "the server refused the TLS connection: ", alert_cause());
        }
        fail(CHN_ERR_TLS,
             established_ ? "a TLS record failed: " : "the TLS handshake failed: ", tls_error_text(code));
    }

    std::string certificate_faults() {
        uint32_t flags = mbedtls_ssl_get_verify_result(ssl_.get());
        std::string text;
        const auto tell = [&](uint32_t mask, const std::string &fault) {
            if ((flags & mask) != 0) text += concat(text.empty() ? "" : ", and ", fault);
            flags &= ~mask;
        };
        tell(MBEDTLS_X509_BADCERT_EXPIRED, "has expired");
        tell(MBEDTLS_X509_BADCERT_FUTURE, "is not valid yet (check this machine's clock)");
        tell(MBEDTLS_X509_BADCERT_CN_MISMATCH,
             concat("is not for the name ", in_quotes(name_), " (see tls_server_name)"));
        tell(MBEDTLS_X509_BADCERT_NOT_TRUSTED,
             concat("is not trusted: no authority in ", in_quotes(context_->roots_file()),
                    " signed it (see tls_ca_file)"));
        tell(MBEDTLS_X509_BADCERT_BAD_MD | MBEDTLS_X509_BADCERT_BAD_PK | MBEDTLS_X509_BADCERT_BAD_KEY,
             "has a weak key or signature");
        tell(UINT32_MAX, "is not valid for a TLS server");
        return text;
    }

    std::string alert_cause() {
#if MBEDTLS_VERSION_NUMBER >= 0x04010000
        const int alert = mbedtls_ssl_get_fatal_alert(ssl_.get());
#else
        const int alert = ssl_.get()->MBEDTLS_PRIVATE(in_msg)[1]; // no function tells which it was
#endif
        constexpr int certificate_required = 116;
        const bool about_certificate =
            (alert >= MBEDTLS_SSL_ALERT_MSG_BAD_CERT && alert <= MBEDTLS_SSL_ALERT_MSG_CERT_UNKNOWN) ||
            alert == MBEDTLS_SSL_ALERT_MSG_UNKNOWN_CA || alert == certificate_required;
        std::string cause = "it gave no known cause";
        if (about_certificate) {
            cause = context_->has_client_certificate() ? "it does not accept our client certificate"
                                                       : "it requires a client certificate (tls_cert_file)";
        } else if (alert == MBEDTLS_SSL_ALERT_MSG_PROTOCOL_VERSION) {
            cause = concat("it shares no TLS version with mbedTLS " MBEDTLS_VERSION_STRING ", which offers ",
                           MBEDTLS_VERSION_MAJOR < 3 ? "only 1.2" : "1.2 and 1.3");
        } else if (alert == MBEDTLS_SSL_ALERT_MSG_HANDSHAKE_FAILURE) {
            cause = "it shares no TLS version or cipher suite with us, or requires a client certificate "
                    "(tls_cert_file)";
        } else if (alert == MBEDTLS_SSL_ALERT_MSG_UNRECOGNIZED_NAME) {
            cause = concat("it does not serve the name ", in_quotes(name_), " (see tls_server_name)");
        }
        return concat(cause, " [alert ", alert, "]");
    }

    std::shared_ptr<TlsContext> context_;
    Transport &inner_;
    std::string name_;
    std::string address_;
    TlsObject<mbedtls_ssl_context, mbedtls_ssl_init, mbedtls_ssl_free> ssl_;

    Buffer incoming_;
    Bytes unread_;
    size_t batch_ = smallest_tls_batch;
    Buffer outgoing_;
    size_t sent_ = 0;

    bool answered_ = false;
    bool established_ = false;
    bool drained_ = false; // the last receive was short, so another would find nothing
    bool starved_ = false; // mbedTLS asked for records, and there were none
    bool closed_ = false;
    std::exception_ptr failure_;
};

} // namespace

std::unique_ptr<TlsTransport> make_tls_transport(std::shared_ptr<TlsContext> context, Transport &inner,
                                                 const std::string &host) {
    return std::make_unique<MbedTransport>(std::move(context), inner, host);
}

} // namespace chn
