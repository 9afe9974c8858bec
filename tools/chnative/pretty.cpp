#include "pretty.hpp"

#include "columns.hpp"

#include <algorithm>

namespace cli {
namespace {

constexpr size_t most_held_bytes = size_t{2} << 20;
// A longer value is shown in full, but does not make every other row as long.
constexpr size_t widest_column = 160;

bool is_null(const chn_column *column, size_t row) {
    const chn_column *holder = nullptr;
    size_t holder_row = 0;
    call(chn_column_locate, column, row, nullptr, size_t{0}, &holder, &holder_row);
    return holder == nullptr;
}

} // namespace

void PrettyPrinter::print(chn_event kind, const chn_block *block) {
    use_columns_of(block);
    const size_t rows = chn_block_rows(block);
    if (kind == CHN_EVENT_DATA) {
        data_rows_ += rows;
    } else if (rows != 0) {
        close_table();
        output_.write(kind == CHN_EVENT_TOTALS ? "Totals:\n" : "Extremes:\n");
    }
    for (size_t row = 0; row < rows; row++) {
        hold_row(block, row);
        if (held_bytes_ >= most_held_bytes) flush();
    }
}

// The blocks of a file need not all have the same columns.
void PrettyPrinter::use_columns_of(const chn_block *block) {
    std::vector<Heading> headings;
    for (size_t i = 0; i < chn_block_column_count(block); i++) {
        Heading heading{show(column_name(block, i)), is_number(chn_column_type(chn_block_column(block, i)))};
        heading.width = std::min(heading.name.width, widest_column);
        headings.push_back(std::move(heading));
    }
    const auto same_name = [](const Heading &left, const Heading &right) {
        return left.name.text == right.name.text;
    };
    if (std::ranges::equal(headings, headings_, same_name)) return;
    close_table();
    headings_ = std::move(headings);
}

void PrettyPrinter::hold_row(const chn_block *block, size_t row) {
    for (size_t i = 0; i < headings_.size(); i++) {
        const chn_column *column = chn_block_column(block, i);
        Shown cell = show(is_null(column, row) ? "ᴺᵁᴸᴸ" : formatter_.cell(column, row));
        if (cell.width <= widest_column) headings_[i].width = std::max(headings_[i].width, cell.width);
        held_bytes_ += sizeof cell + cell.text.size();
        held_.push_back(std::move(cell));
    }
}

void PrettyPrinter::flush() {
    if (held_.empty()) return;
    if (!std::ranges::equal(open_widths_, headings_, {}, {}, &Heading::width)) open_table();
    std::string lines;
    // A failure may have left part of a row.
    const size_t cells = held_.size() - held_.size() % headings_.size();
    for (size_t i = 0; i < cells; i++) append_cell(lines, i % headings_.size(), held_[i]);
    held_.clear();
    held_bytes_ = 0;
    output_.write(lines);
}

void PrettyPrinter::finish(bool complete) {
    if (complete && !any_table_ && held_.empty() && !headings_.empty()) open_table();
    close_table();
    if (complete && any_table_)
        output_.write(std::to_string(data_rows_) + (data_rows_ == 1 ? " row\n" : " rows\n"));
}

void PrettyPrinter::open_table() {
    if (!open_widths_.empty()) write_rule("└", "┴", "┘");
    open_widths_.clear();
    std::string names;
    for (size_t i = 0; i < headings_.size(); i++) {
        open_widths_.push_back(headings_[i].width);
        append_cell(names, i, headings_[i].name);
    }
    write_rule("┌", "┬", "┐");
    output_.write(names);
    write_rule("├", "┼", "┤");
    any_table_ = true;
}

void PrettyPrinter::close_table() {
    flush();
    if (!open_widths_.empty()) write_rule("└", "┴", "┘");
    open_widths_.clear();
}

void PrettyPrinter::write_rule(std::string_view left, std::string_view middle, std::string_view right) {
    std::string line;
    for (const size_t width : open_widths_) {
        line += line.empty() ? left : middle;
        for (size_t i = 0; i < width + 2; i++) line += "─";
    }
    output_.write(line.append(right).append("\n"));
}

void PrettyPrinter::append_cell(std::string &line, size_t column, const Shown &cell) const {
    const Heading &heading = headings_[column];
    const size_t padding = heading.width - std::min(heading.width, cell.width);
    line += "│ ";
    line.append(heading.right_aligned ? padding : 0, ' ');
    line += cell.text;
    line.append(heading.right_aligned ? 0 : padding, ' ');
    line += column + 1 == headings_.size() ? " │\n" : " ";
}

} // namespace cli
