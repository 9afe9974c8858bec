#pragma once

#include "base/input.hpp"
#include "base/limits.hpp"

namespace chn {

// Checks and decompresses frames of any method, for a task that reads from plain().
class FrameReader {
public:
    FrameReader(const Limits &limits, const MemoryPtr &memory, unsigned threads = 0);
    ~FrameReader();

    Input &plain();

    // Moves one frame from `wire` to plain(), without resuming its task.
    Task<> read_frame(Input &wire);

    // Reads frames until `reader`, a task that was started on plain(), is done. The caller takes its result.
    Task<> drive(Input &wire, const TaskBase &reader);

    // Gives memory back between operations.
    void shrink();

private:
    struct State;
    std::unique_ptr<State> state_;
};

} // namespace chn
