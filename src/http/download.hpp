#pragma once

#include "http/body_reader.hpp"
#include "http/content_coding.hpp"
#include "http/framing.hpp"
#include "native/block_reader.hpp"
#include "session/protocol.hpp"

namespace chn {

// What a request asked for, since the response does not say.
struct Expected {
    Format format;
    bool raw = false; // the payload is handed over undecoded
    std::optional<Compression> compression;
    // The server counts the memory only of a query that it logs. If another has no rows either, its final
    // progress packet has none of the final counters.
    bool maybe_unlogged = false;
    bool is_counted = false; // X-ClickHouse-Summary has the number of all rows
};

// A block of one String column, with these bytes as its only row; or with none, such a block's header.
BlockPtr raw_block(Bytes bytes, const MemoryPtr &memory);

// Reads one response, through its layers: HTTP chunks, Content-Encoding, compression frames, framing packets,
// Native blocks. A layer moves only when the one above it has run dry, so memory does not grow with the
// response.
class Download {
public:
    Download(const Expected &expected, const SessionConfig &config, BlockReader &blocks);

    ReceiveSpace space() { return reader_.space(); }
    void commit(size_t count);
    void peer_closed() { closed_ = true; }

    struct Piece {
        chn_packet_kind kind = 0;
        BlockPtr block;        // for data, totals and extremes
        std::string_view json; // for the rest; valid until the next call
    };
    enum class Outcome : uint8_t { piece, needs_bytes, done };
    // A response that reports a failure, or that is not whole, is thrown as an Error.
    Outcome next(Piece &piece);

    // Null until next() has read it.
    const ResponseHead *head() { return reader_.parser().head(); }
    bool is_framed() const { return framing_.has_value(); }
    bool is_silent() const { return silent_; }
    bool leaves_socket_usable();

private:
    void open(const ResponseHead &head);
    Outcome read_refusal();
    Outcome read_result(Piece &piece);
    bool pump_body();
    bool take_payload(Piece &piece);
    BlockPtr take_block();
    bool unwrap_packet(Piece &piece);
    bool unpack_frame();
    bool awaits_explanation() const;
    bool has_ended();
    void check_whole();

    Input &plain() { return frames_ ? frames_->plain() : body_; }
    Input &payload() { return framing_ ? unwrapped_ : plain(); }
    size_t withheld() const { return watch_ ? watch_->withheld() : 0; }

    Expected expected_;
    const SessionConfig &config_;
    BlockReader &blocks_;

    Input body_;
    BodyReader reader_;
    Input encoded_;
    std::optional<ContentDecoder> decoder_;
    std::optional<FrameReader> frames_;
    std::optional<FramingDecoder> framing_;
    Input unwrapped_;
    std::optional<ExceptionWatch> watch_;

    bool silent_ = true;
    bool opened_ = false;
    bool refused_ = false;
    bool closed_ = false;
    bool ended_ = false;
    bool gave_rows_ = false;
    BlockPtr decoded_;           // waits until its last bytes prove not to be a trailer's
    std::optional<Error> fault_; // waits likewise, since an exception would explain it

    Task<> frame_task_;
    Task<BlockPtr> block_task_;
};

} // namespace chn
