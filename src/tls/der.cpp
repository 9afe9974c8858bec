#include "tls/der.hpp"

#include "base/bytes.hpp"
#include "base/error.hpp"

#include <mbedtls/asn1.h>

namespace chn {

DerElement take_der(std::string_view &elements) {
    const Bytes bytes = as_bytes(elements);
    // mbedTLS moves this pointer, and writes nothing through it.
    auto *content = const_cast<uint8_t *>(bytes.data()) + (bytes.empty() ? 0 : 1);
    size_t size = 0;
    if (bytes.empty() || mbedtls_asn1_get_len(&content, bytes.data() + bytes.size(), &size) != 0) {
        fail(CHN_ERR_TLS, "a certificate or a key is not valid DER");
    }
    const std::string_view whole = elements.substr(0, static_cast<size_t>(content - bytes.data()) + size);
    elements.remove_prefix(whole.size());
    return {bytes[0], as_text({content, size}), whole};
}

std::string der_element(DerTag tag, std::string_view content) {
    const auto low = static_cast<char>(content.size());
    const auto high = static_cast<char>(content.size() >> 8);
    if (content.size() < 0x80) return concat(static_cast<char>(tag), low, content);
    if (high == 0) return concat(static_cast<char>(tag), '\x81', low, content);
    return concat(static_cast<char>(tag), '\x82', high, low, content);
}

CertificateParts::CertificateParts(std::string_view certificate) {
    std::string_view signed_parts = take_der(certificate).content;
    std::string_view fields = take_der(signed_parts).content;
    if (take_der(fields).tag == der_field_0) take_der(fields); // the version if any, and the serial number
    take_der(fields);                                          // the signature's algorithm
    take_der(fields);                                          // the issuer
    take_der(fields);                                          // the validity
    subject = take_der(fields);
    while (!fields.empty()) {
        DerElement field = take_der(fields);
        if (field.tag == der_field_3) extensions = take_der(field.content).content;
    }
}

std::string_view CertificateParts::extension(std::string_view object_id) const {
    for (std::string_view rest = extensions; !rest.empty();) {
        std::string_view fields = take_der(rest).content;
        if (take_der(fields).content != object_id) continue;
        const DerElement critical_or_value = take_der(fields);
        return critical_or_value.tag == der_boolean ? take_der(fields).content : critical_or_value.content;
    }
    return {};
}

} // namespace chn
