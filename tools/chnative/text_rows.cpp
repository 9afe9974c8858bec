#include "text_rows.hpp"

#include <algorithm>

namespace cli {
namespace {

bool is_any_set(const SettingLookup &setting, std::initializer_list<const char *> names) {
    return std::ranges::any_of(names, [&](const char *name) { return setting(name).value_or("0") != "0"; });
}

// In CSV, a Tuple inside either may take one field or several.
bool has_varying_fields(const FlatColumn &flat) {
    const chn_layout layout = chn_column_layout(flat.column);
    return layout == CHN_LAYOUT_VARIANT ||
           (layout == CHN_LAYOUT_NULLABLE && is_spread_in_csv(chn_column_child(flat.column, 0)));
}

bool takes_empty_text(const chn_column *column) {
    const chn_kind kind = chn_type_kind(bare_type(chn_column_type(column)));
    return kind == CHN_KIND_STRING || kind == CHN_KIND_ENUM8 || kind == CHN_KIND_ENUM16 ||
           kind == CHN_KIND_VARIANT || kind == CHN_KIND_DYNAMIC;
}

} // namespace

TextRows::TextRows(InputFile &file, const Format &format, const chn_block *schema,
                   const SettingLookup &setting)
    : schema_(schema), reader_(file, format.syntax),
      layout_(format.syntax == Syntax::json_objects ? TextLayout{format, {}, {}, {}}
                                                    : read_layout(reader_, format, schema, setting)),
      values_(schema, format.syntax, setting),
      checks_values_(!is_any_set(setting, {"input_format_allow_errors_num", "input_format_allow_errors_ratio",
                                           "input_format_csv_use_default_on_bad_values"})),
      checks_size_(!is_any_set(setting, {"input_format_csv_allow_variable_number_of_columns",
                                         "input_format_tsv_allow_variable_number_of_columns"}) &&
                   (format.syntax != Syntax::csv ||
                    std::ranges::none_of(flat_columns(schema, true), has_varying_fields))) {
    // By default the server drops the values of a misspelt name.
    constexpr const char *skip_unknown = "input_format_skip_unknown_fields";
    if (!setting(skip_unknown)) layout_.settings[skip_unknown] = "0";
}

size_t TextRows::append_to(std::string &text, size_t size) {
    size_t rows = 0;
    while ((rows == 0 || text.size() < size) && reader_.next(record_)) {
        if (is_empty_row(record_)) continue;
        if (checks_values_) check(record_);
        if (rows++ == 0) first_line_ = record_.line;
        last_line_ = record_.line;
        text.append(record_.text) += '\n';
    }
    return rows;
}

// TSV has no quotes, so there it is also how a row of empty strings is written.
bool TextRows::is_empty_row(const Record &record) const {
    if (!is_blank(record, reader_.dialect.separator)) return false;
    if (layout_.format.syntax != Syntax::tsv || record.fields.size() != layout_.columns.size()) return true;
    return !std::ranges::all_of(layout_.columns, [&](size_t column) {
        return column == no_column || takes_empty_text(chn_block_column(schema_, column));
    });
}

// The server allows a separator at the end of a line of CSV.
bool TextRows::has_right_size(const Record &record) const {
    const size_t size = layout_.columns.size();
    return record.fields.size() == size || (layout_.format.syntax == Syntax::csv &&
                                            record.fields.size() == size + 1 && record.fields[size].empty());
}

void TextRows::check(const Record &record) {
    if (layout_.format.syntax == Syntax::json_objects) {
        for (size_t i = 0; i < std::min(record.keys.size(), record.fields.size()); i++)
            values_.add(chn_block_find_column(schema_, record.keys[i].data(), record.keys[i].size()),
                        record.fields[i]);
    } else if (has_right_size(record)) {
        for (size_t i = 0; i < layout_.columns.size(); i++) values_.add(layout_.columns[i], record.fields[i]);
    } else if (checks_size_) {
        reader_.fail_at(record.line, "expected " + std::to_string(layout_.columns.size()) +
                                         " fields, but found " + std::to_string(record.fields.size()));
    }
    if (const std::optional<std::string> problem = values_.check_row())
        reader_.fail_at(record.line, *problem);
}

} // namespace cli
