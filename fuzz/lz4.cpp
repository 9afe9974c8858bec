// Our LZ4 decoder and encoder against liblz4's. The first two bytes say how large the block claims to be.

#include "compress/lz4_decoder.hpp"
#include "compress/lz4_encoder.hpp"

#include <lz4.h>

#include <cstdlib>
#include <vector>

namespace {

using namespace chn;

void require(bool condition) {
    if (!condition) std::abort();
}

// Returns the content if the block is valid. liblz4 tells the size that gets a mutated block furthest.
std::vector<uint8_t> compare_decoders(Bytes block, size_t claimed_size) {
    static std::vector<uint8_t> room(size_t{256} << 10);
    const int size = LZ4_decompress_safe(as_text(block).data(), reinterpret_cast<char *>(room.data()),
                                         static_cast<int>(block.size()), static_cast<int>(room.size()));
    std::vector<uint8_t> ours(size > 0 && claimed_size % 2 == 0 ? static_cast<size_t>(size)
                                                                : claimed_size * 2);
    if (!lz4_decode(block, ours) || ours.empty()) return {};
    std::vector<uint8_t> theirs(ours.size());
    require(lz4_decode_portable(block, theirs) && ours == theirs);
    return ours;
}

void cross_encoders(Bytes plain) {
    if (plain.empty()) return;
    std::vector<uint8_t> room(lz4_bound(plain.size()));
    for (const auto encode : {lz4_encode, lz4_encode_portable}) {
        const std::vector<uint8_t> block(room.data(), room.data() + encode(plain, room.data()));
        for (const auto decode : {lz4_decode, lz4_decode_portable}) {
            std::vector<uint8_t> decoded(plain.size());
            require(decode(block, decoded) && as_text(decoded) == as_text(plain));
        }
    }
}

} // namespace

extern "C" int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    if (size < 2) return 0;
    const Bytes block(data + 2, size - 2);
    cross_encoders(block);
    cross_encoders(compare_decoders(block, load<uint16_t>(data)));
    return 0;
}
