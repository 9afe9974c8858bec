#pragma once

#include <chnative/base.h>

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

namespace chn {

// A JSON document as a tree.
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

// The defaults suit the small documents of framing packets and response headers.
struct JsonBounds {
    std::string_view noun = "a packet";
    chn_status if_malformed = CHN_ERR_PROTOCOL;
    size_t max_depth = 64;
    size_t max_values = 1'000'000; // a value takes far more room in the tree than in the text
};

// Invalid UTF-8 passes through.
Json parse_json(std::string_view text, const JsonBounds &bounds = {});

// Both spell it as the server does.
void append_json(std::string &to, const Json &value);
void append_json_string(std::string &to, std::string_view bytes);

} // namespace chn
