#include "session/default_insert.hpp"

#include "base/error.hpp"
#include "columns/copy.hpp"
#include "types/literals.hpp"

#include <algorithm>

namespace chn {
namespace {

std::string value_name(size_t place) {
    return concat("chn_value_", place);
}

std::string flag_name(size_t place) {
    return concat("chn_default_", place);
}

std::string default_sql(const DescribedColumn &column) {
    const std::string type = sql_quoted(column.type, '\'');
    return column.default_expression.empty() ? concat("defaultValueOfTypeName(", type, ')')
                                             : concat("CAST(", column.default_expression, ", ", type, ')');
}

void add_item(std::string &list, std::string_view item) {
    list += concat(list.empty() ? "" : ", ", item);
}

} // namespace

bool has_default_cells(const Block &block) {
    return std::ranges::any_of(block.columns,
                               [](const Column &column) { return !column.default_rows.empty(); });
}

DefaultInsert::DefaultInsert(BlockPtr header, const TableDescription &table) : header_(std::move(header)) {
    std::string structure;
    std::string selected;
    for (size_t i = 0; i < header_->columns.size(); i++) {
        const DescribedColumn *column = table.find(header_->names[i]);
        std::string value = value_name(i);
        add_item(structure, concat(value, ' ', header_->columns[i].type->name()));
        if (column != nullptr && !column->default_expression.empty()) {
            flagged_.push_back(i);
            add_item(structure, flag_name(i) + " UInt8");
            value = concat("if(", flag_name(i), ", ", default_sql(*column), ", ", value, ')');
        }
        add_item(selected, concat(value, " AS ", sql_quoted(header_->names[i], '`')));
    }
    // An expression may use the columns that the insert leaves out.
    std::string others;
    for (const DescribedColumn &column : table.columns()) {
        if (!header_->find(column.name))
            add_item(others, concat(default_sql(column), " AS ", sql_quoted(column.name, '`')));
    }
    select_ = concat(others.empty() ? "" : " WITH ", others, " SELECT ", selected, " FROM input(",
                     sql_quoted(structure, '\''), ") FORMAT Native");
}

std::string DefaultInsert::sql(const InsertClauses &insert) const {
    return concat(insert.head, select_);
}

BlockPtr DefaultInsert::flagged_block(const BlockPtr &block) const {
    auto flagged = std::make_shared<Block>();
    for (size_t i = 0; i < header_->columns.size(); i++) {
        const Column &column = block->columns[block->find(header_->names[i]).value_or(i)];
        flagged->add(value_name(i), share_column(column, block));
        if (!std::ranges::binary_search(flagged_, i)) continue;
        Column flags(simple_type(CHN_KIND_UINT8), column.memory());
        Budget unlimited;
        append_defaults(flags, column.rows, unlimited);
        for (const size_t row : column.default_rows) flags.values.data()[row] = 1;
        flagged->add(flag_name(i), std::move(flags));
    }
    return flagged;
}

} // namespace chn
