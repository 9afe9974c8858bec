#include "base/short_text.hpp"

#include <gtest/gtest.h>

#include <numeric>
#include <vector>

namespace chn {
namespace {

// The vectors have no spare bytes, so a sanitizer sees any access past the text.
TEST(ShortText, CopiesAndComparesEveryByteOfEverySize) {
    for (size_t size = 0; size < 40; size++) {
        std::vector<uint8_t> text(size);
        std::iota(text.begin(), text.end(), uint8_t{1});
        std::vector<uint8_t> copy(size);
        copy_text(copy.data(), as_text(text));
        ASSERT_EQ(copy, text);
        ASSERT_TRUE(same_text(as_text(copy), as_text(text)));
        for (uint8_t &byte : copy) {
            byte++;
            ASSERT_FALSE(same_text(as_text(copy), as_text(text))) << size;
            byte--;
        }
        copy.push_back(0);
        ASSERT_FALSE(same_text(as_text(copy), as_text(text)));
    }
}

} // namespace
} // namespace chn
