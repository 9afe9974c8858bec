// An HTTP response through all of its layers, received whole and in pieces: a success must be the same
// success. The bits of the first byte say what was asked for, and the second is the size of the pieces. The
// same bytes also go to what reads the greeting.

#include "http/download.hpp"
#include "http/greeting.hpp"
#include "http/telemetry.hpp"

#include <algorithm>
#include <cstdlib>

namespace {

using namespace chn;

Limits small_limits() {
    Limits limits;
    limits.max_block_rows = 1 << 16;
    limits.max_block_bytes = limits.max_frame_bytes = limits.max_string_bytes = 4 << 20;
    return limits;
}

void describe(const Download::Piece &piece, bool raw, std::string &seen) {
    QueryState state;
    if (piece.kind == CHN_PACKET_PROGRESS) absorb_progress(piece.json, state);
    if (piece.kind == CHN_PACKET_LOG) log_block(piece.json, "UTC", nullptr);
    if (piece.kind == CHN_PACKET_PROFILE_EVENTS) profile_events_block(piece.json, "UTC", nullptr);
    if (piece.block == nullptr) return;
    seen += raw ? std::string(piece.block->columns[0].string_at(0)) : concat(piece.block->rows, ' ');
}

// What a successful response holds.
std::optional<std::string> receive(const Expected &expected, Bytes bytes, size_t piece_size) try {
    SessionConfig config;
    config.limits = small_limits();
    config.compression.emplace();
    BlockReader blocks(config.limits, nullptr);
    Download download(expected, config, blocks);
    std::string seen;
    for (;;) {
        Download::Piece piece;
        const Download::Outcome outcome = download.next(piece);
        if (outcome == Download::Outcome::done) return seen;
        if (outcome == Download::Outcome::piece) {
            describe(piece, expected.raw, seen);
        } else if (bytes.empty()) {
            download.peer_closed();
        } else {
            const ReceiveSpace space = download.space();
            size_t count = 0;
            for (const MutableBytes to : {space.direct, space.staging}) {
                const size_t part = std::min({to.size(), bytes.size(), piece_size - count});
                copy_bytes(to.data(), bytes.data(), part);
                bytes = bytes.subspan(part);
                count += part;
            }
            download.commit(count);
        }
    }
} catch (const Error &) {
    return std::nullopt;
}

} // namespace

extern "C" int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    if (size < 2) return 0;
    const Bytes bytes(data + 2, size - 2);
    const auto compression = (data[0] & 4) != 0 ? std::optional(Compression()) : std::nullopt;
    const Expected expected{
        {(data[0] & 1) != 0 ? newest_revision : Revision()}, (data[0] & 2) != 0, compression};
    const std::optional<std::string> whole = receive(expected, bytes, SIZE_MAX);
    const std::optional<std::string> pieces = receive(expected, bytes, size_t{1} + data[1]);
    if (whole && pieces && whole != pieces) std::abort();

    try {
        read_greeting({}, bytes, newest_revision, small_limits());
    } catch (const Error &) {
        // Few inputs are a greeting.
    }
    return 0;
}
