#pragma once

// Strings and lists as packets hold them, and the bounds on what a peer may claim of them.

#include "base/input.hpp"
#include "base/output.hpp"

#include <vector>

namespace chn {

inline constexpr uint64_t max_name_bytes = uint64_t{64} << 10;
inline constexpr uint64_t max_text_bytes = uint64_t{256} << 20;
inline constexpr uint64_t max_list_entries = 65'536;

// Fails with CHN_ERR_PROTOCOL past `bound`.
void check_field(const char *what, uint64_t size, uint64_t bound);

// Pass a literal as `what`, which names the field in an error.
Task<std::string> read_field(Input &in, const char *what, uint64_t bound = max_name_bytes);

// One of a list's strings, which is charged to the bytes that the list has `left`.
Task<std::string> read_list_field(Input &in, const char *what, uint64_t &left);

void write_names(Output &out, const std::vector<std::string> &names);
Task<std::vector<std::string>> read_names(Input &in, const char *what);

// What write_names would write.
std::string encoded_names(const std::vector<std::string> &names);

inline void write_flag(Output &out, bool flag) {
    out.fixed<uint8_t>(flag ? 1 : 0);
}

// A wait for one byte, which gives whether it is nonzero.
struct FlagWait : Input::FixedWait<uint8_t> {
    bool await_resume() const noexcept { return FixedWait::await_resume() != 0; }
};
inline FlagWait read_flag(Input &in) {
    return {in.fixed<uint8_t>()};
}

} // namespace chn
