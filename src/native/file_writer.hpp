#pragma once

// Writes a Native file or stream to a callback or to memory. After a failure, every call repeats it.

#include "native/block_writer.hpp"

#include <exception>

namespace chn {

struct FileWriterConfig {
    Format format;
    Encodings encodings;
    std::optional<Compression> compression;
    size_t max_free_bytes = 0;
};

class FileWriter {
public:
    // With no callback, the bytes gather for take().
    FileWriter(const FileWriterConfig &config, chn_write_fn write, void *context);

    // Returns CHN_OK once all of the block is out, or CHN_AGAIN.
    chn_status write(const BlockPtr &block);

    // The bytes gathered since the last take, valid until the next call. Their pointer is never null.
    Bytes take();

private:
    void start(const BlockPtr &block);
    chn_status drain();
    bool flush();

    MemoryPtr memory_;
    ActiveStream active_;
    Format format_;
    Encodings encodings_;
    Output wire_;
    std::optional<FrameWriter> frames_;
    BlockPtr current_;
    Task<> task_;
    std::exception_ptr failure_;

    chn_write_fn write_;
    void *context_;
    Buffer gathered_;
    bool taken_ = false;
};

} // namespace chn
