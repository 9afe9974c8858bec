#pragma once

#include "base/error.hpp"
#include "base/input.hpp"
#include "base/output.hpp"

namespace chn {

// A chain holds at least one exception, the outermost first.
void write_exception(Output &out, const std::vector<ServerException> &chain);
Task<> read_exception(Input &in, std::vector<ServerException> &chain);

// A CHN_ERR_SERVER whose message tells the whole chain.
Error error_from_exceptions(std::vector<ServerException> chain);

} // namespace chn
