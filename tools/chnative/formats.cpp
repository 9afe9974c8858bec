#include "formats.hpp"

#include "library.hpp"
#include "strings.hpp"

namespace cli {
namespace {

struct KnownFormat {
    std::string_view spelling;
    Syntax syntax;
    std::string_view name;
    bool takes_header = false;
};

constexpr KnownFormat known_formats[] = {
    {"tsv", Syntax::tsv, "TabSeparated", true},
    {"tabseparated", Syntax::tsv, "TabSeparated", true},
    {"csv", Syntax::csv, "CSV", true},
    {"jsonl", Syntax::json_objects, "JSONEachRow"},
    {"jsonlines", Syntax::json_objects, "JSONEachRow"},
    {"ndjson", Syntax::json_objects, "JSONEachRow"},
    {"jsoneachrow", Syntax::json_objects, "JSONEachRow"},
    {"jsoncompacteachrow", Syntax::json_arrays, "JSONCompactEachRow", true},
    {"native", Syntax::native, "Native"},
    {"null", Syntax::null, "Null"},
};

constexpr std::string_view header_suffixes[] = {"", "WithNames", "WithNamesAndTypes"};

// The server has a format of each of these names.
constexpr std::string_view extensions[] = {"CSV",  "TSV",     "JSONL", "NDJSON", "Native",
                                           "JSON", "Parquet", "Arrow", "Avro",   "ORC"};

} // namespace

bool Format::is_native() const {
    return lower_case(name) == "native";
}

Format format_named(std::string_view name) {
    const std::string lower = lower_case(name);
    for (const KnownFormat &known : known_formats) {
        for (size_t lines = 0; lines < (known.takes_header ? std::size(header_suffixes) : 1); lines++) {
            if (lower != std::string(known.spelling) + lower_case(header_suffixes[lines])) continue;
            return {known.syntax, std::string(known.name).append(header_suffixes[lines]), lines};
        }
    }
    return {Syntax::opaque, std::string(name)};
}

std::optional<Format> format_of_file(std::string_view path) {
    std::string name = lower_case(path);
    if (name.ends_with(".gz") || name.ends_with(".zst")) name.erase(name.rfind('.'));
    for (const std::string_view extension : extensions) {
        if (name.ends_with('.' + lower_case(extension))) return format_named(extension);
    }
    return std::nullopt;
}

Format with_header_lines(const Format &format, size_t lines) {
    std::string name =
        format.name.substr(0, format.name.size() - header_suffixes[format.header_lines].size());
    return {format.syntax, name.append(header_suffixes[lines]), lines};
}

void fail_without_http(const std::string &what) {
    throw Failure(what + " needs HTTP: use an http:// or https:// URL");
}

} // namespace cli
