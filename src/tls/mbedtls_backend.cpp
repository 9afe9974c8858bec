// TLS by mbedTLS.

#include "tls/failures.hpp"
#include "tls/mbedtls_library.hpp"
#include "tls/name_constraints.hpp"

#include <mbedtls/ssl.h>

#ifndef MBEDTLS_PRIVATE
#define MBEDTLS_PRIVATE(member) member
#endif

namespace chn {
namespace {

using MbedCertificates = MbedObject<mbedtls_x509_crt, mbedtls_x509_crt_init, mbedtls_x509_crt_free>;
using MbedSession = MbedObject<mbedtls_ssl_session, mbedtls_ssl_session_init, mbedtls_ssl_session_free>;

constexpr std::string_view mbedtls_name = "mbedTLS " MBEDTLS_VERSION_STRING;

// Forward secrecy and authenticated encryption only. mbedTLS runs ChaCha20 faster than AES, even with AES-NI.
constexpr int mbedtls_suites[] = {
#ifdef MBEDTLS_SSL_PROTO_TLS1_3
    MBEDTLS_TLS1_3_CHACHA20_POLY1305_SHA256,
    MBEDTLS_TLS1_3_AES_128_GCM_SHA256,
    MBEDTLS_TLS1_3_AES_256_GCM_SHA384,
#endif
    MBEDTLS_TLS_ECDHE_ECDSA_WITH_CHACHA20_POLY1305_SHA256,
    MBEDTLS_TLS_ECDHE_RSA_WITH_CHACHA20_POLY1305_SHA256,
    MBEDTLS_TLS_ECDHE_ECDSA_WITH_AES_128_GCM_SHA256,
    MBEDTLS_TLS_ECDHE_RSA_WITH_AES_128_GCM_SHA256,
    MBEDTLS_TLS_ECDHE_ECDSA_WITH_AES_256_GCM_SHA384,
    MBEDTLS_TLS_ECDHE_RSA_WITH_AES_256_GCM_SHA384,
    0,
};

// Our own flag among mbedTLS's faults of a certificate.
constexpr uint32_t outside_name_constraints_flag = MBEDTLS_X509_BADCERT_OTHER;

std::string_view text_of(const mbedtls_x509_buf &buffer) {
    return as_text({buffer.p, buffer.len});
}

bool certifies_address(const mbedtls_x509_crt &certificate, std::string_view address) {
    for (const auto *name = &certificate.subject_alt_names; name != nullptr; name = name->next) {
        if (name->buf.tag == (MBEDTLS_ASN1_CONTEXT_SPECIFIC | MBEDTLS_X509_SAN_IP_ADDRESS) &&
            text_of(name->buf) == address) {
            return true;
        }
    }
    return false;
}

std::vector<CertificateFault> faults_in(uint32_t flags) {
    using enum CertificateFault;
    constexpr std::pair<uint32_t, CertificateFault> meanings[] = {
        {MBEDTLS_X509_BADCERT_EXPIRED, expired},
        {MBEDTLS_X509_BADCERT_FUTURE, not_valid_yet},
        {MBEDTLS_X509_BADCERT_CN_MISMATCH, other_name},
        {MBEDTLS_X509_BADCERT_NOT_TRUSTED, untrusted},
        {outside_name_constraints_flag, outside_name_constraints},
        {MBEDTLS_X509_BADCERT_BAD_MD | MBEDTLS_X509_BADCERT_BAD_PK | MBEDTLS_X509_BADCERT_BAD_KEY, weak},
        {UINT32_MAX, not_for_a_server},
    };
    std::vector<CertificateFault> faults;
    for (const auto &[mask, fault] : meanings) {
        if ((flags & mask) != 0) faults.push_back(fault);
        flags &= ~mask;
    }
    return faults;
}

class MbedStream final : public TlsStream {
public:
    MbedStream(const mbedtls_ssl_config *config, TlsBuffers &buffers, const TlsPeer &peer, Bytes session)
        : buffers_(buffers), peer_(peer) {
        const auto lock = enter_mbedtls();
        check(mbedtls_ssl_setup(ssl_.get(), config));
        mbedtls_ssl_set_bio(ssl_.get(), this, send_records, receive_records, nullptr);
        if (peer.is_client) return;
        // SNI must not carry an address, so verify() checks that in place of mbedTLS.
        check(mbedtls_ssl_set_hostname(ssl_.get(), peer.address.empty() ? peer.name.c_str() : nullptr));
        mbedtls_ssl_set_verify(ssl_.get(), verify, this);
        MbedSession earlier;
        if (!session.empty() &&
            mbedtls_ssl_session_load(earlier.get(), session.data(), session.size()) == 0) {
            check(mbedtls_ssl_set_session(ssl_.get(), earlier.get()));
        }
    }

    bool handshake() override {
        const int code = call(mbedtls_ssl_handshake);
        if (code == MBEDTLS_ERR_SSL_WANT_READ) return false;
        check(code);
        established_ = true;
        // In TLS 1.3 the session comes later, as a ticket.
        if (!peer_.is_client && std::string_view(mbedtls_ssl_get_version(ssl_.get())) == "TLSv1.2")
            save_session();
        return true;
    }

    Transport::Received read(MutableBytes to) override {
        const int code = call(mbedtls_ssl_read, to.data(), to.size());
        if (code == MBEDTLS_ERR_SSL_WANT_READ) return {};
        if (code == 0 || code == MBEDTLS_ERR_SSL_PEER_CLOSE_NOTIFY) return {0, true};
        check(std::min(code, 0));
        return {static_cast<size_t>(code), false};
    }

    void write(Bytes plain) override {
        while (!plain.empty()) {
            const int code = call(mbedtls_ssl_write, plain.data(), plain.size());
            check(std::min(code, 0));
            plain = plain.subspan(static_cast<size_t>(code));
        }
    }

    void close() override { check(call(mbedtls_ssl_close_notify)); }

private:
    // Repeats the call for as long as mbedTLS stops only to deal with a message of its own.
    template <class Function, class... Arguments>
    int call(Function function, Arguments... arguments) {
        const auto lock = lock_mbedtls();
        for (;;) {
            out_of_records_ = false;
            const int code = function(ssl_.get(), arguments...);
#ifdef MBEDTLS_ERR_SSL_RECEIVED_NEW_SESSION_TICKET
            if (code == MBEDTLS_ERR_SSL_RECEIVED_NEW_SESSION_TICKET) {
                save_session();
                continue;
            }
#endif
            if (code != MBEDTLS_ERR_SSL_WANT_READ || out_of_records_) return code;
        }
    }

    void save_session() {
        const auto lock = lock_mbedtls();
        MbedSession session;
        if (mbedtls_ssl_get_session(ssl_.get(), session.get()) != 0) return;
        size_t size = 0;
        if (mbedtls_ssl_session_save(session.get(), nullptr, 0, &size) != MBEDTLS_ERR_SSL_BUFFER_TOO_SMALL)
            return;
        std::string bytes(size, '\0');
        if (mbedtls_ssl_session_save(session.get(), reinterpret_cast<uint8_t *>(bytes.data()), size, &size) ==
            0) {
            buffers_.new_session = std::move(bytes);
        }
    }

    // Called for each certificate of the chain that mbedTLS has built, from the root down to the server's.
    static int verify(void *self, mbedtls_x509_crt *certificate, int depth, uint32_t *flags) {
        auto &stream = *static_cast<MbedStream *>(self);
        try {
            if (depth != 0) {
                stream.authorities_.push_back(text_of(certificate->raw));
                return 0;
            }
            const TlsPeer &peer = stream.peer_;
            if (!peer.address.empty() && !certifies_address(*certificate, peer.address)) {
                *flags |= MBEDTLS_X509_BADCERT_CN_MISMATCH;
            }
            for (const std::string_view authority : std::exchange(stream.authorities_, {})) {
                if (!permits_names(authority, text_of(certificate->raw), peer))
                    *flags |= outside_name_constraints_flag;
            }
            return 0;
        } catch (const std::exception &) {
            stream.thrown_ = std::current_exception();
            return MBEDTLS_ERR_X509_FATAL_ERROR;
        }
    }

    static int send_records(void *self, const unsigned char *data, size_t size) {
        try {
            static_cast<MbedStream *>(self)->buffers_.outgoing.append({data, size});
        } catch (const std::bad_alloc &) {
            return MBEDTLS_ERR_SSL_ALLOC_FAILED;
        }
        return static_cast<int>(size);
    }

    static int receive_records(void *self, unsigned char *to, size_t capacity) {
        auto &stream = *static_cast<MbedStream *>(self);
        const size_t count = stream.buffers_.take_incoming(to, capacity);
        stream.out_of_records_ = count == 0;
        return count == 0 ? MBEDTLS_ERR_SSL_WANT_READ : static_cast<int>(count);
    }

    void check(int code) {
        if (code == 0) return;
        if (thrown_) std::rethrow_exception(thrown_);
        if (code == MBEDTLS_ERR_SSL_ALLOC_FAILED) throw std::bad_alloc();
        if (code == MBEDTLS_ERR_SSL_FATAL_ALERT_MESSAGE) {
            fail_alert(peer_, alert(),
                       concat(mbedtls_name, ", which offers ",
                              MBEDTLS_VERSION_MAJOR < 3 ? "only 1.2" : "1.2 and 1.3"));
        }
        // A certificate for another use has a code of its own, and is told only by these flags.
        const uint32_t flags = established_ ? 0 : mbedtls_ssl_get_verify_result(ssl_.get());
        const bool misused =
            flags != UINT32_MAX &&
            (flags & (MBEDTLS_X509_BADCERT_KEY_USAGE | MBEDTLS_X509_BADCERT_EXT_KEY_USAGE)) != 0;
        if (code == MBEDTLS_ERR_X509_CERT_VERIFY_FAILED || misused)
            fail_server_certificate(peer_, faults_in(flags));
        // From version 4, an error has its lower layer's code alone.
        const int in_extensions = MBEDTLS_VERSION_MAJOR < 4 ? MBEDTLS_ERR_X509_INVALID_EXTENSIONS : 0;
        if (code == in_extensions + MBEDTLS_ERR_ASN1_UNEXPECTED_TAG) {
            fail(CHN_ERR_TLS,
                 "the server sent a certificate with a critical extension that mbedTLS cannot read, "
                 "such as name constraints (see chn.tls_library)");
        }
        fail_tls_stream(established_, mbedtls_error_text(code));
    }

    int alert() {
#if MBEDTLS_VERSION_NUMBER >= 0x04010000
        return mbedtls_ssl_get_fatal_alert(ssl_.get());
#else
        return ssl_.get()->MBEDTLS_PRIVATE(in_msg)[1]; // no function tells which it was
#endif
    }

    TlsBuffers &buffers_;
    const TlsPeer &peer_;
    MbedObject<mbedtls_ssl_context, mbedtls_ssl_init, mbedtls_ssl_free> ssl_;
    std::vector<std::string_view> authorities_; // while a chain is verified
    std::exception_ptr thrown_;                 // by a callback
    bool established_ = false;
    bool out_of_records_ = false;
};

// Lets an authority load though its name constraints are critical, since MbedStream::verify enforces them.
int accept_name_constraints(void * /*unused*/, const mbedtls_x509_crt * /*certificate*/,
                            const mbedtls_x509_buf *object_id, int /*critical*/,
                            const unsigned char * /*start*/, const unsigned char * /*end*/) {
    return text_of(*object_id) == name_constraints_id ? 0 : MBEDTLS_ERR_X509_FEATURE_UNAVAILABLE;
}

int add_certificate(MbedCertificates &list, const std::string &der) {
    constexpr int copy = 1;
    return mbedtls_x509_crt_parse_der_with_ext_cb(list.get(), as_bytes(der).data(), der.size(), copy,
                                                  accept_name_constraints, nullptr);
}

class MbedBackend final : public TlsBackend {
public:
    explicit MbedBackend(const TlsCredentials &credentials) {
        const auto lock = enter_mbedtls();
        mbedtls_ssl_config *config = config_.get();
        check(mbedtls_ssl_config_defaults(config,
                                          credentials.serves ? MBEDTLS_SSL_IS_SERVER : MBEDTLS_SSL_IS_CLIENT,
                                          MBEDTLS_SSL_TRANSPORT_STREAM, MBEDTLS_SSL_PRESET_DEFAULT));
#if MBEDTLS_VERSION_MAJOR < 3
        mbedtls_ssl_conf_min_version(config, MBEDTLS_SSL_MAJOR_VERSION_3, MBEDTLS_SSL_MINOR_VERSION_3);
#endif
#if MBEDTLS_VERSION_MAJOR < 4
        mbedtls_ssl_conf_rng(config, fill_with_entropy, nullptr);
#endif
#if MBEDTLS_VERSION_MAJOR == 3 && MBEDTLS_VERSION_NUMBER >= 0x03060100 && defined(MBEDTLS_SSL_PROTO_TLS1_3)
        mbedtls_ssl_conf_tls13_enable_signal_new_session_tickets(
            config, MBEDTLS_SSL_TLS1_3_SIGNAL_NEW_SESSION_TICKETS_ENABLED);
#endif
        mbedtls_ssl_conf_ciphersuites(config, mbedtls_suites);
        mbedtls_ssl_conf_authmode(config,
                                  credentials.verify ? MBEDTLS_SSL_VERIFY_REQUIRED : MBEDTLS_SSL_VERIFY_NONE);
        if (credentials.verify) load_roots(credentials.roots);
        if (!credentials.chain.der.empty()) load_own_certificate(credentials);
    }

    std::unique_ptr<TlsStream> open(TlsBuffers &buffers, const TlsPeer &peer, Bytes session) override {
        return std::make_unique<MbedStream>(config_.get(), buffers, peer, session);
    }

private:
    static void check(int code) {
        if (code != 0) fail(CHN_ERR_TLS, "cannot set up TLS: ", mbedtls_error_text(code));
    }

    // It is usual for a bundle to hold some certificates that cannot be read.
    void load_roots(const Certificates &roots) {
        int code = 0;
        for (const std::string &der : roots.der) code = add_certificate(roots_, der);
        if (roots_.get()->version == 0) fail_unusable_certificates(roots, mbedtls_error_text(code));
        mbedtls_ssl_conf_ca_chain(config_.get(), roots_.get(), nullptr);
    }

    void load_own_certificate(const TlsCredentials &credentials) {
        for (const std::string &der : credentials.chain.der) {
            const int code = add_certificate(chain_, der);
            if (code != 0) fail_unusable_certificates(credentials.chain, mbedtls_error_text(code));
        }
        const PrivateKey &key = credentials.key;
        const int code = key_.parse(key.bytes, key.is_pem, key.password);
        if (code == MBEDTLS_ERR_PK_PASSWORD_REQUIRED || code == MBEDTLS_ERR_PK_PASSWORD_MISMATCH)
            fail_key_password(key);
        if (code != 0) fail_unusable_key(key, mbedtls_name, mbedtls_error_text(code));
        if (!key_.is_whole()) fail_damaged_key(key);
        if (!key_.belongs_to(chain_.get()->pk)) fail_key_of_another(credentials);
        check(mbedtls_ssl_conf_own_cert(config_.get(), chain_.get(), key_.get()));
    }

    MbedCertificates roots_;
    MbedCertificates chain_;
    MbedKey key_;
    MbedObject<mbedtls_ssl_config, mbedtls_ssl_config_init, mbedtls_ssl_config_free> config_;
};

} // namespace

std::unique_ptr<TlsBackend> make_mbedtls_backend(const TlsCredentials &credentials) {
    return std::make_unique<MbedBackend>(credentials);
}

} // namespace chn
