#pragma once

// Responses that hold no result: ClickHouse's errors, and whatever else answered in its place.

#include "base/error.hpp"
#include "base/limits.hpp"
#include "http/response_parser.hpp"

namespace chn {

// No more of such a body is read.
inline constexpr size_t max_refusal_bytes = size_t{1} << 20;

Error http_status_error(const ResponseHead &head, std::string message);

bool is_from_clickhouse(const ResponseHead &head);
bool is_refusal(const ResponseHead &head);

// The body may be cut short, and may be in compression frames.
Error error_from_refusal(const ResponseHead &head, Bytes body);

} // namespace chn
