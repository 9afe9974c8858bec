#include "text_printer.hpp"

#include "columns.hpp"
#include "formatter.hpp"

#include <utility>

namespace cli {
namespace {

// Enough to make the system calls cheap, and little enough to stay in the cache.
constexpr size_t bytes_per_write = size_t{128} << 10;

struct TextSetting {
    std::string_view formats; // how their names start
    const char *name;
    std::string_view default_value = "0";
};

constexpr TextSetting text_settings[] = {
    {"", "date_time_output_format", "simple"},
    {"", "date_time_64_output_format_cut_trailing_zeros_align_to_groups_of_thousands"},
    {"", "bool_true_representation", "1"},
    {"", "bool_false_representation"},
    {"", "output_format_decimal_trailing_zeros"},
    {"", "output_format_always_write_decimal_point_in_float_and_decimal"},
    {"", "output_format_float_precision"},
    {"", "output_format_trim_fixed_string"},
    {"Tab", "output_format_tsv_crlf_end_of_line"},
    {"Tab", "format_tsv_null_representation", "\\N"},
    {"CSV", "output_format_csv_crlf_end_of_line"},
    {"CSV", "format_csv_null_representation", "\\N"},
    {"CSV", "output_format_csv_serialize_tuple_into_separate_columns", "1"},
    {"CSV", "output_format_csv_header_serialize_tuple_into_separate_columns", "1"},
    {"JSON", "output_format_json_quote_64bit_integers"},
    {"JSON", "output_format_json_quote_64bit_floats"},
    {"JSON", "output_format_json_quote_decimals"},
    {"JSON", "output_format_json_quote_denormals"},
    {"JSON", "output_format_json_escape_forward_slashes", "1"},
    {"JSON", "output_format_json_named_tuples_as_objects", "1"},
    {"JSON", "output_format_json_skip_null_value_in_named_tuples"},
    {"JSON", "output_format_json_map_as_array_of_tuples"},
    {"JSON", "output_format_json_array_of_rows"},
    {"JSON", "output_format_json_validate_utf8"},
};

class TextPrinter : public Printer {
public:
    void print(chn_event kind, const chn_block *block) final {
        if (!std::exchange(has_header_, true)) print_header(block);
        if (chn_block_rows(block) == 0) return;
        if (kind != CHN_EVENT_DATA) {
            if (format_.syntax != Syntax::tsv && format_.syntax != Syntax::csv) return;
            output_.write("\n");
        }
        print_rows(block);
    }

protected:
    // A line is its cells, with `between` between them and the other two around.
    struct Punctuation {
        std::string opening;
        std::string between;
        std::string closing = "\n";
    };

    TextPrinter(Output &output, Format format, int32_t style, Punctuation punctuation)
        : output_(output), format_(std::move(format)), formatter_(style),
          punctuation_(std::move(punctuation)) {}

    virtual void append_cell(const chn_column *column, size_t row) { lines_ += formatter_.cell(column, row); }

    virtual void print_rows(const chn_block *block) {
        const std::vector<std::string> prefixes = cell_prefixes(block);
        for (size_t row = 0, rows = chn_block_rows(block); row < rows; row++) {
            for (size_t i = 0; i < prefixes.size(); i++) {
                lines_ += prefixes[i];
                append_cell(chn_block_column(block, i), row);
            }
            lines_ += punctuation_.closing;
            if (lines_.size() >= bytes_per_write) write_lines();
        }
        write_lines();
    }

    Output &output_;
    Format format_;
    Formatter formatter_;
    Punctuation punctuation_;
    std::string lines_;

private:
    void write_lines() {
        output_.write(lines_);
        lines_.clear();
    }

    std::vector<std::string> cell_prefixes(const chn_block *block) {
        std::vector<std::string> prefixes;
        for (size_t i = 0; i < chn_block_column_count(block); i++) {
            prefixes.push_back(i == 0 ? punctuation_.opening : punctuation_.between);
            if (format_.syntax != Syntax::json_objects) continue;
            const Block name = string_block(column_name(block, i));
            prefixes.back().append(formatter_.cell(chn_block_column(name.get(), 0), 0)).append(":");
        }
        return prefixes;
    }

    void print_header(const chn_block *block) {
        const std::vector<FlatColumn> columns = flat_columns(block, format_.syntax == Syntax::csv);
        for (size_t line = 0; line < format_.header_lines; line++) {
            for (size_t i = 0; i < columns.size(); i++) {
                lines_ += i == 0 ? punctuation_.opening : punctuation_.between;
                const char *type = chn_type_text(chn_column_type(columns[i].column), CHN_TYPE_NAME, nullptr);
                const Block text = string_block(line == 0 ? std::string_view(columns[i].name) : type);
                append_cell(chn_block_column(text.get(), 0), 0);
            }
            lines_ += punctuation_.closing;
        }
        write_lines();
    }

    bool has_header_ = false;
};

class JsonPrinter final : public TextPrinter {
public:
    JsonPrinter(Output &output, const Format &format, int32_t text_flags)
        : TextPrinter(output, format, CHN_TEXT_JSON | text_flags,
                      format.syntax == Syntax::json_objects ? Punctuation{"{", ",", "}\n"}
                                                            : Punctuation{"[", ", ", "]\n"}) {}
};

class TsvPrinter final : public TextPrinter {
public:
    TsvPrinter(Output &output, const Format &format, int32_t text_flags)
        : TextPrinter(output, format, CHN_TEXT_TSV | text_flags, {"", "\t"}) {}

private:
    void print_rows(const chn_block *block) override {
        for (size_t first = 0, rows = chn_block_rows(block); first < rows;) {
            const size_t count = std::min(rows - first, rows_per_write_);
            const std::string_view lines = formatter_.rows(block, first, count);
            output_.write(lines);
            first += count;
            if (count == rows_per_write_ && lines.size() < bytes_per_write / 2) rows_per_write_ *= 2;
            if (count > 1 && lines.size() > bytes_per_write * 2) rows_per_write_ = count / 2;
        }
    }

    size_t rows_per_write_ = 16;
};

class CsvPrinter final : public TextPrinter {
public:
    CsvPrinter(Output &output, const Format &format, int32_t text_flags, const std::string &separator)
        : TextPrinter(output, format, CHN_TEXT_RAW | text_flags, {"", separator}) {}

private:
    void append_cell(const chn_column *column, size_t row) override {
        const chn_column *holder = nullptr;
        size_t holder_row = 0;
        call(chn_column_locate, column, row, nullptr, size_t{0}, &holder, &holder_row);
        if (holder == nullptr) {
            lines_ += "\\N";
            return;
        }
        // The server spreads a Tuple that is in a Variant or a Dynamic, but not one in a Nullable.
        const bool is_spread =
            chn_column_layout(holder) == CHN_LAYOUT_TUPLE && chn_column_layout(column) != CHN_LAYOUT_NULLABLE;
        if (is_spread) return append_elements(holder, holder_row);
        const chn_type *type = bare_type(chn_column_type(holder));
        const std::string_view text = formatter_.cell(holder, holder_row);
        if (is_number(type) || chn_type_kind(type) == CHN_KIND_BOOL ||
            chn_type_kind(type) == CHN_KIND_NOTHING || chn_type_kind(type) == CHN_KIND_QBIT) {
            lines_ += text;
        } else {
            append_quoted(text);
        }
    }

    void append_elements(const chn_column *tuple, size_t row) {
        for (size_t i = 0; i < chn_column_child_count(tuple); i++) {
            if (i != 0) lines_ += punctuation_.between;
            append_cell(chn_column_child(tuple, i), row);
        }
    }

    void append_quoted(std::string_view text) {
        lines_ += '"';
        for (size_t quote = text.find('"'); quote != text.npos; quote = text.find('"')) {
            lines_.append(text.substr(0, quote + 1)) += '"';
            text.remove_prefix(quote + 1);
        }
        lines_.append(text) += '"';
    }
};

} // namespace

std::unique_ptr<Printer> make_text_printer(Output &output, const Format &format, const SettingLookup &setting,
                                           int32_t text_flags) {
    for (const TextSetting &known : text_settings) {
        const std::optional<std::string> value = setting(known.name);
        if (value && value != known.default_value && format.name.starts_with(known.formats))
            fail_without_http(format.name + " with the setting " + known.name);
    }
    if (format.syntax == Syntax::tsv) return std::make_unique<TsvPrinter>(output, format, text_flags);
    if (format.syntax != Syntax::csv) return std::make_unique<JsonPrinter>(output, format, text_flags);
    return std::make_unique<CsvPrinter>(output, format, text_flags,
                                        setting("format_csv_delimiter").value_or(","));
}

} // namespace cli
