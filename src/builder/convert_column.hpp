#pragma once

// Values, columns and blocks into other types, by the rules for rows.

#include "builder/rules.hpp"
#include "columns/block.hpp"
#include "values/value.hpp"

#include <functional>

namespace chn {

class RowWriter;

// A column of one row.
Column make_cell(const TypePtr &type, const Value &value, const BuildRules &rules);

// Fills `converted`, an empty column, with the values of `source`, unless it finds one that does not fit.
std::optional<BadValue> convert_column(const std::shared_ptr<const Column> &source, Column &converted,
                                       const BuildRules &rules);

// The same for `rows` values, each of which `put` gives to the writer.
std::optional<BadValue> write_column(Column &written, size_t rows, const BuildRules &rules,
                                     const std::function<void(RowWriter &, size_t)> &put);

// The block with each column that `header` names in the header's type. It is the same block if nothing needs
// to change. An error names the column, and the row as counted from `first_row`.
BlockPtr convert_block(const BlockPtr &block, const Block &header, const BuildRules &rules,
                       uint64_t first_row);

[[noreturn]] void fail_bad_value(const BadValue &bad, std::string_view column, uint64_t first_row);

} // namespace chn
