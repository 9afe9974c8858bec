#pragma once

// TSV, CSV and JSON Lines, byte for byte as the server writes them.

#include "printer.hpp"

namespace cli {

// Fails if the user has given a setting that would change the server's text, and cannot change ours.
std::unique_ptr<Printer> make_text_printer(Output &output, const Format &format, const SettingLookup &setting,
                                           int32_t text_flags);

} // namespace cli
