#pragma once

#include "base/error.hpp"

namespace chn {

// Whether the cause of a failure tends to pass by itself.
bool is_transient(const Error &error);

} // namespace chn
