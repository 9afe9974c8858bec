#include "tls/failures.hpp"

namespace chn {
namespace {

// From RFC 8446, section 6.
enum Alert : uint8_t {
    handshake_failure = 40,
    bad_certificate = 42,
    certificate_unknown = 46,
    unknown_ca = 48,
    protocol_version = 70,
    unrecognized_name = 112,
    certificate_required = 116,
};

std::string fault_text(const TlsPeer &peer, CertificateFault fault) {
    switch (fault) {
    case CertificateFault::expired: return "has expired";
    case CertificateFault::not_valid_yet: return "is not valid yet (check this machine's clock)";
    case CertificateFault::other_name:
        return concat("is not for the name ", in_quotes(peer.name), " (see tls_server_name)");
    case CertificateFault::untrusted:
        return concat("is not trusted: no authority in ", peer.roots_origin, " signed it (see tls_ca_file)");
    case CertificateFault::outside_name_constraints:
        return "is for a name that the name constraints of its authority do not allow";
    case CertificateFault::weak: return "has a weak key or signature";
    default: return "is not valid for a TLS server";
    }
}

std::string alert_cause(const TlsPeer &peer, int alert, std::string_view versions) {
    if ((alert >= bad_certificate && alert <= certificate_unknown) || alert == unknown_ca ||
        alert == certificate_required) {
        return peer.gets_client_certificate ? "it does not accept our client certificate"
                                            : "it requires a client certificate (tls_cert_file)";
    }
    switch (alert) {
    case protocol_version: return concat("it shares no TLS version with ", versions);
    case handshake_failure:
        return "it shares no TLS version or cipher suite with us, or requires a client certificate "
               "(tls_cert_file)";
    case unrecognized_name:
        return concat("it does not serve the name ", in_quotes(peer.name), " (see tls_server_name)");
    default: return "it gave no known cause";
    }
}

} // namespace

void fail_server_certificate(const TlsPeer &peer, const std::vector<CertificateFault> &faults) {
    std::string text;
    for (const CertificateFault fault : faults)
        text += concat(text.empty() ? "" : ", and ", fault_text(peer, fault));
    fail(CHN_ERR_TLS, "the server's certificate ", text);
}

void fail_alert(const TlsPeer &peer, int alert, std::string_view versions) {
    if (peer.is_client) {
        fail(CHN_ERR_TLS, "the client refused the TLS connection; it may not trust our certificate [alert ",
             alert, "]");
    }
    fail(CHN_ERR_TLS, "the server refused the TLS connection: ", alert_cause(peer, alert, versions),
         " [alert ", alert, "]");
}

void fail_tls_stream(bool established, std::string_view detail) {
    fail(CHN_ERR_TLS, established ? "a TLS record failed: " : "the TLS handshake failed: ", detail);
}

void fail_unusable_certificates(const Certificates &certificates, std::string_view detail) {
    fail(CHN_ERR_TLS, certificates.origin, " holds no usable certificate: ", detail);
}

void fail_key_password(const PrivateKey &key) {
    fail(CHN_ERR_TLS, "the key in ", key.origin, " is encrypted, and tls_key_password is ",
         key.password.empty() ? "not set" : "wrong");
}

void fail_unusable_key(const PrivateKey &key, std::string_view library, std::string_view detail) {
    fail(CHN_ERR_TLS, key.origin, " holds no key that ", library,
         " can read (see tls_key_file and tls_key_password): ", detail);
}

void fail_damaged_key(const PrivateKey &key) {
    fail(CHN_ERR_TLS, "the key in ", key.origin, " is damaged: its signatures do not verify");
}

void fail_key_of_another(const TlsCredentials &credentials) {
    fail(CHN_ERR_TLS, "the key in ", credentials.key.origin, " does not belong to the certificate in ",
         credentials.chain.origin);
}

} // namespace chn
