#pragma once

#include "client.hpp"
#include "output.hpp"

namespace cli {

// Writes a result in one format.
class Printer {
public:
    virtual ~Printer() = default;

    // `kind` is CHN_EVENT_HEADER, _DATA, _TOTALS or _EXTREMES.
    virtual void print(chn_event kind, const chn_block *block) = 0;
    // Shows the rows that are held back, since no more are coming for now.
    virtual void flush() {}
    // At the end, also of a result that failed.
    virtual void finish(bool /*complete*/) {}
};

// For a result of blocks. `file_options` are those of a Native output.
std::unique_ptr<Printer> make_printer(Output &output, const Format &format, const SettingLookup &setting,
                                      const chn_options *file_options);

// For the server's own bytes.
std::unique_ptr<Printer> make_raw_printer(Output &output);

Format default_format(const Output &output);

// For an insert, it prints what that returns, and `write_rows` offers the next block or the end.
void print_result(chn_result *result, Printer &printer, const Output &output,
                  const std::function<void()> &write_rows = {});

// Rows that came before a failure are shown before its message.
void print_to_end(Printer &printer, const std::function<void()> &print_blocks);

// Finishes the output after `write`, or abandons it.
void write_to_end(Output &output, const std::function<void()> &write);

} // namespace cli
