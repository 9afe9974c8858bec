#include "base/callback.hpp"
#include "guard.hpp"
#include "handles.hpp"
#include "native/block_writer.hpp"
#include "options_handle.hpp"

#include <chnative/stream.h>

using namespace chn;
using namespace chn::capi;

struct chn_writer {
public:
    chn_writer(const Options &options, chn_write_fn write, void *context)
        : memory_(std::make_shared<Memory>(options.max_free_bytes)), active_(memory_),
          format_(options.format), encodings_(options.encodings), wire_(memory_), write_(write),
          context_(context) {
        if (options.compression) frames_.emplace(*options.compression, memory_);
    }

    chn_status write(const BlockPtr &block) {
        if (failure_) std::rethrow_exception(failure_);
        if (current_ && current_ != block) {
            fail(CHN_ERR_MISUSE,
                 "the last block is half written: after CHN_AGAIN, pass the same block again");
        }
        try {
            if (!current_) start(block);
            return drain();
        } catch (...) {
            failure_ = std::current_exception();
            throw;
        }
    }

    Bytes take() {
        if (taken_) gathered_.clear();
        taken_ = true;
        return {gathered_.data(), gathered_.size()};
    }

private:
    void start(const BlockPtr &block) {
        if (std::exchange(taken_, false)) gathered_.clear();
        current_ = block;
        OutgoingBlock outgoing{block, {}};
        task_ = frames_ ? write_framed_block(wire_, *frames_, std::move(outgoing), format_, encodings_)
                        : write_block(wire_, std::move(outgoing), format_, encodings_);
    }

    chn_status drain() {
        do {
            if (task_.done() && task_.failed()) task_.take();
            if (!flush()) return CHN_AGAIN;
        } while (wire_.resume());
        current_.reset();
        return CHN_OK;
    }

    // Returns false if the sink has no room yet.
    bool flush() {
        if (write_ == nullptr) wire_.move_to(gathered_);
        for (Bytes piece = wire_.front(); !piece.empty(); piece = wire_.front()) {
            size_t count = 0;
            const chn_status status = write_(context_, piece.data(), piece.size(), &count);
            if (status == CHN_AGAIN) return false;
            check_transfer("write", status, count, piece.size());
            wire_.consume(count);
        }
        return true;
    }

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

chn_status chn_writer_new(const chn_options *options, chn_write_fn write, void *context, chn_writer **writer,
                          chn_error **error) {
    return guard(error, [&] {
        chn_writer *&made = output(writer, "writer");
        made = new chn_writer(options_or_defaults(options), write, context);
    });
}

chn_status chn_writer_write(chn_writer *writer, const chn_block *block, chn_error **error) {
    return guard(error, [&] { return required(writer, "writer").write(required(block, "block").block); });
}

const void *chn_writer_take(chn_writer *writer, size_t *size) {
    const Bytes bytes = writer != nullptr ? writer->take() : Bytes();
    if (size != nullptr) *size = bytes.size();
    return writer != nullptr && bytes.empty() ? static_cast<const void *>("") : bytes.data();
}

void chn_writer_free(chn_writer *writer) {
    delete writer;
}
