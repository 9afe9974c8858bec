#pragma once

// The library's options, from the arguments.

#include "arguments.hpp"
#include "library.hpp"

namespace cli {

// From the URL and the flags, without the environment.
Options make_options(const Arguments &arguments);

// A file shares the connection's limits. Whether it is compressed is its own affair.
Options make_file_options(const Arguments &arguments);

void set_option(const Options &options, const std::string &name, std::string_view value);

// Nothing for a setting that has not been given.
std::optional<std::string> get_option(const Options &options, const std::string &name);

} // namespace cli
