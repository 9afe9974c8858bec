#include "auth/ssh_wire.hpp"

#include "base/bytes.hpp"

#include <mbedtls/base64.h>

#include <algorithm>

namespace chn {
namespace {

constexpr std::string_view ssh_blanks = " \t\r\n";

std::string_view take_ssh_word(std::string_view &text) {
    text.remove_prefix(std::min(text.find_first_not_of(ssh_blanks), text.size()));
    const std::string_view word = text.substr(0, text.find_first_of(ssh_blanks));
    text.remove_prefix(word.size());
    return word;
}

} // namespace

std::string ssh_number(uint32_t number) {
    std::string bytes(sizeof number, '\0');
    store(bytes.data(), __builtin_bswap32(number));
    return bytes;
}

std::string ssh_string(std::string_view bytes) {
    return concat(ssh_number(static_cast<uint32_t>(bytes.size())), bytes);
}

std::string_view SshReader::take(size_t count) {
    if (count > rest_.size()) throw Error(malformed_);
    const std::string_view taken = rest_.substr(0, count);
    rest_.remove_prefix(count);
    return taken;
}

uint32_t SshReader::number() {
    return __builtin_bswap32(load<uint32_t>(take(sizeof(uint32_t)).data()));
}

std::string ssh_to_base64(std::string_view bytes) {
    std::string text((bytes.size() + 2) / 3 * 4 + 1, '\0');
    size_t size = 0;
    if (mbedtls_base64_encode(reinterpret_cast<uint8_t *>(text.data()), text.size(), &size,
                              as_bytes(bytes).data(), bytes.size()) != 0) {
        fail(CHN_ERR_INTERNAL, "mbedTLS could not write base64");
    }
    text.resize(size);
    return text;
}

std::optional<std::string> ssh_from_base64(std::string_view text) {
    std::string letters;
    while (!text.empty()) letters += take_ssh_word(text);
    std::string bytes(letters.size(), '\0');
    size_t size = 0;
    if (mbedtls_base64_decode(reinterpret_cast<uint8_t *>(bytes.data()), bytes.size(), &size,
                              as_bytes(letters).data(), letters.size()) != 0) {
        return std::nullopt;
    }
    bytes.resize(size);
    return bytes;
}

std::optional<SshPublicKey> parse_ssh_public_key(std::string_view line) {
    constexpr std::string_view byte_order_mark = "\xEF\xBB\xBF";
    if (line.starts_with(byte_order_mark)) line.remove_prefix(byte_order_mark.size());
    const std::string_view type = take_ssh_word(line);
    std::optional<std::string> blob = ssh_from_base64(take_ssh_word(line));
    if (!blob || !blob->starts_with(ssh_string(type))) return std::nullopt;
    return SshPublicKey{std::string(type), std::move(*blob)};
}

} // namespace chn
