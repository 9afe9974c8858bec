// The mapping from Arrow's types to ClickHouse's, for data that has no column waiting for it.

#include "arrow/source.hpp"
#include "base/error.hpp"
#include "types/catalog.hpp"
#include "types/make.hpp"
#include "types/parse.hpp"

#include <algorithm>

namespace chn::arrow {
namespace {

uint64_t scale_of_unit(chn_unit unit) {
    return unit < CHN_UNIT_SECOND ? 3 * static_cast<uint64_t>(CHN_UNIT_SECOND - unit) : 0;
}

TypePtr natural_decimal(const Source &source) {
    const int64_t scale = std::max(source.scale, 0);
    const int64_t precision = std::max(int64_t{source.precision} + scale - source.scale, scale);
    return make_decimal(static_cast<uint64_t>(precision), static_cast<uint64_t>(scale));
}

TypePtr natural_tuple(const Source &source) {
    std::vector<TypePtr> children;
    std::vector<std::string> names;
    for (const Source &child : source.children) {
        children.push_back(column_type(child));
        names.push_back(child.name);
    }
    if (source.has_numbered_fields) names.clear();
    return make_tuple(std::move(children), std::move(names));
}

TypePtr natural_variant(const Source &source) {
    std::vector<TypePtr> members;
    for (const Source &child : source.children) members.push_back(natural_type(child));
    sort_variants(members);
    return make_variant(std::move(members));
}

TypePtr natural_list(const Source &source) {
    const Source &element = source.children[0];
    if (source.is_map) return make_map(natural_type(element.children[0]), column_type(element.children[1]));
    return make_wrapper(CHN_KIND_ARRAY, column_type(element));
}

} // namespace

TypePtr natural_type(const Source &source) {
    switch (source.kind) {
    case SourceKind::null: return simple_type(CHN_KIND_NOTHING);
    case SourceKind::boolean: return simple_type(CHN_KIND_BOOL);
    case SourceKind::integer: return simple_type(integer_kind(source.width, source.is_signed));
    case SourceKind::real: return simple_type(source.width == 8 ? CHN_KIND_FLOAT64 : CHN_KIND_FLOAT32);
    case SourceKind::decimal: return natural_decimal(source);
    case SourceKind::instant:
        if (source.is_date) return simple_type(CHN_KIND_DATE32);
        return make_time(CHN_KIND_DATETIME64, scale_of_unit(source.unit), source.time_zone);
    case SourceKind::duration: return make_time(CHN_KIND_TIME64, scale_of_unit(source.unit), {});
    case SourceKind::calendar_interval:
        return make_interval(source.width == 4 ? CHN_UNIT_MONTH : CHN_UNIT_NANOSECOND);
    case SourceKind::bytes:
    case SourceKind::byte_views: return simple_type(source.is_encoded ? CHN_KIND_DYNAMIC : CHN_KIND_STRING);
    case SourceKind::fixed_bytes:
        if (source.is_uuid) return simple_type(CHN_KIND_UUID);
        return make_fixed_string(source.width);
    case SourceKind::structure: return natural_tuple(source);
    case SourceKind::sparse_union:
    case SourceKind::dense_union: return natural_variant(source);
    case SourceKind::dictionary:
    case SourceKind::runs: return natural_type(source.children.back());
    default: return natural_list(source);
    }
}

TypePtr column_type(const Source &source) {
    if (!source.type_name.empty()) return parse_type(source.type_name, Limits{});
    TypePtr type = natural_type(source);
    const bool low_cardinality = source.kind == SourceKind::dictionary && type->kind == CHN_KIND_STRING;
    const bool is_scalar = type->layout == CHN_LAYOUT_FIXED || type->layout == CHN_LAYOUT_STRING;
    if (source.nullable && is_scalar) type = make_wrapper(CHN_KIND_NULLABLE, std::move(type));
    return low_cardinality ? make_wrapper(CHN_KIND_LOW_CARDINALITY, std::move(type)) : type;
}

} // namespace chn::arrow
