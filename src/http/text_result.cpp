#include "http/text_result.hpp"

#include "http/ascii.hpp"
#include "native/aggregate_state.hpp"
#include "types/catalog.hpp"
#include "types/parse.hpp"
#include "types/scanner.hpp"
#include "values/exact_sql.hpp"

#include <algorithm>

namespace chn {
namespace {

// Each comes after a blank line.
constexpr size_t lines_of_totals = 2;
constexpr size_t lines_of_extremes = 3;

bool has_family(const Block &header, Family family) {
    return std::ranges::any_of(header.columns,
                               [&](const Column &column) { return contains_family(*column.type, family); });
}

// These write the times inside an array by date_time_output_format too.
bool may_write_values_as_text(std::string_view sql) {
    SqlTokens tokens(sql);
    for (std::string_view token; !(token = tokens.next_at_any_depth()).empty();) {
        if (is_any_keyword(unquoted(token), {"TOSTRING", "STRING", "CONCAT", "TOJSONSTRING", "FORMATROW"}))
            return true;
    }
    return false;
}

} // namespace

bool needs_iso_times(const Block &header, std::string_view sql) {
    return has_family(header, Family::datetime) &&
           !(has_family(header, Family::string) && may_write_values_as_text(sql));
}

bool text_tells_all(const Block &header, std::string_view sql, bool allows_iso_times) {
    const auto is_exact = [](const Column &column) { return has_exact_text(*column.type); };
    if (!std::ranges::all_of(header.columns, is_exact) || has_family(header, Family::json)) return false;
    const bool has_text = has_family(header, Family::string) || has_family(header, Family::enumeration);
    if (header.columns.size() == 1 && has_text) return false;
    return !has_family(header, Family::datetime) || (allows_iso_times && needs_iso_times(header, sql));
}

TextResult::TextResult(BlockPtr header, ExtraRows extras, bool keeps_rows, const Limits &limits)
    : header_(std::move(header)), extras_(extras), keeps_rows_(keeps_rows),
      longest_line_(limits.max_block_bytes), builder_(check_aggregate_state, header_.get()) {}

void TextResult::add(std::string_view text, std::vector<Event> &blocks) {
    for (size_t end = 0; (end = text.find('\n')) != std::string_view::npos; text.remove_prefix(end + 1)) {
        last_lines_.push_back(std::move(open_line_.append(text.substr(0, end))));
        open_line_.clear();
        if (last_lines_.size() <= lines_of_totals + lines_of_extremes) continue;
        if (keeps_rows_) add_row(last_lines_.front());
        last_lines_.pop_front();
    }
    open_line_ += text;
    if (open_line_.size() > longest_line_)
        fail(CHN_ERR_LIMIT, "a row of the result is longer than ", longest_line_, " bytes (max_block_bytes)");
    cut_block(CHN_EVENT_DATA, blocks);
}

void TextResult::finish(std::vector<Event> &blocks) {
    if (!open_line_.empty()) fail(CHN_ERR_FORMAT, "the response was cut short inside a row");
    const auto start_of = [&](bool is_possible, size_t lines, size_t end) {
        return is_possible && end >= lines && last_lines_[end - lines].empty() ? end - lines : end;
    };
    // Where rows are kept none is blank, so a blank line is proof enough.
    const size_t extremes = start_of(extras_.extremes || keeps_rows_, lines_of_extremes, last_lines_.size());
    const size_t totals = start_of(extras_.totals || keeps_rows_, lines_of_totals, extremes);
    const auto add_block = [&](chn_event kind, size_t first, size_t end) {
        for (size_t line = first; line < end; line++) add_row(last_lines_[line]);
        cut_block(kind, blocks);
    };
    if (keeps_rows_) add_block(CHN_EVENT_DATA, 0, totals);
    add_block(CHN_EVENT_TOTALS, totals + 1, extremes);
    add_block(CHN_EVENT_EXTREMES, extremes + 1, last_lines_.size());
}

void TextResult::add_row(std::string_view line) try {
    if (static_cast<size_t>(std::ranges::count(line, '\t')) + 1 != header_->columns.size())
        fail(CHN_ERR_FORMAT, "a row does not have ", header_->columns.size(), " fields");
    for (const Column &column : header_->columns) {
        const Value field = value_of_field(ascii::take_until(line, '\t'), column.type.get());
        builder_.in_row([&](RowWriter &writer) { writer.store(field); });
    }
    builder_.end_row();
} catch (const Error &error) {
    fail(CHN_ERR_FORMAT,
         "totals and extremes come as text over HTTP, and this text cannot be read: ", error.message);
}

void TextResult::cut_block(chn_event kind, std::vector<Event> &blocks) {
    if (builder_.rows() != 0) blocks.push_back({kind, std::make_shared<Block>(builder_.finish())});
}

BlockPtr header_from_text(std::string_view text, const Limits &limits) {
    std::string_view names = ascii::take_until(text, '\n');
    std::string_view types = ascii::take_until(text, '\n');
    const auto take_field = [](std::string_view &line) {
        return TypeScanner(ascii::take_until(line, '\t')).escaped_text();
    };
    auto header = std::make_shared<Block>();
    while (!types.empty())
        header->add(take_field(names), Column(parse_type(take_field(types), limits), nullptr));
    return header;
}

} // namespace chn
