#include "client_handles.hpp"
#include "guard.hpp"
#include "handles.hpp"

#include <chnative/insert.h>

using namespace chn;
using namespace chn::capi;

namespace {

chn_insert *start_insert(const chn_conn *conn, Query query, const chn_cancel *cancel) {
    auto insert = std::make_unique<chn_insert>();
    insert->result.start(required(conn, "conn"), Operation::Kind::insert, std::move(query), cancel);
    return insert.release();
}

chn_result &unfinished(chn_insert *insert) {
    chn_result &result = required(insert, "insert").result;
    if (result.operation->succeeded()) fail(CHN_ERR_MISUSE, "the insert has ended, and takes no more rows");
    return result;
}

} // namespace

chn_status chn::capi::write_block(chn_insert &insert, const BlockPtr &block) {
    return unfinished(&insert).with_connection(
        [&](Connection &connection, Operation &operation) -> chn_status {
            if (!connection.write(operation, block)) return CHN_AGAIN;
            insert.rows += block->rows;
            return CHN_OK;
        });
}

chn_status chn_conn_insert(chn_conn *conn, const char *table, const char *const *columns, size_t count,
                           chn_insert **insert, chn_error **error) {
    return guard(error, [&] {
        chn_insert *&made = output(insert, "insert");
        made = start_insert(conn, insert_query(nullptr, table, columns, nullptr, count), nullptr);
    });
}

chn_status chn_conn_start_insert(chn_conn *conn, const chn_query *query, chn_cancel *cancel,
                                 chn_insert **insert, chn_error **error) {
    return guard(error, [&] {
        chn_insert *&made = output(insert, "insert");
        made = start_insert(conn, required(query, "query").query, cancel);
    });
}

chn_result *chn_insert_result(chn_insert *insert) {
    return insert != nullptr ? &insert->result : nullptr;
}

chn_status chn_insert_write(chn_insert *insert, const chn_block *block, chn_error **error) {
    return guard(error,
                 [&] { return write_block(required(insert, "insert"), required(block, "block").block); });
}

chn_status chn_insert_finish(chn_insert *insert, chn_error **error) {
    return guard(error, [&] {
        if (required(insert, "insert").result.operation->succeeded()) return CHN_OK;
        return insert->result.with_connection([](Connection &connection, Operation &operation) {
            return connection.finish(operation) ? CHN_OK : CHN_AGAIN;
        });
    });
}

chn_status chn_insert_offer(chn_insert *insert, const chn_block *block, chn_error **error) {
    return guard(error, [&] {
        unfinished(insert).with_connection([&](Connection &connection, Operation &operation) {
            connection.offer(operation, block != nullptr ? block->block : nullptr);
        });
        if (block != nullptr) insert->rows += block->block->rows;
    });
}

uint64_t chn_insert_rows(const chn_insert *insert) {
    return insert != nullptr ? insert->rows : 0;
}

void chn_insert_free(chn_insert *insert) {
    delete insert;
}
