#pragma once

// An LZ4 block is a list of sequences. Each has a token with two lengths, literal bytes, and the distance
// back to a match that is copied after them. The last one has literals alone.

#include <cstddef>
#include <cstdint>

namespace chn::lz4 {

// A length of this much in a token goes on in further bytes, up to the first that is not 255.
inline constexpr size_t extended = 15;
inline constexpr size_t shortest_match = 4;
inline constexpr size_t farthest_match = 65535;

// No match starts within the last 12 bytes of a block, or covers any of the last 5.
inline constexpr size_t last_match_margin = 12;
inline constexpr size_t last_literals = 5;

// Slowly rising 64-bit integers, such as ids and offsets, give runs of one four-byte sequence: a literal low
// byte, then 7 bytes from the integer before. Here it is, without the literal.
inline constexpr uint32_t low_byte_sequence = 0x00080013;
inline constexpr uint32_t low_byte_sequence_mask = 0xFFFF00FF;

} // namespace chn::lz4
