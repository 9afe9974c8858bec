#pragma once

#include <cstddef>
#include <cstdint>
#include <cstring>
#include <random>
#include <vector>

namespace chn::test {

// Seeded bytes with stretches that compress as columns do: noise, offsets, short periods and far repeats.
inline std::vector<uint8_t> column_bytes(size_t size, uint64_t seed) {
    std::mt19937_64 random(seed);
    std::vector<uint8_t> bytes(size + sizeof(uint64_t));
    uint8_t *data = bytes.data();
    for (size_t at = 0; at < size;) {
        const size_t end = std::min<size_t>(size, at + 1 + random() % (size_t{4} << random() % 10));
        const uint64_t kind = at == 0 ? 0 : random() % 4;
        if (kind < 2) {
            const uint64_t step = uint64_t{1} << random() % 20;
            for (uint64_t value = random(); at < end; at += sizeof value) {
                value += kind == 0 ? random() : random() % step;
                std::memcpy(data + at, &value, sizeof value);
            }
        } else {
            const size_t distance = 1 + random() % std::min<size_t>(at, kind == 2 ? 40 : 70000);
            for (; at < end; at++) data[at] = data[at - distance];
        }
        at = end;
    }
    return {bytes.begin(), bytes.begin() + static_cast<std::ptrdiff_t>(size)};
}

} // namespace chn::test
