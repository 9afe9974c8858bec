#include "builder/key_index.hpp"

#include <algorithm>

namespace chn {

size_t &KeyIndex::bucket_holding(uint64_t key_hash, size_t number) {
    const size_t mask = buckets_.size() - 1;
    size_t bucket = key_hash & mask;
    while (buckets_[bucket] != number) bucket = (bucket + 1) & mask;
    return buckets_[bucket];
}

size_t KeyIndex::add(uint64_t key_hash) {
    const size_t number = hashes_.size();
    if (2 * number >= buckets_.size()) {
        buckets_.assign(std::max<size_t>(64, 4 * buckets_.size()), absent);
        for (size_t key = 0; key < number; key++) bucket_holding(hashes_[key], absent) = key;
    }
    hashes_.push_back(key_hash);
    bucket_holding(key_hash, absent) = number;
    return number;
}

// No older key's probe passes over a newer key, so the newest can simply be cleared.
void KeyIndex::truncate(size_t count) noexcept {
    for (; hashes_.size() > count; hashes_.pop_back()) bucket_holding(hashes_.back(), size() - 1) = absent;
}

} // namespace chn
