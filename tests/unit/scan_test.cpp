#include "base/scan.hpp"

#include <gtest/gtest.h>

#include <cstring>
#include <random>
#include <vector>

namespace chn {
namespace {

TEST(Scan, FindsOneOddOffsetAtEveryPlace) {
    std::mt19937_64 random(1);
    for (size_t count = 2; count < 90; count++) {
        for (size_t place = 1; place < count; place++) {
            // Crosses the sign bit, where a signed comparison would go wrong.
            std::vector<uint64_t> offsets{(uint64_t{1} << 63) - 100};
            const uint64_t leap = 1000 + random() % (uint64_t{1} << 40);
            for (size_t i = 1; i < count; i++)
                offsets.push_back(offsets.back() + (i == place ? leap : random() % 9));
            ASSERT_TRUE(is_ascending(offsets.data(), count));
            ASSERT_TRUE(is_ascending_portable(offsets.data(), count));
            ASSERT_EQ(largest_step(offsets.data(), count), leap);
            ASSERT_EQ(largest_step_portable(offsets.data(), count), leap);

            offsets[place] = offsets[place - 1] - 1;
            ASSERT_FALSE(is_ascending(offsets.data(), count));
            ASSERT_FALSE(is_ascending_portable(offsets.data(), count));
        }
    }
}

TEST(Scan, FindsTheLargestIndexAtEveryPlace) {
    for (const size_t width : {1, 2, 4, 8}) {
        const uint64_t largest = (uint64_t{1} << (8 * width - 1)) + 5;
        EXPECT_EQ(largest_index(nullptr, width, 0), 0U);
        for (size_t count = 1; count < 100; count++) {
            for (size_t place = 0; place < count; place++) {
                std::vector<uint8_t> indexes(count * width, 0x7F);
                std::memcpy(&indexes[place * width], &largest, width);
                ASSERT_EQ(largest_index(indexes.data(), width, count), largest);
                ASSERT_EQ(largest_index_portable(indexes.data(), width, count), largest);
            }
        }
    }
}

} // namespace
} // namespace chn
