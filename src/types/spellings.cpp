#include "types/spellings.hpp"

#include "base/error.hpp"
#include "types/catalog.hpp"
#include "types/name.hpp"

#include <optional>

namespace chn {
namespace {

struct Aliases {
    std::string_view names; // separated by spaces
    Spelling spelling;
};

constexpr Spelling sql_alias(chn_kind kind) {
    return {.kind = kind, .takes_length = true};
}

constexpr Aliases alias_table[] = {
    {"Decimal32", {CHN_KIND_DECIMAL, 9}},
    {"Decimal64", {CHN_KIND_DECIMAL, 18}},
    {"Decimal128", {CHN_KIND_DECIMAL, 38}},
    {"Decimal256", {CHN_KIND_DECIMAL, 76}},
    {"DEC NUMERIC FIXED", {CHN_KIND_DECIMAL}},
    {"Enum", {.kind = CHN_KIND_ENUM8, .may_widen = true}},
    {"TIMESTAMP", {.kind = CHN_KIND_DATETIME, .may_widen = true}},
    {"DateTime32", {CHN_KIND_DATETIME}},
    {"BOOLEAN", {CHN_KIND_BOOL}},
    {"BINARY", {CHN_KIND_FIXED_STRING}},
    {"INET4", {CHN_KIND_IPV4}},
    {"INET6", {CHN_KIND_IPV6}},
    {"TINYINT INT1 BYTE", sql_alias(CHN_KIND_INT8)},
    {"SMALLINT", sql_alias(CHN_KIND_INT16)},
    {"INT INTEGER MEDIUMINT", sql_alias(CHN_KIND_INT32)},
    {"BIGINT SIGNED", sql_alias(CHN_KIND_INT64)},
    {"YEAR", sql_alias(CHN_KIND_UINT16)},
    {"UNSIGNED BIT SET", sql_alias(CHN_KIND_UINT64)},
    {"FLOAT REAL SINGLE", sql_alias(CHN_KIND_FLOAT32)},
    {"DOUBLE", sql_alias(CHN_KIND_FLOAT64)},
    {"CHAR CHARACTER NCHAR VARCHAR VARCHAR2 NVARCHAR TEXT TINYTEXT MEDIUMTEXT LONGTEXT CLOB "
     "BLOB TINYBLOB MEDIUMBLOB LONGBLOB BYTEA VARBINARY",
     sql_alias(CHN_KIND_STRING)},
};

bool lists_word(std::string_view words, std::string_view word) {
    for (size_t end = words.find(' '); end != std::string_view::npos; end = words.find(' ')) {
        if (same_word(words.substr(0, end), word)) return true;
        words.remove_prefix(end + 1);
    }
    return same_word(words, word);
}

std::optional<Spelling> find_spelling(std::string_view word) {
    for (const KindInfo &info : all_kinds()) {
        if (info.kind != CHN_KIND_INTERVAL && same_word(word, info.name)) {
            return Spelling{.kind = info.kind,
                            .may_widen = info.kind == CHN_KIND_DATETIME || info.kind == CHN_KIND_TIME};
        }
    }
    const std::string_view interval = kind_info(CHN_KIND_INTERVAL).name;
    if (same_word(word.substr(0, interval.size()), interval)) {
        for (uint32_t unit = 0; unit < interval_units.size(); unit++) {
            if (same_word(word.substr(interval.size()), interval_units[unit]))
                return Spelling{CHN_KIND_INTERVAL, unit};
        }
    }
    for (const Aliases &aliases : alias_table) {
        if (lists_word(aliases.names, word)) return aliases.spelling;
    }
    return std::nullopt;
}

} // namespace

Spelling scan_spelling(TypeScanner &scanner) {
    std::string_view word = scanner.word();
    if (word.empty()) scanner.fail_expected("a type");
    if (same_word(word, "NATIONAL") && (scanner.take_word("CHAR") || scanner.take_word("CHARACTER")))
        word = "CHAR";

    if (same_word(word, "Object")) return {.kind = CHN_KIND_JSON, .is_old_object = true};
    const std::optional<Spelling> spelling = find_spelling(word);
    if (!spelling) fail(CHN_ERR_UNSUPPORTED, "no type is known by the name ", in_quotes(word));
    if (spelling->kind == CHN_KIND_FLOAT64 && spelling->takes_length) scanner.take_word("PRECISION");
    if ((spelling->takes_length || spelling->kind == CHN_KIND_FIXED_STRING) &&
        lists_word("CHAR CHARACTER NCHAR BINARY", word)) {
        if (scanner.take_word("VARYING")) return sql_alias(CHN_KIND_STRING);
        if (scanner.take_word("LARGE")) {
            if (!scanner.take_word("OBJECT")) scanner.fail_expected("OBJECT");
            return sql_alias(CHN_KIND_STRING);
        }
    }
    return *spelling;
}

chn_kind scan_signedness(TypeScanner &scanner, chn_kind kind) {
    const KindInfo &info = kind_info(kind);
    const bool has_sql_alias =
        info.family == Family::integer && info.storage == CHN_STORAGE_SIGNED && info.width <= sizeof(int64_t);
    if (!has_sql_alias || scanner.take_word("SIGNED") || !scanner.take_word("UNSIGNED")) return kind;
    return integer_kind(info.width, false);
}

bool continues_alias(std::string_view word) {
    return lists_word("PRECISION VARYING LARGE", word);
}

std::string canonical_function_name(std::string_view name) {
    for (const std::string_view any_case : {"count", "sum", "avg", "min", "max"}) {
        if (same_word(name, any_case)) return std::string(any_case);
    }
    constexpr std::string_view median = "median";
    return name.starts_with(median) ? concat("quantile", name.substr(median.size())) : std::string(name);
}

} // namespace chn
