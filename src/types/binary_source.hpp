#pragma once

#include "base/input.hpp"
#include "base/limits.hpp"

namespace chn {

inline void check_type_depth(size_t depth, const Limits &limits) {
    check_limit("a type's depth", depth, "max_type_depth", limits.max_type_depth);
}

// The input of one binary type, which counts its length against max_type_bytes.
class BinarySource {
public:
    BinarySource(Input &input, const Limits &limits) : in(input), limits_(limits) {}

    // Counts a node as the few bytes that its text would take, so that both forms can claim as much memory.
    void enter(size_t depth) {
        constexpr uint64_t node_size = 6;
        check_type_depth(depth, limits_);
        charge(node_size);
    }

    Task<std::string> string() {
        std::string text = co_await in.string("a name in a type", "max_type_bytes", limits_.max_type_bytes);
        charge(text.size() + 2);
        co_return text;
    }

    Input &in;

private:
    void charge(uint64_t size) {
        size_ += size;
        check_limit("a type's length", size_, "max_type_bytes", limits_.max_type_bytes);
    }

    const Limits &limits_;
    uint64_t size_ = 0;
};

} // namespace chn
