#pragma once

#include "types/type.hpp"

#include <string_view>

namespace chn {

// Reads the usual text of a number, Bool, date, time, UUID or address. Fails with CHN_ERR_VALUE.
void store_text(const Type &type, std::string_view text, uint8_t *to);

// Swaps a UUID between ClickHouse's two little-endian halves and the order in which it is written.
void swap_uuid_order(const uint8_t *from, uint8_t *to);

} // namespace chn
