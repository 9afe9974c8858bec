#pragma once

#include "base/limits.hpp"
#include "types/type.hpp"

#include <string_view>

namespace chn {

// Fails with CHN_ERR_TYPE, or CHN_ERR_UNSUPPORTED for a name that is not known, or CHN_ERR_LIMIT.
// The root is a node of its own, with source_text set.
TypePtr parse_type(std::string_view text, const Limits &limits);

class TypeScanner;

// A type inside a longer text, at a depth that counts from 1.
TypePtr scan_type(TypeScanner &scanner, const Limits &limits, size_t depth);

} // namespace chn
