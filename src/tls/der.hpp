#pragma once

// DER, the encoding of certificates and keys (X.690): each element is a tag, a length and its content.
// Reading checks every length, throws CHN_ERR_TLS for a bad one, and gives views of the caller's bytes.

#include <cstdint>
#include <string>

namespace chn {

enum DerTag : uint8_t {
    der_boolean = 0x01,
    der_integer = 0x02,
    der_octets = 0x04,
    der_object_id = 0x06,
    der_sequence = 0x30,
    der_field_0 = 0xA0, // [0], with elements inside
    der_field_3 = 0xA3,
};

struct DerElement {
    uint8_t tag = 0;
    std::string_view content;
    std::string_view whole; // with its tag and length
};

// Removes the first element of `elements`.
DerElement take_der(std::string_view &elements);

// `content` must be shorter than 64 KiB.
std::string der_element(DerTag tag, std::string_view content);

// The parts of an X.509 certificate (RFC 5280) that we look at ourselves.
struct CertificateParts {
    explicit CertificateParts(std::string_view certificate);

    // The value of the extension with this identifier; empty if there is none.
    std::string_view extension(std::string_view object_id) const;

    DerElement subject;
    std::string_view extensions;
};

} // namespace chn
