#pragma once

#include "base/short_text.hpp"

#include <vector>

namespace chn {

// Finds a key's number from its bytes. Keys are numbered as they are added, and their bytes are kept
// elsewhere.
class KeyIndex {
public:
    static constexpr size_t absent = SIZE_MAX;

    static uint64_t hash(std::string_view key) {
        const char *bytes = key.data();
        size_t size = key.size();
        // An address differs from run to run, so nobody can prepare keys that collide.
        const uint64_t secret = reinterpret_cast<uintptr_t>(&absent) * golden_ratio;
        uint64_t state = (secret + size) * golden_ratio;
        for (; size > 16; size -= 16, bytes += 16) {
            state = fold(load<uint64_t>(bytes) ^ secret, load<uint64_t>(bytes + 8) ^ state);
        }
        uint64_t first = 0;
        uint64_t last = 0;
        if (size >= 8) {
            first = load<uint64_t>(bytes);
            last = load<uint64_t>(bytes + size - 8);
        } else if (size >= 4) {
            first = load<uint32_t>(bytes);
            last = load<uint32_t>(bytes + size - 4);
        } else if (size != 0) {
            first = load<uint8_t>(bytes) * 256U + load<uint8_t>(bytes + size / 2);
            last = load<uint8_t>(bytes + size - 1);
        }
        return fold(fold(first ^ secret, last ^ state), golden_ratio);
    }

    size_t size() const { return hashes_.size(); }

    // `key_at` gives the bytes of the key with a number.
    template <class KeyAt>
    [[gnu::always_inline]] size_t find(std::string_view key, uint64_t key_hash, KeyAt &&key_at) const {
        if (buckets_.empty()) return absent;
        const size_t mask = buckets_.size() - 1;
        for (size_t bucket = key_hash & mask;; bucket = (bucket + 1) & mask) {
            const size_t number = buckets_[bucket];
            if (number == absent || (hashes_[number] == key_hash && same_text(key_at(number), key)))
                return number;
        }
    }

    // Returns the new key's number.
    size_t add(uint64_t key_hash);

    // Forgets the keys from number `count` on.
    void truncate(size_t count) noexcept;

private:
    static constexpr uint64_t golden_ratio = 0x9E3779B97F4A7C15;

    static uint64_t fold(uint64_t left, uint64_t right) {
        const __uint128_t product = static_cast<__uint128_t>(left) * right;
        return static_cast<uint64_t>(product) ^ static_cast<uint64_t>(product >> 64);
    }

    size_t &bucket_holding(uint64_t key_hash, size_t number);

    std::vector<uint64_t> hashes_;
    std::vector<size_t> buckets_;
};

} // namespace chn
