#include "compress/city_hash.hpp"

#include <utility>

namespace chn {
namespace {

constexpr uint64_t prime0 = 0xC3A5C85C97CB3127;
constexpr uint64_t prime1 = 0xB492B66FBE98F273;
constexpr uint64_t prime2 = 0x9AE16A3B2F90404F;
constexpr uint64_t prime3 = 0xC949D7C7509E6557;

uint64_t word(const uint8_t *at) {
    return load<uint64_t>(at);
}

uint64_t fold(uint64_t value) {
    return value ^ (value >> 47);
}

uint64_t scramble(uint64_t value) {
    return fold(value * prime1) * prime1;
}

uint64_t combine(uint64_t first, uint64_t second) {
    constexpr uint64_t factor = 0x9DDFEA08EB382D69;
    return fold((second ^ fold((first ^ second) * factor)) * factor) * factor;
}

uint64_t hash_up_to_16(Bytes bytes) {
    const size_t size = bytes.size();
    if (size > 8) {
        const uint64_t last = word(&bytes[size - 8]);
        return combine(word(bytes.data()), std::rotr(last + size, static_cast<int>(size))) ^ last;
    }
    if (size >= 4) {
        const uint64_t first = load<uint32_t>(bytes.data());
        return combine(size + (first << 3), load<uint32_t>(&bytes[size - 4]));
    }
    if (size == 0) return prime2;
    const uint64_t front = bytes[0] + (uint64_t{bytes[size / 2]} << 8);
    const uint64_t back = size + (uint64_t{bytes[size - 1]} << 2);
    return fold(front * prime2 ^ back * prime3) * prime2;
}

Hash128 hash_below_128(Bytes bytes, Hash128 seed) {
    const size_t size = bytes.size();
    auto [a, b] = seed;
    uint64_t c = 0;
    uint64_t d = 0;
    if (size <= 16) {
        a = scramble(a);
        c = b * prime1 + hash_up_to_16(bytes);
        d = fold(a + (size >= 8 ? word(bytes.data()) : c));
    } else {
        c = combine(word(&bytes[size - 8]) + prime1, a);
        d = combine(b + size, c + word(&bytes[size - 16]));
        a += d;
        for (size_t at = 0; at + 16 < size; at += 16) {
            a = (a ^ scramble(word(&bytes[at]))) * prime1;
            c = (c ^ scramble(word(&bytes[at + 8]))) * prime1;
            b ^= a;
            d ^= c;
        }
    }
    a = combine(a, c);
    b = combine(d, b);
    return {a ^ b, combine(b, a)};
}

Hash128 absorb_32(const uint8_t *at, uint64_t first_seed, uint64_t second_seed) {
    const uint64_t head = first_seed + word(at);
    const uint64_t body = head + word(at + 8) + word(at + 16);
    const uint64_t tail = word(at + 24);
    return {body + tail, std::rotr(second_seed + head + tail, 21) + std::rotr(body, 44) + head};
}

struct LongHashState {
    uint64_t x, y, z;
    Hash128 v, w;

    [[gnu::always_inline]] void absorb_64(const uint8_t *at) {
        x = (std::rotr(x + y + v.low + word(at + 16), 37) * prime1) ^ w.high;
        y = (std::rotr(y + v.high + word(at + 48), 42) * prime1) ^ v.low;
        z = std::rotr(z ^ w.low, 33);
        v = absorb_32(at, v.high * prime1, x + w.low);
        w = absorb_32(at + 32, z + w.high, y);
        std::swap(x, z);
    }

    // The last piece may reach back into bytes that were already absorbed.
    Hash128 finish(const uint8_t *end, size_t rest) {
        y += std::rotr(w.low, 37) * prime0 + z;
        x += std::rotr(v.low + z, 49) * prime0;
        for (size_t done = 0; done < rest; done += 32) {
            const uint8_t *at = end - done - 32;
            y = std::rotr(y - x, 42) * prime0 + v.high;
            w.low += word(at + 16);
            x = std::rotr(x, 49) * prime0 + w.low;
            w.low += v.low;
            v = absorb_32(at, v.low, v.high);
        }
        x = combine(x, v.low);
        y = combine(y, w.low);
        return {combine(x + v.high, w.high) + y, combine(x + w.high, y + v.high)};
    }
};

Hash128 hash_with_seed(Bytes bytes, Hash128 seed) {
    if (bytes.size() < 128) return hash_below_128(bytes, seed);
    const uint8_t *at = bytes.data();
    const uint8_t *end = at + bytes.size();

    LongHashState state{seed.low, seed.high, bytes.size() * prime1, {}, {}};
    state.v.low = std::rotr(state.y ^ prime1, 49) * prime1 + word(at);
    state.v.high = std::rotr(state.v.low, 42) * prime1 + word(at + 8);
    state.w.low = std::rotr(state.y + state.z, 35) * prime1 + state.x;
    state.w.high = std::rotr(state.x + word(at + 88), 53) * prime1;
    for (; end - at >= 128; at += 128) {
        state.absorb_64(at);
        state.absorb_64(at + 64);
    }
    return state.finish(end, static_cast<size_t>(end - at));
}

} // namespace

Hash128 city_hash_128(Bytes bytes) {
    const size_t size = bytes.size();
    if (size >= 16) return hash_with_seed(bytes.subspan(16), {word(bytes.data()) ^ prime3, word(&bytes[8])});
    if (size < 8) return hash_below_128(bytes, {prime0, prime1});
    return hash_below_128({}, {word(bytes.data()) ^ (size * prime0), word(&bytes[size - 8]) ^ prime1});
}

} // namespace chn
