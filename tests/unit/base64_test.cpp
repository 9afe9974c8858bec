#include "http/base64.hpp"

#include <gtest/gtest.h>

namespace chn {
namespace {

std::string varied_bytes(size_t size) {
    std::string bytes;
    for (size_t i = 0; i < size; i++) bytes += static_cast<char>(i * 167 + i / 3);
    return bytes;
}

std::string base64_of(std::string_view bytes) {
    std::string text;
    append_base64(text, as_bytes(bytes));
    return text;
}

TEST(Base64, SpellsTheExamplesOfItsStandard) {
    EXPECT_EQ(base64_of("f"), "Zg==");
    EXPECT_EQ(base64_of("fooba"), "Zm9vYmE=");
    EXPECT_EQ(base64_of("foobar"), "Zm9vYmFy");
}

TEST(Base64, RoundTripsEveryLength) {
    for (size_t size = 0; size < 800; size++) {
        EXPECT_EQ(decode_base64(base64_of(varied_bytes(size))), varied_bytes(size));
    }
}

TEST(Base64, RefusesMalformedText) {
    for (const char *text : {"Zg=", "Z===", "====", "Zg==Zg==", "Z=g=", "Zg-_", "Zm9 "}) {
        EXPECT_EQ(decode_base64(text), std::nullopt) << text;
    }
}

TEST(Base64, VectorAndPortableDecodersAgreeOnEveryByteInEveryPlace) {
    const std::string valid = base64_of(varied_bytes(90));
    for (size_t place = 0; place < valid.size(); place++) {
        for (int byte = 0; byte < 256; byte++) {
            std::string text = valid;
            text[place] = static_cast<char>(byte);
            std::vector<uint8_t> fast(90);
            std::vector<uint8_t> portable(90);
            const size_t groups = decode_base64_groups(as_bytes(text), fast.data());
            ASSERT_EQ(groups, decode_base64_groups_portably(as_bytes(text), portable.data()));
            ASSERT_EQ(groups, std::isalnum(byte) || byte == '+' || byte == '/' ? 30 : place / 4);
            ASSERT_EQ(as_text({fast.data(), 3 * groups}), as_text({portable.data(), 3 * groups}));
        }
    }
}

} // namespace
} // namespace chn
