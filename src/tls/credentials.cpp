#include "tls/credentials.hpp"

#include "http/base64.hpp"
#include "os/system.hpp"
#include "tls/der.hpp"
#include "tls/failures.hpp"

#include <algorithm>

namespace chn {
namespace {

constexpr size_t max_tls_file_bytes = size_t{16} << 20;
constexpr std::string_view pem_begin = "-----BEGIN ";

struct CredentialText {
    std::string origin;
    std::string bytes;

    bool is_pem() const { return bytes.find(pem_begin) != std::string::npos; }
};

CredentialText read_tls_file(std::string_view role, const std::string &path) {
    CredentialText text{concat(role, ' ', in_quotes(path)), ""};
    std::error_code failure;
    text.bytes = read_whole_file(path, max_tls_file_bytes, failure);
    if (failure) fail(CHN_ERR_TLS, "cannot read ", text.origin, ": ", failure.message());
    return text;
}

// From the option `stem`_file or chn.`stem`_pem. Nothing if neither is set.
std::optional<CredentialText> read_option(std::string_view stem, const std::string &path,
                                          const std::string &pem) {
    const std::string file_option = concat(stem, "_file");
    const std::string pem_option = concat("chn.", stem, "_pem");
    if (!path.empty() && !pem.empty())
        fail(CHN_ERR_OPTION, "set ", file_option, " or ", pem_option, ", not both");
    // A key in place of its path must not be echoed.
    if (path.find(pem_begin) != std::string::npos) {
        fail(CHN_ERR_OPTION, file_option, " takes a path: give the text itself as ", pem_option);
    }
    if (!path.empty()) return read_tls_file(file_option, path);
    if (pem.empty()) return std::nullopt;
    return CredentialText{pem_option, pem};
}

CredentialText read_roots(const TlsOptions &options) {
    if (auto given = read_option("tls_ca", options.ca_file, options.ca_pem)) return std::move(*given);
    const std::string chosen = environment_variable("SSL_CERT_FILE");
    if (const auto path = chosen.empty() ? system_roots_file() : chosen)
        return read_tls_file("the system's CA file", *path);
    if (std::string pem = system_roots_pem(); !pem.empty()) return {"the system's store", std::move(pem)};
    fail(CHN_ERR_TLS, "this system has no trusted certificates: install ca-certificates, or set tls_ca_file");
}

// Editors, YAML and string literals add byte order marks, indents and carriage returns.
std::vector<std::string_view> pem_lines(std::string_view text) {
    constexpr std::string_view padding = " \t\r\xEF\xBB\xBF";
    std::vector<std::string_view> lines;
    while (!text.empty()) {
        std::string_view line = text.substr(0, text.find('\n'));
        text.remove_prefix(std::min(line.size() + 1, text.size()));
        line.remove_prefix(std::min(line.find_first_not_of(padding), line.size()));
        lines.push_back(line.substr(0, line.find_last_not_of(padding) + 1));
    }
    return lines;
}

Certificates split_certificates(const CredentialText &text) {
    Certificates found{text.origin, {}};
    if (text.is_pem()) {
        std::string letters;
        for (const std::string_view line : pem_lines(text.bytes)) {
            if (line.ends_with("-----BEGIN CERTIFICATE-----")) {
                letters.clear();
            } else if (!line.starts_with("-----END CERTIFICATE-----")) {
                letters += line;
            } else {
                found.der.push_back(decode_base64(std::exchange(letters, "")).value_or(""));
            }
        }
    } else if (text.bytes.starts_with(static_cast<char>(der_sequence))) {
        found.der.push_back(text.bytes);
    }
    if (found.der.empty()) fail_unusable_certificates(found, "it is neither PEM nor DER");
    return found;
}

PrivateKey private_key(const CredentialText &text, const std::string &password) {
    if (!text.is_pem()) return {text.origin, text.bytes, false, password};
    std::string tidy;
    for (const std::string_view line : pem_lines(text.bytes)) tidy += concat(line, '\n');
    return {text.origin, tidy, true, password};
}

} // namespace

TlsCredentials read_tls_credentials(const TlsOptions &options) {
    TlsCredentials credentials;
    credentials.serves = options.serves;
    credentials.verify = options.verify && !options.serves;
    if (options.serves && !(options.ca_file.empty() && options.ca_pem.empty()))
        fail(CHN_ERR_OPTION,
             "a listener does not check its clients' certificates, so it takes no tls_ca_file");
    if (credentials.verify) credentials.roots = split_certificates(read_roots(options));
    const auto chain = read_option("tls_cert", options.cert_file, options.cert_pem);
    const auto key = read_option("tls_key", options.key_file, options.key_pem);
    if (options.serves && !chain)
        fail(CHN_ERR_OPTION, "a listener with TLS needs tls_cert_file or chn.tls_cert_pem");
    if (key && !chain) fail(CHN_ERR_OPTION, "a client's key needs tls_cert_file or chn.tls_cert_pem");
    if (!chain) return credentials;
    credentials.chain = split_certificates(*chain);
    credentials.key = private_key(key ? *key : *chain, options.key_password);
    return credentials;
}

} // namespace chn
