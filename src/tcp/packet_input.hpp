#pragma once

// What the receivers of both ends share: chunks, compression frames, and a packet that is read as its bytes
// come.

#include "native/block_reader.hpp"
#include "session/config.hpp"
#include "tcp/chunks.hpp"

namespace chn {

class PacketInput {
public:
    explicit PacketInput(const SessionConfig &config);

    ReceiveSpace space() { return chunks_ ? chunks_->space() : in_.space(); }
    void commit(size_t count);

    // The revision starts as the highest that this end offers.
    Format format;
    void begin_chunks();
    // Between packets: whether blocks come in frames, and the threads that decode those.
    void set_compression(const std::optional<Compression> &compression);

    // Whether the end of the last packet's chunks has come too.
    bool framing_complete();
    bool has_unread() const { return in_.available() != 0; }
    bool is_inside_packet() const { return task_.started(); }
    uint64_t bytes_received() const { return received_; }
    // Cheap enough for the end of every operation: the next one takes them from the free list again.
    void return_buffers();
    void shrink();

protected:
    // Goes on with the present packet, or calls `start` for the task that reads the next. Returns true once
    // that is whole.
    template <class Start>
    bool advance(const Start &start) {
        if (chunks_) chunks_->unwrap();
        if (task_.started()) {
            in_.resume();
        } else {
            if (!has_unread()) return false;
            task_ = start();
        }
        if (!task_.done()) return false;
        std::exchange(task_, {}).take();
        return true;
    }

    // The body of Data and its like. A block that is not `wanted` may be left null.
    Task<> read_block(NamedBlock &named, std::string_view packet, bool framed, bool wanted = true);
    void check_frames_end(std::string_view packet);

    MemoryPtr memory_;
    Input in_;
    std::optional<FrameReader> frames_;

private:
    const Limits limits_;
    std::optional<ChunkReader> chunks_;
    BlockReader blocks_;
    unsigned frame_threads_ = 0;
    uint64_t received_ = 0;
    Task<> task_;
};

} // namespace chn
