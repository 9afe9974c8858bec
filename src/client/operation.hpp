#pragma once

#include "client/cancel_token.hpp"
#include "session/session.hpp"

namespace chn {

// One thing that a connection was asked to do, and how far it has got.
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
    RequestPtr request;
    std::shared_ptr<QueryState> state;
    std::vector<TableName> tables;

    Phase phase = Phase::preparing;
    Instant deadline = never;
    Instant began_at = 0; // on the server: when the header came or, until then, when it was sent
    bool just_sent = false;
    bool told_to_finish = false;
    std::optional<Instant> interrupted_at;
    std::optional<Error> failure;
    BlockPtr answer; // of tables_status

    bool cancelled() const { return cancel && cancel->fired(); }
    // Why the operation must stop now, if it must.
    std::optional<Error> interruption(Instant now) const;

    // Keeps the error, with what is known of the operation's effect.
    void set_failure(Error cause);

    // Whether the operation has ended. Throws its failure, if it ended in one.
    bool succeeded() const {
        if (phase == Phase::ended && failure) throw Error(*failure);
        return phase == Phase::ended;
    }
};

using OperationPtr = std::shared_ptr<Operation>;

} // namespace chn
