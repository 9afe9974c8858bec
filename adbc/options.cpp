#include "options.hpp"

namespace adbc {
namespace {

constexpr const char *offsets_option = "chn.arrow_offsets";

std::string quote(int32_t kind, std::string_view text) {
    std::string sql(chn_quote(kind, text.data(), text.size(), nullptr, 0), '\0');
    chn_quote(kind, text.data(), text.size(), sql.data(), sql.size() + 1);
    return sql;
}

// Driver managers and frame libraries try options, and go on if a driver does not know them.
template <class Set>
void as_adbc_option(const std::string &key, const Set &set) try {
    if (key.starts_with("adbc.")) fail_lacking("option " + quoted_text(key));
    set();
} catch (const chnative::Error &error) {
    if (!std::string_view(error.what()).starts_with("there is no ")) throw;
    throw Failure(Status::not_implemented, error.what(), "HY092");
}

} // namespace

chnative::Options library_options(const OptionTexts &texts) {
    const auto uri = texts.find("uri");
    chnative::Options options = uri != texts.end() ? chnative::Options(uri->second) : chnative::Options();
    // Not every consumer takes large strings and lists.
    if (uri == texts.end() || uri->second.find(offsets_option) == std::string::npos)
        options.set(offsets_option, "small");
    for (const auto &[key, value] : texts) {
        if (key != "uri") options.set(key, value);
    }
    return options;
}

void set_library_option(OptionTexts &texts, const std::string &key, std::string_view value) {
    as_adbc_option(key, [&] { library_options({{key, std::string(value)}}); });
    texts[key] = value;
}

std::string get_library_option(const OptionTexts &texts, const std::string &key) {
    const chnative::Options options = library_options(texts);
    const char *value = nullptr;
    size_t size = 0;
    if (chn_options_get(options.get(), key.c_str(), &value, &size, nullptr) != CHN_OK) fail_unset_option(key);
    return {value, size};
}

bool is_arrow_option(std::string_view key) {
    return key.starts_with("arrow_") || key == offsets_option;
}

void set_query_option(OptionTexts &texts, const std::string &key, std::string_view value) {
    as_adbc_option(key, [&] { chnative::Query("INSERT INTO t").set(key, value); });
    texts[key] = value;
}

bool parse_switch(const std::string &key, std::string_view value) {
    if (value != "true" && value != "false") fail_argument("the option " + key + " takes true or false");
    return value == "true";
}

std::string quoted_name(std::string_view name) {
    return quote(CHN_QUOTE_IDENTIFIER, name);
}

std::string quoted_text(std::string_view text) {
    return quote(CHN_QUOTE_STRING, text);
}

void fail_unset_option(const std::string &key) {
    throw Failure(Status::not_found, "there is no value to give for the option " + quoted_text(key), "HY092");
}

} // namespace adbc
