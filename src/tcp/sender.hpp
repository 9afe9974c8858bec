#pragma once

#include "native/block_writer.hpp"
#include "session/protocol.hpp"
#include "tcp/packets/codes.hpp"
#include "tcp/packets/table_columns.hpp"

namespace chn {

// Turns either end's packets into bytes. A block is encoded bit by bit, as fast as its bytes leave.
class Sender {
public:
    explicit Sender(const SessionConfig &config);

    Output &wire() { return wire_; }

    Format format;
    Encodings encodings;
    void begin_chunks() { chunked_ = true; }
    // Unless busy().
    void set_compression(const std::optional<Compression> &compression);

    // Unless busy(): a packet whose body is written to the result, and then end_packet().
    template <class Code>
    Output &begin_packet(Code code) {
        trace_(CHN_TRACE_SENT, packet_name(code));
        write_code(packet(), code);
        return packet();
    }
    void end_packet();
    template <class Code>
    void send_bare(Code code) {
        begin_packet(code);
        end_packet();
    }

    // Unless busy(): a server's block, or the description of its table.
    void send_block(ServerCode code, BlockPtr block);
    void send_table_columns(const TableColumns &columns);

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
    // Each ends the packet that has been begun.
    Task<> write_data(std::string_view name, OutgoingBlock outgoing, bool framed);
    Task<> write_frames();
    bool frames_extras() const { return frames_ && format.revision.has(Gate::compressed_logs_and_columns); }
    Task<> write_externals(RequestPtr request);
    void encode_marker();

    Trace trace_;
    MemoryPtr memory_;
    Output wire_;
    Output unchunked_;
    std::optional<FrameWriter> frames_;
    std::optional<Compression> compression_;
    Buffer marker_; // its body, which is the same for every query
    bool chunked_ = false;
    bool marker_due_ = false;
    Task<> task_;
};

} // namespace chn
