#include "types/type.hpp"

#include "types/catalog.hpp"
#include "types/make.hpp"

#include <algorithm>

namespace chn {
namespace {

chn_kind kind_behind_alias(const Type &type) {
    if (type.kind != CHN_KIND_NESTED && !is_geo(type.kind)) return type.kind;
    if (type.layout == CHN_LAYOUT_ARRAY) return CHN_KIND_ARRAY;
    return type.layout == CHN_LAYOUT_TUPLE ? CHN_KIND_TUPLE : CHN_KIND_VARIANT;
}

template <class T, class Same>
bool all_same(const std::vector<T> &left, const std::vector<T> &right, Same same) {
    return std::equal(left.begin(), left.end(), right.begin(), right.end(), same);
}

bool same_entry(const EnumEntry &left, const EnumEntry &right) {
    return left.value == right.value && left.label == right.label;
}

bool same_parameter(const FunctionParameter &left, const FunctionParameter &right) {
    return left.text == right.text || left.binary == right.binary;
}

} // namespace

const TypePtr &simple_type(chn_kind kind) {
    // Never destroyed, since other threads may still use types while the process exits.
    static const auto &types = *[] {
        auto *made = new std::array<TypePtr, CHN_KIND_GEOMETRY + 1>;
        for (const KindInfo &info : all_kinds()) {
            if (is_plain(info.kind) || info.kind == CHN_KIND_DYNAMIC || info.kind == CHN_KIND_JSON) {
                made->at(static_cast<size_t>(info.kind)) = make_node(info.kind);
            }
        }
        return made;
    }();
    return types.at(static_cast<size_t>(kind));
}

TypePtr dynamic_type(size_t max_types) {
    return max_types == default_max_dynamic_types ? simple_type(CHN_KIND_DYNAMIC) : make_dynamic(max_types);
}

const TypePtr &shared_paths_type() {
    static const auto &type =
        *new TypePtr(make_map(simple_type(CHN_KIND_STRING), simple_type(CHN_KIND_DYNAMIC)));
    return type;
}

TypePtr without_low_cardinality(const TypePtr &type) {
    if (type->kind == CHN_KIND_LOW_CARDINALITY) return type->children[0];
    if (type->layout == CHN_LAYOUT_VARIANT || type->layout == CHN_LAYOUT_OBJECT ||
        type->layout == CHN_LAYOUT_STRING) {
        return type;
    }
    std::vector<TypePtr> children;
    children.reserve(type->children.size());
    for (const TypePtr &child : type->children) children.push_back(without_low_cardinality(child));
    if (children == type->children) return type;
    if (type->kind == CHN_KIND_SIMPLE_AGGREGATE_FUNCTION) return children[0];

    NewType plain = make_node(type->kind);
    plain->children = std::move(children);
    plain->child_names = type->child_names;
    return plain;
}

bool interchangeable(const Type &left, const Type &right) {
    const Type &one = left.stored();
    const Type &other = right.stored();
    if (&one == &other) return true;
    const bool names_agree =
        one.child_names.empty() || other.child_names.empty() || one.child_names == other.child_names;
    return kind_behind_alias(one) == kind_behind_alias(other) && names_agree && one.width == other.width &&
           one.precision == other.precision && one.scale == other.scale &&
           one.interval_unit == other.interval_unit && one.stride == other.stride &&
           one.skipped_paths == other.skipped_paths && one.skipped_regexps == other.skipped_regexps &&
           one.function == other.function && one.state_version == other.state_version &&
           all_same(one.enum_entries, other.enum_entries, same_entry) &&
           all_same(one.parameters, other.parameters, same_parameter) &&
           all_same(one.children, other.children, [](const TypePtr &first, const TypePtr &second) {
               return interchangeable(*first, *second);
           });
}

} // namespace chn
