#include "compress/read_ahead.hpp"

#include <algorithm>

namespace chn {
namespace {

// About what a socket's buffer holds when the reader is the slower side.
constexpr size_t read_ahead_window = size_t{4} << 20;
// Progress, logs and profile events between two blocks.
constexpr size_t longest_gap = size_t{32} << 10;
// Left free before the content, for the part of a value that the frame before it held.
constexpr size_t carry_room = size_t{4} << 10;

bool decompress_job(FrameJob &job, Codec &codec) {
    const MutableBytes content(job.output.data() + carry_room, job.output.size() - carry_room);
    return checksum_matches(job.input) && codec.decode(job.input, content) == Decoded::whole;
}

} // namespace

ReadAhead::ReadAhead(const Limits &limits, MemoryPtr memory, unsigned threads)
    : largest_frame_(std::min<uint64_t>(limits.max_frame_bytes, Input::trusted_size)),
      memory_(std::move(memory)), workers_(threads) {}

size_t ReadAhead::bytes_wanted_after(const FrameHeader &header) const {
    const bool worthwhile = workers_.enabled() && header.plain_size >= FrameJob::smallest;
    return worthwhile ? read_ahead_window : Input::modest_read;
}

bool ReadAhead::deliver(Input &wire, Input &plain, Codec &codec) {
    if (!workers_.enabled()) return false;
    const Bytes received = wire.bytes();
    // Jobs pin their bytes, so an address outside these is a wrong guess, or in a buffer that was replaced.
    const auto offset_of_first = [&] {
        return reinterpret_cast<uintptr_t>(workers_.first_input().data()) -
               reinterpret_cast<uintptr_t>(received.data());
    };
    while (!workers_.empty() && offset_of_first() >= received.size()) workers_.take(codec);

    submit_later_frames(wire);
    if (workers_.empty() || offset_of_first() != 0) return false;
    FrameJob job = workers_.take(codec);
    if (job.succeeded) plain.adopt(std::move(job.output), carry_room);
    return job.succeeded;
}

void ReadAhead::submit_later_frames(Input &wire) {
    const Bytes received = wire.bytes();
    size_t at = workers_.empty() ? FrameHeader::peek(received.data()).frame_size
                                 : static_cast<size_t>(submitted_end_ - received.data());
    size_t gap = 0;
    while (!workers_.full() && at + FrameHeader::size <= received.size() && gap < longest_gap) {
        const FrameHeader header = FrameHeader::peek(&received[at]);
        const bool plausible = is_plausible(header);
        if (!plausible || header.plain_size < FrameJob::smallest) {
            const size_t step = plausible ? header.frame_size : 1;
            at += step;
            gap += step;
            continue;
        }
        if (header.frame_size > received.size() - at) return;
        FrameJob job{
            decompress_job, {}, received.subspan(at, header.frame_size), wire.pin(), Buffer(memory_)};
        if (!job.input_owner) return;
        job.output.extend(carry_room + header.plain_size);
        workers_.submit(std::move(job));
        at += header.frame_size;
        submitted_end_ = received.data() + at;
        gap = 0;
    }
}

bool ReadAhead::is_plausible(const FrameHeader &header) const {
    return (header.method == FrameMethod::lz4 || header.method == FrameMethod::zstd) &&
           header.plain_size <= largest_frame_ && header.frame_size > FrameHeader::size &&
           header.frame_size <= frame_bound(header.plain_size);
}

void ReadAhead::stop() noexcept {
    workers_.stop();
}

} // namespace chn
