#pragma once

// One thing that a connection was asked to do, and how far it has got. Its phase only moves forward.

#include "client/cancel_token.hpp"
#include "session/query_state.hpp"
#include "session/request.hpp"
#include "sql/names.hpp"

#include <list>
#include <thread>

namespace chn {

struct Operation {
    enum class Kind : uint8_t { connect, ping, tables_status, execute, query, insert };
    enum class Phase : uint8_t {
        preparing, // none of it has been sent
        running,
        failing, // it has its failure, and the connection is finding out whether it can go on
        ended,
    };

    Kind kind = Kind::connect;
    CancelPtr cancel;
    int64_t timeout_ms = 0;
    int64_t data_timeout_ms = 0;
    std::shared_ptr<Request> request;
    std::shared_ptr<QueryState> state;
    std::vector<TableName> tables;

    Phase phase = Phase::preparing;
    Instant deadline = never;
    Instant data_deadline = never; // until the server has shown that it is at work
    Instant began_at = 0;          // on the server: when the header came or, until then, when it was sent
    bool just_sent = false;
    std::optional<Instant> interrupted_at;
    std::optional<Error> failure;
    bool is_delivered = false; // a call of its own has given its end or its failure
    BlockPtr answer;           // of tables_status

    // Of an insert
    bool is_writable = false; // since CHN_EVENT_WRITABLE, nothing has been written
    bool told_to_finish = false;
    bool returns_rows = false;

    // Of a query that has given rows: who reads it, and with what
    std::thread::id reader;
    int32_t reader_mask = 0;
    // Those that were read ahead, or that an insert returned while its caller wrote
    std::list<Event> held_events;

    // The next of those that `mask` wants. Any before it are dropped.
    bool take_held_event(int32_t mask, Event &event) {
        while (!held_events.empty()) {
            event = std::move(held_events.front());
            held_events.pop_front();
            if ((event.kind & mask) != 0) return true;
        }
        event = {};
        return false;
    }

    bool has_handle() const { return kind >= Kind::query; }
    bool is_cancelled() const { return cancel && cancel->fired(); }
    bool must_stop(Instant now) const { return is_cancelled() || now >= deadline; }
};

using OperationPtr = std::shared_ptr<Operation>;

} // namespace chn
