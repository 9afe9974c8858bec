#pragma once

// Options as the caller set them. They are the library's, but for `uri` and those that start with `adbc.`.

#include "failure.hpp"

#include <chnative/chnative.hpp>

#include <map>

namespace adbc {

using OptionTexts = std::map<std::string, std::string, std::less<>>;

// The library's defaults, changed for ADBC, then by `uri`, and then by the others.
chnative::Options library_options(const OptionTexts &texts);
// Adds one, if the library takes it.
void set_library_option(OptionTexts &texts, const std::string &key, std::string_view value);
// A secret comes back masked.
std::string get_library_option(const OptionTexts &texts, const std::string &key);

bool is_arrow_option(std::string_view key);
// Adds one, if a query takes it.
void set_query_option(OptionTexts &texts, const std::string &key, std::string_view value);

bool parse_switch(const std::string &key, std::string_view value);
inline const char *switch_text(bool value) {
    return value ? "true" : "false";
}

std::string quoted_name(std::string_view name);
std::string quoted_text(std::string_view text);

[[noreturn]] void fail_unset_option(const std::string &key);

} // namespace adbc
