#pragma once

// Makes type nodes for the text and binary parsers. Each fails with CHN_ERR_TYPE where the server would.

#include "types/type.hpp"

#include <string_view>

namespace chn {

using NewType = std::shared_ptr<Type>;

// With the kind's own layout and width, and for a geo type its children.
NewType make_node(chn_kind kind);

NewType make_decimal(uint64_t precision, uint64_t scale);
// DateTime, DateTime64, Time or Time64.
NewType make_time(chn_kind kind, uint64_t scale, std::string time_zone);
NewType make_interval(uint64_t unit);
NewType make_fixed_string(uint64_t size);
NewType make_enum(chn_kind kind, std::vector<EnumEntry> entries);
NewType make_qbit(TypePtr element, uint64_t dimension, uint64_t stride);

// Array, Nullable or LowCardinality.
NewType make_wrapper(chn_kind kind, TypePtr child);
// `names` is empty, or has one for each child.
NewType make_tuple(std::vector<TypePtr> children, std::vector<std::string> names);
NewType make_nested(TypePtr fields);
NewType make_map(TypePtr key, TypePtr value);

// Puts a Variant's types in the order of their names, and drops repeats and Nothing.
void sort_variants(std::vector<TypePtr> &children);
NewType make_variant(std::vector<TypePtr> children);
NewType make_dynamic(uint64_t max_types);

// These check a node that a parser has filled in, and put it in canonical form.
void finish_json(Type &json);
void finish_function(Type &function);

} // namespace chn
