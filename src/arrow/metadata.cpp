#include "arrow/metadata.hpp"

#include "base/bytes.hpp"
#include "base/error.hpp"
#include "base/utf8.hpp"

namespace chn::arrow {
namespace {

void append_count(std::string &encoded, size_t count) {
    if (count > INT32_MAX) fail(CHN_ERR_LIMIT, "a type's name is too long for Arrow's metadata");
    encoded.resize(encoded.size() + sizeof(int32_t));
    store(&encoded[encoded.size() - sizeof(int32_t)], static_cast<int32_t>(count));
}

size_t take_count(const char *&cursor) {
    const auto count = load<int32_t>(cursor);
    if (count < 0) fail(CHN_ERR_FORMAT, "a field's metadata has a negative length");
    cursor += sizeof count;
    return static_cast<size_t>(count);
}

std::string_view take_text(const char *&cursor) {
    const size_t size = take_count(cursor);
    return {std::exchange(cursor, cursor + size), size};
}

} // namespace

std::string encode_metadata(const Metadata &entries) {
    std::string encoded;
    append_count(encoded, entries.size());
    for (const auto &[key, value] : entries) {
        for (const std::string_view text : {key, value}) {
            append_count(encoded, text.size());
            encoded += text;
        }
    }
    return encoded;
}

std::string_view find_metadata(const char *metadata, std::string_view key) {
    if (metadata == nullptr) return {};
    for (size_t left = take_count(metadata); left > 0; left--) {
        const bool found = take_text(metadata) == key;
        const std::string_view value = take_text(metadata);
        if (found) return value;
    }
    return {};
}

std::string arrow_name(std::string_view name) {
    std::string result;
    while (!name.empty()) {
        const size_t size = name[0] == '\0' ? 0 : utf8_sequence_size(name);
        if (size == 0) {
            result += '\\' + hex_byte(static_cast<uint8_t>(name[0])).substr(1);
        } else {
            result += name.substr(0, size);
        }
        name.remove_prefix(size == 0 ? 1 : size);
    }
    return result;
}

} // namespace chn::arrow
