#pragma once

// Reads a Native file or stream from a callback or from memory. A failure names its likely cause, and every
// later call repeats it.

#include "base/error.hpp"
#include "native/stream_reader.hpp"

#include <exception>

namespace chn {

struct FileReaderConfig {
    StreamShape shape;
    Limits limits;
    size_t max_free_bytes = 0;
    Allocator allocator;
    unsigned threads = 0;
    std::string time_zone; // for types that name none; empty for UTC
};

struct ByteSource {
    chn_read_fn read = nullptr; // if null, the bytes are those of `data`
    std::shared_ptr<void> context;
    Bytes data;
};

class FileReader {
public:
    FileReader(FileReaderConfig config, ByteSource source);

    // Returns CHN_OK with a block, CHN_DONE or CHN_AGAIN.
    chn_status next(BlockPtr &block);

private:
    chn_status decode(BlockPtr &block);
    bool fetch(MutableBytes space, size_t &count);
    void add_likely_cause(Error &error) const;
    void stop();

    FileReaderConfig config_;
    ByteSource source_;
    ContextPtr context_;
    MemoryPtr memory_;
    std::optional<ActiveStream> active_;
    StreamReader stream_;

    Buffer head_; // the first bytes from a callback, which tell what sort of file a failed one is
    size_t fetched_ = 0;
    bool at_end_ = false;
    std::exception_ptr failure_;
};

} // namespace chn
