#include "session/table_description.hpp"

#include "base/error.hpp"
#include "types/literals.hpp"
#include "types/parse.hpp"
#include "values/escape.hpp"
#include "values/exact_sql.hpp"

#include <algorithm>

namespace chn {
namespace {

constexpr size_t longest_description = size_t{64} << 20;

// DESCRIBE spreads a long type over indented lines, which a block's header never does.
std::string on_one_line(std::string_view type) {
    std::string line;
    for (size_t i = 0; i < type.size(); i++) {
        if (type[i] != '\n') {
            line += type[i];
            continue;
        }
        if (line.ends_with(',')) line += ' ';
        while (i + 1 < type.size() && type[i + 1] == ' ') i++;
    }
    return line;
}

void add_column(Block &header, const DescribedColumn &column, const Limits &limits) {
    header.add(column.name, Column(parse_type(column.type, limits), nullptr));
}

} // namespace

bool shapes_results(std::string_view setting) {
    constexpr std::string_view others[] = {"additional_result_filter", "extremes",        "limit",
                                           "max_result_bytes",         "max_result_rows", "offset"};
    return setting.starts_with("describe_") || std::ranges::count(others, setting) != 0;
}

std::string describe_sql(const InsertClauses &insert) {
    if (plain_names(insert.columns)) return concat("DESCRIBE TABLE ", insert.source);
    return concat("DESCRIBE TABLE (SELECT ", insert.columns, "\nFROM ", insert.source, ")");
}

std::optional<std::string> describe_granted_sql(const InsertClauses &insert, const Error &refusal) {
    constexpr int32_t access_denied_code = 497;
    if (refusal.exceptions.empty() || refusal.exceptions[0].code != access_denied_code) return std::nullopt;
    if (insert.source.ends_with(')') || insert.columns.empty() || !plain_names(insert.columns))
        return std::nullopt;
    const TableName name = split_table_name(insert.source);
    return concat("SELECT name, type, default_kind AS default_type, default_expression FROM system.columns "
                  "WHERE database = ",
                  name.database.empty() ? "currentDatabase()" : sql_string(name.database),
                  " AND table = ", sql_string(name.table), " ORDER BY position");
}

std::string_view text_cell(const Block &block, std::string_view column, size_t row) {
    const std::optional<size_t> place = block.find(column);
    const Cell cell = place ? resolve(block.columns[*place], row) : Cell();
    const bool is_text = cell.column != nullptr && cell.column->layout == CHN_LAYOUT_STRING;
    return is_text ? cell.column->string_at(cell.row) : std::string_view();
}

void TableDescription::add(const Block &answer) {
    bytes_ += answer.byte_size();
    if (bytes_ > longest_description)
        fail(CHN_ERR_LIMIT, "the server describes a table in over ", longest_description, " bytes");
    for (size_t row = 0; row < answer.rows; row++) {
        const auto cell = [&](std::string_view column) {
            return std::string(text_cell(answer, column, row));
        };
        places_.emplace(cell("name"), columns_.size());
        columns_.push_back(
            {cell("name"), on_one_line(cell("type")), cell("default_type"), cell("default_expression")});
    }
}

const DescribedColumn *TableDescription::find(const std::string &name) const {
    const auto found = places_.find(name);
    return found == places_.end() ? nullptr : &columns_[found->second];
}

BlockPtr TableDescription::insert_header(const InsertClauses &insert, const Limits &limits) const {
    auto header = std::make_shared<Block>();
    for (const std::string &name : plain_names(insert.columns).value_or(std::vector<std::string>())) {
        const DescribedColumn *column = find(name);
        if (column == nullptr || column->default_kind == "ALIAS") return nullptr;
        add_column(*header, *column, limits);
    }
    if (!header->columns.empty()) return header;
    for (const DescribedColumn &column : columns_) {
        if (column.default_kind.empty() || column.default_kind == "DEFAULT")
            add_column(*header, column, limits);
    }
    return header;
}

BlockPtr TableDescription::result_header(const Limits &limits) const {
    auto header = std::make_shared<Block>();
    for (const DescribedColumn &column : columns_) add_column(*header, column, limits);
    return header;
}

std::string TableDescription::column_defaults_text() const {
    Buffer text;
    const auto add = [&](std::string_view separator, std::string_view field) {
        text.append(as_bytes(separator));
        append_escaped(text, field);
    };
    text.append(as_bytes(concat("columns format version: 1\n", columns_.size(), " columns:\n")));
    for (const DescribedColumn &column : columns_) {
        add(sql_quoted(column.name, '`') + ' ', column.type);
        if (!column.default_kind.empty())
            add(concat('\t', column.default_kind, '\t'), column.default_expression);
        text.push('\n');
    }
    return std::string(as_text(text.bytes()));
}

} // namespace chn
