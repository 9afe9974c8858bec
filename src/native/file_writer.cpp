#include "native/file_writer.hpp"

#include "base/callback.hpp"

namespace chn {

FileWriter::FileWriter(const FileWriterConfig &config, chn_write_fn write, void *context)
    : memory_(std::make_shared<Memory>(config.max_free_bytes)), active_(memory_), format_(config.format),
      encodings_(config.encodings), wire_(memory_), write_(write), context_(context) {
    if (config.compression) frames_.emplace(*config.compression, memory_);
}

chn_status FileWriter::write(const BlockPtr &block) {
    if (failure_) std::rethrow_exception(failure_);
    if (current_ && current_ != block)
        fail(CHN_ERR_MISUSE, "the last block is half written: after CHN_AGAIN, pass the same block again");
    try {
        if (!current_) start(block);
        return drain();
    } catch (...) {
        failure_ = std::current_exception();
        throw;
    }
}

Bytes FileWriter::take() {
    if (taken_) gathered_.clear();
    taken_ = true;
    return gathered_.size() == 0 ? as_bytes("") : gathered_.bytes();
}

void FileWriter::start(const BlockPtr &block) {
    if (std::exchange(taken_, false)) gathered_.clear();
    current_ = block;
    OutgoingBlock outgoing{block, {}};
    task_ = frames_ ? write_framed_block(wire_, *frames_, std::move(outgoing), format_, encodings_)
                    : write_block(wire_, std::move(outgoing), format_, encodings_);
}

chn_status FileWriter::drain() {
    do {
        if (task_.done() && task_.failed()) task_.take();
        if (!flush()) return CHN_AGAIN;
    } while (wire_.resume());
    current_.reset();
    return CHN_OK;
}

// Returns false if the sink has no room yet.
bool FileWriter::flush() {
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

} // namespace chn
