#pragma once

#include "native/block_writer.hpp"
#include "session/protocol.hpp"
#include "tcp/packets/codes.hpp"

namespace chn {

// Turns the client's packets into bytes. A block is encoded bit by bit, as fast as its bytes leave.
class Sender {
public:
    explicit Sender(const SessionConfig &config);

    Output &wire() { return wire_; }

    Format format;
    void begin_chunks() { chunked_ = true; }

    // Unless busy(): a packet whose body is written to the result, and then end_packet().
    Output &begin_packet(ClientCode code);
    void end_packet();
    void send_bare(ClientCode code);

    // Unless busy(): a block of rows, or a request's scalars and tables with the marker that ends them.
    void send_rows(OutgoingBlock rows);
    void send_externals(RequestPtr request);

    // The empty block that ends the client's data. It follows a block that is still being encoded.
    void send_marker();

    // Encodes more, if what was encoded has left. Throws if a block cannot be encoded.
    void pump();

    bool busy() const { return task_.started(); }
    bool drained() const { return !busy() && wire_.pending() == 0; }
    void shrink();

private:
    Output &packet() { return chunked_ ? unchunked_ : wire_; }
    Task<> write_data(ClientCode code, std::string_view name, OutgoingBlock outgoing);
    Task<> write_externals(RequestPtr request);
    void encode_marker();

    Trace trace_;
    Output wire_;
    Output unchunked_;
    std::optional<FrameWriter> frames_;
    Encodings encodings_;
    Buffer marker_; // its body, which is the same for every query
    bool chunked_ = false;
    bool marker_due_ = false;
    Task<> task_;
};

} // namespace chn
