#pragma once

// The rows of a CSV, TSV or JSON Lines file, checked and without what people's tools put around them.

#include "text_layout.hpp"
#include "value_check.hpp"

namespace cli {

class TextRows {
public:
    TextRows(InputFile &file, const Format &format, const chn_block *schema, const SettingLookup &setting);

    const TextLayout &layout() const { return layout_; }

    // Appends whole rows, a line each, until `text` has `size` bytes. Returns how many: 0 at the end.
    size_t append_to(std::string &text, size_t size);

    // Of the rows that were last appended.
    uint64_t first_line() const { return first_line_; }
    uint64_t last_line() const { return last_line_; }

private:
    bool is_empty_row(const Record &record) const;
    void check(const Record &record);
    bool has_right_size(const Record &record) const;

    const chn_block *schema_;
    RecordReader reader_;
    TextLayout layout_;
    ValueCheck values_;
    bool checks_values_;
    bool checks_size_;
    Record record_;
    uint64_t first_line_ = 0;
    uint64_t last_line_ = 0;
};

} // namespace cli
