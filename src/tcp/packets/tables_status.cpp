#include "tcp/packets/tables_status.hpp"

#include "base/error.hpp"
#include "tcp/packets/fields.hpp"

#include <algorithm>

namespace chn {
namespace {

void write_table_name(Output &out, const TableName &name) {
    out.string(name.database);
    out.string(name.table);
}

Task<> read_table_name(Input &in, TableName &name, uint64_t &left) {
    name.database = co_await read_list_field(in, "a database's name", left);
    name.table = co_await read_list_field(in, "a table's name", left);
}

std::string with_length(std::string_view text) {
    return concat(text.size(), ':', text);
}

template <class Number>
void push_status_number(Column &column, Number number) {
    column.values.push(number);
    column.rows++;
}

} // namespace

void write_tables_status_request(Output &out, const TablesStatusRequest &request) {
    if (request.secret_hash) out.string(*request.secret_hash);
    out.varuint(request.tables.size());
    for (const TableName &name : request.tables) write_table_name(out, name);
}

Task<> read_tables_status_request(Input &in, TablesStatusRequest &request, bool is_signed) {
    if (is_signed) {
        request.secret_hash = co_await read_field(in, "the inter-server hash");
    }
    const uint64_t count = co_await in.varuint();
    check_field("the list of tables", count, max_list_entries);
    uint64_t left = max_text_bytes;
    while (request.tables.size() < count) {
        TableName &name = request.tables.emplace_back();
        co_await read_table_name(in, name, left);
    }
}

std::string tables_status_digest(const std::vector<TableName> &tables) {
    std::vector<std::string> entries;
    entries.reserve(tables.size());
    for (const TableName &name : tables)
        entries.push_back(with_length(name.database) + with_length(name.table));
    // The server hashes a set.
    std::sort(entries.begin(), entries.end());
    entries.erase(std::unique(entries.begin(), entries.end()), entries.end());
    std::string digest = "TablesStatusRequest" + with_length(concat(entries.size()));
    for (const std::string &entry : entries) digest += with_length(entry);
    return digest;
}

void write_tables_status(Output &out, const std::vector<TableStatus> &tables, Revision revision) {
    out.varuint(tables.size());
    for (const TableStatus &status : tables) {
        write_table_name(out, status.name);
        write_flag(out, status.replicated);
        if (!status.replicated) continue;
        out.varuint(status.delay);
        if (revision.has(Gate::table_read_only_check)) out.varuint(status.readonly);
    }
}

Task<> read_tables_status(Input &in, std::vector<TableStatus> &tables, Revision revision) {
    const uint64_t count = co_await in.varuint();
    check_field("the list of tables", count, max_list_entries);
    uint64_t left = max_text_bytes;
    while (tables.size() < count) {
        TableStatus &status = tables.emplace_back();
        co_await read_table_name(in, status.name, left);
        status.replicated = co_await read_flag(in);
        if (!status.replicated) continue;
        status.delay = co_await in.varuint();
        if (revision.has(Gate::table_read_only_check)) {
            status.readonly = co_await in.varuint();
        }
    }
}

BlockPtr tables_status_block(const std::vector<TableStatus> &tables, const MemoryPtr &memory) {
    Column database(simple_type(CHN_KIND_STRING), memory);
    Column table(simple_type(CHN_KIND_STRING), memory);
    Column replicated(simple_type(CHN_KIND_UINT8), memory);
    Column delay(simple_type(CHN_KIND_UINT64), memory);
    Column readonly(simple_type(CHN_KIND_UINT8), memory);
    for (const TableStatus &status : tables) {
        database.push_string(status.name.database);
        table.push_string(status.name.table);
        push_status_number<uint8_t>(replicated, status.replicated ? 1 : 0);
        push_status_number<uint64_t>(delay, status.delay);
        push_status_number<uint8_t>(readonly, status.readonly != 0 ? 1 : 0);
    }
    auto block = std::make_shared<Block>();
    block->add("database", std::move(database));
    block->add("table", std::move(table));
    block->add("replicated", std::move(replicated));
    block->add("delay", std::move(delay));
    block->add("readonly", std::move(readonly));
    return block;
}

} // namespace chn
