#include "catalog.hpp"
#include "nested.hpp"

namespace adbc {
namespace {

constexpr int16_t row_count_key = 6;
// ADBC leaves the keys from 1024 on to drivers.
constexpr int16_t stored_bytes_key = 1024;

struct TableSize {
    std::string name;
    uint64_t rows = 0;
    std::optional<uint64_t> bytes;
};

Nested statistic_fields() {
    const Nested value = Nested("statistic_value", "+ud:0,1,2,3",
                                {{"int64", "l"}, {"uint64", "L"}, {"float64", "g"}, {"binary", "z"}})
                             .required();
    const Nested statistics =
        Nested::list_of_structs("db_schema_statistics", {Nested("table_name", "u").required(),
                                                         {"column_name", "u"},
                                                         Nested("statistic_key", "s").required(),
                                                         value,
                                                         Nested("statistic_is_approximate", "b").required()})
            .required();
    const Nested databases =
        Nested::list_of_structs("catalog_db_schemas", {{"db_schema_name", "u"}, statistics}).required();
    return {"", "+s", {{"catalog_name", "u"}, databases}};
}

std::map<std::string, std::vector<TableSize>> find_sizes(const Operation &operation,
                                                         const ObjectFilter &filter) {
    chnative::Query query =
        operation.query("SELECT database, name, total_rows, total_bytes FROM system.tables "
                        "WHERE database LIKE ? AND name LIKE ? AND total_rows IS NOT NULL");
    query.bind(pattern_or_all(filter.database), pattern_or_all(filter.table));
    std::map<std::string, std::vector<TableSize>> sizes;
    operation.run(query, [&](const chnative::Row &row) {
        sizes[row.get<std::string>(0)].push_back(
            {row.get<std::string>(1), row.get<uint64_t>(2), row.get<std::optional<uint64_t>>(3)});
    });
    return sizes;
}

// ADBC has approximate counts as floats.
void add_statistic(Nested &statistics, const std::string &table, int16_t key, uint64_t value,
                   bool is_approximate) {
    statistics["table_name"].add_text(table);
    statistics["statistic_key"].add_number(key);
    if (is_approximate) {
        statistics["statistic_value"].choose("float64").add_number(static_cast<double>(value));
    } else {
        statistics["statistic_value"].choose("int64").add_number(static_cast<int64_t>(value));
    }
    statistics["statistic_is_approximate"].add_bool(is_approximate);
    statistics.end_row();
}

} // namespace

Owned<ArrowArrayStream> get_statistics(const Operation &operation, const ObjectFilter &filter,
                                       bool may_approximate) {
    Nested catalogs = statistic_fields();
    if (!matches_own_catalog(filter)) return std::move(catalogs).into_stream();
    Nested &databases = catalogs["catalog_db_schemas"];
    Nested &statistics = databases["db_schema_statistics"];
    for (const auto &[database, tables] : find_sizes(operation, filter)) {
        for (const TableSize &table : tables) {
            // The server's own count includes rows that are deleted, and not yet merged away.
            const std::string name =
                (database.empty() ? "" : quoted_name(database) + '.') + quoted_name(table.name);
            const uint64_t rows = may_approximate
                                      ? table.rows
                                      : std::stoull(operation.fetch_text("SELECT count() FROM " + name));
            add_statistic(statistics, table.name, row_count_key, rows, may_approximate);
            if (table.bytes) add_statistic(statistics, table.name, stored_bytes_key, *table.bytes, false);
        }
        databases["db_schema_name"].add_text(database);
        statistics.end_list();
        databases.end_row();
    }
    catalogs["catalog_name"].add_text("");
    databases.end_list();
    catalogs.end_row();
    return std::move(catalogs).into_stream();
}

Owned<ArrowArrayStream> get_statistic_names() {
    Nested names("", "+s",
                 {Nested("statistic_name", "u").required(), Nested("statistic_key", "s").required()});
    names["statistic_name"].add_text("chn.statistic.stored_bytes");
    names["statistic_key"].add_number(stored_bytes_key);
    names.end_row();
    return std::move(names).into_stream();
}

} // namespace adbc
