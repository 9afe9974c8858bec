#pragma once

#include "arguments.hpp"

namespace cli {

void run_query(const Arguments &arguments);
void run_insert(const Arguments &arguments);
void run_cat(const Arguments &arguments);

} // namespace cli
