#pragma once

// Headers that HTTP does not send, made from what DESCRIBE answers.

#include "protocol/session.hpp"
#include "sql/statement.hpp"

namespace chn {

std::string describe_sql(const OpenInsert &insert);

// The columns that the insert takes; null if it names one that it cannot.
BlockPtr insert_schema(const OpenInsert &insert, const std::vector<BlockPtr> &description,
                       const SessionConfig &config);

BlockPtr result_schema(const std::vector<BlockPtr> &description, const SessionConfig &config);

// In the server's "columns format", as TableColumns has them.
std::string column_defaults_text(const std::vector<BlockPtr> &description);

} // namespace chn
