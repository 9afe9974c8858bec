#include "client_handles.hpp"
#include "guard.hpp"
#include "handles.hpp"

#include <chnative/insert.h>

using namespace chn;
using namespace chn::capi;

namespace {

chn_insert *start_insert(const chn_conn *conn, Query query, const chn_cancel *cancel) {
    return new chn_insert{
        {required(conn, "conn").connection, Operation::Kind::insert, std::move(query), token_of(cancel)}};
}

Result &result_of(chn_insert *insert) {
    return required(insert, "insert").result;
}

} // namespace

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
    return guard(error, [&] { return result_of(insert).write(required(block, "block").block); });
}

chn_status chn_insert_finish(chn_insert *insert, chn_error **error) {
    return guard(error, [&] { return result_of(insert).finish(); });
}

chn_status chn_insert_returned(chn_insert *insert, chn_result **result, chn_error **error) {
    return guard(error, [&] {
        chn_result *&made = output(result, "result");
        const chn_status status = result_of(insert).finish_returning();
        if (status == CHN_OK) made = new chn_result(Result::ReturnedBy{insert->result});
        return status;
    });
}

chn_status chn_insert_offer(chn_insert *insert, const chn_block *block, chn_error **error) {
    return guard(error, [&] { result_of(insert).offer(block != nullptr ? block->block : nullptr); });
}

uint64_t chn_insert_rows(const chn_insert *insert) {
    return insert != nullptr ? insert->result.rows_written() : 0;
}

void chn_insert_free(chn_insert *insert) {
    delete insert;
}
