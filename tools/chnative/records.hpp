#pragma once

// Cuts CSV, TSV and JSON Lines into records and fields. What a field means is left to the server.

#include "formats.hpp"
#include "input.hpp"

#include <vector>

namespace cli {

struct Dialect {
    Syntax syntax = Syntax::csv;
    char separator = ',';
    char line_end = '\n';
    bool single_quotes = false;
};

// The views are valid until the reader's next call.
struct Record {
    std::string_view text;                // without its line end
    std::vector<std::string_view> fields; // with their escapes; in CSV, without their outer quotes
    std::vector<std::string_view> keys;   // in JSON, of the fields
    uint64_t line = 0;
};

class RecordReader {
public:
    // Reads the start of the file, and drops a byte order mark.
    RecordReader(InputFile &file, Syntax syntax);

    Dialect dialect;

    // Returns false at the end. Fails if that is inside a record.
    bool next(Record &record);

    // Up to `most` of the coming records, as another separator would cut them, without taking them.
    std::vector<Record> preview(char separator, size_t most) const;

    [[noreturn]] void fail_at(uint64_t line, const std::string &problem) const;

private:
    std::string_view unread() const { return std::string_view(buffer_).substr(start_); }
    void read_more();
    void skip_json_punctuation();

    InputFile &file_;
    std::string buffer_;
    size_t start_ = 0;
    uint64_t line_ = 1;
    bool at_end_ = false;
    bool in_json_array_ = false;
};

} // namespace cli
