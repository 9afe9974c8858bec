#pragma once

// gzip and zstd, as streams. Either may be several members in a row.

#include <memory>
#include <span>
#include <string_view>

namespace cli {

class Decompressor {
public:
    virtual ~Decompressor() = default;

    // Takes bytes off the front of `input`, and returns how many it has put in `output`.
    virtual size_t step(std::string_view &input, std::span<char> output) = 0;

    // Whether the data may end here.
    bool is_between_members() const { return between_members_; }

protected:
    bool between_members_ = false;
};

// Null unless the file starts as one of the two does. `head` has its first four bytes, if it has as many.
std::unique_ptr<Decompressor> decompressor_for(std::string_view head);

} // namespace cli
