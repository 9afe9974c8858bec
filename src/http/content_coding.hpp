#pragma once

// The Content-Encoding of a body. Each coding ends in a mark of its own, so a body that was cut shows it.

#include "base/input.hpp"
#include "base/output.hpp"

namespace chn {

// `automatic` is only a choice. LZ4 is only read: it is the cheapest way to an end mark.
enum class ContentCoding : uint8_t { automatic, none, gzip, zstd, lz4 };

std::string_view coding_name(ContentCoding coding);
// Fails for one that cannot be decoded.
ContentCoding coding_of_header(std::string_view value);

// One direction of one coding, on its library.
class ContentStream;

class ContentDecoder {
public:
    explicit ContentDecoder(ContentCoding coding);
    ~ContentDecoder();

    // Moves a bounded amount, and returns what `plain` has gained. Nothing if it needs more input.
    std::optional<Bytes> decode(Input &encoded, Input &plain);
    bool is_at_end_mark() const { return is_at_end_mark_; }

private:
    std::unique_ptr<ContentStream> stream_;
    bool has_more_output_ = false;
    bool is_at_end_mark_ = false;
};

class ContentEncoder {
public:
    explicit ContentEncoder(ContentCoding coding);
    ~ContentEncoder();

    // Takes all that is pending in `plain`, and holds nothing back.
    void encode(Output &plain, Output &encoded);
    void finish(Output &encoded);

private:
    std::unique_ptr<ContentStream> stream_;
};

} // namespace chn
