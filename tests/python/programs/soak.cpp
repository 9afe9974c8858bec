// soak URL SECONDS: threads insert and read through one pool, while another cancels them at random and the
// test restarts the server. Prints "stored BATCH ROWS" for each acknowledged insert, "absent BATCH 0" for
// each that failed as safe to retry, and between rounds "round HEAP_BYTES DESCRIPTORS".

#include <chnative/chnative.h>

#include <array>
#include <atomic>
#include <chrono>
#include <cinttypes>
#include <cstdio>
#include <cstdlib>
#include <filesystem>
#include <malloc.h>
#include <numeric>
#include <random>
#include <string>
#include <thread>
#include <vector>

namespace {

using namespace std::chrono_literals;
using Clock = std::chrono::steady_clock;
using Random = std::minstd_rand;

constexpr size_t workers = 6;

chn_pool *pool;
std::atomic<uint64_t> batches;
// Tokens of recent operations. Some have ended by the time that they are fired.
std::array<std::atomic<chn_cancel *>, workers> doomed;

[[noreturn]] void fault(const char *message) {
    fprintf(stderr, "%s\n", message);
    _Exit(1);
}

chn_block *make_block(uint64_t batch, uint64_t first, uint64_t rows) {
    chn_builder *builder = nullptr;
    chn_block *block = nullptr;
    chn_builder_new(nullptr, &builder, nullptr);
    for (const char *name : {"batch", "n"})
        chn_builder_add_column(builder, name, CHN_CSTR, "UInt64", CHN_CSTR, nullptr);
    for (uint64_t n = first; n < first + rows; n++) {
        chn_builder_put_uint(builder, batch, nullptr);
        chn_builder_put_uint(builder, n, nullptr);
        chn_builder_end_row(builder, nullptr);
    }
    if (chn_builder_finish(builder, &block, nullptr) != CHN_OK) fault("no block was built");
    chn_builder_free(builder);
    return block;
}

void insert_batch(chn_conn *conn, chn_cancel *cancel, Random &random, chn_error **error) {
    const uint64_t batch = batches++;
    chn_query *query = nullptr;
    chn_insert *insert = nullptr;
    uint64_t rows = 0;
    chn_query_new_insert(nullptr, "t", nullptr, nullptr, 0, &query, error);
    chn_conn_start_insert(conn, query, cancel, &insert, error);
    for (size_t blocks = 1 + random() % 3; blocks != 0 && *error == nullptr; blocks--) {
        chn_block *block = make_block(batch, rows, 1 + random() % 1000);
        rows += chn_block_rows(block);
        chn_insert_write(insert, block, error);
        chn_block_free(block);
    }
    if (*error == nullptr && chn_insert_finish(insert, error) == CHN_OK) {
        printf("stored %" PRIu64 " %" PRIu64 "\n", batch, rows);
    } else if (chn_error_retry_safe(*error) != 0) {
        printf("absent %" PRIu64 " 0\n", batch);
    }
    chn_insert_free(insert);
    chn_query_free(query);
}

// A result that ends well is whole, and is this query's. Some are dropped halfway.
void read_numbers(chn_conn *conn, chn_cancel *cancel, Random &random, chn_error **error) {
    const uint64_t count = random() % 500000;
    const std::string sql = "SELECT number FROM numbers(" + std::to_string(count) + ")";
    chn_query *query = nullptr;
    chn_result *result = nullptr;
    chn_block *block = nullptr;
    uint64_t sum = 0;
    chn_query_new(sql.data(), sql.size(), &query, error);
    chn_status status = chn_conn_start_query(conn, query, cancel, &result, error);
    while (status == CHN_OK && random() % 30 != 0) {
        status = chn_result_next_block(result, &block, error);
        const void *data = nullptr;
        if (status == CHN_OK && chn_column_values(chn_block_column(block, 0), 8, &data, error) == CHN_OK) {
            const auto *values = static_cast<const uint64_t *>(data);
            sum = std::accumulate(values, values + chn_block_rows(block), sum);
        }
        chn_block_free(block);
    }
    if (status == CHN_DONE && sum != count * (count - 1) / 2) fault("a result has the wrong sum");
    chn_result_free(result);
    chn_query_free(query);
}

void work(size_t worker, Random random, Clock::time_point until) {
    while (Clock::now() < until) {
        chn_error *error = nullptr;
        chn_conn *conn = nullptr;
        chn_cancel *cancel = nullptr;
        chn_pool_acquire(pool, &conn, &error);
        chn_cancel_new(&cancel, &error);
        if (random() % 3 == 0) chn_cancel_free(doomed[worker].exchange(chn_cancel_retain(cancel)));
        (random() % 2 == 0 ? insert_batch : read_numbers)(conn, cancel, random, &error);
        if (chn_error_status(error) == CHN_ERR_CANCELLED) {
            puts("cancelled 0 0");
        } else if (chn_error_transient(error) != 0) {
            puts("interrupted 0 0");
            std::this_thread::sleep_for(20ms);
        } else if (error != nullptr) {
            fault(chn_error_message(error));
        }
        chn_error_free(error);
        chn_cancel_free(cancel);
        chn_conn_free(conn);
    }
}

void run_round(Random &random) {
    const Clock::time_point until = Clock::now() + 500ms;
    std::vector<std::jthread> threads;
    for (size_t worker = 0; worker < workers; worker++)
        threads.emplace_back(work, worker, Random(random() / 2), until);
    while (Clock::now() < until) {
        std::this_thread::sleep_for(std::chrono::microseconds(random() % 5000));
        chn_cancel *cancel = doomed[random() % workers].exchange(nullptr);
        chn_cancel_fire(cancel);
        chn_cancel_free(cancel);
    }
    threads.clear();
    for (auto &cancel : doomed) chn_cancel_free(cancel.exchange(nullptr));
}

// A connection that came back in mid-query holds a block or two until it is next used.
void settle_idle_connections() {
    std::vector<chn_conn *> conns(chn_pool_number(pool, CHN_POOL_IDLE));
    for (chn_conn *&conn : conns) {
        chn_pool_acquire(pool, &conn, nullptr);
        chn_conn_ping(conn, nullptr, nullptr);
    }
    for (chn_conn *conn : conns) chn_conn_free(conn);
}

} // namespace

int main(int argc, char **argv) {
    chn_options *options = nullptr;
    if (argc != 3 || chn_options_new(argv[1], &options, nullptr) != CHN_OK) return 2;
    chn_pool_new(options, &pool, nullptr);
    chn_options_free(options);
    Random random(1);
    const Clock::time_point until = Clock::now() + std::chrono::seconds(strtol(argv[2], nullptr, 10));
    while (Clock::now() < until) {
        run_round(random);
        settle_idle_connections();
        const struct mallinfo2 heap = mallinfo2();
        const auto descriptors = std::distance(std::filesystem::directory_iterator("/proc/self/fd"), {});
        printf("round %zu %td\n", heap.uordblks + heap.hblkhd, descriptors);
        if (chn_pool_number(pool, CHN_POOL_IN_USE) != 0) fault("the pool has lost a place");
    }
    chn_pool_free(pool);
}
