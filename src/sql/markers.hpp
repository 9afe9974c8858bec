#pragma once

// The places in SQL that parameters fill: placeholders such as {name:Type}, and markers, which name no type.

#include "sql/insert.hpp"

#include <vector>

namespace chn {

enum class MarkerStyle : uint8_t {
    plain,    // ?, $1 and @name
    pyformat, // %s and %(name)s, with %% for a percent sign
};

// What the SQL around a marker does with its value, which decides how the value is written.
enum class MarkerUse : uint8_t {
    expression,
    equality,
    ordering,
    set,     // after IN
    addend,  // after + or -
    literal, // where the grammar takes nothing else, or where a function reads text
    setting,
};

// One bracket of a row of VALUES, and the place within it.
struct CellStep {
    enum class Bracket : uint8_t { tuple, array, map } bracket = Bracket::tuple;
    size_t index = 0;
};

struct Marker {
    std::string_view text;
    std::string name;      // of its parameter, or its position from "1" on
    std::string_view type; // empty but for a placeholder
    MarkerUse use = MarkerUse::expression;
    std::string_view operand{}; // the column or call that it is compared with, if that is known
    // In VALUES, the way from its row to a marker that is a whole cell or a whole element of one. Else empty.
    std::vector<CellStep> cell{};

    bool is_positional() const { return name[0] >= '0' && name[0] <= '9'; }
};

// A copy of what a marker says, which may outlive the SQL.
struct MarkerText {
    std::string name;
    std::string type;
};

// The views lie in the SQL.
struct MarkedSql {
    std::vector<Marker> markers;
    std::optional<InsertClauses> insert;
    // If the rows of an INSERT are markers alone: how many rows, all of one length. Else 0.
    size_t marker_rows = 0;

    std::vector<MarkerText> texts() const;
    bool is_in_rows(const Marker &marker) const {
        return insert && marker.text.data() >= end_of(insert->format);
    }
};

MarkedSql find_markers(std::string_view sql, MarkerStyle style);

} // namespace chn
