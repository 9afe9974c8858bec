// What values mean in the C++ wrappers. CHN_TEST_SEEDS=FIRST:END tries other random ones.
#include "cpp_binding.hpp"

#include <algorithm>
#include <charconv>
#include <fstream>
#include <sstream>

namespace chn::test {
namespace {

// A value of whichever C++ type suits, which is put as that type is.
struct AnyValue;
using Nanoseconds = std::chrono::nanoseconds;
using Microseconds = std::chrono::microseconds;
using AnyList = std::vector<AnyValue>;
using AnyPair = std::pair<AnyValue, AnyValue>;

// A map that keeps its order.
struct AnyMap : std::vector<AnyPair> {
    using mapped_type = AnyValue;
};

struct AnyValue {
    template <class T>
    static AnyValue of(T value) {
        return {[value](chn_builder *builder) { chnative::detail::put(builder, value); }};
    }

    std::function<void(chn_builder *)> put;
};

} // namespace
} // namespace chn::test

template <>
void chnative::detail::put(chn_builder *builder, const chn::test::AnyValue &value) {
    value.put(builder);
}

template <>
struct chnative::Convert<chn::test::AnyValue> {
    static chn::test::AnyValue from(Cell cell);
};

namespace chn::test {
namespace {

std::string shared_file(const std::string &name) {
    std::ifstream file("tests/data/" + name);
    if (!file) throw std::runtime_error("run the tests from the top of the source tree");
    return (std::ostringstream() << file.rdbuf()).str();
}

struct ValueCase {
    std::string type;
    std::string value;
    std::string zone;
    std::optional<std::string> stored;
    CHNATIVE_FIELDS(type, value, zone, stored)
};

template <class T>
std::optional<AnyValue> parsed_integer(std::string_view digits) {
    T number = 0;
    if (std::from_chars(digits.begin(), digits.end(), number).ec != std::errc()) return std::nullopt;
    return AnyValue::of(number);
}

// The server takes the JSON apart, and reads its dates and times.
AnyValue table_value(chnative::Connection &conn, const std::string &json) {
    const auto [kind, text, truth, raw_items, bytes, microseconds] =
        conn.fetch_one<std::string, std::string, bool, Texts, std::vector<std::byte>, int64_t>(
            "SELECT JSONExtractString($1, 1), JSONExtractString($1, 2) AS text, JSONExtractBool($1, 2), "
            "JSONExtractArrayRaw($1, 2), "
            "unhex(replaceAll(text, '-', '')), toUnixTimestamp64Micro(parseDateTime64BestEffortOrZero(text, "
            "6, 'UTC'))",
            json);
    AnyList items;
    for (const std::string &item : raw_items) items.push_back(table_value(conn, item));
    const Microseconds since_epoch(microseconds);
    const AnyValue digits = AnyValue::of(chnative::Number{text});

    if (kind == "null") return AnyValue::of(std::optional<int>());
    if (kind == "bool") return AnyValue::of(truth);
    if (kind == "int")
        return parsed_integer<int64_t>(text).value_or(parsed_integer<uint64_t>(text).value_or(digits));
    if (kind == "float") return AnyValue::of(std::stod(text));
    if (kind == "decimal") return digits;
    if (kind == "text") return AnyValue::of(text);
    if (kind == "bytes") return AnyValue::of(bytes);
    if (kind == "duration") return AnyValue::of(Nanoseconds(std::stoll(text)));
    if (kind == "list") return AnyValue::of(items);
    if (kind == "uuid") {
        chnative::Uuid uuid;
        std::memcpy(uuid.bytes.data(), bytes.data(), uuid.bytes.size());
        return AnyValue::of(uuid);
    }
    if (kind == "date") {
        const std::chrono::sys_days day(std::chrono::floor<std::chrono::days>(since_epoch));
        return AnyValue::of(std::chrono::year_month_day(day));
    }
    if (kind == "time") {
        const size_t sign = text.find_first_of("+-", text.find('T'));
        if (sign == std::string::npos)
            return AnyValue::of(std::chrono::local_time<Microseconds>(since_epoch));
        const std::chrono::minutes offset(std::stoi(text.substr(sign)) * 60 +
                                          std::stoi(text[sign] + text.substr(sign + 4)));
        const std::chrono::sys_time<Microseconds> instant(since_epoch);
        return offset.count() == 0 ? AnyValue::of(instant)
                                   : AnyValue::of(chnative::OffsetTime{instant, offset});
    }
    if (kind == "tuple" && items.size() == 1) return AnyValue::of(std::tuple(items[0]));
    if (kind == "tuple" && items.size() == 2) return AnyValue::of(AnyPair(items[0], items[1]));
    if (kind != "map") throw std::logic_error("no C++ type stands for " + json);
    AnyMap map;
    for (size_t i = 0; i < items.size(); i += 2) map.emplace_back(items[i], items.at(i + 1));
    return AnyValue::of(map);
}

TEST_P(CppOverBoth, StoresOrRefusesEachValueOfTheTable) {
    const std::string table = shared_file("values.jsonl");
    const auto cases = conn.fetch_all<ValueCase>("SELECT * FROM format(JSONEachRow, 'type String, value "
                                                 "String, zone String, stored Nullable(String)', ?)",
                                                 table);
    ASSERT_EQ(std::ssize(cases), std::ranges::count(table, '\n'));
    std::string zone;
    for (const ValueCase &row : cases) {
        SCOPED_TRACE(row.type + " " + row.value);
        if (std::exchange(zone, row.zone) != row.zone) conn = connect(zone);
        create("c " + row.type);
        const AnyValue value = table_value(conn, row.value);
        const std::function<void()> ways[] = {
            [&] { conn.insert_rows("t", std::array{value}); },
            [&] { conn.execute("INSERT INTO t VALUES (?)", value); },
            [&] {
                conn.execute(chnative::Query("INSERT INTO t SELECT {x:" + row.type + "}").param("x", value));
            },
        };
        if (!row.stored) {
            for (const auto &way : ways) EXPECT_EQ(failure_of(way).status(), CHN_ERR_VALUE);
            continue;
        }
        for (const auto &way : ways) way();
        size_t count = 0;
        for (const chnative::Row found :
             conn.query("SELECT formatRowNoNewline('TabSeparatedRaw', c), c FROM t").rows()) {
            EXPECT_EQ(found.get<std::string>(0), *row.stored);
            EXPECT_EQ(found.get<std::optional<std::string>>(1).value_or("\\N"), *row.stored);
            count++;
        }
        EXPECT_EQ(count, std::size(ways));
    }
}

template <class T>
AnyValue read_as(chnative::Cell cell) {
    return AnyValue::of(cell.get<T>());
}

AnyValue read_own_type(chnative::Cell value) {
    const chn_type *type = value.column().type();
    switch (chn_type_kind(type)) {
    case CHN_KIND_BOOL: return read_as<bool>(value);
    case CHN_KIND_DECIMAL: return read_as<chnative::Number>(value);
    case CHN_KIND_STRING:
    case CHN_KIND_FIXED_STRING: return read_as<std::vector<std::byte>>(value);
    case CHN_KIND_ENUM8:
    case CHN_KIND_ENUM16:
    case CHN_KIND_IPV4:
    case CHN_KIND_IPV6: return read_as<std::string>(value);
    case CHN_KIND_UUID: return read_as<chnative::Uuid>(value);
    case CHN_KIND_DATE:
    case CHN_KIND_DATE32: return read_as<std::chrono::year_month_day>(value);
    case CHN_KIND_DATETIME: return read_as<std::chrono::sys_seconds>(value);
    case CHN_KIND_DATETIME64:
        if (chn_type_number(type, CHN_TYPE_SCALE) > 6)
            return read_as<std::chrono::sys_time<Nanoseconds>>(value);
        return read_as<std::chrono::sys_time<Microseconds>>(value);
    case CHN_KIND_TIME64: return read_as<Nanoseconds>(value);
    case CHN_KIND_FLOAT32: return read_as<float>(value);
    case CHN_KIND_FLOAT64: return read_as<double>(value);
    default: break;
    }
    const chnative::Column column = value.column();
    if (column.layout() == CHN_LAYOUT_ARRAY) return read_as<AnyList>(value);
    if (column.layout() == CHN_LAYOUT_TUPLE && column.child_count() == 2) return read_as<AnyPair>(value);
    // A JSON's paths and another Tuple's size are known only at run time.
    if (column.layout() != CHN_LAYOUT_FIXED) return AnyValue::of(value);
    if (column.width() > sizeof(uint64_t)) return read_as<chnative::Number>(value);
    return chn_type_number(type, CHN_TYPE_STORAGE) == CHN_STORAGE_SIGNED ? read_as<int64_t>(value)
                                                                         : read_as<uint64_t>(value);
}

// The text of each row, and the types within it.
std::string exact_rows(const std::string &table, const std::string &type) {
    const std::string types = type == "Dynamic"                                   ? "dynamicType(c)"
                              : type.starts_with("Variant") || type == "Geometry" ? "variantType(c)"
                              : type.starts_with("JSON")                          ? "JSONAllPathsWithTypes(c)"
                                                                                  : "''";
    return "(SELECT hex(formatRow('TabSeparated', c)), " + types + " FROM " + table + ")";
}

TEST_P(CppOverBoth, InsertsRandomValuesOfRandomTypesBackEqual) {
    const char *given = std::getenv("CHN_TEST_SEEDS");
    const std::string seeds = given != nullptr ? given : "6:9";
    for (int seed = std::stoi(seeds); seed < std::stoi(seeds.substr(seeds.find(':') + 1)); seed++) {
        conn.execute(chnative::Query("CREATE OR REPLACE TABLE source ENGINE = Memory AS " +
                                     shared_file("random_values.sql"))
                         .param("seed", seed));
        for (const auto &[name, type] : conn.fetch_all<std::string, std::string>(
                 "SELECT name, type FROM system.columns WHERE database = ? AND table = 'source'", database)) {
            SCOPED_TRACE("seed " + std::to_string(seed) + ", " + type);
            create("c " + type);
            const std::string sql = "SELECT `" + name + "` AS c FROM source";
            const chnative::Block block = conn.query(sql).next().value();
            const auto rows = std::views::iota(size_t{0}, block.rows());
            chnative::Insert insert = conn.insert("t");
            insert.write(block);
            insert.write_rows(rows | std::views::transform([&](size_t row) { return block[0].cell(row); }));
            insert.write_rows(rows |
                              std::views::transform([&](size_t row) { return block[0].get<AnyValue>(row); }));
            insert.finish();
            const Texts expected = stored(exact_rows("(" + sql + ", numbers(3) AS times)", type));
            EXPECT_EQ(expected.size(), 60U);
            EXPECT_EQ(stored(exact_rows("t", type)), expected);
        }
    }
}

} // namespace
} // namespace chn::test

// Where each row has a type of its own, a C++ value needs to be told it.
chn::test::AnyValue chnative::Convert<chn::test::AnyValue>::from(Cell cell) {
    using chn::test::AnyValue;
    if (cell.is_null()) return AnyValue::of(std::nullopt);
    const AnyValue value = chn::test::read_own_type(cell.value());
    if (cell.column().layout() != CHN_LAYOUT_VARIANT) return value;
    return AnyValue::of(Typed{cell.type_name(), value});
}
