#include "http/content_coding.hpp"

#include "base/error.hpp"
#include "http/ascii.hpp"

#define ZLIB_CONST
#include <lz4frame.h>
#include <zlib.h>
#include <zstd.h>
#include <zstd_errors.h>

namespace chn {

class ContentStream {
public:
    enum class Goal : uint8_t { more, flush, finish };

    ContentStream() = default;
    ContentStream(const ContentStream &) = delete;
    ContentStream &operator=(const ContentStream &) = delete;
    virtual ~ContentStream() = default;

    // Takes what it uses off the front of both. Returns whether it has read an end mark or met its goal.
    virtual bool run(Bytes &from, MutableBytes &to, Goal goal) = 0;
};

namespace {

constexpr size_t coding_step = size_t{128} << 10;
constexpr int gzip_window_bits = 15 + 16; // the largest window, in a gzip wrapper
constexpr int gzip_memory_level = 8;
constexpr std::string_view coding_names[] = {"", "identity", "gzip", "zstd", "lz4"};

[[noreturn]] void fail_coding(std::string_view coding, const char *cause) {
    fail(CHN_ERR_FORMAT, "the body's Content-Encoding, ", coding, ", is damaged: ", cause);
}

class GzipStream final : public ContentStream {
public:
    explicit GzipStream(bool encodes) : encodes_(encodes) {
        const int status = encodes ? deflateInit2(&zlib_, Z_BEST_SPEED, Z_DEFLATED, gzip_window_bits,
                                                  gzip_memory_level, Z_DEFAULT_STRATEGY)
                                   : inflateInit2(&zlib_, gzip_window_bits);
        if (status != Z_OK) throw std::bad_alloc();
    }
    ~GzipStream() override { encodes_ ? deflateEnd(&zlib_) : inflateEnd(&zlib_); }

    bool run(Bytes &from, MutableBytes &to, Goal goal) override {
        zlib_.next_in = from.data();
        const auto offered = static_cast<uInt>(std::min(from.size(), coding_step));
        zlib_.avail_in = offered;
        zlib_.next_out = to.data();
        zlib_.avail_out = static_cast<uInt>(to.size());
        const int flush = goal == Goal::finish ? Z_FINISH : goal == Goal::flush ? Z_SYNC_FLUSH : Z_NO_FLUSH;
        const int status = encodes_ ? deflate(&zlib_, flush) : inflate(&zlib_, flush);
        from = from.subspan(offered - zlib_.avail_in);
        to = to.last(zlib_.avail_out);
        if (status == Z_MEM_ERROR) throw std::bad_alloc();
        if (status != Z_OK && status != Z_BUF_ERROR && status != Z_STREAM_END)
            fail_coding("gzip", zError(status));
        if (status == Z_STREAM_END && !encodes_) inflateReset(&zlib_);
        return goal == Goal::flush ? !to.empty() : status == Z_STREAM_END;
    }

private:
    z_stream zlib_{};
    bool encodes_;
};

class ZstdStream final : public ContentStream {
public:
    explicit ZstdStream(bool encodes)
        : encoder_(encodes ? ZSTD_createCCtx() : nullptr, ZSTD_freeCCtx),
          decoder_(encodes ? nullptr : ZSTD_createDCtx(), ZSTD_freeDCtx) {
        if (!encoder_ && !decoder_) throw std::bad_alloc();
        if (encoder_) ZSTD_CCtx_setParameter(encoder_.get(), ZSTD_c_compressionLevel, 1);
    }

    bool run(Bytes &from, MutableBytes &to, Goal goal) override {
        ZSTD_inBuffer in{from.data(), from.size(), 0};
        ZSTD_outBuffer out{to.data(), to.size(), 0};
        const auto until = goal == Goal::finish  ? ZSTD_e_end
                           : goal == Goal::flush ? ZSTD_e_flush
                                                 : ZSTD_e_continue;
        const size_t left = encoder_ ? ZSTD_compressStream2(encoder_.get(), &out, &in, until)
                                     : ZSTD_decompressStream(decoder_.get(), &out, &in);
        if (ZSTD_getErrorCode(left) == ZSTD_error_memory_allocation) throw std::bad_alloc();
        if (ZSTD_isError(left) != 0) fail_coding("zstd", ZSTD_getErrorName(left));
        from = from.subspan(in.pos);
        to = to.subspan(out.pos);
        return left == 0;
    }

private:
    std::unique_ptr<ZSTD_CCtx, size_t (*)(ZSTD_CCtx *)> encoder_;
    std::unique_ptr<ZSTD_DCtx, size_t (*)(ZSTD_DCtx *)> decoder_;
};

class Lz4Stream final : public ContentStream {
public:
    Lz4Stream() {
        if (LZ4F_isError(LZ4F_createDecompressionContext(&decoder_, LZ4F_VERSION)) != 0)
            throw std::bad_alloc();
    }
    ~Lz4Stream() override { LZ4F_freeDecompressionContext(decoder_); }

    bool run(Bytes &from, MutableBytes &to, Goal /*goal*/) override {
        size_t taken = from.size();
        size_t given = to.size();
        const size_t left = LZ4F_decompress(decoder_, to.data(), &given, from.data(), &taken, nullptr);
        if (LZ4F_isError(left) != 0) fail_coding("lz4", LZ4F_getErrorName(left));
        from = from.subspan(taken);
        to = to.subspan(given);
        return left == 0;
    }

private:
    LZ4F_dctx *decoder_ = nullptr;
};

std::unique_ptr<ContentStream> make_content_stream(ContentCoding coding, bool encodes) {
    if (coding == ContentCoding::gzip) return std::make_unique<GzipStream>(encodes);
    if (coding == ContentCoding::zstd) return std::make_unique<ZstdStream>(encodes);
    return std::make_unique<Lz4Stream>();
}

bool encode_step(ContentStream &stream, Bytes &from, Output &encoded, ContentStream::Goal goal) {
    MutableBytes room(encoded.reserve(coding_step), coding_step);
    const bool is_done = stream.run(from, room, goal);
    encoded.advance(coding_step - room.size());
    return is_done;
}

} // namespace

std::string_view coding_name(ContentCoding coding) {
    return coding_names[static_cast<size_t>(coding)];
}

ContentCoding coding_of_header(std::string_view value) {
    if (value.empty()) return ContentCoding::none;
    for (size_t i = 1; i < std::size(coding_names); i++) {
        if (ascii::same_letters(value, coding_names[i])) return static_cast<ContentCoding>(i);
    }
    fail(CHN_ERR_HTTP, "the response has the Content-Encoding ", in_quotes(value),
         ", which was not asked for");
}

ContentDecoder::ContentDecoder(ContentCoding coding) : stream_(make_content_stream(coding, false)) {}

ContentDecoder::~ContentDecoder() = default;

std::optional<Bytes> ContentDecoder::decode(Input &encoded, Input &plain) {
    if (encoded.available() == 0 && !has_more_output_) return std::nullopt;
    Bytes from = encoded.bytes();
    const MutableBytes claimed = plain.claim(coding_step);
    MutableBytes room = claimed;
    is_at_end_mark_ = stream_->run(from, room, ContentStream::Goal::more);
    has_more_output_ = room.empty() && !is_at_end_mark_;
    encoded.consume(encoded.available() - from.size());
    plain.commit_claim(claimed.size() - room.size());
    return claimed.first(claimed.size() - room.size());
}

ContentEncoder::ContentEncoder(ContentCoding coding) : stream_(make_content_stream(coding, true)) {}

ContentEncoder::~ContentEncoder() = default;

void ContentEncoder::encode(Output &plain, Output &encoded) {
    while (plain.pending() != 0) {
        Bytes from = plain.front();
        encode_step(*stream_, from, encoded, ContentStream::Goal::more);
        plain.consume(plain.front().size() - from.size());
    }
    Bytes nothing;
    while (!encode_step(*stream_, nothing, encoded, ContentStream::Goal::flush)) {
    }
}

void ContentEncoder::finish(Output &encoded) {
    Bytes nothing;
    while (!encode_step(*stream_, nothing, encoded, ContentStream::Goal::finish)) {
    }
}

} // namespace chn
