#pragma once

// Reads the certificates and the key that the options name, from files or from memory, for either back end.
// An `origin` says where something came from, for errors. It never holds any of the content.

#include "tls/tls.hpp"

#include <vector>

namespace chn {

struct Certificates {
    std::string origin;
    std::vector<std::string> der; // not yet checked
};

struct PrivateKey {
    std::string origin;
    std::string bytes; // PEM or DER
    bool is_pem = false;
    std::string password;
};

struct TlsCredentials {
    bool serves = false;
    bool verify = true;
    Certificates roots; // at least one if `verify`
    Certificates chain; // our own certificate first; empty for none
    PrivateKey key;     // of that certificate
};

TlsCredentials read_tls_credentials(const TlsOptions &options);

} // namespace chn
