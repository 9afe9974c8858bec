#pragma once

#include "types/scanner.hpp"
#include "types/type.hpp"

namespace chn {

// What a type's name says before its arguments are read.
struct Spelling {
    chn_kind kind = CHN_KIND_NOTHING;
    uint32_t number = 0;       // the precision of Decimal32 and its like, or an Interval's unit
    bool may_widen = false;    // Enum, DateTime and Time, whose arguments choose between two kinds
    bool takes_length = false; // SQL's VARCHAR(255) and INT(11), where it means nothing
    bool is_old_object = false;
};

// Reads a type's name, or one of its SQL aliases, in any case.
Spelling scan_spelling(TypeScanner &scanner);

// Reads the SIGNED or UNSIGNED that may follow an SQL integer.
chn_kind scan_signedness(TypeScanner &scanner, chn_kind kind);

// Whether this is the second word of an alias, as in DOUBLE PRECISION.
bool continues_alias(std::string_view word);

std::string canonical_function_name(std::string_view name);

} // namespace chn
