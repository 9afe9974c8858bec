#include "compress/lz4_encoder.hpp"

#include "base/cpu.hpp"
#include "compress/lz4_format.hpp"

#include <lz4.h>

#include <algorithm>
#include <array>

namespace chn {

#ifdef CHN_AVX2
namespace {

// A greedy encoder like liblz4's, which passes over the shortest matches: they save a byte or two, and cost
// both sides as much time as long ones.
class Lz4Encoder {
public:
    // The last bytes are left as literals, which lets every step before them read whole vectors.
    static constexpr size_t tail = 40;
    static constexpr size_t table_bits = 12;
    // The low 16 bits of where each hash was last seen. A stale entry is only a poor guess.
    using Table = std::array<uint16_t, size_t{1} << table_bits>;

    Lz4Encoder(Bytes plain, uint8_t *to, Table &table)
        : begin_(plain.data()), limit_(begin_ + plain.size() - tail), anchor_(begin_), out_(to),
          table_(table) {}

    [[CHN_AVX2_INLINE]] uint8_t *encode() {
        for (Match match = find(begin_ + 8); match.at != nullptr; match = find(anchor_)) {
            const uint8_t *end = match_end(match);
            extend_back(match);
            put_sequence(match, end);
            remember(end - 2);
            if (match.distance == sizeof(uint64_t)) put_rising_integers();
        }
        const auto literals = static_cast<size_t>(limit_ + tail - anchor_);
        *out_++ = static_cast<uint8_t>(std::min(literals, lz4::extended) << 4);
        put_length(literals);
        std::memcpy(out_, anchor_, literals);
        return out_ + literals;
    }

private:
    struct Match {
        const uint8_t *at = nullptr;
        size_t distance = 0;
    };

    static constexpr size_t hashed_bytes = 6;

    // Notes a position, and returns the distance to the last one with its hash.
    [[gnu::always_inline]] size_t remember(const uint8_t *at) {
        constexpr uint64_t factor = 0x9E3779B185EBCA87 << (64 - 8 * hashed_bytes);
        uint16_t &entry = table_[load<uint64_t>(at) * factor >> (64 - table_bits)];
        const auto position = static_cast<uint16_t>(at - begin_);
        const auto distance = static_cast<uint16_t>(position - entry);
        entry = position;
        return distance;
    }

    static bool matches(const uint8_t *at, size_t distance) {
        return load<uint32_t>(at) == load<uint32_t>(at - distance) && distance != 0;
    }

    // Tries two neighbours at a time, and strides faster the longer nothing is found.
    [[gnu::always_inline]] Match find(const uint8_t *at) {
        for (size_t sixteenths = 3 * 16; at < limit_; at += sixteenths++ / 16) {
            const size_t first = remember(at);
            const size_t second = remember(at + 1);
            if (matches(at, first)) return {at, first};
            if (matches(at + 1, second)) return {at + 1, second};
        }
        return {};
    }

    [[CHN_AVX2_INLINE]] const uint8_t *match_end(Match match) const {
        const uint8_t *at = match.at;
        uint32_t equal = 0;
        do {
            const __m256i bytes = _mm256_cmpeq_epi8(load_256(at), load_256(at - match.distance));
            equal = static_cast<uint32_t>(_mm256_movemask_epi8(bytes));
            at += std::countr_one(equal);
        } while (equal == UINT32_MAX && at < limit_);
        return at;
    }

    [[CHN_AVX2_INLINE]] void extend_back(Match &match) const {
        const uint8_t *source = match.at - match.distance;
        if (source - begin_ < 8) return;
        const uint64_t difference = load<uint64_t>(match.at - 8) ^ load<uint64_t>(source - 8);
        match.at = std::max(anchor_, match.at - std::countl_zero(difference | 1) / 8);
    }

    [[CHN_AVX2_INLINE]] void put_sequence(Match match, const uint8_t *end) {
        const auto literals = static_cast<size_t>(match.at - anchor_);
        const size_t length = static_cast<size_t>(end - match.at) - lz4::shortest_match;
        *out_++ =
            static_cast<uint8_t>(std::min(literals, lz4::extended) << 4 | std::min(length, lz4::extended));
        put_length(literals);
        store_256(out_, load_256(anchor_));
        if (literals > 32) std::memcpy(out_, anchor_, literals);
        store(out_ + literals, static_cast<uint16_t>(match.distance));
        out_ += literals + 2;
        put_length(length);
        anchor_ = end;
    }

    // Writes what a token could not hold, if anything.
    [[gnu::always_inline]] void put_length(size_t length) {
        for (; length >= lz4::extended + 255; length -= 255) *out_++ = 255;
        *out_ = static_cast<uint8_t>(length - lz4::extended);
        out_ += length >= lz4::extended ? 1 : 0;
    }

    // One sequence for each 64-bit integer that differs from the last only in its low bytes, with no search.
    [[CHN_AVX2_INLINE]] void put_rising_integers() {
        constexpr uint64_t low_bytes = 0xFFFFFF;
        uint64_t previous = load<uint64_t>(anchor_ - 8);
        for (size_t repeats = 0; anchor_ < limit_ && repeats < 4; anchor_ += 8) {
            const auto value = load<uint64_t>(anchor_);
            const uint64_t difference = value ^ previous;
            if (difference > low_bytes) return;
            const auto literals = static_cast<size_t>(std::bit_width(2 * difference + 1) + 6) / 8;
            *out_ = static_cast<uint8_t>(literals << 4 | (8 - literals - lz4::shortest_match));
            store(out_ + 1, static_cast<uint32_t>(value));
            store(out_ + 1 + literals, uint16_t{8});
            out_ += literals + 3;
            // One long match serves a constant stretch better.
            repeats = (repeats + 1) & -static_cast<size_t>(difference == 0);
            previous = value;
        }
    }

    const uint8_t *begin_;
    const uint8_t *limit_;
    const uint8_t *anchor_; // the first byte not yet written
    uint8_t *out_;
    Table &table_;
};

[[CHN_AVX2]] size_t lz4_encode_avx2(Bytes plain, uint8_t *to) {
    Lz4Encoder::Table table{};
    return static_cast<size_t>(Lz4Encoder(plain, to, table).encode() - to);
}

} // namespace
#endif

size_t lz4_encode(Bytes plain, uint8_t *to) {
#ifdef CHN_AVX2
    if (plain.size() > 2 * Lz4Encoder::tail && has_avx2()) return lz4_encode_avx2(plain, to);
#endif
    return lz4_encode_portable(plain, to);
}

size_t lz4_encode_portable(Bytes plain, uint8_t *to) {
    return static_cast<size_t>(LZ4_compress_default(as_text(plain).data(), reinterpret_cast<char *>(to),
                                                    static_cast<int>(plain.size()),
                                                    static_cast<int>(lz4_bound(plain.size()))));
}

} // namespace chn
