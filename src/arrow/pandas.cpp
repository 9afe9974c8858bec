#include "arrow/pandas.hpp"

#include "base/error.hpp"
#include "base/json.hpp"
#include "base/limits.hpp"

#include <algorithm>
#include <charconv>

namespace chn::arrow {
namespace {

Json parse_pandas_json(std::string_view text) {
    return parse_json(text, {"pandas' metadata", CHN_ERR_FORMAT, Limits{}.max_type_depth, SIZE_MAX});
}

int64_t json_integer(const Json &object, std::string_view key) {
    const std::string_view text = object.text_of(key);
    int64_t value = 0;
    if (std::from_chars(text.begin(), text.end(), value).ec != std::errc{})
        fail(CHN_ERR_FORMAT, "pandas' metadata has a range with no ", key);
    return value;
}

} // namespace

std::optional<RangeIndex> named_range_index(std::string_view metadata) {
    // The usual frame is spared the parsing.
    if (metadata.find(R"("range")") == metadata.npos ||
        metadata.find(R"("kind": "range", "name": null)") != metadata.npos)
        return std::nullopt;
    const Json frame = parse_pandas_json(metadata);
    const Json *indexes = frame.find("index_columns");
    if (indexes == nullptr) return std::nullopt;
    for (const Json &index : indexes->items) {
        const Json *name = index.find("name");
        if (index.text_of("kind") != "range" || name == nullptr || name->kind != Json::Kind::string) continue;
        RangeIndex range{name->text, json_integer(index, "start"), json_integer(index, "step")};
        if (range.step == 0) fail(CHN_ERR_FORMAT, "pandas' metadata has a range with no step");
        const __int128_t last = __int128_t{json_integer(index, "stop")} - (range.step > 0 ? 1 : -1);
        range.rows =
            static_cast<uint64_t>(std::max<__int128_t>((last - range.start + range.step) / range.step, 0));
        return range;
    }
    return std::nullopt;
}

bool is_unnamed_index(std::string_view field_name) {
    return field_name.starts_with("__index_level_") && field_name.ends_with("__");
}

std::optional<chn_unit> period_unit(std::string_view metadata) {
    constexpr std::pair<std::string_view, chn_unit> frequencies[] = {
        {"Y-DEC", CHN_UNIT_YEAR},     {"A-DEC", CHN_UNIT_YEAR},    {"Q-DEC", CHN_UNIT_QUARTER},
        {"M", CHN_UNIT_MONTH},        {"D", CHN_UNIT_DAY},         {"h", CHN_UNIT_HOUR},
        {"min", CHN_UNIT_MINUTE},     {"s", CHN_UNIT_SECOND},      {"ms", CHN_UNIT_MILLISECOND},
        {"us", CHN_UNIT_MICROSECOND}, {"ns", CHN_UNIT_NANOSECOND},
    };
    const Json period = parse_pandas_json(metadata);
    for (const auto &[name, unit] : frequencies) {
        if (period.text_of("freq") == name) return unit;
    }
    return std::nullopt;
}

} // namespace chn::arrow
