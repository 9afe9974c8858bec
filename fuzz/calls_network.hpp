#pragma once

// Calls on queries, connections, results and inserts, and the server's side of them.

#include "calls_caller.hpp"

constexpr const char *statements[] = {"SELECT 1", "INSERT INTO t", "INSERT INTO t VALUES (1)", "SET a = 1"};

inline void call_query(Caller &caller) {
    constexpr const char *names[] = {"query_id", "setting.x",   "custom.x",
                                     "stage",    "traceparent", "raw_format"};
    chn_query *query = caller.queries.any();
    const std::string text = caller.text(statements);
    switch (caller.below(9)) {
    case 0: caller.queries.make(chn_query_new, text.data(), text.size()); break;
    case 1: caller.queries.make(chn_query_new_insert, nullptr, text.c_str(), nullptr, nullptr, 0); break;
    case 2: caller.call(chn_query_set, query, caller.text(names).c_str(), text.data(), text.size()); break;
    case 3: caller.call(chn_query_set_param, query, "p", caller.small(), text.data(), text.size()); break;
    case 4: caller.call(chn_query_add_table, query, "t", caller.blocks.any()); break;
    case 5: caller.call(chn_query_add_scalar, query, "s", caller.blocks.any()); break;
    case 6: caller.cancels.make(chn_cancel_new); break;
    case 7: chn_cancel_fire(caller.cancels.any()); break;
    default: caller.queries.keep(nullptr);
    }
}

using Unread = std::shared_ptr<std::string>;

inline chn_status read_from_server(void *context, void *buffer, size_t capacity, size_t *count) {
    std::string &unread = **static_cast<Unread *>(context);
    *count = unread.copy(static_cast<char *>(buffer), capacity);
    unread.erase(0, *count);
    return *count == 0 ? CHN_AGAIN : CHN_OK;
}

inline chn_status write_to_server(void * /*context*/, const void * /*data*/, size_t size, size_t *count) {
    *count = size;
    return CHN_OK;
}

inline void open_connection(Caller &caller) {
    using namespace std::string_view_literals;
    chn_conn *conn = caller.conns.make(chn_conn_new, caller.options.any());
    const chn_status status = caller.call(chn_conn_set_transport, conn, read_from_server, write_to_server,
                                          Caller::take_back<Unread>, Caller::lend(caller.unread));
    require(conn == nullptr || status == CHN_OK, "a new connection takes a transport");
    if (caller.below(4) != 3) *caller.unread = "\0\1S\x14\1\x9D\xA9\3\3UTC\1d\1"sv; // Hello, revision 54429
}

inline void call_connection(Caller &caller) {
    chn_conn *conn = caller.conns.any();
    chn_cancel *cancel = caller.cancels.any();
    const char *table = "t";
    switch (caller.below(11)) {
    case 0: open_connection(caller); break;
    case 1: caller.call(chn_conn_connect, conn, cancel); break;
    case 2: caller.call(chn_conn_ping, conn, cancel); break;
    case 3: caller.call(chn_conn_execute, conn, caller.text(statements).c_str()); break;
    case 4: caller.results.make(chn_conn_start_query, conn, caller.queries.any(), cancel); break;
    case 5: caller.results.make(chn_conn_query, conn, caller.text(statements).c_str()); break;
    case 6: caller.inserts.make(chn_conn_start_insert, conn, caller.queries.any(), cancel); break;
    case 7: caller.inserts.make(chn_conn_insert, conn, table, nullptr, 0); break;
    case 8: caller.blocks.make(chn_conn_tables_status, conn, &table, &table, 1, cancel); break;
    case 9:
        chn_conn_set_wait(conn, caller.small());
        chn_conn_watch(conn, nullptr, nullptr, nullptr);
        chn_conn_trim(conn);
        chn_conn_server_text(conn, caller.small(), nullptr);
        caller.blocks.make(chn_conn_server_table, conn, 200 + caller.small());
        break;
    default: caller.conns.keep(nullptr);
    }
}

inline void pipe_through_arrow(Caller &caller) {
    chn_result *&result = caller.results.any();
    ArrowArrayStream stream{};
    if (caller.call(chn_result_export_arrow, result, caller.options.any(), &stream) != CHN_OK) return;
    result = nullptr;
    caller.call(chn_insert_write_arrow, caller.inserts.any(), &stream);
    stream.release(&stream);
}

inline void call_operation(Caller &caller) {
    chn_insert *insert = caller.inserts.any();
    chn_result *result = caller.below(3) == 2 ? chn_insert_result(insert) : caller.results.any();
    switch (caller.below(10)) {
    case 0: caller.blocks.make(chn_result_next_block, result); break;
    case 1: caller.blocks.make(chn_result_header, result); break;
    case 2: {
        chn_event event = 0;
        chn_block *block = nullptr;
        caller.call(chn_result_next, result, caller.input.ConsumeIntegral<int16_t>(), &event, &block);
        if (block != nullptr) caller.blocks.keep(block);
        break;
    }
    case 3:
        chn_result_number(result, caller.small());
        chn_result_text(result, caller.small(), nullptr);
        break;
    case 4: caller.call(chn_insert_write, insert, caller.blocks.any()); break;
    case 5: caller.call(chn_insert_offer, insert, caller.blocks.any()); break;
    case 6: caller.call(chn_insert_finish, insert); break;
    case 7: pipe_through_arrow(caller); break;
    case 8: caller.results.keep(nullptr); break;
    default: caller.inserts.keep(nullptr);
    }
}

inline void let_server_speak(Caller &caller) {
    using namespace std::string_view_literals;
    constexpr std::string_view packets[] = {
        "\1\0\1\0\2\xFF\xFF\xFF\xFF\0\1\0\1a\5UInt8"sv,     // a header
        "\1\0\1\0\2\xFF\xFF\xFF\xFF\0\1\2\1a\5UInt8\7\6"sv, // two rows
        "\7\0\1\0\2\xFF\xFF\xFF\xFF\0\1\1\1a\5UInt8\7"sv,   // totals
        "\5"sv,                                             // the end
        "\4"sv,                                             // Pong
        "\3\1\1\1\1\1"sv,                                   // progress
        "\2\x3C\0\0\0\1E\1m\0\0"sv,                         // an exception
        "\x09\0"sv,                                         // the status of no tables
    };
    const size_t choice = caller.below(std::size(packets) + 1);
    *caller.unread += choice < std::size(packets) ? std::string(packets[choice]) : caller.bytes();
}
