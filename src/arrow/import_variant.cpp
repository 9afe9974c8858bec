// Variant and Dynamic: from a union, from a struct with a field for each type, or from values of one type.

#include "arrow/import_column.hpp"
#include "arrow/metadata.hpp"
#include "types/parse.hpp"

namespace chn::arrow {
namespace {

// Values of one Arrow type, and the rows that they belong to.
struct Alternative {
    Slice values;
    std::vector<uint64_t> rows;
};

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

bool can_convert(const Importing &importing, const Slice &values, const TypePtr &type) {
    try {
        import_column(importing, values.subset({}, importing.memory), type);
        return true;
    } catch (const Error &error) {
        if (error.status != CHN_ERR_TYPE) throw;
        return false;
    }
}

// The member of the source's own type, or else the only one that it can be converted to.
uint32_t member_for(const Importing &importing, const Slice &values, const Column &variant) {
    const TypePtr natural = natural_type(values.source());
    std::vector<uint32_t> possible;
    for (uint32_t member = 0; member < variant.children.size(); member++) {
        const TypePtr &type = variant.children[member].type;
        if (interchangeable(*without_low_cardinality(type), *natural)) return member;
        if (can_convert(importing, values, type)) possible.push_back(member);
    }
    if (possible.empty()) fail_conversion(values.source(), *variant.type);
    if (possible.size() > 1) {
        fail(CHN_ERR_TYPE, "Arrow's ", values.source().description, " suits several types of ",
             in_quotes(variant.type->name()),
             ": cast it to one, or give a union whose fields are named after the types");
    }
    return possible[0];
}

// A column that was exported from here keeps its type within a Dynamic.
TypePtr dynamic_member_type(const Source &source) {
    if (source.type_name.empty()) return natural_type(source);
    TypePtr type = without_low_cardinality(parse_type(source.type_name, Limits{}));
    if (type->layout == CHN_LAYOUT_NULLABLE) return type->stored().children[0];
    return type->layout == CHN_LAYOUT_VARIANT ? natural_type(source) : type;
}

void add_alternative(const Importing &importing, const Alternative &given, std::optional<uint32_t> named,
                     Column &column) {
    if (given.rows.empty()) return;
    const Source &source = given.values.source();
    if (source.is_union()) fail_conversion(source, *column.type);
    uint32_t member = 0;
    if (column.stored_type().kind == CHN_KIND_DYNAMIC) {
        member = column.dynamic_child(dynamic_member_type(source));
    } else {
        member = named ? *named : member_for(importing, given.values, column);
    }
    Column &child = column.children[member];
    if (child.rows != 0)
        fail(CHN_ERR_TYPE, "two Arrow fields both stand for the type ", in_quotes(child.type->name()));
    child = in_child([&](size_t i) { return given.rows[i]; },
                     [&] { return import_column(importing, given.values, child.type); });

    auto *discriminators = column.values.as<uint32_t>();
    for (const uint64_t row : given.rows) {
        if (discriminators[row] != null_discriminator)
            fail_row(row, "more than one field of the struct has a value");
        discriminators[row] = member;
    }
}

} // namespace

void import_variant(const Importing &importing, const Slice &slice, Column &column) {
    const Source &source = slice.source();
    const bool is_dynamic = column.stored_type().kind == CHN_KIND_DYNAMIC;
    if (is_dynamic && source.is_encoded && source.holds_bytes()) return import_encoded(slice, column);

    Budget unlimited;
    append_defaults(column, slice.rows(), unlimited);
    std::vector<Alternative> alternatives;
    if (source.is_union()) {
        alternatives = alternatives_of_union(importing, slice);
    } else if (has_field_for_each_type(source, column)) {
        for (size_t i = 0; i < source.children.size(); i++) {
            alternatives.push_back(without_nulls(importing, slice.field(i), nullptr));
        }
    } else {
        add_alternative(importing, without_nulls(importing, slice, nullptr), std::nullopt, column);
    }
    for (size_t i = 0; i < alternatives.size(); i++) {
        add_alternative(importing, alternatives[i], member_named(column, source.children[i].name), column);
    }
    column.assign_positions();
}

} // namespace chn::arrow
