// Arrow's type does not always say what a value is: an Int128 and an IPv6 are both 16 bytes. The metadata
// does, but it outlives a cast. So it is believed only where the field is as the export would have made it.

#include "arrow/field.hpp"
#include "arrow/metadata.hpp"
#include "arrow/source.hpp"
#include "base/error.hpp"
#include "types/parse.hpp"

#include <algorithm>

namespace chn::arrow {
namespace {

bool mark(Source &source, const TypePtr &wrapped);

bool has_format_of(const Source &source, const TypePtr &type) {
    if (type->is(Family::enumeration) && source.holds_bytes()) return true;
    return source.format == column_field(type, {}).format ||
           source.format == column_field(type, {.numbers = NumberForm::raw}).format;
}

bool mark_fields(Source &source, const Type &tuple, bool with_names) {
    if (source.kind != SourceKind::structure || source.children.size() != tuple.children.size()) return false;
    bool all_match = true;
    for (size_t i = 0; i < tuple.children.size(); i++) {
        const std::string name = tuple.child_names.empty() ? concat(i + 1) : arrow_name(tuple.child_names[i]);
        all_match &=
            (!with_names || source.children[i].name == name) && mark(source.children[i], tuple.children[i]);
    }
    return all_match;
}

bool mark_members(Source &source, const Type &variant) {
    if (!source.is_union() && source.kind != SourceKind::structure) return false;
    bool all_match = true;
    // Only a dense union has a child more, for NULL.
    for (size_t i = 0; i < source.children.size(); i++) {
        Source &child = source.children[i];
        all_match &= i < variant.children.size() ? child.name == arrow_name(variant.children[i]->name()) &&
                                                       mark(child, variant.children[i])
                                                 : child.kind == SourceKind::null;
    }
    return all_match;
}

bool mark_parts(Source &source, const TypePtr &type) {
    if (source.kind == SourceKind::dictionary) return mark(source.children[0], type);
    switch (type->family) {
    case Family::list: return source.holds_lists() && mark(source.children[0], type->children[0]);
    case Family::map:
        return source.holds_lists() && mark_fields(source.children[0], *type->children[0], false);
    case Family::tuple: return mark_fields(source, *type, true);
    case Family::variant: return source.holds_bytes() || mark_members(source, *type);
    default: return type->layout == CHN_LAYOUT_FIXED ? has_format_of(source, type) : source.holds_bytes();
    }
}

bool mark(Source &source, const TypePtr &wrapped) {
    if (wrapped->is(Family::wrapper)) return mark(source, wrapped->children[0]);
    if (mark_parts(source, wrapped)) source.exported = wrapped;
    return source.exported != nullptr;
}

} // namespace

void mark_exported_type(Source &column) try {
    if (!column.type_name.empty()) mark(column, parse_type(column.type_name, Limits{}));
} catch (const Error &error) {
    // A type of some newer version says nothing here, and Arrow's own type still does.
    if (error.status != CHN_ERR_TYPE && error.status != CHN_ERR_UNSUPPORTED) throw;
}

bool has_variants_as_text(const Source &source) {
    if (source.is_exported(Family::variant) && source.holds_bytes()) return !source.is_encoded;
    return std::ranges::any_of(source.children, has_variants_as_text);
}

} // namespace chn::arrow
