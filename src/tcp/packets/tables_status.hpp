#pragma once

#include "session/protocol.hpp"

namespace chn {

struct TablesStatusRequest {
    std::optional<std::string> secret_hash; // between servers, from Gate::signed_tables_status
    std::vector<TableName> tables;
};

void write_tables_status_request(Output &out, const TablesStatusRequest &request);
Task<> read_tables_status_request(Input &in, TablesStatusRequest &request, bool is_signed);

// What a signed request's hash covers, after the secret.
std::string tables_status_digest(const std::vector<TableName> &tables);

struct TableStatus {
    TableName name;
    bool replicated = false;
    uint64_t delay = 0;
    uint64_t readonly = 0;
};

void write_tables_status(Output &out, const std::vector<TableStatus> &tables, Revision revision);
Task<> read_tables_status(Input &in, std::vector<TableStatus> &tables, Revision revision);

// The block that chn_conn_tables_status describes.
BlockPtr tables_status_block(const std::vector<TableStatus> &tables, const MemoryPtr &memory);

} // namespace chn
