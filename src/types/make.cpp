#include "types/make.hpp"

#include "base/error.hpp"
#include "types/catalog.hpp"
#include "types/literals.hpp"
#include "types/name.hpp"

#include <algorithm>

namespace chn {
namespace {

constexpr uint64_t max_time_scale = 9;
constexpr uint64_t max_fixed_string_size = 0xFFFFFF;
constexpr uint64_t max_variants = 255;

void check_range(std::string_view what, uint64_t value, uint64_t lowest, uint64_t highest) {
    if (value < lowest || value > highest) {
        fail(CHN_ERR_TYPE, what, " must be from ", lowest, " to ", highest, ", not ", value);
    }
}

void check_distinct(std::string_view what, std::vector<std::string_view> names) {
    std::sort(names.begin(), names.end());
    const auto repeat = std::adjacent_find(names.begin(), names.end());
    if (repeat != names.end()) fail(CHN_ERR_TYPE, "the ", what, " ", in_quotes(*repeat), " is repeated");
}

[[noreturn]] void fail_nesting(const Type &child, std::string_view place) {
    fail(CHN_ERR_TYPE, in_quotes(child.name()), " cannot be ", place);
}

bool holds_nulls(const Type &type) {
    if (type.layout == CHN_LAYOUT_DICTIONARY) return holds_nulls(*type.stored().children[0]);
    return type.layout == CHN_LAYOUT_NULLABLE;
}

bool fits_nullable(const Type &type) {
    return type.layout == CHN_LAYOUT_FIXED || type.layout == CHN_LAYOUT_TUPLE ||
           type.layout == CHN_LAYOUT_OBJECT || type.stored().kind == CHN_KIND_STRING;
}

bool fits_dictionary(const Type &type) {
    const Type &stored = type.stored();
    switch (stored.kind) {
    case CHN_KIND_NULLABLE: return fits_dictionary(*stored.children[0]);
    case CHN_KIND_INTERVAL:
    case CHN_KIND_FIXED_STRING: return true;
    case CHN_KIND_NOTHING: return false;
    default: return kind_info(stored.kind).tag_alone;
    }
}

std::vector<TypePtr> geo_children(chn_kind kind) {
    // Not simple_type(), whose table is made of these.
    switch (kind) {
    case CHN_KIND_POINT: return {2, make_node(CHN_KIND_FLOAT64)};
    case CHN_KIND_MULTI_LINE_STRING: return {make_node(CHN_KIND_LINE_STRING)};
    case CHN_KIND_POLYGON: return {make_node(CHN_KIND_RING)};
    case CHN_KIND_MULTI_POLYGON: return {make_node(CHN_KIND_POLYGON)};
    case CHN_KIND_GEOMETRY:
        return {make_node(CHN_KIND_LINE_STRING),   make_node(CHN_KIND_MULTI_LINE_STRING),
                make_node(CHN_KIND_MULTI_POLYGON), make_node(CHN_KIND_POINT),
                make_node(CHN_KIND_POLYGON),       make_node(CHN_KIND_RING),
                make_node(CHN_KIND_MULTI_POINT)};
    default: return {make_node(CHN_KIND_POINT)};
    }
}

} // namespace

NewType make_node(chn_kind kind) {
    auto type = std::make_shared<Type>();
    type->kind = kind;
    type->family = kind_info(kind).family;
    type->layout = kind_info(kind).layout;
    type->width = kind_info(kind).width;
    if (is_geo(kind)) type->children = geo_children(kind);
    if (kind == CHN_KIND_DYNAMIC || kind == CHN_KIND_JSON)
        type->max_dynamic_types = default_max_dynamic_types;
    if (kind == CHN_KIND_JSON) type->max_dynamic_paths = default_max_dynamic_paths;
    return type;
}

NewType make_decimal(uint64_t precision, uint64_t scale) {
    check_range("a Decimal's precision", precision, 1, max_decimal_precision);
    check_range("this Decimal's scale", scale, 0, precision);
    NewType type = make_node(CHN_KIND_DECIMAL);
    type->precision = static_cast<uint32_t>(precision);
    type->scale = static_cast<uint32_t>(scale);
    type->width = 4;
    for (const uint64_t most_digits : {9, 18, 38}) {
        if (precision > most_digits) type->width *= 2;
    }
    return type;
}

NewType make_time(chn_kind kind, uint64_t scale, std::string time_zone) {
    check_range("the scale of a time", scale, 0, max_time_scale);
    if (!time_zone.empty() && (kind == CHN_KIND_TIME || kind == CHN_KIND_TIME64)) {
        fail(CHN_ERR_TYPE, kind_info(kind).name, " takes no time zone");
    }
    if (time_zone.find('\0') != std::string::npos) fail(CHN_ERR_TYPE, "a time zone cannot hold a NUL");
    NewType type = make_node(kind);
    type->scale = static_cast<uint32_t>(scale);
    type->time_zone = std::move(time_zone);
    return type;
}

NewType make_interval(uint64_t unit) {
    check_range("an Interval's unit", unit, 0, interval_units.size() - 1);
    NewType type = make_node(CHN_KIND_INTERVAL);
    type->interval_unit = static_cast<uint32_t>(unit);
    return type;
}

NewType make_fixed_string(uint64_t size) {
    check_range("a FixedString's size", size, 1, max_fixed_string_size);
    NewType type = make_node(CHN_KIND_FIXED_STRING);
    type->width = size;
    return type;
}

NewType make_enum(chn_kind kind, std::vector<EnumEntry> entries) {
    if (entries.empty()) fail(CHN_ERR_TYPE, "an Enum needs at least one label");
    std::sort(entries.begin(), entries.end(),
              [](const EnumEntry &left, const EnumEntry &right) { return left.value < right.value; });
    const int32_t highest = kind == CHN_KIND_ENUM8 ? INT8_MAX : INT16_MAX;
    std::vector<std::string_view> labels;
    for (size_t i = 0; i < entries.size(); i++) {
        const int32_t value = entries[i].value;
        if (value > highest || value < -highest - 1) {
            fail(CHN_ERR_TYPE, "the value ", value, " does not fit ", kind_info(kind).name);
        }
        if (i > 0 && value == entries[i - 1].value)
            fail(CHN_ERR_TYPE, "the Enum value ", value, " is repeated");
        labels.emplace_back(entries[i].label);
    }
    check_distinct("Enum label", std::move(labels));
    NewType type = make_node(kind);
    type->enum_entries = std::move(entries);
    return type;
}

NewType make_qbit(TypePtr element, uint64_t dimension, uint64_t stride) {
    const chn_kind kind = element->kind;
    if (kind != CHN_KIND_INT8 && kind != CHN_KIND_BFLOAT16 && kind != CHN_KIND_FLOAT32 &&
        kind != CHN_KIND_FLOAT64) {
        fail_nesting(*element, "the element of a QBit");
    }
    // Each bit plane is a FixedString.
    check_range("a QBit's dimension", dimension, 1, max_fixed_string_size * 8);
    if (stride != dimension && (stride == 0 || stride % 8 != 0 || dimension % stride != 0)) {
        fail(CHN_ERR_TYPE, "a QBit's stride must be a multiple of 8 that divides its dimension, not ",
             stride);
    }
    NewType type = make_node(CHN_KIND_QBIT);
    type->width = element->width * dimension;
    type->dimension = dimension;
    type->stride = stride;
    type->children.push_back(std::move(element));
    return type;
}

NewType make_wrapper(chn_kind kind, TypePtr child) {
    if (kind == CHN_KIND_NULLABLE && !fits_nullable(*child)) fail_nesting(*child, "inside Nullable");
    if (kind == CHN_KIND_LOW_CARDINALITY && !fits_dictionary(*child))
        fail_nesting(*child, "inside LowCardinality");
    NewType type = make_node(kind);
    type->children.push_back(std::move(child));
    return type;
}

NewType make_tuple(std::vector<TypePtr> children, std::vector<std::string> names) {
    if (!names.empty() && names.size() != children.size()) {
        fail(CHN_ERR_TYPE, "either all of a Tuple's elements have names, or none");
    }
    if (std::find(names.begin(), names.end(), "") != names.end())
        fail(CHN_ERR_TYPE, "an element's name is empty");
    check_distinct("element name", {names.begin(), names.end()});
    NewType type = make_node(CHN_KIND_TUPLE);
    type->children = std::move(children);
    type->child_names = std::move(names);
    return type;
}

NewType make_nested(TypePtr fields) {
    if (fields->child_names.empty()) fail(CHN_ERR_TYPE, "Nested needs fields, each with a name and a type");
    return make_wrapper(CHN_KIND_NESTED, std::move(fields));
}

NewType make_map(TypePtr key, TypePtr value) {
    if (holds_nulls(*key)) fail_nesting(*key, "the key of a Map");
    return make_wrapper(CHN_KIND_MAP, make_tuple({std::move(key), std::move(value)}, {"keys", "values"}));
}

void sort_variants(std::vector<TypePtr> &children) {
    std::erase_if(children, [](const TypePtr &child) { return child->kind == CHN_KIND_NOTHING; });
    const auto before = [](const TypePtr &left, const TypePtr &right) {
        return compare_names(*left, *right) < 0;
    };
    std::vector<TypePtr> sorted;
    for (TypePtr &child : children) {
        const auto place = std::lower_bound(sorted.begin(), sorted.end(), child, before);
        if (place == sorted.end() || before(child, *place)) sorted.insert(place, std::move(child));
        if (sorted.size() > max_variants)
            fail(CHN_ERR_TYPE, "a Variant has at most ", max_variants, " types");
    }
    children = std::move(sorted);
}

NewType make_variant(std::vector<TypePtr> children) {
    check_range("the number of a Variant's types", children.size(), 1, max_variants);
    for (const TypePtr &child : children) {
        if (holds_nulls(*child) || child->layout == CHN_LAYOUT_VARIANT || child->kind == CHN_KIND_NOTHING) {
            fail_nesting(*child, "inside Variant");
        }
    }
    NewType type = make_node(CHN_KIND_VARIANT);
    type->children = std::move(children);
    return type;
}

NewType make_dynamic(uint64_t max_types) {
    check_range("max_types", max_types, 0, max_variants - 1);
    NewType type = make_node(CHN_KIND_DYNAMIC);
    type->max_dynamic_types = max_types;
    return type;
}

void finish_json(Type &json) {
    check_range("max_dynamic_types", json.max_dynamic_types, 0, max_variants - 1);
    check_distinct("typed path", {json.child_names.begin(), json.child_names.end()});

    std::vector<std::pair<std::string, TypePtr>> paths;
    for (size_t i = 0; i < json.children.size(); i++) {
        paths.emplace_back(std::move(json.child_names[i]), std::move(json.children[i]));
    }
    std::sort(paths.begin(), paths.end(),
              [](const auto &left, const auto &right) { return left.first < right.first; });
    for (size_t i = 0; i < paths.size(); i++) {
        json.child_names[i] = std::move(paths[i].first);
        json.children[i] = std::move(paths[i].second);
    }

    std::vector<std::string> &skipped = json.skipped_paths;
    std::sort(skipped.begin(), skipped.end());
    skipped.erase(std::unique(skipped.begin(), skipped.end()), skipped.end());
    std::sort(json.skipped_regexps.begin(), json.skipped_regexps.end());
}

void finish_function(Type &function) {
    if (!is_identifier(function.function)) {
        fail(CHN_ERR_TYPE, in_quotes(function.function), " is not the name of an aggregate function");
    }
    if (function.kind != CHN_KIND_SIMPLE_AGGREGATE_FUNCTION) return;
    if (function.children.size() != 1)
        fail(CHN_ERR_TYPE, "SimpleAggregateFunction takes a function and one type");
    function.layout = function.children[0]->layout;
    function.width = function.children[0]->width;
}

} // namespace chn
