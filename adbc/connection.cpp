#include "connection.hpp"

#include "statement.hpp"

namespace adbc {
namespace {

constexpr std::string_view autocommit_key = "adbc.connection.autocommit";
constexpr std::string_view read_only_key = "adbc.connection.readonly";
constexpr std::string_view catalog_key = "adbc.connection.catalog";
constexpr std::string_view database_key = "adbc.connection.db_schema";
constexpr std::string_view isolation_key = "adbc.connection.transaction.isolation_level";
constexpr std::string_view default_isolation = "adbc.connection.transaction.isolation.default";
constexpr const char *read_only_setting = "setting.readonly";

} // namespace

void Connection::set_option(const std::string &key, std::string_view value) {
    if (key == autocommit_key) {
        if (!parse_switch(key, value)) fail_lacking("transactions");
    } else if (key == isolation_key) {
        if (value != default_isolation) fail_lacking("transactions");
    } else if (key == catalog_key) {
        require_own_catalog(value);
    } else if (key == read_only_key) {
        set_read_only(parse_switch(key, value));
    } else if (!session_) {
        set_library_option(texts_, key == database_key ? "database" : key, value);
    } else if (key == database_key) {
        const Operation operation = begin();
        operation.run(operation.query("USE " + quoted_name(value)));
    } else {
        set_query_option(session_->query_options, key, value);
    }
}

void Connection::set_read_only(bool is_read_only) {
    is_read_only_ = is_read_only;
    if (!session_) return;
    session_->query_options.erase(read_only_setting);
    // At this level a query may still have settings.
    if (is_read_only) session_->query_options[read_only_setting] = "2";
}

std::string Connection::get_option(const std::string &key) const {
    if (key == autocommit_key) return switch_text(true);
    if (key == isolation_key) return std::string(default_isolation);
    if (key == catalog_key) return "";
    if (key == read_only_key) return switch_text(is_read_only_);
    if (key == database_key) return begin().fetch_text("SELECT currentDatabase()");
    if (!session_) return get_library_option(texts_, key);
    const auto found = session_->query_options.find(key);
    return found != session_->query_options.end() ? found->second
                                                  : get_library_option(session_->option_texts(), key);
}

void Connection::open(const Database &database) {
    if (session_) fail_state("the connection is open already");
    OptionTexts texts = texts_;
    texts.insert(database.option_texts().begin(), database.option_texts().end());
    session_ = std::make_shared<Session>(std::move(texts));
    set_read_only(is_read_only_);
}

const std::shared_ptr<Session> &Connection::session() const {
    if (!session_) fail_state("the connection has not been opened");
    return session_;
}

Owned<ArrowSchema> Connection::table_schema(const char *database, std::string_view table) const {
    const Operation operation = begin();
    const std::string place = database != nullptr && *database != '\0' ? quoted_name(database) + '.' : "";
    return export_schema(
        operation.described_header(operation.query("DESCRIBE TABLE " + place + quoted_name(table))),
        library_options(session_->option_texts()));
}

} // namespace adbc
