#pragma once

// The server's side of the native protocol: a client's bytes into requests, and answers into bytes. It does
// no I/O and reads no clock. It answers Ping and TablesStatusRequest itself.
//
// A call that is out of turn throws CHN_ERR_MISUSE and changes nothing. After any other failure it can only
// be told to say why, by report().

#include "session/known_settings.hpp"
#include "tcp/request_receiver.hpp"
#include "tcp/sender.hpp"

#include <chnative/server.h>

namespace chn {

struct Incoming {
    chn_request kind = 0; // 0 for none yet
    BlockPtr block;
};

class Responder {
public:
    explicit Responder(SessionConfig config);

    ReceiveSpace receive_space() { return receiver_.space(); }
    void received(size_t count) { receiver_.commit(count); }
    Output &output() { return sender_.wire(); }

    enum class Phase : uint8_t {
        hello,
        login, // the caller is to welcome the client, or to refuse it
        addendum,
        idle,
        external_data,
        answering,
        taking_rows,
        refused,
    };
    Phase phase() const { return phase_; }
    bool is_inside_packet() const { return receiver_.is_inside_packet(); }
    bool has_heard_nothing() const { return receiver_.bytes_received() == 0; }

    // Reads what has come, up to the next thing that the caller must deal with.
    Incoming advance();
    // Whether more bytes would take advance() further. If not, there is output to send first.
    bool wants_input() const;
    // While a query is answered: reads what has come, and keeps a Cancel for advance().
    void look_for_cancel();
    // Not before an insert's header, since its rows may have been sent ahead.
    bool looks_for_cancel() const { return phase_ == Phase::answering && (state_.header || !takes_rows_); }

    // Encodes more, if what was encoded has left.
    void pump();
    bool is_drained() const { return sender_.drained(); }

    // These need is_drained().
    void welcome(ServerInfo server);
    void send(chn_event kind, const BlockPtr &block);
    void end();
    void send_exception(int32_t code, std::string message);
    // Tells the client of a failure that ends the session, unless half a packet has been sent.
    void report(const Error &failure);

    const ClientHello &hello() const { return hello_; }
    Revision revision() const { return sender_.format.revision; }

    // Of the present query, or the last
    const Request &request() const { return request_; }
    bool is_compressed() const { return is_compressed_; }
    bool takes_rows() const { return takes_rows_; }
    bool is_cancelled() const { return is_cancelled_; }
    // The numbers and texts that send() tells.
    QueryState &state() { return state_; }

private:
    Expecting expected() const;
    Incoming absorb(ClientPacket &packet);
    Incoming absorb_hello(ClientHello hello);
    void absorb_addendum();
    void begin_query(ClientPacket &packet);
    Incoming absorb_data(ClientPacket &packet);
    Incoming absorb_external_data(ClientPacket &packet);
    void acknowledge_rows();

    void require_query() const;
    void send_header(const Block &block, bool is_returned);
    void send_rows(ServerCode code, const BlockPtr &block);
    void send_progress();
    void end_query();

    SessionConfig config_;
    Sender sender_;
    RequestReceiver receiver_;
    KnownSettings known_;
    Phase phase_ = Phase::hello;
    ClientHello hello_;
    Addendum addendum_;
    std::vector<Uuid> ignored_parts_; // for the next query
    bool pong_is_due_ = false;
    bool skips_rows_ = false;

    Request request_;
    QueryState state_;
    Progress progress_sent_;
    uint64_t external_bytes_ = 0;
    bool is_compressed_ = false;
    bool takes_rows_ = false;
    bool acknowledges_rows_ = false;
    bool is_cancelled_ = false;
    bool cancel_is_untold_ = false;
};

} // namespace chn
