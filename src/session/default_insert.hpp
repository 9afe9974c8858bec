#pragma once

// A Native block cannot mark single cells as DEFAULT. So an insert that meets such a cell goes on as
// INSERT ... SELECT ... FROM input(), with a column of flags for each column that has an expression.

#include "session/table_description.hpp"

namespace chn {

bool has_default_cells(const Block &block);

class DefaultInsert {
public:
    // `header` has the columns of the insert.
    DefaultInsert(BlockPtr header, const TableDescription &table);

    // False if none of the columns has an expression, so that the cells hold their defaults already.
    bool is_needed() const { return !flagged_.empty(); }

    std::string sql(const InsertClauses &insert) const;

    // A block that matches the header, as the statement takes it.
    BlockPtr flagged_block(const BlockPtr &block) const;

private:
    BlockPtr header_;
    std::vector<size_t> flagged_; // places in the header
    std::string select_;
};

} // namespace chn
