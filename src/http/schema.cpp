#include "http/schema.hpp"

#include "base/error.hpp"
#include "http/greeting.hpp"
#include "types/literals.hpp"
#include "types/parse.hpp"

#include <unordered_map>

namespace chn {
namespace {

struct DescribedColumn {
    std::string_view name;
    std::string_view type;
    std::string_view default_kind;
    std::string_view default_expression;
};

std::vector<DescribedColumn> described_columns(const std::vector<BlockPtr> &description) {
    std::vector<DescribedColumn> columns;
    for (const BlockPtr &block : description) {
        for (size_t row = 0; row < block->rows; row++) {
            columns.push_back({text_cell(*block, "name", row), text_cell(*block, "type", row),
                               text_cell(*block, "default_type", row),
                               text_cell(*block, "default_expression", row)});
        }
    }
    return columns;
}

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

BlockPtr header_from(const std::vector<DescribedColumn> &columns, const SessionConfig &config) {
    auto header = std::make_shared<Block>();
    for (const DescribedColumn &column : columns) {
        header->add(std::string(column.name),
                    Column(parse_type(on_one_line(column.type), config.limits), config.memory));
    }
    return header;
}

std::string tab_escaped(std::string_view text) {
    std::string escaped;
    for (const char letter : text) {
        if (letter == '\\' || letter == '\'' || letter == '\t' || letter == '\n') escaped += '\\';
        escaped += letter == '\t' ? 't' : letter == '\n' ? 'n' : letter;
    }
    return escaped;
}

} // namespace

std::string describe_sql(const OpenInsert &insert) {
    if (plain_names(insert.columns)) return concat("DESCRIBE TABLE ", insert.source);
    return concat("DESCRIBE TABLE (SELECT ", insert.columns, "\nFROM ", insert.source, ")");
}

BlockPtr insert_schema(const OpenInsert &insert, const std::vector<BlockPtr> &description,
                       const SessionConfig &config) {
    std::vector<DescribedColumn> columns = described_columns(description);
    const std::vector<std::string> names = plain_names(insert.columns).value_or(std::vector<std::string>());
    if (names.empty()) {
        std::erase_if(columns, [](const DescribedColumn &column) {
            return !column.default_kind.empty() && column.default_kind != "DEFAULT";
        });
        return header_from(columns, config);
    }
    std::unordered_map<std::string_view, DescribedColumn> by_name;
    for (const DescribedColumn &column : columns) by_name[column.name] = column;
    columns.clear();
    for (const std::string &name : names) {
        const auto found = by_name.find(name);
        if (found == by_name.end() || found->second.default_kind == "ALIAS") return nullptr;
        columns.push_back(found->second);
    }
    return header_from(columns, config);
}

BlockPtr result_schema(const std::vector<BlockPtr> &description, const SessionConfig &config) {
    return header_from(described_columns(description), config);
}

std::string column_defaults_text(const std::vector<BlockPtr> &description) {
    const std::vector<DescribedColumn> columns = described_columns(description);
    std::string text = concat("columns format version: 1\n", columns.size(), " columns:\n");
    for (const DescribedColumn &column : columns) {
        text += concat(sql_quoted(column.name, '`'), ' ', tab_escaped(on_one_line(column.type)));
        if (!column.default_kind.empty()) {
            text += concat('\t', column.default_kind, '\t', tab_escaped(column.default_expression));
        }
        text += '\n';
    }
    return text;
}

} // namespace chn
