#pragma once

// What the native protocol and HTTP both do: turn requests into bytes, and the server's bytes into events.
// A protocol does no I/O and reads no clock.
//
// It starts in its handshake. After that it runs one operation at a time: start one, then advance() until
// that says `finished` or throws. After any failure it can go on if, and only if, is_idle().

#include "base/input.hpp"
#include "base/output.hpp"
#include "native/block_writer.hpp"
#include "session/config.hpp"
#include "session/query_state.hpp"
#include "session/server_info.hpp"
#include "sql/names.hpp"

namespace chn {

enum class Advance : uint8_t {
    event,           // the Event was filled in
    finished,        // the operation has succeeded, and the protocol is idle
    needs_io,        // send what output() holds, or receive, and advance again
    needs_transport, // HTTP: connect to the same host again, call transport_replaced(), and advance again
    needs_pause,     // HTTP: let pause_ms pass, call pause_ended(), and advance again
};

class Protocol {
public:
    static constexpr int64_t pause_ms = 250;

    virtual ~Protocol() = default;

    virtual ReceiveSpace receive_space() = 0;
    virtual void received(size_t count) = 0;
    // The next advance() that needs more bytes fails, unless the protocol ends a reply that way.
    virtual void peer_closed() = 0;
    virtual Output &output() = 0;

    // Gives CHN_EVENT_WRITABLE, at every call, while an insert has its schema and nothing left to send.
    virtual Advance advance(int32_t mask, Event &event) = 0;
    virtual bool is_idle() const = 0;

    // These need an idle protocol.
    virtual void start_query(RequestPtr request, std::shared_ptr<QueryState> state) = 0;
    virtual void start_ping() = 0;
    // The answer comes as one CHN_EVENT_DATA.
    virtual void start_tables_status(std::vector<TableName> tables) = 0;

    virtual bool writable() const = 0;
    // These need CHN_EVENT_WRITABLE, and rows that match_schema has matched to the header.
    virtual void write_block(OutgoingBlock rows) = 0;
    virtual void write_end() = 0;

    // Asks the server to stop. If it returns true, advance() drops what still comes and then says `finished`.
    // Otherwise the connection must be closed, by a reset if an insert was under way.
    virtual bool cancel() = 0;

    virtual const ServerInfo &server() const = 0;

    // Whether a ping must succeed before the next operation. After some failures a server closes the
    // connection, or holds on to the session for a moment.
    virtual bool needs_ping() const = 0;

    // --- The native protocol alone ---

    // Answers QueryState::task, with a block of its question's columns or with null.
    virtual void answer_task(const BlockPtr & /*answer*/) {}
    // The user's `readonly`, from a server that hides its settings.
    virtual void learn_read_only(uint64_t /*level*/) {}

    // --- HTTP alone, which goes on over another transport when one is closed ---

    // Parameters would be in the URL, which proxies log and limit.
    virtual bool inlines_values() const { return false; }

    virtual bool trusts_transport(int64_t /*idle_ms*/) const { return true; }
    // After a transport has failed: whether the operation can go on over another.
    virtual bool outlives_transport() { return false; }
    virtual void transport_replaced() {}
    virtual void pause_ended() {}

    // How long the server waits for a client in mid-request; 0 if it follows the query's own timeouts.
    virtual int64_t patience_ms() const { return 0; }
    // Adds a few bytes to an unfinished insert that do not change it.
    virtual void pad_insert() {}
};

} // namespace chn
