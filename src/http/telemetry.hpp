#pragma once

// The JSON of progress, logs and profile events, in the shapes that the native protocol gives them.

#include "session/protocol.hpp"

namespace chn {

// From a progress packet or X-ClickHouse-Summary, whose counters are running totals.
void absorb_progress(std::string_view json, QueryState &state);

// Times come as text in the query's zone.
BlockPtr log_block(std::string_view json, std::string_view time_zone, const MemoryPtr &memory);
BlockPtr profile_events_block(std::string_view json, std::string_view time_zone, const MemoryPtr &memory);

} // namespace chn
