#include "auth/ssh_key_der.hpp"

#include <algorithm>

namespace chn {
namespace {

using namespace std::string_view_literals;

enum DerTag : uint8_t {
    der_integer = 0x02,
    der_octets = 0x04,
    der_object_id = 0x06,
    der_sequence = 0x30,
    der_first_option = 0xA0,
};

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

// Sizes stay below 65,536, which is more than a key file may hold.
std::string der(DerTag tag, std::string_view content) {
    const auto low = static_cast<char>(content.size());
    const auto high = static_cast<char>(content.size() >> 8);
    if (content.size() < 0x80) return concat(static_cast<char>(tag), low, content);
    if (high == 0) return concat(static_cast<char>(tag), '\x81', low, content);
    return concat(static_cast<char>(tag), '\x82', high, low, content);
}

// Removes an element and returns its content. The text is mbedTLS's own, so it is well formed.
std::string_view take_der(std::string_view &text) {
    size_t size = static_cast<uint8_t>(text.at(1));
    size_t start = 2;
    if (size >= 0x80) {
        start += std::exchange(size, 0) - 0x80;
        for (const char byte : text.substr(2, start - 2)) size = size << 8 | static_cast<uint8_t>(byte);
    }
    const std::string_view content = text.substr(start, size);
    text.remove_prefix(start + content.size());
    return content;
}

std::string_view without_leading_zeros(std::string_view number) {
    return number.substr(std::min(number.find_first_not_of('\0'), number.size()));
}

std::string der_unsigned(std::string_view number) {
    number = without_leading_zeros(number);
    const bool looks_negative = number.empty() || static_cast<uint8_t>(number[0]) >= 0x80;
    return der(der_integer, concat(looks_negative ? "\0"sv : ""sv, number));
}

// exponent mod (prime - 1), big-endian: PKCS#1 wants these, and OpenSSH does not keep them. Long division by
// bits, with no branch on a secret one.
std::string reduced_exponent(std::string_view exponent, std::string_view prime) {
    std::string divisor = concat('\0', prime);
    divisor.back() = static_cast<char>(divisor.back() & ~1);
    std::string rest(divisor.size(), '\0');
    std::string difference = rest;
    for (size_t bit = 0; bit < 8 * exponent.size(); bit++) {
        unsigned carry = static_cast<uint8_t>(exponent[bit / 8]) >> (7 - bit % 8) & 1U;
        unsigned borrow = 0;
        for (size_t i = rest.size(); i-- > 0;) {
            const unsigned doubled = 2U * static_cast<uint8_t>(rest[i]) + carry;
            const unsigned reduced = (doubled & 0xFF) - static_cast<uint8_t>(divisor[i]) - borrow;
            rest[i] = static_cast<char>(doubled);
            difference[i] = static_cast<char>(reduced);
            carry = doubled >> 8;
            borrow = reduced >> 8 & 1U;
        }
        const auto keep = static_cast<char>(-borrow);
        for (size_t i = 0; i < rest.size(); i++) {
            rest[i] = static_cast<char>((rest[i] & keep) | (difference[i] & ~keep));
        }
    }
    return rest;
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
    return der(der_sequence, members + der_unsigned(q_inverse));
}

std::string ecdsa_key_as_der(const SshCurve &curve, SshReader &fields) {
    fields.string(); // the curve's name
    fields.string(); // the public point
    const std::string_view secret = without_leading_zeros(fields.string());
    if (secret.size() > curve.secret_bytes) fail_key_numbers();
    const std::string padded = concat(std::string(curve.secret_bytes - secret.size(), '\0'), secret);
    return der(der_sequence, der_unsigned("\1") + der(der_octets, padded) +
                                 der(der_first_option, der(der_object_id, curve.object_id)));
}

std::optional<SshPublicKey> ssh_public_key_from_der(std::string_view der) {
    std::string_view members = take_der(der);
    std::string_view algorithm = take_der(members);
    std::string_view key = take_der(members).substr(1); // after the count of unused bits
    if (take_der(algorithm) == rsa_object_id) {
        std::string_view numbers = take_der(key);
        const std::string n = ssh_string(take_der(numbers));
        const std::string e = ssh_string(take_der(numbers));
        return SshPublicKey{"ssh-rsa", ssh_string("ssh-rsa") + e + n};
    }
    if (algorithm.empty()) return std::nullopt;
    const auto *curve = std::ranges::find(ssh_curves, take_der(algorithm), &SshCurve::object_id);
    if (curve == std::end(ssh_curves)) return std::nullopt;
    const std::string type = curve->key_type();
    return SshPublicKey{type, ssh_string(type) + ssh_string(curve->name) + ssh_string(key)};
}

// A DER integer has the same content as an mpint.
std::string ssh_ecdsa_signature_from_der(std::string_view der) {
    std::string_view numbers = take_der(der);
    const std::string r = ssh_string(take_der(numbers));
    return r + ssh_string(take_der(numbers));
}

} // namespace chn
