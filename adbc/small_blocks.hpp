#pragma once

// A server sends a block for each part of a table, however few its rows. ADBC's users expect a small result
// in one batch, and pay for each batch of a long one.

#include <chnative/chnative.hpp>

#include <deque>

namespace adbc {

// Whether all of the blocks would be joined, with room for more.
bool has_room_for_more(const std::deque<chnative::Block> &blocks);

// Takes the first block, joined with the small ones after it if it is small itself.
chnative::Block take_joined(std::deque<chnative::Block> &blocks);

} // namespace adbc
