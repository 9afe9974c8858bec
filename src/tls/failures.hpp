#pragma once

// The words for what can go wrong in TLS, so that both back ends name a cause alike. All throw CHN_ERR_TLS,
// and none shows a key or a password. A `detail` is the library's own text.

#include "tls/backend.hpp"

namespace chn {

enum class CertificateFault : uint8_t {
    expired,
    not_valid_yet,
    other_name,
    untrusted,
    outside_name_constraints,
    weak,
    not_for_a_server,
};

[[noreturn]] void fail_server_certificate(const TlsPeer &peer, const std::vector<CertificateFault> &faults);
// `alert` is the number of the server's fatal alert. `versions` says what the library speaks.
[[noreturn]] void fail_alert(const TlsPeer &peer, int alert, std::string_view versions);
[[noreturn]] void fail_tls_stream(bool established, std::string_view detail);

[[noreturn]] void fail_unusable_certificates(const Certificates &certificates, std::string_view detail);
[[noreturn]] void fail_key_password(const PrivateKey &key);
[[noreturn]] void fail_unusable_key(const PrivateKey &key, std::string_view library, std::string_view detail);
[[noreturn]] void fail_damaged_key(const PrivateKey &key);
[[noreturn]] void fail_key_of_another(const TlsCredentials &credentials);

} // namespace chn
