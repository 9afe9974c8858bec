#pragma once

// Values as the server must be given them to arrive at the same value of the same type.

#include "columns/column.hpp"
#include "values/value.hpp"

namespace chn {

// A string of SQL. It has no dollar sign, which could close a heredoc that the SQL around it has left open.
std::string sql_string(std::string_view text);

// An expression.
std::string exact_sql(const Column &column, size_t row);

// Whether the text of a value tells all of it. That of a Variant does not tell which type it has.
bool has_exact_text(const Type &type);

// The text of a query parameter, which the server reads as a field of TabSeparated.
std::string parameter_text(const Column &column, size_t row);

// The reverse, for a value of `type`, which may be null.
Value value_of_field(std::string_view field, const Type *type);

} // namespace chn
