#include "catalog.hpp"
#include "nested.hpp"

namespace adbc {
namespace {

enum Depth : uint8_t { all_depths, catalogs_only, down_to_databases, down_to_tables };

constexpr const char *table_types[] = {"BASE TABLE", "VIEW", "FOREIGN TABLE", "SYSTEM VIEW",
                                       "LOCAL TEMPORARY"};

constexpr const char *tables_sql = R"(
    SELECT database, name,
           multiIf(database = '', 'LOCAL TEMPORARY', engine LIKE '%View', 'VIEW', engine LIKE 'System%', 'SYSTEM VIEW',
                   engine = 'Dictionary', 'FOREIGN TABLE', 'BASE TABLE')
    FROM system.tables WHERE database LIKE ? AND name LIKE ?)";

// Every column comes, in its table's order, since old servers do not tell a column's position.
constexpr const char *columns_sql = R"(
    SELECT database, table, name LIKE ? AS is_wanted, name, type, default_kind, default_expression, comment
    FROM system.columns WHERE database LIKE ? AND table LIKE ?)";

struct TableColumn {
    int32_t position = 0;
    std::string name;
    std::string type;
    std::string default_kind;
    std::string default_expression;
    std::string comment;
};

struct Table {
    std::string type;
    std::vector<TableColumn> columns{};
    int32_t column_count = 0;
};

using Tables = std::map<std::string, Table, std::less<>>;
using Databases = std::map<std::string, Tables, std::less<>>;

Nested object_fields() {
    const Nested columns = Nested::list_of_structs("table_columns", {Nested("column_name", "u").required(),
                                                                     {"ordinal_position", "i"},
                                                                     {"remarks", "u"},
                                                                     {"xdbc_data_type", "s"},
                                                                     {"xdbc_type_name", "u"},
                                                                     {"xdbc_column_size", "i"},
                                                                     {"xdbc_decimal_digits", "s"},
                                                                     {"xdbc_num_prec_radix", "s"},
                                                                     {"xdbc_nullable", "s"},
                                                                     {"xdbc_column_def", "u"},
                                                                     {"xdbc_sql_data_type", "s"},
                                                                     {"xdbc_datetime_sub", "s"},
                                                                     {"xdbc_char_octet_length", "i"},
                                                                     {"xdbc_is_nullable", "u"},
                                                                     {"xdbc_scope_catalog", "u"},
                                                                     {"xdbc_scope_schema", "u"},
                                                                     {"xdbc_scope_table", "u"},
                                                                     {"xdbc_is_autoincrement", "b"},
                                                                     {"xdbc_is_generatedcolumn", "b"}});
    const Nested usage =
        Nested::list_of_structs("constraint_column_usage", {{"fk_catalog", "u"},
                                                            {"fk_db_schema", "u"},
                                                            Nested("fk_table", "u").required(),
                                                            Nested("fk_column_name", "u").required()});
    const Nested constraints = Nested::list_of_structs(
        "table_constraints", {{"constraint_name", "u"},
                              Nested("constraint_type", "u").required(),
                              Nested::list("constraint_column_names", {"item", "u"}).required(),
                              usage});
    const Nested tables = Nested::list_of_structs(
        "db_schema_tables",
        {Nested("table_name", "u").required(), Nested("table_type", "u").required(), columns, constraints});
    const Nested databases = Nested::list_of_structs("catalog_db_schemas", {{"db_schema_name", "u"}, tables});
    return {"", "+s", {{"catalog_name", "u"}, databases}};
}

bool is_wanted_type(std::string_view type, const char **wanted) {
    if (wanted == nullptr) return true;
    while (*wanted != nullptr && type != *wanted) wanted++;
    return *wanted != nullptr;
}

void find_columns(const Operation &operation, const ObjectFilter &filter, Databases &databases) {
    chnative::Query query = operation.query(columns_sql);
    query.bind(pattern_or_all(filter.column), pattern_or_all(filter.database), pattern_or_all(filter.table));
    operation.run(query, [&](const chnative::Row &row) {
        const auto text = [&](const char *name) { return row.get<std::string>(name); };
        const auto database = databases.find(text("database"));
        if (database == databases.end()) return;
        const auto found = database->second.find(text("table"));
        if (found == database->second.end()) return;
        Table &table = found->second;
        table.column_count++;
        if (row.get<int>("is_wanted") == 0) return;
        table.columns.push_back({table.column_count, text("name"), text("type"), text("default_kind"),
                                 text("default_expression"), text("comment")});
    });
}

Databases find_objects(const Operation &operation, int depth, const ObjectFilter &filter) {
    Databases databases;
    operation.run(operation.query("SELECT name FROM system.databases WHERE name LIKE ?")
                      .bind(pattern_or_all(filter.database)),
                  [&](const chnative::Row &row) { databases[row.get<std::string>()]; });
    if (depth == down_to_databases) return databases;
    operation.run(
        operation.query(tables_sql).bind(pattern_or_all(filter.database), pattern_or_all(filter.table)),
        [&](const chnative::Row &row) {
            const auto [database, name, type] = row.as<std::tuple<std::string, std::string, std::string>>();
            if (is_wanted_type(type, filter.table_types)) databases[database][name] = {type};
        });
    if (depth == all_depths) find_columns(operation, filter, databases);
    return databases;
}

// Left unknown for a type of some newer server.
void add_type_facts(Nested &columns, const std::string &type_name) try {
    const chnative::Block header = chnative::Builder().add_column("", type_name).finish();
    const chn_type *type = header[0].type();
    bool is_nullable = false;
    for (chn_kind kind = chn_type_kind(type);; kind = chn_type_kind(type = chn_type_child(type, 0))) {
        is_nullable =
            is_nullable || kind == CHN_KIND_NULLABLE || kind == CHN_KIND_VARIANT || kind == CHN_KIND_DYNAMIC;
        if (kind != CHN_KIND_NULLABLE && kind != CHN_KIND_LOW_CARDINALITY &&
            kind != CHN_KIND_SIMPLE_AGGREGATE_FUNCTION)
            break;
    }
    columns["xdbc_nullable"].add_number<int16_t>(is_nullable ? 1 : 0);
    columns["xdbc_is_nullable"].add_text(is_nullable ? "YES" : "NO");
    if (chn_type_kind(type) != CHN_KIND_DECIMAL) return;
    columns["xdbc_column_size"].add_number(static_cast<int32_t>(chn_type_number(type, CHN_TYPE_PRECISION)));
    columns["xdbc_decimal_digits"].add_number(static_cast<int16_t>(chn_type_number(type, CHN_TYPE_SCALE)));
    columns["xdbc_num_prec_radix"].add_number<int16_t>(10);
} catch (const chnative::Error &error) {
    if (error.status() != CHN_ERR_TYPE && error.status() != CHN_ERR_UNSUPPORTED) throw;
}

void add_columns(Nested &columns, const Table &table) {
    for (const TableColumn &column : table.columns) {
        columns["column_name"].add_text(column.name);
        columns["ordinal_position"].add_number(column.position);
        if (!column.comment.empty()) columns["remarks"].add_text(column.comment);
        columns["xdbc_type_name"].add_text(column.type);
        if (!column.default_kind.empty()) columns["xdbc_column_def"].add_text(column.default_expression);
        columns["xdbc_is_autoincrement"].add_bool(false);
        columns["xdbc_is_generatedcolumn"].add_bool(column.default_kind == "MATERIALIZED" ||
                                                    column.default_kind == "ALIAS");
        add_type_facts(columns, column.type);
        columns.end_row();
    }
    columns.end_list();
}

void add_tables(Nested &tables, const Tables &found, int depth) {
    for (const auto &[name, table] : found) {
        tables["table_name"].add_text(name);
        tables["table_type"].add_text(table.type);
        if (depth == all_depths) {
            add_columns(tables["table_columns"], table);
            // ClickHouse's primary key is an order, and does not keep rows unique.
            tables["table_constraints"].end_list();
        }
        tables.end_row();
    }
    tables.end_list();
}

} // namespace

Owned<ArrowArrayStream> get_objects(const Operation &operation, int depth, const ObjectFilter &filter) {
    if (depth < all_depths || depth > down_to_tables)
        fail_argument("there is no depth " + std::to_string(depth));
    Nested catalogs = object_fields();
    if (!matches_own_catalog(filter)) return std::move(catalogs).into_stream();
    catalogs["catalog_name"].add_text("");
    if (depth != catalogs_only) {
        Nested &databases = catalogs["catalog_db_schemas"];
        for (const auto &[name, tables] : find_objects(operation, depth, filter)) {
            databases["db_schema_name"].add_text(name);
            if (depth != down_to_databases) add_tables(databases["db_schema_tables"], tables, depth);
            databases.end_row();
        }
        databases.end_list();
    }
    catalogs.end_row();
    return std::move(catalogs).into_stream();
}

Owned<ArrowArrayStream> get_table_types() {
    Nested types("", "+s", {Nested("table_type", "u").required()});
    for (const char *type : table_types) {
        types["table_type"].add_text(type);
        types.end_row();
    }
    return std::move(types).into_stream();
}

} // namespace adbc
