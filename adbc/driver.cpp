// The entry points: each checks its arguments, calls one of the driver's objects and catches everything.

#include "catalog.hpp"
#include "connection.hpp"
#include "statement.hpp"

#include <array>
#include <charconv>
#include <cstring>

namespace adbc {
namespace {

template <class Body>
Status guard(CError *error, const Body &body) {
    try {
        body();
        return Status::ok;
    } catch (const std::exception &) {
        return report_current_exception(error);
    }
}

template <class T>
T &required(T *pointer) {
    if (pointer == nullptr) fail_argument("an argument that is needed is NULL");
    return *pointer;
}

template <class Object>
Object &object_of(const CHandle *handle) {
    if (required(handle).private_data == nullptr)
        fail_state("the object has been released, or was never made");
    return *static_cast<Object *>(handle->private_data);
}

// `Body` is a lambda that takes the handle's object, and then the entry's own arguments.
template <class Object, class Body, class... Arguments>
void define(Status (*&entry)(CHandle *, Arguments...), Body /*body*/) {
    entry = [](CHandle *handle, Arguments... arguments) {
        const std::tuple all(arguments...);
        constexpr size_t error_place = sizeof...(Arguments) - 1;
        return guard(std::get<error_place>(all), [&] {
            [&]<size_t... places>(std::index_sequence<places...>) {
                Body()(object_of<Object>(handle), std::get<places>(all)...);
            }(std::make_index_sequence<error_place>());
        });
    };
}

template <class Object>
Status make(CHandle *handle, CError *error) {
    return guard(error, [&] {
        CHandle &made = required(handle);
        made.private_data = new Object();
    });
}

template <class Object>
Status release(CHandle *handle, CError *error) {
    return guard(error, [&] {
        delete &object_of<Object>(handle);
        handle->private_data = nullptr;
    });
}

// If there is too little room, only the size is told.
void give_bytes(std::string_view bytes, void *buffer, size_t *size) {
    if (std::exchange(required(size), bytes.size()) >= bytes.size() && !bytes.empty())
        std::memcpy(&required(static_cast<char *>(buffer)), bytes.data(), bytes.size());
}

template <class Number>
Number option_number(const std::string &text, const char *key) {
    Number number = 0;
    const auto [end, problem] = std::from_chars(text.data(), text.data() + text.size(), number);
    if (problem != std::errc() || end != text.data() + text.size())
        throw Failure(Status::not_found, "the option " + quoted_text(key) + " is no number of that kind",
                      "HY092");
    return number;
}

template <class Number>
std::string number_text(Number number) {
    std::array<char, 32> digits{};
    return {digits.data(), std::to_chars(digits.data(), digits.data() + digits.size(), number).ptr};
}

struct OptionEntries {
    GetText &get_text;
    GetBytes &get_bytes;
    GetDouble &get_double;
    GetInt &get_int;
    SetText &set_text;
    SetBytes &set_bytes;
    SetDouble &set_double;
    SetInt &set_int;
};

// Every option is text, which the typed calls convert.
template <class Object>
void define_options(const OptionEntries &entries) {
    define<Object>(entries.get_text, [](Object &object, const char *key, char *value, size_t *size) {
        give_bytes(object.get_option(&required(key)) + '\0', value, size);
    });
    define<Object>(entries.get_bytes, [](Object &object, const char *key, uint8_t *value, size_t *size) {
        give_bytes(object.get_option(&required(key)), value, size);
    });
    const auto get_number = []<class Number>(Object &object, const char *key, Number *value) {
        required(value) = option_number<Number>(object.get_option(&required(key)), key);
    };
    define<Object>(entries.get_double, get_number);
    define<Object>(entries.get_int, get_number);
    define<Object>(entries.set_text, [](Object &object, const char *key, const char *value) {
        object.set_option(&required(key), value != nullptr ? value : "");
    });
    define<Object>(entries.set_bytes, [](Object &object, const char *key, const uint8_t *value, size_t size) {
        object.set_option(&required(key), {reinterpret_cast<const char *>(value), size});
    });
    const auto set_number = [](Object &object, const char *key, auto value) {
        object.set_option(&required(key), number_text(value));
    };
    define<Object>(entries.set_double, set_number);
    define<Object>(entries.set_int, set_number);
}

void define_database(CDriver &driver) {
    driver.database_new = make<Database>;
    driver.database_release = release<Database>;
    define<Database>(driver.database_init,
                     [](Database &database) { library_options(database.option_texts()); });
    define_options<Database>({driver.database_get_option, driver.database_get_option_bytes,
                              driver.database_get_option_double, driver.database_get_option_int,
                              driver.database_set_option, driver.database_set_option_bytes,
                              driver.database_set_option_double, driver.database_set_option_int});
}

void define_connection(CDriver &driver) {
    driver.connection_new = make<Connection>;
    driver.connection_release = release<Connection>;
    define<Connection>(driver.connection_init, [](Connection &connection, CHandle *database) {
        connection.open(object_of<Database>(database));
    });
    define_options<Connection>({driver.connection_get_option, driver.connection_get_option_bytes,
                                driver.connection_get_option_double, driver.connection_get_option_int,
                                driver.connection_set_option, driver.connection_set_option_bytes,
                                driver.connection_set_option_double, driver.connection_set_option_int});
    define<Connection>(driver.connection_cancel,
                       [](Connection &connection) { connection.session()->cancel.fire(); });
    const auto end_transaction = [](Connection &) {
        fail_state("there is no transaction: each statement commits itself");
    };
    define<Connection>(driver.connection_commit, end_transaction);
    define<Connection>(driver.connection_rollback, end_transaction);
    define<Connection>(driver.connection_read_partition,
                       [](Connection &, auto...) { fail_lacking("partitioned results"); });
    define<Connection>(driver.statement_new, [](Connection &connection, CHandle *statement) {
        CHandle &made = required(statement);
        made.private_data = new Statement(connection.session());
    });
}

void define_catalog(CDriver &driver) {
    define<Connection>(driver.connection_get_info, [](Connection &connection, const uint32_t *codes,
                                                      size_t count, ArrowArrayStream *out) {
        get_info(connection.begin(), codes, count).move_to(required(out));
    });
    define<Connection>(driver.connection_get_objects,
                       [](Connection &connection, int depth, const char *catalog, const char *database,
                          const char *table, const char **types, const char *column, ArrowArrayStream *out) {
                           get_objects(connection.begin(), depth, {catalog, database, table, column, types})
                               .move_to(required(out));
                       });
    define<Connection>(driver.connection_get_table_schema,
                       [](Connection &connection, const char *catalog, const char *database,
                          const char *table, ArrowSchema *out) {
                           require_own_catalog(catalog != nullptr ? catalog : "");
                           connection.table_schema(database, &required(table)).move_to(required(out));
                       });
    define<Connection>(driver.connection_get_table_types,
                       [](Connection &, ArrowArrayStream *out) { get_table_types().move_to(required(out)); });
    define<Connection>(driver.connection_get_statistics,
                       [](Connection &connection, const char *catalog, const char *database,
                          const char *table, char approximate, ArrowArrayStream *out) {
                           get_statistics(connection.begin(), {catalog, database, table}, approximate != 0)
                               .move_to(required(out));
                       });
    define<Connection>(driver.connection_get_statistic_names, [](Connection &, ArrowArrayStream *out) {
        get_statistic_names().move_to(required(out));
    });
}

void define_statement(CDriver &driver) {
    driver.statement_release = release<Statement>;
    define_options<Statement>({driver.statement_get_option, driver.statement_get_option_bytes,
                               driver.statement_get_option_double, driver.statement_get_option_int,
                               driver.statement_set_option, driver.statement_set_option_bytes,
                               driver.statement_set_option_double, driver.statement_set_option_int});
    define<Statement>(driver.statement_set_sql_query,
                      [](Statement &statement, const char *sql) { statement.set_sql(&required(sql)); });
    define<Statement>(driver.statement_prepare, [](Statement &statement) { statement.prepare(); });
    define<Statement>(driver.statement_bind,
                      [](Statement &statement, ArrowArray *batch, ArrowSchema *schema) {
                          statement.bind(std::make_shared<Bound>(required(batch), required(schema)));
                      });
    define<Statement>(driver.statement_bind_stream, [](Statement &statement, ArrowArrayStream *stream) {
        statement.bind(std::make_shared<Bound>(required(stream)));
    });
    define<Statement>(driver.statement_get_parameter_schema, [](Statement &statement, ArrowSchema *out) {
        statement.parameter_schema().move_to(required(out));
    });
    define<Statement>(driver.statement_execute_query,
                      [](Statement &statement, ArrowArrayStream *out, int64_t *rows_affected) {
                          const int64_t rows = statement.execute(out);
                          if (rows_affected != nullptr) *rows_affected = rows;
                      });
    define<Statement>(driver.statement_execute_schema, [](Statement &statement, ArrowSchema *out) {
        statement.result_schema().move_to(required(out));
    });
    define<Statement>(driver.statement_cancel, [](Statement &statement) { statement.cancel(); });
    define<Statement>(driver.statement_execute_partitions,
                      [](Statement &, auto...) { fail_lacking("partitioned results"); });
    define<Statement>(driver.statement_set_substrait_plan,
                      [](Statement &, auto...) { fail_lacking("Substrait plans"); });
}

Status fill_driver(int version, void *table, CError *error) {
    return guard(error, [&] {
        if (version != version_1_0_0 && version != version_1_1_0)
            throw Failure(Status::not_implemented, "the driver speaks ADBC 1.0.0 and 1.1.0", "0A000");
        CDriver driver{};
        driver.release = [](CDriver *, CError *) { return Status::ok; };
        driver.error_get_detail_count = [](const CError *) { return 0; };
        driver.error_get_detail = [](const CError *, int) { return CErrorDetail{}; };
        driver.error_from_array_stream = error_of_stream;
        define_database(driver);
        define_connection(driver);
        define_catalog(driver);
        define_statement(driver);
        const size_t size =
            version == version_1_0_0 ? offsetof(CDriver, error_get_detail_count) : sizeof driver;
        std::memcpy(&required(static_cast<char *>(table)), &driver, size);
    });
}

} // namespace
} // namespace adbc

// NOLINTBEGIN(readability-identifier-naming): driver managers look for these names.
extern "C" uint8_t AdbcDriverChnativeInit(int version, void *driver, adbc::CError *error) {
    return static_cast<uint8_t>(adbc::fill_driver(version, driver, error));
}

extern "C" uint8_t AdbcDriverInit(int version, void *driver, adbc::CError *error) {
    return AdbcDriverChnativeInit(version, driver, error);
}
// NOLINTEND(readability-identifier-naming)
