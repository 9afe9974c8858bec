#include "text_layout.hpp"

#include "strings.hpp"

#include <charconv>
#include <unordered_map>

namespace cli {
namespace {

constexpr size_t lines_searched = 100;

size_t filled_fields(const Record &record) {
    return static_cast<size_t>(
        std::ranges::count_if(record.fields, [](std::string_view field) { return !trimmed(field).empty(); }));
}

// For comparing a field with a name. It ignores case and escapes: the server has the last word on a header.
std::string name_key(std::string_view field) {
    std::string key;
    field = trimmed(field);
    for (size_t i = 0; i < field.size(); i++) {
        const auto letter = static_cast<unsigned char>(field[i]);
        const bool is_escape = letter == '\\' && i + 1 < field.size();
        if (is_escape && std::string_view("0bfnrt").find(field[i + 1]) != field.npos) i++;
        if (letter >= ' ' && letter != '"' && letter != '\\') key += static_cast<char>(std::tolower(letter));
    }
    return key;
}

class LayoutFinder {
public:
    LayoutFinder(RecordReader &reader, const Format &format, const chn_block *schema,
                 const SettingLookup &setting)
        : reader_(reader), setting_(setting), is_csv_(format.syntax == Syntax::csv),
          prefix_(is_csv_ ? "input_format_csv_" : "input_format_tsv_"),
          columns_(flat_columns(schema, is_csv_)), layout_{format, {}, {}, {}} {
        for (size_t i = 0; i < columns_.size(); i++) {
            const std::string_view whole = column_name(schema, columns_[i].index);
            by_name_[std::string(whole)].push_back(i);
            if (columns_[i].name != whole) by_name_[columns_[i].name].push_back(i);
            layout_.columns.push_back(i);
        }
        for (const auto &[name, places] : by_name_) by_key_.emplace(name_key(name), places);
    }

    TextLayout read() {
        reader_.dialect.single_quotes = setting_("format_csv_allow_single_quotes") == "1";
        skip_first_lines();
        const std::string separators = possible_separators();
        const std::optional<Header> header = find_header(separators);
        use_separator(header ? header->separator : separator_by_count(separators));
        if (header) {
            take_header(header->line);
        } else if (layout_.format.header_lines != 0) {
            take_first_line_as_header();
        }
        return std::move(layout_);
    }

private:
    struct Header {
        char separator;
        uint64_t line;
    };

    bool uses_header() const { return setting_("input_format_with_names_use_header") != "0"; }

    std::vector<Record> filled_records(char separator) const {
        std::vector<Record> records = reader_.preview(separator, lines_searched);
        std::erase_if(records, [&](const Record &record) { return is_blank(record, separator); });
        return records;
    }

    // The server would skip them in each statement, and a long file takes several.
    void skip_first_lines() {
        const std::optional<std::string> text = setting_(prefix_ + "skip_first_lines");
        if (!text) return;
        size_t count = 0;
        std::from_chars(text->data(), text->data() + text->size(), count);
        for (Record record; count != 0 && reader_.next(record);) count--;
        layout_.settings[prefix_ + "skip_first_lines"] = "0";
    }

    // The likeliest first.
    std::string possible_separators() {
        if (!is_csv_) return "\t,;";
        const std::string given = setting_("format_csv_delimiter").value_or("");
        // Excel reads and writes such a first line as sep=;
        const std::vector<Record> first = reader_.preview(',', 1);
        constexpr std::string_view hint = "sep=";
        if (!first.empty() && first[0].text.size() == hint.size() + 1 && first[0].text.starts_with(hint)) {
            std::string hinted(1, first[0].text.back());
            Record record;
            reader_.next(record);
            if (given.empty()) return hinted;
        }
        return given.empty() ? ",;\t|" : given.substr(0, 1);
    }

    size_t named_fields(const Record &record) const {
        return static_cast<size_t>(std::ranges::count_if(
            record.fields, [&](std::string_view field) { return by_key_.contains(name_key(field)); }));
    }

    // The line that names the most columns. Where the format promises no header, it must be beyond doubt.
    std::optional<Header> find_header(const std::string &separators) const {
        const bool is_promised = layout_.format.header_lines != 0;
        if (!uses_header() || (!is_promised && setting_(prefix_ + "detect_header") == "0"))
            return std::nullopt;
        std::optional<Header> best;
        size_t most_named = 0;
        for (const char separator : separators) {
            for (const Record &record : filled_records(separator)) {
                const size_t named = named_fields(record);
                const bool is_certain = named == record.fields.size() &&
                                        (record.line == 1 || (named == columns_.size() && named > 1));
                if (named <= most_named || (!is_promised && !is_certain)) continue;
                best = Header{separator, record.line};
                most_named = named;
            }
        }
        return best;
    }

    char separator_by_count(const std::string &separators) const {
        const auto fits = [&](char separator) {
            const std::vector<Record> records = filled_records(separator);
            return !records.empty() && records[0].fields.size() == columns_.size();
        };
        const auto found = std::ranges::find_if(separators, fits);
        return found == separators.end() || columns_.size() == 1 ? separators[0] : *found;
    }

    void use_separator(char separator) {
        if (separator == reader_.dialect.separator) return;
        if (!is_csv_) {
            reader_.fail_at(1, "the fields are separated by " + excerpt({&separator, 1}) +
                                   " and not by tabs: use FORMAT CSV or CSVWithNames");
        }
        reader_.dialect.separator = separator;
        layout_.settings["format_csv_delimiter"] = std::string(1, separator);
        if (separator == '\t')
            layout_.settings["input_format_csv_allow_whitespace_or_tab_as_delimiter"] = "1";
    }

    void take_first_line_as_header() {
        const std::vector<Record> records = filled_records(reader_.dialect.separator);
        if (records.empty()) return take_header(0);
        if (uses_header()) {
            reader_.fail_at(records[0].line, "expected a header with names such as " +
                                                 excerpt(columns_[0].name) + ", but found " +
                                                 excerpt(records[0].text));
        }
        take_header(records[0].line);
    }

    // With line 0, the header is the first line that is not blank.
    void take_header(uint64_t line) {
        Record record;
        size_t most_filled = 0;
        for (;;) {
            if (!reader_.next(record)) return;
            if (record.line >= line && !is_blank(record, reader_.dialect.separator)) break;
            most_filled = std::max(most_filled, filled_fields(record));
        }
        if (most_filled >= filled_fields(record))
            reader_.fail_at(record.line, "a line above this header has enough fields to be a row: remove it");
        layout_.header.append(record.text) += '\n';
        if (uses_header()) map_fields(record);
        const bool has_types =
            layout_.format.header_lines == 2 || (layout_.format.header_lines == 0 && next_line_has_types());
        if (has_types && reader_.next(record)) layout_.header.append(record.text) += '\n';
        layout_.format = with_header_lines(layout_.format, has_types ? 2 : 1);
    }

    void map_fields(const Record &header) {
        layout_.columns.clear();
        for (const std::string_view field : header.fields) {
            const auto exact = by_name_.find(std::string(field));
            const auto similar = by_key_.find(name_key(field));
            if (similar != by_key_.end()) {
                std::ranges::copy((exact != by_name_.end() ? exact : similar)->second,
                                  std::back_inserter(layout_.columns));
            } else if (setting_("input_format_skip_unknown_fields") == "1") {
                layout_.columns.push_back(no_column);
            } else {
                reader_.fail_at(header.line, "the header names " + excerpt(field) +
                                                 ", which is not a column of the insert; to leave it out, "
                                                 "pass --input_format_skip_unknown_fields=1");
            }
        }
    }

    bool next_line_has_types() const {
        const std::vector<Record> next = reader_.preview(reader_.dialect.separator, 1);
        const auto is_type = [&](std::string_view field, size_t column) {
            if (column == no_column) return true;
            const chn_type *type = chn_column_type(columns_[column].column);
            return name_key(field) == name_key(chn_type_text(type, CHN_TYPE_NAME, nullptr));
        };
        const bool any_is_known =
            std::ranges::count(layout_.columns, no_column) != std::ssize(layout_.columns);
        return any_is_known && !next.empty() && std::ranges::equal(next[0].fields, layout_.columns, is_type);
    }

    RecordReader &reader_;
    const SettingLookup &setting_;
    bool is_csv_;
    std::string prefix_; // of the format's settings
    std::vector<FlatColumn> columns_;
    // Places in `columns_`. The name of a Tuple stands for all of its elements.
    std::unordered_map<std::string, std::vector<size_t>> by_name_;
    std::unordered_map<std::string, std::vector<size_t>> by_key_;
    TextLayout layout_;
};

} // namespace

TextLayout read_layout(RecordReader &reader, const Format &format, const chn_block *schema,
                       const SettingLookup &setting) {
    return LayoutFinder(reader, format, schema, setting).read();
}

bool is_blank(const Record &record, char separator) {
    return std::ranges::all_of(record.text,
                               [&](char letter) { return letter == separator || letter == ' '; });
}

} // namespace cli
