#include "builder/check.hpp"

#include "base/error.hpp"
#include "builder/documents.hpp"
#include "values/convert.hpp"

#include <algorithm>
#include <utility>

namespace chn {
namespace {

// One byte a row, nonzero for a row under a NULL; or null if there is none.
using Hidden = const uint8_t *;

template <class Check>
std::optional<BadValue> check_each_row(const Column &column, Hidden hidden, Check &&check) {
    size_t row = 0;
    try {
        for (; row < column.rows; row++) {
            if (hidden == nullptr || hidden[row] == 0) check(row);
        }
    } catch (const Error &error) {
        return BadValue{row, error.message};
    }
    return std::nullopt;
}

template <class Signed>
bool all_within(const Column &column, Signed lowest, Signed highest) {
    const auto *values = column.values.as<Signed>();
    unsigned outside = 0;
    for (size_t row = 0; row < column.rows; row++) {
        const auto value = load<Signed>(values + row);
        outside |= static_cast<unsigned>(value < lowest) | static_cast<unsigned>(value > highest);
    }
    return outside == 0;
}

template <class Signed>
bool all_decimals_fit(const Column &column) {
    Signed largest = 0;
    for (uint32_t i = 0; i < column.stored_type().precision; i++) largest = largest * 10 + 9;
    return all_within<Signed>(column, -largest, largest);
}

template <class Signed>
bool all_are_labelled(const Column &column) {
    const std::vector<EnumEntry> &entries = column.stored_type().enum_entries;
    if (entries.empty()) return false;
    const int32_t lowest = entries.front().value;
    const int32_t highest = entries.back().value;
    if (!all_within(column, static_cast<Signed>(lowest), static_cast<Signed>(highest))) return false;
    std::vector<uint8_t> labelled(static_cast<size_t>(highest - lowest) + 1);
    if (labelled.size() == entries.size()) return true;
    for (const EnumEntry &entry : entries) labelled[static_cast<size_t>(entry.value - lowest)] = 1;
    const auto *values = column.values.as<Signed>();
    return std::all_of(values, values + column.rows,
                       [&](Signed value) { return labelled[static_cast<size_t>(value - lowest)]; });
}

// The quick answer, which leaves finding the row to a slower pass.
bool surely_valid(const Column &column) {
    const IntegerRange range = plain_integers(column.stored_type());
    switch (column.stored_type().kind) {
    case CHN_KIND_BOOL: return all_within<uint8_t>(column, 0, 1);
    case CHN_KIND_DATE32:
    case CHN_KIND_TIME:
        return all_within(column, static_cast<int32_t>(range.lowest), static_cast<int32_t>(range.highest));
    case CHN_KIND_DATETIME64:
    case CHN_KIND_TIME64: return all_within(column, range.lowest, range.highest);
    case CHN_KIND_ENUM8: return all_are_labelled<int8_t>(column);
    case CHN_KIND_ENUM16: return all_are_labelled<int16_t>(column);
    case CHN_KIND_DECIMAL:
        if (column.width == 4) return all_decimals_fit<int32_t>(column);
        if (column.width == 8) return all_decimals_fit<int64_t>(column);
        return column.width == 16 && all_decimals_fit<__int128_t>(column);
    default: return true;
    }
}

std::optional<BadValue> prepare_documents(Column &column, Hidden hidden, const BuildRules &rules) {
    Column prepared(column.type, column.memory());
    prepared.hold_json_text();
    bool has_changed = false;
    std::string scratch;
    std::optional<BadValue> bad = check_each_row(column, nullptr, [&](size_t row) {
        const std::string_view given = column.string_at(row);
        const std::string_view text = hidden != nullptr && hidden[row] != 0
                                          ? "{}"
                                          : prepare_document(column.stored_type(), given, rules, scratch);
        // Documents are copied only from the first that changes, so that the usual buffers stay borrowed.
        if (text.data() != given.data() && !std::exchange(has_changed, true)) {
            for (size_t earlier = 0; earlier < row; earlier++)
                prepared.push_string(column.string_at(earlier));
        }
        if (has_changed) prepared.push_string(text);
    });
    prepared.default_rows = column.default_rows;
    if (has_changed && !bad) column = std::move(prepared);
    return bad;
}

void check_shared_paths(const Column &object, size_t row) {
    const Column &shared = object.shared_paths();
    const Column &paths = shared.children[0].children[0];
    for (size_t entry = shared.start(row); entry < shared.end(row); entry++) {
        const std::string_view path = paths.string_at(entry);
        if (entry > shared.start(row) && path <= paths.string_at(entry - 1)) {
            fail(CHN_ERR_VALUE, "the shared path ", in_quotes(path), " is repeated or out of order");
        }
        if (object.find_path(path))
            fail(CHN_ERR_VALUE, "the shared path ", in_quotes(path), " has a slot of its own");
        if (shared.children[0].children[1].discriminator_at(entry) == null_discriminator) {
            fail(CHN_ERR_VALUE, "the shared path ", in_quotes(path), " is NULL: leave it out");
        }
    }
}

std::optional<BadValue> check_column(Column &column, Hidden hidden, const BuildRules &rules) {
    const Type &type = column.stored_type();
    if (column.layout == CHN_LAYOUT_FIXED && !surely_valid(column)) {
        return check_each_row(column, hidden,
                              [&](size_t row) { check_raw_value(type, column.value_at(row).data()); });
    }
    if (type.kind == CHN_KIND_AGGREGATE_FUNCTION) {
        return check_each_row(column, nullptr, [&](size_t row) {
            rules.check_state(type, as_bytes(column.string_at(row)), Limits{});
        });
    }
    if (type.kind == CHN_KIND_JSON && column.layout == CHN_LAYOUT_STRING) {
        return prepare_documents(column, hidden, rules);
    }
    if (column.layout == CHN_LAYOUT_OBJECT) {
        auto bad = check_each_row(column, nullptr, [&](size_t row) { check_shared_paths(column, row); });
        if (bad) return bad;
    }

    if (column.layout == CHN_LAYOUT_NULLABLE) {
        hidden = column.values.data();
    } else if (column.layout != CHN_LAYOUT_TUPLE && column.layout != CHN_LAYOUT_OBJECT) {
        hidden = nullptr;
    }
    for (size_t i = 0; i < column.children.size(); i++) {
        std::optional<BadValue> bad = check_column(column.children[i], hidden, rules);
        if (!bad) continue;
        bad->row = parent_row(column, i, bad->row).value_or(0);
        return bad;
    }
    return std::nullopt;
}

} // namespace

std::optional<BadValue> find_bad_value(Column &column, const BuildRules &rules) {
    return check_column(column, nullptr, rules);
}

std::optional<size_t> parent_row(const Column &column, size_t child, size_t child_row) {
    if (column.layout == CHN_LAYOUT_ARRAY) {
        const uint64_t *ends = column.offsets.as<uint64_t>() + 1;
        return static_cast<size_t>(std::upper_bound(ends, ends + column.rows, child_row) - ends);
    }
    if (column.layout != CHN_LAYOUT_VARIANT && column.layout != CHN_LAYOUT_DICTIONARY) return child_row;
    for (size_t row = 0; row < column.rows; row++) {
        const bool holds = column.layout == CHN_LAYOUT_DICTIONARY ? column.index_at(row) == child_row
                                                                  : column.discriminator_at(row) == child &&
                                                                        column.position_at(row) == child_row;
        if (holds) return row;
    }
    return std::nullopt;
}

bool is_skipped_path(const Type &type, std::string_view path) {
    return std::any_of(type.skipped_paths.begin(), type.skipped_paths.end(),
                       [path](const std::string &skipped) {
                           return path.starts_with(skipped) &&
                                  (path.size() == skipped.size() || path[skipped.size()] == '.');
                       });
}

} // namespace chn
