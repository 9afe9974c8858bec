#include "decompressor.hpp"

#include "library.hpp"

#define ZLIB_CONST
#include <algorithm>
#include <climits>
#include <zlib.h>
#include <zstd.h>

namespace cli {
namespace {

class GzipDecompressor final : public Decompressor {
public:
    GzipDecompressor() {
        constexpr int gzip_header = 16;
        if (inflateInit2(&stream_, MAX_WBITS + gzip_header) != Z_OK) throw std::bad_alloc();
    }
    GzipDecompressor(const GzipDecompressor &) = delete;
    ~GzipDecompressor() override { inflateEnd(&stream_); }

    size_t step(std::string_view &input, std::span<char> output) override {
        if (between_members_) {
            if (input.empty()) return 0;
            inflateReset(&stream_);
        }
        const auto room = static_cast<uInt>(std::min<size_t>(output.size(), UINT_MAX));
        stream_.next_in = reinterpret_cast<const Bytef *>(input.data());
        stream_.avail_in = static_cast<uInt>(input.size());
        stream_.next_out = reinterpret_cast<Bytef *>(output.data());
        stream_.avail_out = room;
        const int status = inflate(&stream_, Z_NO_FLUSH);
        if (status != Z_OK && status != Z_STREAM_END && status != Z_BUF_ERROR)
            throw Failure(std::string("the gzip data is damaged: ") +
                          (stream_.msg ? stream_.msg : zError(status)));
        between_members_ = status == Z_STREAM_END;
        input.remove_prefix(input.size() - stream_.avail_in);
        return room - stream_.avail_out;
    }

private:
    z_stream stream_{};
};

class ZstdDecompressor final : public Decompressor {
public:
    ZstdDecompressor() {
        if (!context_) throw std::bad_alloc();
    }

    size_t step(std::string_view &input, std::span<char> output) override {
        if (between_members_ && input.empty()) return 0;
        ZSTD_inBuffer from{input.data(), input.size(), 0};
        ZSTD_outBuffer to{output.data(), output.size(), 0};
        const size_t outcome = ZSTD_decompressStream(context_.get(), &to, &from);
        if (ZSTD_isError(outcome) != 0)
            throw Failure(std::string("the zstd data cannot be read: ") + ZSTD_getErrorName(outcome));
        between_members_ = outcome == 0;
        input.remove_prefix(from.pos);
        return to.pos;
    }

private:
    Owned<ZSTD_DCtx, ZSTD_freeDCtx> context_{ZSTD_createDCtx()};
};

} // namespace

std::unique_ptr<Decompressor> decompressor_for(std::string_view head) {
    if (head.starts_with("\x1F\x8B\x08")) return std::make_unique<GzipDecompressor>();
    // pzstd starts with a frame that is to be skipped.
    if (head.starts_with("\x28\xB5\x2F\xFD") || head.starts_with("\x50\x2A\x4D\x18"))
        return std::make_unique<ZstdDecompressor>();
    return nullptr;
}

} // namespace cli
