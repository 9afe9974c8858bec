#include "native/stream_reader.hpp"

#include "base/error.hpp"

namespace chn {

StreamReader::StreamReader(StreamShape shape, const Limits &limits, const MemoryPtr &memory, unsigned threads)
    : shape_(shape), wire_(memory), frames_(limits, memory, threads), blocks_(limits, memory) {}

Task<BlockPtr> StreamReader::read_block() {
    return shape_.framed ? blocks_.read_framed(wire_, frames_, shape_.format)
                         : blocks_.read(wire_, shape_.format);
}

BlockPtr StreamReader::next() {
    while (true) {
        if (!task_.started()) {
            if (wire_.available() == 0 && frames_.plain().available() == 0) return nullptr;
            task_ = read_block();
        }
        wire_.resume();
        if (!task_.done()) return nullptr;
        BlockPtr block = std::exchange(task_, {}).take();
        blocks_read_++;
        if (!block->columns.empty()) return block;
        if (block->rows != 0) fail(CHN_ERR_FORMAT, "a block has ", block->rows, " rows but no columns");
    }
}

MutableBytes StreamReader::space() {
    const ReceiveSpace space = wire_.space();
    return space.direct.empty() ? space.staging : space.direct;
}

void StreamReader::commit(size_t count) {
    wire_.commit(count);
    bytes_read_ += count;
}

void StreamReader::finish() const {
    if (!task_.started()) return;
    fail(CHN_ERR_FORMAT, "the data is cut short: it ends after ", bytes_read_, " bytes, inside block ",
         blocks_read_ + 1);
}

} // namespace chn
