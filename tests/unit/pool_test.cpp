// Pools, cancel tokens and frees across threads, against a real server. ThreadSanitizer runs these.

#include "environment.hpp"

#include <chnative/chnative.h>
#include <gtest/gtest.h>

#include <memory>
#include <thread>
#include <vector>

namespace {

using PoolOptions = std::unique_ptr<chn_options, decltype(&chn_options_free)>;

constexpr const char *endless_sql = "SELECT max(sleep(0.05)) FROM system.numbers SETTINGS max_block_size = 1";

PoolOptions pool_options(const char *size) {
    chn_options *options = nullptr;
    EXPECT_EQ(chn_options_new(chn::test::server_url().c_str(), &options, nullptr), CHN_OK);
    EXPECT_EQ(chn_options_set(options, "pool_size", size, CHN_CSTR, nullptr), CHN_OK);
    EXPECT_EQ(chn_options_set(options, "pool_wait_timeout", "300", CHN_CSTR, nullptr), CHN_OK);
    return {options, chn_options_free};
}

chn_pool *pool_of(const char *size) {
    chn_pool *pool = nullptr;
    EXPECT_EQ(chn_pool_new(pool_options(size).get(), &pool, nullptr), CHN_OK);
    return pool;
}

chn_conn *acquired_from(chn_pool *pool) {
    chn_conn *conn = nullptr;
    EXPECT_EQ(chn_pool_acquire(pool, &conn, nullptr), CHN_OK);
    return conn;
}

// The status that ends the query. `rows` counts its rows.
chn_status run_counting(chn_conn *conn, const std::string &sql, chn_cancel *cancel, size_t &rows) {
    chn_query *query = nullptr;
    chn_result *result = nullptr;
    chn_query_new(sql.data(), sql.size(), &query, nullptr);
    chn_status status = chn_conn_start_query(conn, query, cancel, &result, nullptr);
    while (status == CHN_OK) {
        chn_block *block = nullptr;
        status = chn_result_next_block(result, &block, nullptr);
        rows += chn_block_rows(block);
        chn_block_free(block);
    }
    chn_result_free(result);
    chn_query_free(query);
    return status;
}

template <class Work>
void on_threads(size_t count, const Work &work) {
    std::vector<std::jthread> threads;
    for (size_t i = 0; i < count; i++) threads.emplace_back(work, i);
}

TEST(Pool, GivesEachThreadItsOwnAnswer) {
    chn_pool *pool = pool_of("3");
    const PoolOptions credentials = pool_options("1");
    on_threads(6, [&](size_t thread) {
        for (size_t round = 0; round < 10; round++) {
            chn_conn *conn = acquired_from(pool);
            const size_t wanted = thread * 100 + round;
            const std::string sql = "SELECT number FROM numbers(" + std::to_string(wanted) + ")";
            size_t rows = 0;
            EXPECT_EQ(run_counting(conn, sql, nullptr, rows), CHN_DONE);
            EXPECT_EQ(rows, wanted);
            EXPECT_LE(chn_pool_number(pool, CHN_POOL_IN_USE), 3U);
            EXPECT_EQ(chn_pool_set_credentials(pool, credentials.get(), nullptr), CHN_OK);
            chn_conn_trim(conn);
            chn_conn_free(conn);
        }
    });
    EXPECT_EQ(chn_pool_number(pool, CHN_POOL_IN_USE), 0U);
    EXPECT_LE(chn_pool_number(pool, CHN_POOL_IDLE), 3U);
    chn_pool_free(pool);
}

TEST(Pool, ServesWaitersAfterItIsFreed) {
    chn_pool *pool = pool_of("1");
    const std::vector conns{acquired_from(pool), acquired_from(pool), acquired_from(pool)};
    on_threads(conns.size() + 1, [&](size_t thread) {
        if (thread == conns.size()) return chn_pool_free(pool);
        EXPECT_EQ(chn_conn_ping(conns[thread], nullptr, nullptr), CHN_OK);
        chn_conn_free(conns[thread]);
    });
}

// The token fires while waiting for a place, connecting, draining or running, as it happens.
TEST(Cancel, AtAnyMomentLosesNoPlace) {
    chn_pool *pool = pool_of("2");
    on_threads(4, [&](size_t /*thread*/) {
        for (int delay_us = 0; delay_us < 40'000; delay_us = delay_us * 3 + 50) {
            chn_cancel *cancel = nullptr;
            chn_cancel_new(&cancel, nullptr);
            const std::jthread canceller([delay_us, own = chn_cancel_retain(cancel)] {
                std::this_thread::sleep_for(std::chrono::microseconds(delay_us));
                chn_cancel_fire(own);
                chn_cancel_free(own);
            });
            chn_conn *conn = acquired_from(pool);
            size_t rows = 0;
            EXPECT_EQ(run_counting(conn, endless_sql, cancel, rows), CHN_ERR_CANCELLED);
            chn_cancel_free(cancel);
            chn_conn_free(conn);
        }
    });
    EXPECT_EQ(chn_pool_number(pool, CHN_POOL_IN_USE) + chn_pool_number(pool, CHN_POOL_WAITING), 0U);
    chn_conn *conn = acquired_from(pool);
    EXPECT_EQ(chn_conn_execute(conn, "SELECT 1", nullptr), CHN_OK);
    chn_conn_free(conn);
    chn_pool_free(pool);
}

TEST(Thread, FreesAResultWhileItsConnectionIsInUse) {
    chn_conn *conn = nullptr;
    ASSERT_EQ(chn_conn_new(pool_options("1").get(), &conn, nullptr), CHN_OK);
    for (int round = 0; round < 10; round++) {
        chn_result *result = nullptr;
        ASSERT_EQ(chn_conn_query(conn, "SELECT 1", &result, nullptr), CHN_OK);
        const std::jthread collector(chn_result_free, result);
        chn_status status = CHN_ERR_BUSY;
        for (; status == CHN_ERR_BUSY; std::this_thread::yield())
            status = chn_conn_ping(conn, nullptr, nullptr);
        EXPECT_EQ(status, CHN_OK);
    }
    chn_conn_free(conn);
}

TEST(Thread, FreesConnectionsThatALoopIsWatching) {
    chn_pool *pool = pool_of("1");
    chn_conn *holder = acquired_from(pool);
    chn_loop *loop = nullptr;
    ASSERT_EQ(chn_conn_connect(holder, nullptr, nullptr), CHN_OK);
    ASSERT_EQ(chn_loop_new(&loop, nullptr), CHN_OK);
    std::vector<chn_conn *> waiters;
    while (waiters.size() < 20) {
        chn_conn *conn = waiters.emplace_back(acquired_from(pool));
        chn_conn_set_wait(conn, 0);
        EXPECT_EQ(chn_conn_connect(conn, nullptr, nullptr), CHN_AGAIN);
        EXPECT_EQ(chn_loop_watch(loop, conn, conn, nullptr), CHN_OK);
    }
    const std::jthread collector([&] {
        for (chn_conn *conn : waiters) chn_conn_free(conn);
    });
    void *tag = nullptr;
    EXPECT_EQ(chn_loop_next(loop, CHN_WAIT_FOREVER, &tag, nullptr), CHN_DONE);
    chn_loop_free(loop);
    chn_conn_free(holder);
    chn_pool_free(pool);
}

} // namespace
