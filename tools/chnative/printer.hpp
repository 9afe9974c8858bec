#pragma once

#include "arguments.hpp"
#include "library.hpp"

namespace cli {

// Writes a result to standard output in one format.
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

// `text_flags` are added to the style of the text formats. `file_options` are those of a Native output.
std::unique_ptr<Printer> make_printer(Format format, int32_t text_flags, const chn_options *file_options);

} // namespace cli
