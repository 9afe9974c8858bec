#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

namespace chn {

// The small documents of framing packets and response headers.
struct Json {
    enum class Kind : uint8_t { string, literal, object, array };

    Kind kind = Kind::literal;
    std::string key;  // within an object
    std::string text; // a string's bytes, or the text of a number, true, false or null
    std::vector<Json> items;

    // Null if there is no such member.
    const Json *find(std::string_view member) const;
    // Empty if there is no such member.
    std::string_view text_of(std::string_view member) const;
};

// Fails with CHN_ERR_PROTOCOL. Invalid UTF-8 passes through.
Json parse_json(std::string_view text);

// Both spell it as the server does.
void append_json(std::string &to, const Json &value);
void append_json_string(std::string &to, std::string_view bytes);

} // namespace chn
