#include "ingest.hpp"

#include <random>

namespace adbc {
namespace {

using Mode = IngestTarget::Mode;

constexpr const char *default_engine = "MergeTree() ORDER BY tuple()";
// With these a server says that it, or the database's engine, has no EXCHANGE.
constexpr int32_t unsupported_method_code = 1;
constexpr int32_t not_implemented_code = 48;
constexpr int32_t syntax_error_code = 62;

std::string column_type(const chnative::Column &column, std::string_view format) {
    const chn_type *type = column.type();
    const bool is_nullable = chn_type_kind(type) == CHN_KIND_NULLABLE;
    if (is_nullable) type = chn_type_child(type, 0);
    // No table can have a column of nothing but NULL.
    if (chn_type_kind(type) == CHN_KIND_NOTHING) return "Nullable(String)";
    const bool has_no_zone = format.starts_with("ts") && format.ends_with(':');
    if (!has_no_zone || chn_type_kind(type) != CHN_KIND_DATETIME64) return std::string(column.type_name());
    // In UTC, times with no zone read back as they were given, and none falls in a gap of summer time.
    const std::string in_utc =
        "DateTime64(" + std::to_string(chn_type_number(type, CHN_TYPE_SCALE)) + ", 'UTC')";
    return is_nullable ? "Nullable(" + in_utc + ')' : in_utc;
}

std::string unused_name() {
    std::random_device source;
    return "chn_ingest_" + std::to_string(source()) + '_' + std::to_string(source());
}

class Ingest {
public:
    Ingest(const Operation &operation, const IngestTarget &target, std::shared_ptr<Bound> bound,
           const OptionTexts &options)
        : operation_(operation), target_(target), bound_(std::move(bound)), header_(bound_->header()),
          options_(options), database_(target.database) {
        if (header_.columns() == 0) fail_argument("the bound data has no columns");
        if (target.is_temporary && !database_.empty()) fail_state("a temporary table is in no database");
        // Or a temporary table of the same name would be taken for it.
        if (!target.is_temporary && database_.empty())
            database_ = operation.fetch_text("SELECT currentDatabase()");
        for (const auto &[key, value] : options) {
            if (key.starts_with("setting.")) settings_[key] = value;
        }
    }

    uint64_t run() {
        if (target_.mode == Mode::replace) return replace();
        if (target_.mode == Mode::create) return fill_new(target_.table);
        if (target_.mode == Mode::create_append) {
            create(target_.table, "IF NOT EXISTS ");
        } else if (target_.is_temporary && !exists(target_.table)) {
            throw Failure(Status::not_found, "there is no temporary table " + quoted_text(target_.table),
                          "42S02");
        }
        chnative::Insert insert = start_insert(target_.table);
        write_bound(insert, bound_);
        insert.finish();
        return chn_insert_rows(insert.get());
    }

private:
    std::string name_of(const std::string &table) const {
        return (target_.is_temporary ? "" : quoted_name(database_) + '.') + quoted_name(table);
    }
    std::string kind() const { return target_.is_temporary ? "TEMPORARY TABLE " : "TABLE "; }
    std::string drop_sql(const std::string &table) const {
        return "DROP " + kind() + "IF EXISTS " + name_of(table);
    }

    void execute(const std::string &sql) const { operation_.run(operation_.query(sql, settings_)); }
    bool exists(const std::string &table) const {
        return operation_.fetch_text("EXISTS " + kind() + name_of(table)) == "1";
    }

    void create(const std::string &table, const char *condition) const {
        std::string sql = "CREATE " + kind() + condition + name_of(table);
        for (size_t i = 0; i < header_.columns(); i++) {
            const std::string_view name = header_.name(i);
            sql += (i == 0 ? " (" : ", ") + quoted_name(name) + ' ' +
                   column_type(header_[i], bound_->field_format(name));
        }
        const char *usual_engine = target_.is_temporary ? "Memory" : default_engine;
        execute(sql + ") ENGINE = " + (target_.engine.empty() ? usual_engine : target_.engine));
    }

    chnative::Insert start_insert(const std::string &table) const {
        std::vector<std::string_view> columns(header_.columns());
        for (size_t i = 0; i < columns.size(); i++) columns[i] = header_.name(i);
        return operation_.start_insert(
            operation_.with_options(chnative::Query::insert(name_of(table), columns), options_));
    }

    // Makes a table with all of the rows, or else leaves none.
    uint64_t fill_new(const std::string &table) const {
        try {
            create(table, "");
        } catch (const chnative::Error &) {
            Failure failure = current_failure();
            // That is what Apache's validation suite asks of a driver here. The SQLSTATE tells more.
            if (failure.status == Status::already_exists) failure.status = Status::internal;
            throw Failure(failure);
        }
        try {
            chnative::Insert insert = start_insert(table);
            try {
                write_bound(insert, bound_);
            } catch (const chnative::Error &) {
                // To abort would close the connection, and lose its temporary tables.
                chn_insert_finish(insert.get(), nullptr);
                throw;
            }
            insert.finish();
            return chn_insert_rows(insert.get());
        } catch (const std::exception &) {
            clean_up(table);
            throw;
        }
    }

    // Without the operation's token, which may have been fired.
    void clean_up(const std::string &table) const try {
        chnative::Connection &connection = operation_.session().connection();
        if (chn_conn_status(connection.get()) != CHN_CONN_LOST) return connection.execute(drop_sql(table));
        if (!target_.is_temporary) operation_.session().spare_connection().execute(drop_sql(table));
    } catch (const chnative::Error &) {
        // The failure that led here is the one to report.
    }

    uint64_t replace() const {
        const std::string staged = unused_name();
        const uint64_t rows = fill_new(staged);
        try {
            put_in_place(staged);
        } catch (const std::exception &) {
            clean_up(staged);
            throw;
        }
        execute(drop_sql(staged));
        return rows;
    }

    // Leaves the old table, if there is one, under the name `staged`.
    void put_in_place(const std::string &staged) const {
        const std::string &table = target_.table;
        if (target_.is_temporary) {
            // A temporary table cannot be renamed.
            const std::string engine = target_.engine.empty() ? "Memory" : target_.engine;
            return execute("CREATE OR REPLACE TEMPORARY TABLE " + name_of(table) + " ENGINE = " + engine +
                           "\nAS SELECT * FROM " + name_of(staged));
        }
        if (!exists(table)) return execute("RENAME TABLE " + name_of(staged) + " TO " + name_of(table));
        try {
            return execute("EXCHANGE TABLES " + name_of(staged) + " AND " + name_of(table));
        } catch (const chnative::Error &error) {
            const int32_t code = error.server_code();
            if (code != unsupported_method_code && code != not_implemented_code && code != syntax_error_code)
                throw;
        }
        const std::string aside = name_of(unused_name());
        execute("RENAME TABLE " + name_of(table) + " TO " + aside + ", " + name_of(staged) + " TO " +
                name_of(table) + ", " + aside + " TO " + name_of(staged));
    }

    const Operation &operation_;
    const IngestTarget &target_;
    const std::shared_ptr<Bound> bound_;
    const chnative::Block header_;
    const OptionTexts &options_;
    OptionTexts settings_;
    std::string database_;
};

} // namespace

uint64_t ingest(const Operation &operation, const IngestTarget &target, const std::shared_ptr<Bound> &bound,
                const OptionTexts &options) {
    return Ingest(operation, target, bound, options).run();
}

void write_bound(chnative::Insert &insert, const std::shared_ptr<Bound> &bound) {
    Owned<ArrowArrayStream> stream = export_stream(bound);
    chnative::call(chn_insert_write_arrow, insert.get(), &stream);
}

} // namespace adbc
