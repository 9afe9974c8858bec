#include "cpp_binding.hpp"

#include <map>
#include <numeric>
#include <thread>

namespace chn::test {
namespace {

static_assert(std::ranges::input_range<chnative::Result>);

struct Place {
    double lat = 0;
    double lon = 0;
    CHNATIVE_FIELDS(lat, lon)

    bool operator==(const Place &) const = default;
};

struct Visit {
    uint64_t id = 0;
    std::optional<std::string> url;
    std::chrono::sys_time<std::chrono::milliseconds> at;
    std::map<std::string, std::vector<int>> counts;
    Place place;
    CHNATIVE_FIELDS(id, url, at, counts, place)

    bool operator==(const Visit &) const = default;
};

struct Cents {
    int64_t count = 0;
};

} // namespace
} // namespace chn::test

template <>
struct chnative::Convert<chn::test::Cents> {
    static chn::test::Cents from(Cell cell) { return {std::llround(cell.get<double>() * 100)}; }
    static Number to(const chn::test::Cents &cents) { return {std::to_string(cents.count) + "e-2"}; }
};

namespace chn::test {
namespace {

chnative::Block first_block(chnative::Connection &conn, std::string_view sql) {
    return conn.query(sql).next().value_or(chnative::Block(nullptr));
}

TEST(CppBinding, InsertsRowsAndBuffers) {
    chnative::Connection conn(server_url());
    conn.execute("CREATE TEMPORARY TABLE t (n Nullable(UInt8), m Map(String, Array(Int8)), p Point)");
    chnative::Insert rows = conn.insert("t");
    chnative::Builder builder(rows.header());
    const std::map<std::string, std::vector<int>> map{{"k", {1, -2}}};
    builder.add_row(std::optional<int>(), map, std::pair(0.5, 2));
    EXPECT_EQ(failure_of([&] { builder.add_row(256, map, std::pair(0, 0)); }).status(), CHN_ERR_VALUE);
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
    chnative::Connection conn(server_url());
    size_t rows = 0;
    const chnative::Error error = failure_of([&] {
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
    chnative::Connection conn(server_url());
    const chnative::Cancel cancel;
    chnative::Result result =
        conn.query(chnative::Query("SELECT count() FROM system.numbers WHERE NOT sleep(0.1)"), cancel);
    const std::jthread canceller([cancel] { cancel.fire(); });
    EXPECT_EQ(failure_of([&] { result.next(); }).status(), CHN_ERR_CANCELLED);
}

TEST(CppBinding, KeepsABlockAfterItsConnectionAndPool) {
    const chnative::Block block = [] {
        chnative::Connection conn = chnative::Pool(chnative::Options(server_url())).acquire();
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

TEST_P(CppOverBoth, InsertsStructsAndReadsThemByName) {
    create(
        "extra UInt8 DEFAULT 7, place Tuple(lon Float32, lat Float64), url LowCardinality(Nullable(String)), "
        "counts Map(String, Array(Int8)), at DateTime64(3, 'Asia/Tokyo'), id UInt16");
    const std::chrono::sys_time<std::chrono::milliseconds> early(std::chrono::milliseconds(-250));
    const std::vector<Visit> visits{{1, "a", early, {{"k", {1, -2}}}, {0.5, 2}}, {2, {}, {}, {}, {}}};
    conn.insert_rows(database + ".t", visits);
    EXPECT_EQ(stored()[0], "7 (0,0) \\N {} 1970-01-01 09:00:00.000 2");
    EXPECT_EQ(stored()[1], "7 (2,0.5) a {'k':[1,-2]} 1970-01-01 08:59:59.750 1");
    EXPECT_EQ(conn.fetch_all<Visit>("SELECT * FROM t ORDER BY id"), visits);
    EXPECT_TRUE(is_refused("no column 'lon'", [&] { conn.fetch_all<Place>("SELECT 1 AS lat LIMIT 0"); }));
}

TEST_P(CppOverBoth, InsertsARangeAndChecksOneInMemoryFirst) {
    create("n UInt32");
    std::vector<int> numbers(100'000);
    numbers.back() = -1;
    EXPECT_TRUE(is_refused("row 99999, column 'n'", [&] { conn.insert_rows("t", numbers); }));
    conn.insert_rows("t", std::views::iota(0, 70'000));
    EXPECT_EQ(stored("(SELECT count(), uniqExact(n), max(n) FROM t)")[0], "70000 70000 69999");
}

TEST_P(CppOverBoth, GivesAColumnWithNoValueItsDefault) {
    create("lat UInt8, lon UInt8, c UInt8 DEFAULT lat + 1");
    chnative::Insert insert = conn.insert("t");
    insert.write_rows(std::array{Place{1, 9}});
    insert.write_rows(std::array{std::tuple(3, 9, chnative::Default())});
    insert.finish();
    EXPECT_EQ(stored(), (Texts{"1 9 2", "3 9 4"}));
}

TEST_P(CppOverBoth, ChecksParametersAsRows) {
    create("n UInt8, price Decimal(9, 2)");
    conn.execute("INSERT INTO t VALUES (1 + 1, ?), (3, ?), (4, ?)", 19.99, 19.99F, Cents{1999});
    EXPECT_TRUE(
        is_refused("300", [&] { conn.execute("/* job */ INSERT INTO t (n) VALUES (?), (?)", 1, 300); }));
    EXPECT_TRUE(
        is_refused("300", [&] { conn.execute(chnative::Query("SELECT {n:UInt8}").param("n", "300")); }));
    EXPECT_TRUE(
        is_refused("NULL", [&] { conn.execute(chnative::Query("SELECT {s:String}").param("s", nullptr)); }));
    EXPECT_TRUE(is_refused("2", [&] { conn.execute("SELECT ?", 1, 2); }));
    EXPECT_EQ(stored(), (Texts{"2 19.99", "3 19.99", "4 19.99"}));
    EXPECT_EQ(
        conn.fetch_all<int>("SELECT n FROM t WHERE n IN ? # it's ?\n ORDER BY ? DESC", std::vector{2, 4}, 1),
        (std::vector{4, 2}));
    EXPECT_EQ(conn.fetch_one<Cents>("SELECT any(price) FROM t").count, 1999);
}

TEST_P(CppOverBoth, KeepsAUuidInTheOrderOfItsText) {
    create("id UUID");
    chnative::Uuid id;
    for (size_t i = 0; i < id.bytes.size(); i++) id.bytes[i] = static_cast<uint8_t>(i * 0x11);
    chnative::Insert insert = conn.insert("t");
    chnative::Builder builder(insert.header());
    builder[0].set_values(std::span(&id.bytes, 1));
    insert.write(builder.finish());
    insert.finish();
    EXPECT_EQ(stored(), Texts{"00112233-4455-6677-8899-aabbccddeeff"});

    const chnative::Block block = first_block(conn, "SELECT id FROM t");
    EXPECT_TRUE(block[0].get<chnative::Uuid>(0) == id);
    EXPECT_THROW(block[0].values<decltype(id.bytes)>(), std::invalid_argument);
}

TEST(CppBinding, ReadsRowsCellByCellOrAsTuples) {
    using namespace std::chrono;
    chnative::Connection conn(server_url());
    const chnative::Block block = first_block(
        conn,
        R"(SELECT toDateTime(1717243200, 'Asia/Tokyo') AS at, toDate(at), toIntervalMinute(2), '{"a":{"b":7}}'::JSON)");
    const chnative::Row row = block.row(0);
    EXPECT_EQ(row.get<std::string_view>("at"), "2024-06-01 21:00:00");
    EXPECT_TRUE(row.get<sys_seconds>() == sys_days(2024y / June / 1) + 12h);
    EXPECT_TRUE(row.get<local_seconds>() == local_days(2024y / June / 1) + 21h);
    EXPECT_TRUE(row.get<chnative::OffsetTime<seconds>>().utc_offset == 9h);
    EXPECT_TRUE(row.get<year_month_day>(1) == 2024y / June / 1);
    EXPECT_EQ(row.get<seconds>(2).count(), 120);
    EXPECT_EQ(row[3].member("a.b").get<int>(), 7);
    EXPECT_TRUE(row[3].member("z").is_null());
    EXPECT_TRUE(is_refused("Date cannot be read as an instant", [&] { row.get<sys_seconds>(1); }));

    const char *numbers = "SELECT number AS n, toString(n) FROM numbers(300) SETTINGS max_block_size = 100";
    chnative::Result result = conn.query(numbers);
    int count = 0;
    for (const auto [number, text] : result.rows<int, std::string_view>() | std::views::take(250)) {
        count += number == count && text == std::to_string(number) ? 1 : 0;
    }
    EXPECT_EQ(count, 250);
}

TEST(CppBinding, NamesACellThatDoesNotFit) {
    chnative::Connection conn(server_url());
    const char *numbers = "SELECT number AS n FROM numbers(300) SETTINGS max_block_size = 100";
    EXPECT_TRUE(is_refused("row 256, column 'n': 256", [&] { conn.fetch_all<uint8_t>(numbers); }));
    EXPECT_TRUE(is_refused("more than one row", [&] { conn.fetch_one<int>(numbers); }));
    EXPECT_TRUE(is_refused("std::optional", [&] { conn.fetch_one<int>("SELECT NULL"); }));
    EXPECT_TRUE(is_refused("1.5", [&] { conn.fetch_one<int>("SELECT 1.5"); }));
    EXPECT_TRUE(is_refused("2 columns", [&] { conn.fetch_one<int>("SELECT 1, 2"); }));
}

TEST(CppBinding, AnInsertReturnsRows) {
    chnative::Connection conn(server_url("CHN_TEST_URL_26_11"));
    conn.execute("CREATE TEMPORARY TABLE t (n UInt64, twice UInt64 DEFAULT 2 * n)");
    chnative::Insert insert = conn.insert(chnative::Query::insert("t", {"n"}).set("returning", "twice"));
    insert.write_rows(std::vector<int>{20, 1});
    EXPECT_EQ(insert.finish_returning().rows<int>().first(3), (std::vector{40, 2}));
}

} // namespace

INSTANTIATE_TEST_SUITE_P(Transports, CppOverBoth, testing::Values("CHN_TEST_URL", "CHN_TEST_HTTP_URL"));

} // namespace chn::test
