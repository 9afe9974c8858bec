// mbedTLS 4 declares its big numbers only on request, which must come before any of its headers.
#define MBEDTLS_DECLARE_PRIVATE_IDENTIFIERS

#include "auth/ssh_key_der.hpp"

#include "tls/der.hpp"
#include "tls/mbedtls_library.hpp"

#if MBEDTLS_VERSION_MAJOR < 4
#include <mbedtls/bignum.h>
#else
#include <mbedtls/private/bignum.h>
#endif

#include <algorithm>

namespace chn {
namespace {

using namespace std::string_view_literals;

constexpr std::string_view rsa_object_id = "\x2A\x86\x48\x86\xF7\x0D\x01\x01\x01";
constexpr SshCurve ssh_curves[] = {
    {"nistp256", "\x2A\x86\x48\xCE\x3D\x03\x01\x07", 32, Hash::sha256},
    {"nistp384", "\x2B\x81\x04\x00\x22"sv, 48, Hash::sha384},
    {"nistp521", "\x2B\x81\x04\x00\x23"sv, 66, Hash::sha512},
};

// 16,384 bits and a sign byte: the most that OpenSSH takes.
constexpr size_t longest_rsa_number = 2049;

[[noreturn]] void fail_key_numbers() {
    fail(CHN_ERR_OPTION, "the key in ssh_key_file is damaged: its numbers cannot be a key's");
}

std::string_view without_leading_zeros(std::string_view number) {
    return number.substr(std::min(number.find_first_not_of('\0'), number.size()));
}

std::string der_unsigned(std::string_view number) {
    number = without_leading_zeros(number);
    const bool looks_negative = number.empty() || static_cast<uint8_t>(number[0]) >= 0x80;
    return der_element(der_integer, concat(looks_negative ? "\0"sv : ""sv, number));
}

// exponent mod (prime - 1), big-endian: PKCS#1 wants these, and OpenSSH does not keep them.
std::string reduced_exponent(std::string_view exponent, std::string_view prime) {
    MbedObject<mbedtls_mpi, mbedtls_mpi_init, mbedtls_mpi_free> dividend, divisor, rest;
    std::string bytes(prime.size(), '\0');
    if (mbedtls_mpi_read_binary(dividend.get(), as_bytes(exponent).data(), exponent.size()) != 0 ||
        mbedtls_mpi_read_binary(divisor.get(), as_bytes(prime).data(), prime.size()) != 0 ||
        mbedtls_mpi_sub_int(divisor.get(), divisor.get(), 1) != 0 ||
        mbedtls_mpi_mod_mpi(rest.get(), dividend.get(), divisor.get()) != 0 ||
        mbedtls_mpi_write_binary(rest.get(), reinterpret_cast<uint8_t *>(bytes.data()), bytes.size()) != 0) {
        fail_key_numbers();
    }
    return bytes;
}

} // namespace

const SshCurve *curve_of_key_type(std::string_view type) {
    const auto *curve = std::ranges::find(ssh_curves, type, &SshCurve::key_type);
    return curve == std::end(ssh_curves) ? nullptr : curve;
}

std::string rsa_key_as_der(SshReader &fields) {
    std::array<std::string_view, 6> numbers;
    for (std::string_view &number : numbers) {
        number = fields.string();
        if (number.empty() || number.size() > longest_rsa_number) fail_key_numbers();
    }
    const auto [n, e, d, q_inverse, p, q] = numbers;
    std::string members = der_unsigned(""); // the version
    for (const std::string_view number : {n, e, d, p, q}) members += der_unsigned(number);
    members += der_unsigned(reduced_exponent(d, p)) + der_unsigned(reduced_exponent(d, q));
    return der_element(der_sequence, members + der_unsigned(q_inverse));
}

std::string ecdsa_key_as_der(const SshCurve &curve, SshReader &fields) {
    fields.string(); // the curve's name
    fields.string(); // the public point
    const std::string_view secret = without_leading_zeros(fields.string());
    if (secret.size() > curve.secret_bytes) fail_key_numbers();
    const std::string padded = concat(std::string(curve.secret_bytes - secret.size(), '\0'), secret);
    return der_element(der_sequence,
                       der_unsigned("\1") + der_element(der_octets, padded) +
                           der_element(der_field_0, der_element(der_object_id, curve.object_id)));
}

std::optional<SshPublicKey> ssh_public_key_from_der(std::string_view der) {
    std::string_view members = take_der(der).content;
    std::string_view algorithm = take_der(members).content;
    std::string_view key = take_der(members).content.substr(1); // after the count of unused bits
    if (take_der(algorithm).content == rsa_object_id) {
        std::string_view numbers = take_der(key).content;
        const std::string n = ssh_string(take_der(numbers).content);
        const std::string e = ssh_string(take_der(numbers).content);
        return SshPublicKey{"ssh-rsa", ssh_string("ssh-rsa") + e + n};
    }
    if (algorithm.empty()) return std::nullopt;
    const auto *curve = std::ranges::find(ssh_curves, take_der(algorithm).content, &SshCurve::object_id);
    if (curve == std::end(ssh_curves)) return std::nullopt;
    const std::string type = curve->key_type();
    return SshPublicKey{type, ssh_string(type) + ssh_string(curve->name) + ssh_string(key)};
}

// A DER integer has the same content as an mpint.
std::string ssh_ecdsa_signature_from_der(std::string_view der) {
    std::string_view numbers = take_der(der).content;
    const std::string r = ssh_string(take_der(numbers).content);
    return r + ssh_string(take_der(numbers).content);
}

} // namespace chn
