// Variant and Dynamic: from a union, from a struct with a field for each type, or from values of one type.

#include "arrow/import_column.hpp"
#include "arrow/metadata.hpp"
#include "types/catalog.hpp"
#include "types/make.hpp"

namespace chn::arrow {
namespace {

// Drops the rows that are null. `rows` has one for each of `values`, or is null if they are the same.
Alternative without_nulls(const Importing &importing, const Slice &values, const uint64_t *rows) {
    const Slice resolved = values.resolved(importing.memory);
    std::vector<uint64_t> present;
    for (size_t i = 0; i < resolved.rows(); i++) {
        if (resolved.is_present(i)) present.push_back(i);
    }
    Slice kept = resolved.subset(present, importing.memory);
    for (uint64_t &row : present) row = rows != nullptr ? rows[row] : row;
    return {std::move(kept), std::move(present)};
}

std::vector<Alternative> alternatives_of_union(const Importing &importing, const Slice &slice) {
    const Source &source = slice.source();
    std::vector<std::vector<uint64_t>> rows(source.children.size());
    std::vector<Buffer> picks(source.children.size());
    for_each_row(slice.rows(), [&](size_t row) {
        if (!slice.is_present(row)) return;
        const size_t place = slice.place(row);
        const uint8_t member = source.members[slice.buffer(0)[place]];
        if (member == Source::no_member) slice.fail_array("has a type id that its schema does not");
        rows[member].push_back(row);
        const bool dense = source.kind == SourceKind::dense_union;
        picks[member].push<uint64_t>(dense ? load<uint32_t>(slice.buffer(1) + place * sizeof(uint32_t))
                                           : place);
    });
    std::vector<Alternative> alternatives;
    for (size_t i = 0; i < rows.size(); i++) {
        const Slice values(source.children[i], slice.array().children[i], std::move(picks[i]), {});
        alternatives.push_back(without_nulls(importing, values, rows[i].data()));
    }
    return alternatives;
}

std::optional<uint32_t> member_named(const Column &variant, std::string_view name) {
    for (uint32_t member = 0; member < variant.children.size(); member++) {
        if (arrow_name(variant.children[member].type->name()) == name) return member;
    }
    return std::nullopt;
}

bool has_field_for_each_type(const Source &source, const Column &variant) {
    return source.kind == SourceKind::structure && !source.children.empty() &&
           std::all_of(source.children.begin(), source.children.end(), [&variant](const Source &field) {
               return member_named(variant, field.name).has_value();
           });
}

// The rules for rows try the members of a number's or a time's own family first.
std::optional<uint32_t> only_member_like(const Type &own, const Column &variant) {
    if (!own.is(Family::integer, Family::real, Family::decimal, Family::date, Family::datetime))
        return std::nullopt;
    const auto is_alike = [&own](const Column &member) { return member.type->unwrapped().is(own.family); };
    if (std::ranges::count_if(variant.children, is_alike) != 1) return std::nullopt;
    return static_cast<uint32_t>(std::ranges::find_if(variant.children, is_alike) - variant.children.begin());
}

// The member that takes the values as they are: the one that their field is named after, or of their type.
std::optional<uint32_t> member_for(const Source &source, std::string_view field_name, Column &variant) {
    if (source.is_union() || source.is_exported(Family::variant) || source.is_encoded) return std::nullopt;
    if (const std::optional<uint32_t> named = member_named(variant, field_name);
        named && variant.stored_type().kind != CHN_KIND_DYNAMIC)
        return named;
    const TypePtr own = source.exported ? source.exported : natural_type(source);
    if (contains_family(*own, Family::json)) return std::nullopt; // it cannot be text within a Dynamic
    if (variant.stored_type().kind == CHN_KIND_DYNAMIC) {
        const bool is_dictionary = source.exported && field_name.starts_with("LowCardinality(");
        return variant.dynamic_child(is_dictionary ? make_wrapper(CHN_KIND_LOW_CARDINALITY, own) : own);
    }
    for (uint32_t member = 0; member < variant.children.size(); member++) {
        if (without_low_cardinality(variant.children[member].type)->name() == own->name()) return member;
    }
    return only_member_like(*own, variant);
}

bool add_alternative(const Importing &importing, const Alternative &given, std::string_view field_name,
                     Column &column) {
    if (given.rows.empty()) return true;
    const std::optional<uint32_t> member = member_for(given.values.source(), field_name, column);
    if (!member || column.children[*member].rows != 0) return false;
    Column &child = column.children[*member];
    try {
        child = in_child([&](size_t i) { return given.rows[i]; },
                         [&] { return import_column(importing, given.values, child.type); });
    } catch (const RowError &error) {
        // Unless the type was named, another may take the value.
        if (error.status != CHN_ERR_VALUE || member_named(column, field_name)) throw;
        return false;
    }
    for (const uint64_t row : given.rows) column.values.as<uint32_t>()[row] = *member;
    return true;
}

} // namespace

std::vector<Alternative> alternatives_of(const Importing &importing, const Slice &slice) {
    if (slice.source().is_union()) return alternatives_of_union(importing, slice);
    std::vector<Alternative> alternatives;
    std::vector<bool> has_value(slice.rows());
    for (size_t i = 0; i < slice.source().children.size(); i++) {
        for (const uint64_t row :
             alternatives.emplace_back(without_nulls(importing, slice.field(i), nullptr)).rows) {
            if (has_value[row]) fail_row(row, "more than one field of the struct has a value");
            has_value[row] = true;
        }
    }
    return alternatives;
}

bool import_variant(const Importing &importing, const Slice &slice, Column &column) {
    const Source &source = slice.source();
    if (is_encoded(slice)) {
        if (column.stored_type().kind != CHN_KIND_DYNAMIC || source.is_exported(Family::json)) return false;
        import_encoded(slice, column);
        return true;
    }
    Budget unlimited;
    append_defaults(column, slice.rows(), unlimited);
    if (source.is_union() || has_field_for_each_type(source, column) ||
        (source.is_exported(Family::variant) && source.kind == SourceKind::structure)) {
        const std::vector<Alternative> alternatives = alternatives_of(importing, slice);
        for (size_t i = 0; i < alternatives.size(); i++) {
            if (!add_alternative(importing, alternatives[i], source.children[i].name, column)) return false;
        }
    } else if (!add_alternative(importing, without_nulls(importing, slice, nullptr), {}, column)) {
        return false;
    }
    column.assign_positions();
    return true;
}

} // namespace chn::arrow
