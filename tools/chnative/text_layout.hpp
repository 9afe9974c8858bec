#pragma once

// Finds the separator and the header of a CSV or TSV file, by comparing its first lines with the columns.

#include "client.hpp"
#include "columns.hpp"
#include "records.hpp"

namespace cli {

inline constexpr size_t no_column = SIZE_MAX;

struct TextLayout {
    Format format;      // with the header lines that the file has
    std::string header; // those lines
    Settings settings;  // that the server needs to read the rows
    // For each field, its place in flat_columns, or `no_column`.
    std::vector<size_t> columns;
};

// Takes the header and all above it from the reader, and sets the reader's dialect.
TextLayout read_layout(RecordReader &reader, const Format &format, const chn_block *schema,
                       const SettingLookup &setting);

// Whether the record has nothing but separators and spaces.
bool is_blank(const Record &record, char separator);

} // namespace cli
