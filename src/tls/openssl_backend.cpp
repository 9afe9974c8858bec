// TLS by OpenSSL.

#include "tls/failures.hpp"
#include "tls/name_constraints.hpp"
#include "tls/openssl_library.hpp"

#include <openssl/x509v3.h>

namespace chn {
namespace {

// Forward secrecy and authenticated encryption only, the fastest first.
constexpr const char *openssl_suites_1_3 =
    "TLS_AES_128_GCM_SHA256:TLS_AES_256_GCM_SHA384:TLS_CHACHA20_POLY1305_SHA256";
constexpr const char *openssl_suites_1_2 = "ECDHE+AES128+AESGCM:ECDHE+AES256+AESGCM:ECDHE+CHACHA20";
// 112 bits: no RSA below 2,048 bits and no SHA-1, as in mbedTLS.
constexpr int least_security_level = 2;

CertificateFault fault_of(long verify_result) {
    switch (verify_result) {
    case X509_V_ERR_CERT_HAS_EXPIRED: return CertificateFault::expired;
    case X509_V_ERR_CERT_NOT_YET_VALID: return CertificateFault::not_valid_yet;
    case X509_V_ERR_HOSTNAME_MISMATCH:
    case X509_V_ERR_IP_ADDRESS_MISMATCH: return CertificateFault::other_name;
    case X509_V_ERR_PERMITTED_VIOLATION:
    case X509_V_ERR_EXCLUDED_VIOLATION: return CertificateFault::outside_name_constraints;
    case X509_V_ERR_EE_KEY_TOO_SMALL:
    case X509_V_ERR_CA_KEY_TOO_SMALL:
    case X509_V_ERR_CA_MD_TOO_WEAK: return CertificateFault::weak;
    case X509_V_ERR_UNABLE_TO_GET_ISSUER_CERT:
    case X509_V_ERR_UNABLE_TO_GET_ISSUER_CERT_LOCALLY:
    case X509_V_ERR_UNABLE_TO_VERIFY_LEAF_SIGNATURE:
    case X509_V_ERR_DEPTH_ZERO_SELF_SIGNED_CERT:
    case X509_V_ERR_SELF_SIGNED_CERT_IN_CHAIN:
    case X509_V_ERR_CERT_SIGNATURE_FAILURE:
    case X509_V_ERR_CERT_UNTRUSTED:
    case X509_V_ERR_INVALID_CA: return CertificateFault::untrusted;
    default: return CertificateFault::not_for_a_server;
    }
}

// `encode` is one of OpenSSL's i2d functions. Empty if it fails.
template <class T>
std::string as_der(int (*encode)(const T *, unsigned char **), const T *object) {
    std::string der(static_cast<size_t>(std::max(encode(object, nullptr), 0)), '\0');
    auto *next = reinterpret_cast<unsigned char *>(der.data());
    return !der.empty() && encode(object, &next) > 0 ? der : "";
}

class OpenSslStream final : public TlsStream {
public:
    OpenSslStream(SSL_CTX *context, TlsBuffers &buffers, const TlsPeer &peer, Bytes session)
        : buffers_(buffers), peer_(peer), ssl_(allocated(SSL_new(context))) {
        SSL *ssl = ssl_.get();
        BIO *records = allocated(BIO_new(records_in_memory()));
        BIO_set_data(records, this);
        SSL_set_bio(ssl, records, records);
        if (peer.is_client) {
            SSL_set_accept_state(ssl);
            return;
        }
        SSL_set_connect_state(ssl);
        X509_VERIFY_PARAM *expected = SSL_get0_param(ssl);
        if (peer.address.empty()) {
            check_openssl(SSL_set_tlsext_host_name(ssl, peer.name.c_str()) == 1);
            check_openssl(X509_VERIFY_PARAM_set1_host(expected, peer.name.data(), peer.name.size()) == 1);
        } else {
            check_openssl(
                X509_VERIFY_PARAM_set1_ip(expected, as_bytes(peer.address).data(), peer.address.size()) == 1);
        }
        if (session.empty()) return;
        const uint8_t *next = session.data();
        const OpenSslPtr<SSL_SESSION, SSL_SESSION_free> earlier(
            d2i_SSL_SESSION(nullptr, &next, std::ssize(session)));
        check_openssl(earlier && SSL_set_session(ssl, earlier.get()) == 1);
    }

    bool handshake() override {
        ERR_clear_error();
        const int result = SSL_do_handshake(ssl_.get());
        established_ = result == 1;
        if (thrown_ || (!established_ && SSL_get_error(ssl_.get(), result) != SSL_ERROR_WANT_READ))
            fail_call();
        return established_;
    }

    Transport::Received read(MutableBytes to) override {
        if (buffers_.incoming.empty() && SSL_has_pending(ssl_.get()) == 0) return {};
        size_t count = 0;
        ERR_clear_error();
        if (SSL_read_ex(ssl_.get(), to.data(), to.size(), &count) == 1 && !thrown_) return {count, false};
        const int cause = SSL_get_error(ssl_.get(), 0);
        if (thrown_ || (cause != SSL_ERROR_WANT_READ && cause != SSL_ERROR_ZERO_RETURN)) fail_call();
        return {0, cause == SSL_ERROR_ZERO_RETURN};
    }

    void write(Bytes plain) override {
        size_t count = 0;
        ERR_clear_error();
        if (SSL_write_ex(ssl_.get(), plain.data(), plain.size(), &count) != 1) fail_call();
    }

    void close() override {
        if (SSL_shutdown(ssl_.get()) < 0) fail_call();
    }

    // OpenSSL's verification, with the roots that this chain names, and then our check of name constraints.
    static int verify(X509_STORE_CTX *verification, void *roots) {
        auto *ssl = static_cast<SSL *>(
            X509_STORE_CTX_get_ex_data(verification, SSL_get_ex_data_X509_STORE_CTX_idx()));
        if (SSL_get_verify_mode(ssl) == SSL_VERIFY_NONE) return 1;
        const STACK_OF(X509) *sent = X509_STORE_CTX_get0_untrusted(verification);
        for (int i = 0; i < sk_X509_num(sent); i++) {
            static_cast<const OpenSslRoots *>(roots)->add_named(X509_get_issuer_name(sk_X509_value(sent, i)),
                                                                X509_STORE_CTX_get0_store(verification));
        }
        if (X509_verify_cert(verification) != 1) return 0;
        OpenSslStream &stream = of(SSL_get_rbio(ssl));
        if (stream.guarded(
                [&] { return stream.keeps_name_constraints(X509_STORE_CTX_get0_chain(verification)); }))
            return 1;
        X509_STORE_CTX_set_error(verification, X509_V_ERR_EXCLUDED_VIOLATION);
        return 0;
    }

    // Returns 0, since no reference to the session is kept.
    static int save_session(SSL *ssl, SSL_SESSION *session) {
        OpenSslStream &stream = of(SSL_get_rbio(ssl));
        stream.guarded([&] {
            stream.buffers_.new_session = as_der(i2d_SSL_SESSION, session);
            return true;
        });
        return 0;
    }

private:
    static OpenSslStream &of(BIO *records) { return *static_cast<OpenSslStream *>(BIO_get_data(records)); }

    // Runs the body of a callback. What it throws is kept until OpenSSL has returned, and counts as false.
    template <class Body>
    bool guarded(const Body &body) {
        try {
            return body();
        } catch (const std::exception &) {
            thrown_ = std::current_exception();
            return false;
        }
    }

    bool keeps_name_constraints(const STACK_OF(X509) * chain) const {
        for (int i = 1; i < sk_X509_num(chain); i++) {
            const X509 *authority = sk_X509_value(chain, i);
            if (X509_get_ext_by_NID(authority, NID_name_constraints, -1) < 0) continue;
            if (!permits_names(as_der(i2d_X509, authority), as_der(i2d_X509, sk_X509_value(chain, 0)), peer_))
                return false;
        }
        return true;
    }

    static int send_records(BIO *records, const char *data, size_t size, size_t *written) {
        OpenSslStream &stream = of(records);
        return stream.guarded([&] {
            stream.buffers_.outgoing.append(as_bytes({data, size}));
            *written = size;
            return true;
        });
    }

    static int receive_records(BIO *records, char *to, size_t capacity, size_t *count) {
        BIO_clear_retry_flags(records);
        *count = of(records).buffers_.take_incoming(to, capacity);
        if (*count == 0) BIO_set_retry_read(records);
        return *count != 0;
    }

    // A BIO is OpenSSL's source and sink of bytes. This kind is made once, and kept.
    static const BIO_METHOD *records_in_memory() {
        static const BIO_METHOD *const kind = [] {
            BIO_METHOD *made = allocated(BIO_meth_new(BIO_TYPE_SOURCE_SINK, "chnative"));
            BIO_meth_set_write_ex(made, send_records);
            BIO_meth_set_read_ex(made, receive_records);
            BIO_meth_set_ctrl(
                made, [](BIO *, int command, long, void *) -> long { return command == BIO_CTRL_FLUSH; });
            return made;
        }();
        return kind;
    }

    [[noreturn]] void fail_call() {
        const unsigned long error = ERR_peek_error();
        const int reason = ERR_GET_LIB(error) == ERR_LIB_SSL ? ERR_GET_REASON(error) : 0;
        const std::string detail = take_openssl_error();
        if (thrown_) std::rethrow_exception(thrown_);
        const long verdict = SSL_get_verify_result(ssl_.get());
        if (verdict != X509_V_OK) fail_server_certificate(peer_, {fault_of(verdict)});
        // OpenSSL reports the server's alert as a reason, at this offset.
        const int alert = reason - SSL_AD_REASON_OFFSET;
        if (alert >= 0 && alert <= UINT8_MAX) fail_alert(peer_, alert, "OpenSSL, which offers 1.2 and 1.3");
        if (reason == SSL_R_UNSUPPORTED_PROTOCOL)
            fail_tls_stream(false, peer_.is_client ? "the client's TLS version is too old"
                                                   : "the server's TLS version is too old");
        fail_tls_stream(established_, detail);
    }

    TlsBuffers &buffers_;
    const TlsPeer &peer_;
    OpenSslPtr<SSL, SSL_free> ssl_;
    std::exception_ptr thrown_; // by a callback
    bool established_ = false;
};

class OpenSslBackend final : public TlsBackend {
public:
    explicit OpenSslBackend(const TlsCredentials &credentials)
        : roots_(credentials.roots),
          context_(SSL_CTX_new(credentials.serves ? TLS_server_method() : TLS_client_method())) {
        SSL_CTX *context = context_.get();
        check_openssl(context != nullptr);
        // The system's configuration may ask for more than we do.
        check_openssl(SSL_CTX_set_min_proto_version(
                          context, std::max<long>(SSL_CTX_get_min_proto_version(context), TLS1_2_VERSION)) ==
                      1);
        SSL_CTX_set_security_level(context,
                                   std::max(SSL_CTX_get_security_level(context), least_security_level));
        check_openssl(SSL_CTX_set_ciphersuites(context, openssl_suites_1_3) == 1);
        check_openssl(SSL_CTX_set_cipher_list(context, openssl_suites_1_2) == 1);
        SSL_CTX_set_options(context, SSL_OP_NO_RENEGOTIATION);
        // Our chain is the one that was given, whichever roots the store holds by then.
        SSL_CTX_set_mode(context, SSL_MODE_NO_AUTO_CHAIN);

        if (!credentials.chain.der.empty()) use_own_certificate(context, credentials);
        if (credentials.serves) {
            // No session is resumed, so there is no key of tickets to guard.
            SSL_CTX_set_session_cache_mode(context, SSL_SESS_CACHE_OFF);
            SSL_CTX_set_options(context, SSL_OP_NO_TICKET);
            SSL_CTX_set_num_tickets(context, 0);
            return;
        }

        SSL_CTX_set_verify(context, credentials.verify ? SSL_VERIFY_PEER : SSL_VERIFY_NONE, nullptr);
        SSL_CTX_set_cert_verify_callback(context, OpenSslStream::verify, &roots_);
        // As in mbedTLS, any authority that is given is trusted, and a wildcard is a whole label.
        X509_VERIFY_PARAM_set_flags(SSL_CTX_get0_param(context), X509_V_FLAG_PARTIAL_CHAIN);
        X509_VERIFY_PARAM_set_hostflags(SSL_CTX_get0_param(context), X509_CHECK_FLAG_NO_PARTIAL_WILDCARDS);

        SSL_CTX_set_session_cache_mode(context, SSL_SESS_CACHE_CLIENT | SSL_SESS_CACHE_NO_INTERNAL);
        SSL_CTX_sess_set_new_cb(context, OpenSslStream::save_session);
    }

    std::unique_ptr<TlsStream> open(TlsBuffers &buffers, const TlsPeer &peer, Bytes session) override {
        return std::make_unique<OpenSslStream>(context_.get(), buffers, peer, session);
    }

private:
    OpenSslRoots roots_;
    OpenSslPtr<SSL_CTX, SSL_CTX_free> context_;
};

} // namespace

std::unique_ptr<TlsBackend> make_openssl_backend(const TlsCredentials &credentials) {
    // OpenSSL would tear itself down at exit(), before the host's own destructors have closed their
    // connections.
    check_openssl(OPENSSL_init_ssl(OPENSSL_INIT_NO_ATEXIT | OPENSSL_INIT_LOAD_SSL_STRINGS, nullptr) == 1);
    ERR_clear_error();
    return std::make_unique<OpenSslBackend>(credentials);
}

} // namespace chn
