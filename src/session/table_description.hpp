#pragma once

// What DESCRIBE answers, and the headers that can be made from it where the server sends none.

#include "session/protocol.hpp"
#include "sql/insert.hpp"

#include <unordered_map>

namespace chn {

// These would cut or change a description's rows.
bool shapes_results(std::string_view setting);

std::string describe_sql(const InsertClauses &insert);
// DESCRIBE needs a right to all of a table's columns. After its refusal, this asks for those that the user
// has.
std::optional<std::string> describe_granted_sql(const InsertClauses &insert, const Error &refusal);

// A cell of a String column, whatever its layout; empty if the block has no such column.
std::string_view text_cell(const Block &block, std::string_view column, size_t row);

struct DescribedColumn {
    std::string name;
    std::string type;
    std::string default_kind;
    std::string default_expression;
};

class TableDescription {
public:
    void add(const Block &answer);

    const std::vector<DescribedColumn> &columns() const { return columns_; }
    const DescribedColumn *find(const std::string &name) const;

    // The columns that the insert takes; null if it names one that it cannot.
    BlockPtr insert_header(const InsertClauses &insert, const Limits &limits) const;
    BlockPtr result_header(const Limits &limits) const;

    // In the server's "columns format", as TableColumns has them.
    std::string column_defaults_text() const;

private:
    std::vector<DescribedColumn> columns_;
    std::unordered_map<std::string, size_t> places_;
    size_t bytes_ = 0;
};

} // namespace chn
