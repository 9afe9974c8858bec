#pragma once

#include "base/bytes.hpp"

namespace chn {

struct Hash128 {
    uint64_t low = 0;
    uint64_t high = 0;

    bool operator==(const Hash128 &) const = default;
};

// CityHash128 as of its version 1.0.2, which ClickHouse froze. Later versions give other values.
Hash128 city_hash_128(Bytes bytes);

} // namespace chn
