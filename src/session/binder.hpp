#pragma once

// Puts a request's arguments in their places. Each is converted by the rules for rows: to its placeholder's
// type, and in VALUES to its column's. A refusal names the parameter.

#include "session/literal_writer.hpp"
#include "session/table_description.hpp"

namespace chn {

// Whether the request must go through a Binder.
bool needs_binding(const Request &request);

// Whether the SQL is an INSERT with no rows, or with one row of markers that blocks can stand in for.
bool takes_blocks(const Request &request);

class Binder {
public:
    Binder(RequestPtr request, BuildRules rules, SqlDialect dialect);
    Binder(const Binder &) = delete;
    Binder &operator=(const Binder &) = delete;

    enum class Rows : uint8_t {
        none,    // of VALUES, or none that has an argument in it
        awaited, // one row of markers, for whose values the caller will write blocks
        bound,   // markers alone, whose values go as a block
        mixed,   // with expressions, so they go as SQL
    };
    Rows rows() const { return rows_; }

    // The request up to its VALUES, or all of it if rows() is `none`.
    Request head() const;

    // Fails unless a row has a marker for each column.
    void check_row_size(const Block &header) const;
    // For Rows::bound.
    BlockPtr block(const Block &header) const;
    // For Rows::mixed: the whole request.
    Request with_rows(const Block &header, const TableDescription &table);

private:
    const Argument *find_argument(const Marker &marker) const;
    void check_arguments();
    Value placeholder_value(const Marker &marker, const Argument &argument) const;

    void append_sql(std::string &sql, std::string_view part, const Block *header,
                    const TableDescription *table);
    void append_unescaped(std::string &sql, std::string_view text) const;
    std::string placeholder_sql(const Marker &marker, const Argument &argument);
    std::string placeholder_text(const TypePtr &type, const Argument &argument) const;
    std::optional<std::string> cell_sql(const Marker &marker, const Argument &argument, const Block &header,
                                        const TableDescription &table) const;
    Request request_with(std::string sql) const;

    RequestPtr request_;
    BuildRules rules_;
    bool inlines_values_;
    MarkedSql marked_;
    Rows rows_ = Rows::none;
    bool has_positional_ = false;
    std::string head_;
    std::vector<Parameter> parameters_;
    std::map<std::string, size_t, std::less<>> parameter_places_; // by name
    LiteralWriter literals_;
};

} // namespace chn
