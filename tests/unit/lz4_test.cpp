#include "column_bytes.hpp"
#include "compress/lz4_decoder.hpp"
#include "compress/lz4_encoder.hpp"

#include <gtest/gtest.h>

namespace chn {
namespace {

// Of the exact size, so that AddressSanitizer sees any step past the end.
std::vector<uint8_t> lz4_block(size_t (*encode)(Bytes, uint8_t *), Bytes plain) {
    std::vector<uint8_t> room(lz4_bound(plain.size()));
    return {room.data(), room.data() + encode(plain, room.data())};
}

TEST(Lz4, EitherDecoderReadsEitherEncoder) {
    for (size_t seed = 1; seed < 700; seed++) {
        const auto plain = test::column_bytes(seed < 680 ? seed : 300 * seed, seed);
        for (const auto encode : {lz4_encode, lz4_encode_portable}) {
            const auto block = lz4_block(encode, plain);
            for (const auto decode : {lz4_decode, lz4_decode_portable}) {
                std::vector<uint8_t> decoded(plain.size());
                ASSERT_TRUE(decode(block, decoded)) << seed;
                ASSERT_TRUE(decoded == plain) << seed;
            }
        }
    }
}

TEST(Lz4, CompressesAboutAsWellAsLiblz4) {
    for (const auto &plain : {test::column_bytes(1 << 20, 1), std::vector<uint8_t>(1 << 20)}) {
        EXPECT_LT(lz4_block(lz4_encode, plain).size(),
                  lz4_block(lz4_encode_portable, plain).size() * 11 / 10);
    }
}

TEST(Lz4, RefusesCutBlocksAndWrongSizes) {
    const auto plain = test::column_bytes(3000, 2);
    const auto block = lz4_block(lz4_encode_portable, plain);
    std::vector<uint8_t> decoded(plain.size());
    for (size_t size = 0; size < block.size(); size++) {
        const std::vector<uint8_t> cut(block.data(), block.data() + size);
        ASSERT_FALSE(lz4_decode(cut, decoded)) << size;
    }
    for (const size_t size : {0, 1, 2700, 2999, 3001, 4000}) {
        std::vector<uint8_t> other(size);
        ASSERT_FALSE(lz4_decode(block, other)) << size;
    }
}

TEST(Lz4, AcceptsNoDamageThatLiblz4ReadsOtherwise) {
    const auto plain = test::column_bytes(5000, 3);
    const auto block = lz4_block(lz4_encode_portable, plain);
    std::vector<uint8_t> ours(plain.size());
    std::vector<uint8_t> theirs(plain.size());
    size_t refused = 0;
    for (size_t bit = 0; bit < 8 * block.size(); bit++) {
        auto damaged = block;
        damaged[bit / 8] ^= 1 << bit % 8;
        if (lz4_decode(damaged, ours)) {
            ASSERT_TRUE(lz4_decode_portable(damaged, theirs)) << bit;
            ASSERT_TRUE(ours == theirs) << bit;
        } else {
            refused++;
        }
    }
    EXPECT_GT(refused, 0U);
}

} // namespace
} // namespace chn
