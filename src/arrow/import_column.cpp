// Nulls, dictionaries and nesting.

#include "arrow/import_column.hpp"

#include "arrow/cells.hpp"
#include "arrow/metadata.hpp"
#include "builder/buffers.hpp"
#include "builder/dictionary.hpp"
#include "types/catalog.hpp"

#include <map>
#include <numeric>

namespace chn::arrow {
namespace {

void import_nullable(const Importing &importing, const Slice &slice, Column &column) {
    const size_t rows = column.rows = slice.rows();
    if (const uint8_t *states = slice.states()) {
        std::transform(states, states + rows, column.values.extend(rows),
                       [](uint8_t state) { return state != row_present; });
    } else {
        column.values.extend_zeroed(rows);
    }
    column.children[0] = import_column(importing, slice.with_nulls_hidden(), column.children[0].type);
}

// Converts each key once, and only those that are used: a slice keeps the dictionary of its whole array.
void import_keys_and_indexes(const Importing &importing, const Slice &slice, Column &column) {
    constexpr uint32_t unused = UINT32_MAX;
    const auto key_count = static_cast<size_t>(slice.array().dictionary->length);
    // Null and hidden rows share a key each, after the dictionary's own.
    std::vector<uint32_t> numbers(key_count + 2, unused);
    std::vector<size_t> first_uses;
    Buffer picks(importing.memory);
    Buffer states(importing.memory);

    const size_t width = column.width = index_width_for(numbers.size() - 1);
    uint8_t *indexes = column.values.extend(slice.rows() * width);
    for_each_row(slice.rows(), [&](size_t row) {
        const RowState state = slice.is_present(row) ? row_present : slice.absence(row);
        const size_t key = state == row_present ? slice.key_at(row) : key_count + state - 1;
        if (numbers[key] == unused) [[unlikely]] {
            numbers[key] = static_cast<uint32_t>(first_uses.size());
            first_uses.push_back(row);
            picks.push<uint64_t>(key);
            states.push(state);
        }
        store(indexes + row * width, numbers[key]); // what lies past `width` is overwritten, or is padding
    });
    column.rows = slice.rows();

    const Slice keys(slice.source().children[0], slice.array().dictionary, std::move(picks),
                     std::move(states));
    column.children[0] = in_child([&](size_t key) { return first_uses[key]; },
                                  [&] { return import_column(importing, keys, column.children[0].type); });
}

void import_low_cardinality(const Importing &importing, const Slice &slice, Column &column) {
    // A table of all keys must not cost much more than the rows do.
    const size_t most_keys = std::min<size_t>(16 * slice.rows(), INT32_MAX);
    if (slice.source().kind == SourceKind::dictionary &&
        static_cast<size_t>(slice.array().dictionary->length) <= most_keys) {
        return import_keys_and_indexes(importing, slice.with_nulls(importing.memory), column);
    }
    encode_dictionary(column, import_column(importing, slice, column.children[0].type));
}

struct ElementRange {
    size_t start = 0;
    size_t size = 0;
};

ElementRange elements_at(const Slice &slice, size_t row) {
    const size_t index = slice.place(row);
    const ArrowArray *child = slice.array().children[0];
    __int128_t start = __int128_t{slice.source().width} * index;
    __int128_t size = slice.source().width;
    if (slice.source().kind != SourceKind::fixed_list) {
        start = slice.integer_at(1, index);
        size = slice.source().kind == SourceKind::list ? slice.integer_at(1, index + 1) - start
                                                       : slice.integer_at(2, index);
    }
    if (start < 0 || size < 0 || child == nullptr || start + size > child->length) {
        slice.fail_array("has a list that lies outside its elements");
    }
    return {static_cast<size_t>(start), static_cast<size_t>(size)};
}

void push_picks(Buffer &picks, ElementRange range) {
    auto *to = reinterpret_cast<uint64_t *>(picks.extend(range.size * sizeof(uint64_t)));
    std::iota(to, to + range.size, range.start);
}

bool import_tuple(const Importing &importing, const Slice &slice, Column &column, bool by_position) {
    const Source &source = slice.source();
    const Type &type = column.stored_type();
    if (source.kind != SourceKind::structure || source.children.size() != type.children.size() ||
        source.is_exported(Family::variant))
        return false;
    by_position = by_position || type.child_names.empty() || source.has_numbered_fields;
    const std::vector<std::optional<size_t>> named = match_fields(type.child_names, source);
    for (size_t i = 0; i < type.children.size(); i++) {
        if (!by_position && !named[i]) return false;
        column.children[i] =
            import_column(importing, slice.field(by_position ? i : *named[i]), type.children[i]);
    }
    column.rows = slice.rows();
    return true;
}

bool import_array(const Importing &importing, const Slice &slice, Column &column) {
    if (!slice.source().holds_lists()) return false;
    const Slice elements = list_elements(importing, slice, column);
    Column &child = column.children[0];
    return in_elements(column.offsets.as<uint64_t>(), column.rows, [&] {
        if (!column.stored_type().is(Family::map) && !slice.source().is_map) {
            child = import_column(importing, elements, child.type);
            return true;
        }
        // Producers name a map's keys and values in several ways.
        const Slice entries = elements.resolved(importing.memory);
        return child.layout == CHN_LAYOUT_TUPLE && !entries.first_null() &&
               import_tuple(importing, entries, child, true);
    });
}

bool import_qbit(const Importing &importing, const Slice &slice, Column &column) {
    const Type &type = column.stored_type();
    if (!slice.source().holds_lists()) return false;
    Column lists(simple_type(CHN_KIND_STRING), importing.memory); // for its offsets alone
    const Slice elements = list_elements(importing, slice, lists);
    RowList places(importing.memory);
    for (size_t row = 0; row < slice.rows(); row++) {
        if (!slice.is_present(row)) continue;
        if (lists.end(row) - lists.start(row) != type.dimension) return false;
        places.push(row);
    }
    column.values = in_elements(lists.offsets.as<uint64_t>(), lists.rows,
                                [&] { return import_column(importing, elements, type.children[0]).values; });
    column.rows = places.size();
    Budget unlimited;
    if (column.rows != slice.rows())
        column = spread_rows(std::move(column), places.span(), slice.rows(), unlimited);
    return true;
}

bool has_nulls_to_refuse(const Slice &resolved, const Type &type) {
    return !can_be_null(type) && !takes_nulls_as_nans(resolved.source(), type) && resolved.first_null();
}

bool import_buffers(const Importing &importing, const Slice &slice, Column &column) {
    if (slice.source().kind == SourceKind::null) {
        Budget unlimited;
        append_defaults(column, slice.rows(), unlimited);
        return true;
    }
    switch (column.layout) {
    case CHN_LAYOUT_NULLABLE:
        if (slice.source().is_union()) return false; // its nulls are in its members
        import_nullable(importing, slice, column);
        return true;
    case CHN_LAYOUT_STRING: return import_strings(importing, slice, column);
    case CHN_LAYOUT_ARRAY: return import_array(importing, slice, column);
    case CHN_LAYOUT_TUPLE: return import_tuple(importing, slice, column, false);
    case CHN_LAYOUT_VARIANT: return import_variant(importing, slice, column);
    case CHN_LAYOUT_OBJECT: return import_json(slice, column);
    default:
        return (column.stored_type().is(Family::list) ? import_qbit : import_fixed)(importing, slice, column);
    }
}

// Returns whether they ascend.
template <class Offset>
bool rebase_offsets(const uint8_t *from, size_t count, uint64_t *to) {
    const auto first = static_cast<uint64_t>(load<Offset>(from));
    unsigned falls = 0;
    for (size_t i = 0; i < count; i++) {
        const auto end = load<Offset>(from + (i + 1) * sizeof(Offset));
        falls |= static_cast<unsigned>(end < load<Offset>(from + i * sizeof(Offset)));
        to[i] = static_cast<uint64_t>(end) - first;
    }
    return falls == 0;
}

} // namespace

Slice list_elements(const Importing &importing, const Slice &slice, Column &column) {
    const Source &element = slice.source().children[0];
    const ArrowArray *elements = slice.array().children[0];
    const Slice checked(element, elements, 0, 0);
    column.rows = slice.rows();
    const bool all_present = slice.states() == nullptr || largest_index(slice.states(), 1, slice.rows()) == 0;
    if (slice.is_contiguous() && all_present && slice.source().kind == SourceKind::list) {
        const size_t first = import_offsets(importing, slice, column);
        return {element, elements, first, column.start(column.rows)};
    }

    // The elements are listed one by one only from the first gap between two lists.
    ElementRange together;
    Buffer picks(importing.memory);
    for_each_row(slice.rows(), [&](size_t row) {
        const ElementRange range = slice.is_present(row) ? elements_at(slice, row) : ElementRange{};
        column.offsets.push<uint64_t>(column.start(row) + range.size);
        if (range.size == 0) return;
        if (range.start != together.start + together.size) {
            push_picks(picks, together);
            together = {range.start, 0};
        }
        together.size += range.size;
    });
    if (picks.empty()) return {element, elements, together.start, together.size};
    push_picks(picks, together);
    return {element, elements, std::move(picks), {}};
}

size_t import_offsets(const Importing &importing, const Slice &slice, Column &column) {
    const size_t rows = slice.rows();
    if (rows == 0) return 0;
    const size_t width = slice.source().width;
    const uint8_t *from = slice.buffer(1) + slice.place(0) * width;
    const int64_t first = slice.integer_at(1, slice.place(0));
    const int64_t end = slice.integer_at(1, slice.place(0) + rows);
    const int64_t last =
        slice.integer_at(1, static_cast<size_t>(slice.array().offset + slice.array().length));

    bool ascending = false;
    if (first == 0 && width == sizeof(uint64_t)) {
        column.offsets = adopt_buffer({from, importing.batch}, (rows + 1) * width, width, importing.memory);
        ascending = is_ascending(column.offsets.as<uint64_t>(), rows + 1);
    } else {
        auto *to = reinterpret_cast<uint64_t *>(column.offsets.extend(rows * sizeof(uint64_t)));
        ascending =
            width == 4 ? rebase_offsets<int32_t>(from, rows, to) : rebase_offsets<int64_t>(from, rows, to);
    }
    if (!ascending || first < 0 || end < first || end > last)
        slice.fail_array("has offsets that do not ascend");
    return static_cast<size_t>(first);
}

std::vector<std::optional<size_t>> match_fields(const std::vector<std::string> &names,
                                                const Source &structure) {
    std::multimap<std::string_view, size_t> free_fields;
    for (size_t i = 0; i < structure.children.size(); i++) free_fields.emplace(structure.children[i].name, i);
    std::vector<std::optional<size_t>> matches(names.size());
    for (size_t i = 0; i < names.size(); i++) {
        const std::string name = arrow_name(names[i]);
        const auto found = free_fields.lower_bound(name);
        if (found == free_fields.end() || found->first != name) continue;
        matches[i] = found->second;
        free_fields.erase(found);
    }
    return matches;
}

Column import_column(const Importing &importing, const Slice &given, const TypePtr &type) {
    Column column(type, importing.memory);
    if (column.layout == CHN_LAYOUT_DICTIONARY) {
        import_low_cardinality(importing, given, column);
        return column;
    }
    const Slice slice = given.resolved(importing.memory);
    if (!has_nulls_to_refuse(slice, *type) && import_buffers(importing, slice, column)) return column;
    return convert_cells(importing, slice, type);
}

Column import_whole_column(const Importing &importing, const Slice &given, const TypePtr &type) {
    const BuildRules &rules = importing.rules;
    if (!rules.context || !rules.context->null_as_default) return import_column(importing, given, type);
    const Slice slice = given.resolved(importing.memory);
    if (has_nulls_to_refuse(slice, *type)) return convert_cells(importing, slice, type);
    return import_column({importing.memory, importing.batch, rules.for_parts()}, given, type);
}

} // namespace chn::arrow
