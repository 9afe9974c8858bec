#pragma once

// X.509 name constraints (RFC 5280, 4.2.1.10), by which an authority may sign only for certain names.
// mbedTLS ignores them, and OpenSSL lets a wildcard stand for an excluded name, so both back ends ask here.
// Host names, IP addresses and the subject are checked. Other forms of name cannot identify a server.

#include "tls/backend.hpp"

namespace chn {

inline constexpr std::string_view name_constraints_id = "\x55\x1D\x1E";

// Whether `authority` may vouch for the names in `certificate`, and for the name that `peer` is known by.
// Both certificates are DER.
bool permits_names(std::string_view authority, std::string_view certificate, const TlsPeer &peer);

} // namespace chn
