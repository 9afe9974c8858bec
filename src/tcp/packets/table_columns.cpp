#include "tcp/packets/table_columns.hpp"

#include "tcp/packets/fields.hpp"

namespace chn {

void write_table_columns(Output &out, const TableColumns &columns) {
    out.string(columns.table);
    out.string(columns.description);
}

Task<> read_table_columns(Input &in, TableColumns &columns) {
    columns.table = co_await read_field(in, "a table's name");
    columns.description = co_await read_field(in, "a description of columns", max_text_bytes);
}

} // namespace chn
