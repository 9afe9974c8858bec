#pragma once

// The clauses of a statement that a client program acts on, where the server does not.

#include <string>
#include <string_view>
#include <vector>

namespace chn {

// query.h lists the names.
struct SqlClause {
    std::string name;
    std::string value;
};

std::vector<SqlClause> find_clauses(std::string_view sql);

} // namespace chn
