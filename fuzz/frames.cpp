// Compression frames, read whole on the caller's thread and in pieces with workers: both must end alike.
// The first byte sets the size of the pieces. Checksums are put right unless it is odd.

#include "base/error.hpp"
#include "compress/frame.hpp"
#include "compress/frame_reader.hpp"

#include <algorithm>
#include <cstdlib>
#include <vector>

namespace {

using namespace chn;

void repair_checksums(MutableBytes bytes) {
    while (bytes.size() >= FrameHeader::size) {
        const FrameHeader header = FrameHeader::peek(bytes.data());
        if (header.frame_size < FrameHeader::size || header.frame_size > bytes.size()) return;
        seal_frame(bytes.first(header.frame_size), header.method, header.plain_size);
        bytes = bytes.subspan(header.frame_size);
    }
}

Task<> collect(Input &wire, FrameReader &frames, std::string &content) {
    while (content.size() < (size_t{1} << 20)) {
        co_await frames.read_frame(wire);
        content += as_text(frames.plain().bytes());
        frames.plain().consume(frames.plain().available());
    }
}

// The content, and the error that ended it if there was one.
std::string outcome(Bytes bytes, size_t piece_size, unsigned threads) {
    Limits limits;
    limits.max_frame_bytes = size_t{8} << 20;
    Input wire;
    FrameReader frames(limits, nullptr, threads);
    std::string content;
    Task<> task = collect(wire, frames, content);
    while (!bytes.empty() && !task.done()) {
        const size_t count = std::min(piece_size, bytes.size());
        wire.feed(bytes.first(count));
        bytes = bytes.subspan(count);
        wire.resume();
    }
    try {
        if (task.done()) task.take();
    } catch (const Error &error) {
        content += error.message;
    }
    return content;
}

} // namespace

extern "C" int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    if (size == 0) return 0;
    std::vector<uint8_t> bytes(data + 1, data + size);
    if (data[0] % 2 == 0) repair_checksums(bytes);
    if (outcome(bytes, SIZE_MAX, 0) != outcome(bytes, size_t{1} + data[0] * data[0] / 16, 1)) std::abort();
    return 0;
}
