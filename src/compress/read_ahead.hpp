#pragma once

#include "base/input.hpp"
#include "compress/workers.hpp"

namespace chn {

// Has workers decompress frames that were received but not yet asked for.
//
// Packets lie between frames and have no length, so later frames are found by the look of their headers. A
// wrong guess costs only time: a result is used only if the protocol then asks for a frame at that very
// address.
class ReadAhead {
public:
    ReadAhead(const Limits &limits, MemoryPtr memory, unsigned threads);

    // How much to receive beyond a frame, if it is there.
    size_t bytes_wanted_after(const FrameHeader &header) const;

    // `wire` starts with a whole frame. Adds its content to `plain` if a worker had it, and starts on later
    // ones.
    bool deliver(Input &wire, Input &plain, Codec &codec);

    void stop() noexcept;

private:
    void submit_later_frames(Input &wire);
    bool is_plausible(const FrameHeader &header) const;

    size_t largest_frame_;
    MemoryPtr memory_;
    Workers workers_;
    const uint8_t *submitted_end_ = nullptr; // of the newest job's frame
};

} // namespace chn
