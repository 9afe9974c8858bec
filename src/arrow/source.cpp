#include "arrow/source.hpp"

#include "arrow/metadata.hpp"
#include "base/error.hpp"
#include "base/limits.hpp"

#include <algorithm>
#include <charconv>

namespace chn::arrow {
namespace {

struct KnownFormat {
    std::string_view format; // one that ends in a colon has arguments
    std::string_view description;
    SourceKind kind;
    size_t width = 0;
    int64_t tick = 0;
};

constexpr int64_t millisecond = 1'000'000;
constexpr int64_t microsecond = 1'000;

constexpr KnownFormat known_formats[] = {
    {"n", "null", SourceKind::null},
    {"b", "bool", SourceKind::boolean},
    {"c", "int8", SourceKind::integer, 1},
    {"C", "uint8", SourceKind::integer, 1},
    {"s", "int16", SourceKind::integer, 2},
    {"S", "uint16", SourceKind::integer, 2},
    {"i", "int32", SourceKind::integer, 4},
    {"I", "uint32", SourceKind::integer, 4},
    {"l", "int64", SourceKind::integer, 8},
    {"L", "uint64", SourceKind::integer, 8},
    {"e", "float16", SourceKind::real, 2},
    {"f", "float32", SourceKind::real, 4},
    {"g", "float64", SourceKind::real, 8},
    {"d:", "decimal", SourceKind::decimal},
    {"z", "binary", SourceKind::bytes, 4},
    {"Z", "large_binary", SourceKind::bytes, 8},
    {"vz", "binary_view", SourceKind::byte_views, 16},
    {"u", "string", SourceKind::bytes, 4},
    {"U", "large_string", SourceKind::bytes, 8},
    {"vu", "string_view", SourceKind::byte_views, 16},
    {"w:", "fixed_size_binary", SourceKind::fixed_bytes},
    {"tdD", "date32", SourceKind::instant, 4, nanoseconds_per_day},
    {"tdm", "date64", SourceKind::instant, 8, millisecond},
    {"tss:", "timestamp[s]", SourceKind::instant, 8, nanoseconds_per_second},
    {"tsm:", "timestamp[ms]", SourceKind::instant, 8, millisecond},
    {"tsu:", "timestamp[us]", SourceKind::instant, 8, microsecond},
    {"tsn:", "timestamp[ns]", SourceKind::instant, 8, 1},
    {"tts", "time32[s]", SourceKind::duration, 4, nanoseconds_per_second},
    {"ttm", "time32[ms]", SourceKind::duration, 4, millisecond},
    {"ttu", "time64[us]", SourceKind::duration, 8, microsecond},
    {"ttn", "time64[ns]", SourceKind::duration, 8, 1},
    {"tDs", "duration[s]", SourceKind::duration, 8, nanoseconds_per_second},
    {"tDm", "duration[ms]", SourceKind::duration, 8, millisecond},
    {"tDu", "duration[us]", SourceKind::duration, 8, microsecond},
    {"tDn", "duration[ns]", SourceKind::duration, 8, 1},
    {"tiM", "month_interval", SourceKind::calendar_interval, 4},
    {"tiD", "day_time_interval", SourceKind::calendar_interval, 8},
    {"tin", "month_day_nano_interval", SourceKind::calendar_interval, 16},
    {"+l", "list", SourceKind::list, 4},
    {"+L", "large_list", SourceKind::list, 8},
    {"+m", "map", SourceKind::list, 4},
    {"+vl", "list_view", SourceKind::list_views, 4},
    {"+vL", "large_list_view", SourceKind::list_views, 8},
    {"+w:", "fixed_size_list", SourceKind::fixed_list},
    {"+s", "struct", SourceKind::structure},
    {"+us:", "sparse_union", SourceKind::sparse_union},
    {"+ud:", "dense_union", SourceKind::dense_union},
    {"+r", "run_end_encoded", SourceKind::runs},
};

[[noreturn]] void fail_schema(const Source &source, std::string_view problem) {
    fail(CHN_ERR_FORMAT, "the Arrow field ", in_quotes(source.name), " (", source.description, ") ", problem);
}

std::vector<int32_t> format_numbers(const Source &source, std::string_view text) {
    std::vector<int32_t> numbers;
    while (!text.empty()) {
        const std::string_view item = text.substr(0, text.find(','));
        const auto parsed = std::from_chars(item.begin(), item.end(), numbers.emplace_back());
        if (parsed.ec != std::errc{} || parsed.ptr != item.end())
            fail_schema(source, "has a malformed format");
        text.remove_prefix(std::min(item.size() + 1, text.size()));
    }
    return numbers;
}

void parse_decimal(Source &source, const std::vector<int32_t> &numbers) {
    const int32_t bits = numbers.size() == 3 ? numbers[2] : 128;
    if (numbers.size() < 2 || numbers.size() > 3 ||
        (bits != 32 && bits != 64 && bits != 128 && bits != 256)) {
        fail_schema(source, "has a malformed format");
    }
    source.precision = numbers[0];
    source.scale = numbers[1];
    source.width = static_cast<size_t>(bits) / 8;
    source.description += concat('(', source.precision, ", ", source.scale, ')');
}

void parse_type_ids(Source &source, const std::vector<int32_t> &ids) {
    if (ids.size() != source.children.size()) fail_schema(source, "does not have one type id for each child");
    source.members.assign(UINT8_MAX + 1, Source::no_member);
    for (size_t child = 0; child < ids.size(); child++) {
        const auto id = static_cast<size_t>(ids[child]);
        if (id > INT8_MAX || source.members[id] != Source::no_member)
            fail_schema(source, "has a bad type id");
        source.members[id] = static_cast<uint8_t>(child);
    }
}

void parse_arguments(Source &source, std::string_view text) {
    if (source.kind == SourceKind::instant) {
        source.time_zone = text;
        return;
    }
    const std::vector<int32_t> numbers = format_numbers(source, text);
    if (source.kind == SourceKind::decimal) return parse_decimal(source, numbers);
    if (source.is_union()) return parse_type_ids(source, numbers);
    if (numbers.size() != 1 || numbers[0] < 0) fail_schema(source, "has a malformed format");
    source.width = static_cast<size_t>(numbers[0]);
    source.description += concat('(', source.width, ')');
}

void parse_format(Source &source, std::string_view format) {
    const size_t colon = format.find(':');
    const std::string_view head = colon == format.npos ? format : format.substr(0, colon + 1);
    const auto *known = std::find_if(std::begin(known_formats), std::end(known_formats),
                                     [head](const KnownFormat &other) { return other.format == head; });
    if (known == std::end(known_formats)) {
        fail(CHN_ERR_UNSUPPORTED, "the Arrow field ", in_quotes(source.name), " has the unknown format ",
             in_quotes(format));
    }
    source.kind = known->kind;
    source.description = known->description;
    source.width = known->width;
    source.tick = known->tick;
    source.is_signed = !known->description.starts_with("uint");
    source.is_text = known->description.find("string") != format.npos;
    source.is_map = format == "+m";
    if (colon != format.npos) parse_arguments(source, format.substr(colon + 1));
}

void check_children(const Source &source) {
    if (source.kind == SourceKind::structure || source.is_union()) return;
    const size_t expected = source.kind == SourceKind::runs ? 2 : source.holds_lists() ? 1 : 0;
    if (source.children.size() != expected) fail_schema(source, "has the wrong number of children");
    if (source.kind == SourceKind::runs && source.children[0].kind != SourceKind::integer) {
        fail_schema(source, "has run ends that are not integers");
    }
    if (source.is_map &&
        (source.children[0].kind != SourceKind::structure || source.children[0].children.size() != 2)) {
        fail_schema(source, "has entries that are not pairs");
    }
}

Source parse_field(const ArrowSchema *schema, size_t depth) {
    check_limit("the nesting of an Arrow schema", depth, "max_type_depth", highest_max_type_depth);
    if (schema == nullptr || schema->release == nullptr || schema->format == nullptr ||
        (schema->n_children > 0 && schema->children == nullptr)) {
        fail(CHN_ERR_MISUSE, "the Arrow schema has been released, or a part of it is missing");
    }
    Source source;
    if (schema->name != nullptr) source.name = schema->name;
    source.nullable = (schema->flags & ARROW_FLAG_NULLABLE) != 0;
    for (int64_t i = 0; i < schema->n_children; i++) {
        source.children.push_back(parse_field(schema->children[i], depth + 1));
    }
    parse_format(source, schema->format);
    check_children(source);
    if (schema->dictionary != nullptr) {
        if (source.kind != SourceKind::integer) fail_schema(source, "has a dictionary, but is not an index");
        source.kind = SourceKind::dictionary;
        source.children.push_back(parse_field(schema->dictionary, depth + 1));
        source.description = "dictionary of " + source.children[0].description;
    }
    source.type_name = find_metadata(schema->metadata, type_key);
    source.is_encoded = find_metadata(schema->metadata, encoding_key) == "binary";
    source.is_uuid = find_metadata(schema->metadata, extension_key) == uuid_extension;
    return source;
}

} // namespace

Source parse_schema(const ArrowSchema &schema) {
    return parse_field(&schema, 0);
}

void fail_conversion(const Source &source, const Type &type) {
    fail(CHN_ERR_TYPE, "Arrow's ", source.description, " cannot be converted to ", in_quotes(type.name()));
}

} // namespace chn::arrow
