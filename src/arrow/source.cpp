#include "arrow/source.hpp"

#include "arrow/metadata.hpp"
#include "base/error.hpp"
#include "base/json.hpp"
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
    chn_unit unit = CHN_UNIT_SECOND;
};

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
    {"_pli128", "int128", SourceKind::integer, 16}, // these two are Polars' own
    {"_plu128", "uint128", SourceKind::integer, 16},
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
    {"tdD", "date32", SourceKind::instant, 4, CHN_UNIT_DAY},
    {"tdm", "date64", SourceKind::instant, 8, CHN_UNIT_MILLISECOND},
    {"tss:", "timestamp[s]", SourceKind::instant, 8, CHN_UNIT_SECOND},
    {"tsm:", "timestamp[ms]", SourceKind::instant, 8, CHN_UNIT_MILLISECOND},
    {"tsu:", "timestamp[us]", SourceKind::instant, 8, CHN_UNIT_MICROSECOND},
    {"tsn:", "timestamp[ns]", SourceKind::instant, 8, CHN_UNIT_NANOSECOND},
    {"tts", "time32[s]", SourceKind::duration, 4, CHN_UNIT_SECOND},
    {"ttm", "time32[ms]", SourceKind::duration, 4, CHN_UNIT_MILLISECOND},
    {"ttu", "time64[us]", SourceKind::duration, 8, CHN_UNIT_MICROSECOND},
    {"ttn", "time64[ns]", SourceKind::duration, 8, CHN_UNIT_NANOSECOND},
    {"tDs", "duration[s]", SourceKind::duration, 8, CHN_UNIT_SECOND},
    {"tDm", "duration[ms]", SourceKind::duration, 8, CHN_UNIT_MILLISECOND},
    {"tDu", "duration[us]", SourceKind::duration, 8, CHN_UNIT_MICROSECOND},
    {"tDn", "duration[ns]", SourceKind::duration, 8, CHN_UNIT_NANOSECOND},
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

// The server knows an offset such as +01:00 under another name.
std::string server_zone(std::string_view zone) {
    if (zone == "+00:00" || zone == "Z") return "UTC";
    return zone.starts_with('+') || zone.starts_with('-') ? concat("Fixed/UTC", zone, ":00")
                                                          : std::string(zone);
}

void parse_arguments(Source &source, std::string_view text) {
    if (source.kind == SourceKind::instant) {
        source.time_zone = server_zone(text);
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
    source.format = format;
    source.unit = known->unit;
    source.is_date = known->description.starts_with("date");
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

bool are_numbered(const std::vector<Source> &fields) {
    size_t number = 0;
    return !fields.empty() && std::ranges::all_of(fields, [&number](const Source &field) {
        return field.name == concat(++number) || field.name.empty();
    });
}

// Whether a tensor's storage is the tensor, flattened.
bool has_dimensions_in_order(std::string_view metadata) {
    const Json tensor = parse_json(metadata, {"a tensor's metadata", CHN_ERR_FORMAT});
    const Json *permutation = tensor.find("permutation");
    size_t dimension = 0;
    return permutation == nullptr || std::ranges::all_of(permutation->items, [&dimension](const Json &item) {
               return item.text == concat(dimension++);
           });
}

// An extension gives its storage another meaning, so one that is not known cannot be read as that.
void parse_extension(Source &source, std::string_view name, std::string_view metadata) {
    if (name.empty() || (name == "arrow.json" && source.is_text)) return;
    if (name == "arrow.fixed_shape_tensor" && has_dimensions_in_order(metadata)) return;
    if (name == uuid_extension && source.format == "w:16") {
        source.is_uuid = true;
        return;
    }
    if (name == "arrow.bool8" && source.format == "c") {
        source.kind = SourceKind::boolean;
        return;
    }
    const std::optional<chn_unit> unit =
        name == period_extension && source.format == "l" ? period_unit(metadata) : std::nullopt;
    if (!unit) {
        fail(CHN_ERR_UNSUPPORTED, "the Arrow field ", in_quotes(source.name), " has the extension type ",
             in_quotes(name), metadata.empty() ? "" : " with " + in_quotes(metadata),
             ", which has no known meaning here: convert it to a plain type first");
    }
    source.kind = SourceKind::instant;
    source.unit = *unit;
    source.is_date = *unit >= CHN_UNIT_DAY;
}

Source parse_field(const ArrowSchema *schema, size_t depth, bool from_pandas) {
    check_limit("the nesting of an Arrow schema", depth, "max_type_depth", highest_max_type_depth);
    if (schema == nullptr || schema->release == nullptr || schema->format == nullptr ||
        (schema->n_children > 0 && schema->children == nullptr)) {
        fail(CHN_ERR_MISUSE, "the Arrow schema has been released, or a part of it is missing");
    }
    Source source;
    if (schema->name != nullptr) source.name = schema->name;
    source.nullable = (schema->flags & ARROW_FLAG_NULLABLE) != 0;
    const std::string_view frame = depth == 0 ? find_metadata(schema->metadata, pandas_key) : "";
    from_pandas = from_pandas || !frame.empty();
    for (int64_t i = 0; i < schema->n_children; i++) {
        source.children.push_back(parse_field(schema->children[i], depth + 1, from_pandas));
    }
    parse_format(source, schema->format);
    check_children(source);
    if (schema->dictionary != nullptr) {
        if (source.kind != SourceKind::integer) fail_schema(source, "has a dictionary, but is not an index");
        source.kind = SourceKind::dictionary;
        source.children.push_back(parse_field(schema->dictionary, depth + 1, from_pandas));
        source.description = "dictionary of " + source.children[0].description;
    }
    source.type_name = find_metadata(schema->metadata, type_key);
    source.is_encoded = find_metadata(schema->metadata, encoding_key) == "binary";
    source.has_numbered_fields = are_numbered(source.children);
    source.nan_is_missing = from_pandas && source.kind == SourceKind::real && source.width != 2;
    source.range_index = named_range_index(frame);
    parse_extension(source, find_metadata(schema->metadata, extension_key),
                    find_metadata(schema->metadata, extension_metadata_key));
    if (depth == 1) mark_exported_type(source);
    return source;
}

} // namespace

Source parse_schema(const ArrowSchema &schema) {
    return parse_field(&schema, 0, false);
}

} // namespace chn::arrow
