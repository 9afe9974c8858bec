#pragma once

// JSON as text. The server reads it, and would cut what a typed path cannot hold. So the values at typed
// paths are converted here, and written again in a form that the server cannot misread.

#include "builder/rules.hpp"

namespace chn {

// Checks a document for a JSON type. Returns it, or what it has become in `scratch`.
std::string_view prepare_document(const Type &type, std::string_view text, const BuildRules &rules,
                                  std::string &scratch);

} // namespace chn
