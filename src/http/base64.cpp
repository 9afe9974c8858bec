#include "http/base64.hpp"

#include "base/cpu.hpp"

#include <algorithm>
#include <array>

namespace chn {
namespace {

constexpr std::string_view base64_alphabet =
    "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/";
constexpr uint32_t not_base64 = 0xFF000000;

// For each place in a group, a character's bits where they belong among the group's three bytes.
constexpr auto base64_bits = [] {
    std::array<std::array<uint32_t, 256>, 4> tables{};
    for (uint32_t place = 0; place < 4; place++) {
        tables[place].fill(not_base64);
        for (uint32_t value = 0; value < 64; value++) {
            const auto character = static_cast<uint8_t>(base64_alphabet[value]);
            tables[place][character] = __builtin_bswap32(value << (26 - 6 * place));
        }
    }
    return tables;
}();

#ifdef __x86_64__

// By a character's low nibble, a bit for each high nibble that makes it base64.
constexpr auto base64_nibbles = [] {
    std::array<uint8_t, 16> table{};
    for (const char character : base64_alphabet) {
        table[character & 15] |= static_cast<uint8_t>(1 << (character >> 4));
    }
    return table;
}();

[[CHN_AVX2]] size_t decode_base64_vectors(Bytes text, uint8_t *to) {
    const __m256i allowed = _mm256_broadcastsi128_si256(load_128(base64_nibbles.data()));
    const __m256i high_bit = _mm256_broadcastsi128_si256(_mm_set_epi64x(0, INT64_MIN | 0x0040201008040201));
    // What to add to a character, by its high nibble. '/' shares one with '+', and is moved to entry 1.
    const __m256i distance = _mm256_broadcastsi128_si256(_mm_setr_epi8(
        0, 63 - '/', 62 - '+', 52 - '0', -'A', -'A', 26 - 'a', 26 - 'a', 0, 0, 0, 0, 0, 0, 0, 0));
    const __m256i byte_order =
        _mm256_broadcastsi128_si256(_mm_setr_epi8(2, 1, 0, 6, 5, 4, 10, 9, 8, 14, 13, 12, -1, -1, -1, -1));
    const __m256i nibble = _mm256_set1_epi8(15);

    size_t groups = 0;
    // A step takes 8 groups but stores 32 bytes, for which 11 groups make room.
    for (; groups + 11 <= text.size() / 4; groups += 8) {
        const __m256i characters = load_256(&text[4 * groups]);
        const __m256i high = _mm256_and_si256(_mm256_srli_epi16(characters, 4), nibble);
        const __m256i valid =
            _mm256_and_si256(_mm256_shuffle_epi8(allowed, characters), _mm256_shuffle_epi8(high_bit, high));
        if (_mm256_movemask_epi8(_mm256_cmpeq_epi8(valid, _mm256_setzero_si256())) != 0) break;

        const __m256i entry = _mm256_add_epi8(high, _mm256_cmpeq_epi8(characters, _mm256_set1_epi8('/')));
        const __m256i sixes = _mm256_add_epi8(characters, _mm256_shuffle_epi8(distance, entry));
        const __m256i twelves = _mm256_maddubs_epi16(sixes, _mm256_set1_epi16(0x0140));
        const __m256i triples = _mm256_madd_epi16(twelves, _mm256_set1_epi32(0x00011000));
        const __m256i packed = _mm256_permutevar8x32_epi32(_mm256_shuffle_epi8(triples, byte_order),
                                                           _mm256_setr_epi32(0, 1, 2, 4, 5, 6, 7, 7));
        store_256(to + 3 * groups, packed);
    }
    return groups;
}

#endif

} // namespace

void append_base64(std::string &to, Bytes bytes) {
    size_t at = to.size();
    to.resize(at + (bytes.size() + 2) / 3 * 4, '=');
    for (size_t start = 0; start < bytes.size(); start += 3, at += 4) {
        const size_t count = std::min<size_t>(3, bytes.size() - start);
        uint32_t bits = 0;
        for (size_t i = 0; i < count; i++) bits |= uint32_t{bytes[start + i]} << (16 - 8 * i);
        for (size_t i = 0; i <= count; i++) to[at + i] = base64_alphabet[(bits >> (18 - 6 * i)) & 63];
    }
}

size_t decode_base64_groups_portably(Bytes text, uint8_t *to) {
    const size_t limit = text.size() / 4;
    const uint8_t *from = text.data();
    for (size_t group = 0; group < limit; group++, from += 4, to += 3) {
        const uint32_t bits = base64_bits[0][from[0]] | base64_bits[1][from[1]] | base64_bits[2][from[2]] |
                              base64_bits[3][from[3]];
        if (bits >= not_base64) return group;
        std::memcpy(to, &bits, 3);
    }
    return limit;
}

size_t decode_base64_groups(Bytes text, uint8_t *to) {
    size_t groups = 0;
#ifdef __x86_64__
    if (has_avx2()) groups = decode_base64_vectors(text, to);
#endif
    return groups + decode_base64_groups_portably(text.subspan(4 * groups), to + 3 * groups);
}

std::optional<std::string> decode_base64(std::string_view text) {
    if (text.size() % 4 != 0) return std::nullopt;
    std::string bytes(text.size() / 4 * 3, '\0');
    auto *to = reinterpret_cast<uint8_t *>(bytes.data());
    const size_t groups = decode_base64_groups(as_bytes(text), to);
    std::string last(text.substr(4 * groups));
    if (last.empty()) return bytes;
    if (last.size() != 4 || last[3] != '=') return std::nullopt;
    const size_t padding = last[2] == '=' ? 2 : 1;
    last.replace(4 - padding, padding, padding, 'A');
    if (decode_base64_groups(as_bytes(last), to + 3 * groups) != 1) return std::nullopt;
    bytes.erase(bytes.size() - padding);
    return bytes;
}

} // namespace chn
