#pragma once

#include "display.hpp"
#include "formatter.hpp"
#include "printer.hpp"

namespace cli {

// A table with borders. Rows are held back a batch at a time to find the widths, so memory stays bounded.
// A later batch that needs wider columns starts a new table.
class PrettyPrinter final : public Printer {
public:
    PrettyPrinter(Output &output, int32_t text_flags)
        : output_(output), formatter_(CHN_TEXT_RAW | text_flags) {}

    void print(chn_event kind, const chn_block *block) override;
    void flush() override;
    void finish(bool complete) override;

private:
    struct Heading {
        Shown name;
        bool right_aligned = false;
        size_t width = 0;
    };

    void use_columns_of(const chn_block *block);
    void hold_row(const chn_block *block, size_t row);
    void open_table();
    void close_table();
    void write_rule(std::string_view left, std::string_view middle, std::string_view right);
    void append_cell(std::string &line, size_t column, const Shown &cell) const;

    Output &output_;
    Formatter formatter_;
    std::vector<Heading> headings_;
    std::vector<Shown> held_; // whole rows, cell by cell
    size_t held_bytes_ = 0;
    std::vector<size_t> open_widths_; // of the table that has no bottom yet, if there is one
    bool any_table_ = false;
    uint64_t data_rows_ = 0;
};

} // namespace cli
