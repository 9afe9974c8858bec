#pragma once

// Over HTTP the server leaves totals and extremes out of Native, so a query that may have them is answered in
// TabSeparated. This turns that text into blocks of the types that DESCRIBE has told.

#include "builder/builder.hpp"
#include "session/query_state.hpp"
#include "session/table_description.hpp"

#include <deque>

namespace chn {

// What may follow a result's rows.
struct ExtraRows {
    bool totals = false;
    bool extremes = false;

    bool any() const { return totals || extremes; }
};

// Whether to ask for date_time_output_format=iso. Without it, one hour of the year has two meanings.
bool needs_iso_times(const Block &header, std::string_view sql);
// Whether text tells every value of a result exactly, and no row can be taken for the blank line after the
// rows.
bool text_tells_all(const Block &header, std::string_view sql, bool allows_iso_times);

class TextResult {
public:
    // Without `keeps_rows` it gives only totals and extremes.
    TextResult(BlockPtr header, ExtraRows extras, bool keeps_rows, const Limits &limits);

    // Each adds the blocks that it can make.
    void add(std::string_view text, std::vector<Event> &blocks);
    void finish(std::vector<Event> &blocks);

private:
    void add_row(std::string_view line);
    void cut_block(chn_event kind, std::vector<Event> &blocks);

    BlockPtr header_;
    ExtraRows extras_;
    bool keeps_rows_;
    size_t longest_line_;
    Builder builder_;
    std::string open_line_;
    std::deque<std::string> last_lines_; // which may turn out to be totals and extremes
};

// From the first two lines of TabSeparatedWithNamesAndTypes.
BlockPtr header_from_text(std::string_view text, const Limits &limits);

} // namespace chn
