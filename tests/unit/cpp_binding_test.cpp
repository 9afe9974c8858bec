#include "environment.hpp"

#include <chnative/chnative.hpp>
#include <gtest/gtest.h>

#include <map>
#include <numeric>
#include <thread>

namespace {

static_assert(std::ranges::input_range<chnative::Result>);

chnative::Block first_block(chnative::Connection &conn, std::string_view sql) {
    return conn.query(sql).next().value_or(chnative::Block(nullptr));
}

template <class Body>
chnative::Error error_of(Body body) {
    try {
        body();
    } catch (const chnative::Error &error) {
        return error;
    }
    throw std::logic_error("there was no error");
}

TEST(CppBinding, InsertsRowsAndBuffers) {
    chnative::Connection conn(chn::test::server_url());
    conn.execute("CREATE TEMPORARY TABLE t (n Nullable(UInt8), m Map(String, Array(Int8)), p Point)");
    chnative::Insert rows = conn.insert("t");
    chnative::Builder builder(rows.header());
    const std::map<std::string, std::vector<int>> map{{"k", {1, -2}}};
    builder.add_row(std::optional<int>(), map, std::pair(0.5, 2));
    EXPECT_EQ(error_of([&] { builder.add_row(256, map, std::pair(0, 0)); }).status(), CHN_ERR_VALUE);
    rows.write(builder.finish());
    rows.finish();

    chnative::Insert buffers = conn.insert("t", {"n"});
    builder = chnative::Builder(buffers.header());
    EXPECT_THROW(builder[0].child(0).set_values(std::vector{1.0}), std::invalid_argument);
    EXPECT_THROW(builder[0].child(0).set_values(std::vector<int8_t>{-1}), std::invalid_argument);
    builder[0].child(0).set_values(std::vector<uint8_t>{7});
    buffers.write(builder.finish());
    buffers.finish();

    const chnative::Block block =
        first_block(conn, "SELECT toString(groupArray((n, m, p))) FROM (FROM t SELECT * ORDER BY n)");
    EXPECT_EQ(block[0].strings()[0], "[(7,{},(0,0)),(NULL,{'k':[1,-2]},(0.5,2))]");
}

TEST(CppBinding, RangesOverBlocksUntilAnException) {
    chnative::Connection conn(chn::test::server_url());
    size_t rows = 0;
    const chnative::Error error = error_of([&] {
        const char *sql = "SELECT throwIf(number = 500) FROM numbers(900) SETTINGS max_block_size = 10";
        for (const chnative::Block &block : conn.query(sql)) rows += block.rows();
    });
    EXPECT_GT(rows, 0U);
    EXPECT_EQ(error.server_code(), 395);
    EXPECT_TRUE(error.connection_alive());
    EXPECT_FALSE(error.transient());
    conn.ping();
}

TEST(CppBinding, CancelsFromAnotherThread) {
    chnative::Connection conn(chn::test::server_url());
    const chnative::Cancel cancel;
    chnative::Result result =
        conn.query(chnative::Query("SELECT count() FROM system.numbers WHERE NOT sleep(0.1)"), cancel);
    const std::jthread canceller([cancel] { cancel.fire(); });
    EXPECT_EQ(error_of([&] { result.next(); }).status(), CHN_ERR_CANCELLED);
}

TEST(CppBinding, KeepsABlockAfterItsConnectionAndPool) {
    const chnative::Block block = [] {
        chnative::Connection conn = chnative::Pool(chnative::Options(chn::test::server_url())).acquire();
        return first_block(conn, "SELECT number, [nullIf(number, 1)] FROM numbers(100)");
    }();
    const auto values = block[0].values<uint64_t>();
    EXPECT_EQ(std::accumulate(values.begin(), values.end(), uint64_t{0}), 4950U);
    EXPECT_EQ(block[1].offsets().back(), 100U);
    EXPECT_EQ(block[1].child(0).nulls()[1], 1);
    EXPECT_THROW(block[0].values<double>(), std::invalid_argument);
    EXPECT_THROW(block[0].values<uint32_t>(), chnative::Error);
    EXPECT_THROW(block[2], std::out_of_range);
}

} // namespace
