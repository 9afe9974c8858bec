#pragma once

// The names of tables and columns.

#include "sql/tokens.hpp"

#include <optional>
#include <vector>

namespace chn {

struct TableName {
    std::string database;
    std::string table;
};

// A table as people write it: `t` or `db.t`, with either part in quotes or not. Any other text is the name of
// a table as it stands.
TableName split_table_name(std::string_view text);

// The names in a list, unquoted; nothing if it has anything else, such as `* EXCEPT (a)`.
std::optional<std::vector<std::string>> plain_names(std::string_view list);

// Takes a name, a quoted name or a {name:Identifier} placeholder.
void skip_name(SqlTokens &tokens);

} // namespace chn
