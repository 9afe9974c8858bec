#pragma once

#include "base/output.hpp"
#include "compress/compression.hpp"

namespace chn {

// Turns what is written to plain() into frames of at most 1 MiB.
class FrameWriter {
public:
    FrameWriter(const Compression &compression, const MemoryPtr &memory);
    ~FrameWriter();

    Output &plain();

    // Frames all that is pending in plain(), awaiting room on `wire` between frames.
    Task<> flush(Output &wire);

    // Flushes until `writer`, a task that was started on plain(), is done. The caller takes its result.
    Task<> drive(Output &wire, const TaskBase &writer);

    // Gives memory back between operations.
    void shrink();

private:
    struct State;
    std::unique_ptr<State> state_;
};

} // namespace chn
