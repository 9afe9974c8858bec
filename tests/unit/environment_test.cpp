#include "environment.hpp"

#include <gtest/gtest.h>

TEST(Environment, NamesAServerOrFails) {
    EXPECT_TRUE(chn::test::server_url().starts_with("clickhouse://127.0.0.1:"));
    EXPECT_THROW(chn::test::server_url("CHN_TEST_URL_0_0"), std::runtime_error);
}
