#pragma once

#include "base/input.hpp"
#include "base/output.hpp"

namespace chn {

struct TableColumns {
    std::string table; // empty but for an external table
    std::string description;
};

void write_table_columns(Output &out, const TableColumns &columns);
Task<> read_table_columns(Input &in, TableColumns &columns);

} // namespace chn
