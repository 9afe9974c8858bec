#include "compress/lz4_decoder.hpp"

#include "compress/lz4_vectors.hpp"

#include <lz4.h>

#include <algorithm>
#include <array>
#include <bit>

namespace chn {

#ifdef CHN_LZ4_VECTORS
namespace {

// Has the compiler work `value` out as written. Each sequence waits for the place of the one before it, and
// a regrouped sum makes that wait longer.
template <class T>
[[gnu::always_inline]] inline T settled(T value) {
    asm("" : "+r"(value));
    return value;
}

// Columns differ, but each is uniform. So there is a loop for each common kind of sequence, with no branch
// that the data would make hard to predict. A step that meets another kind declines it and moves nothing on.
class Lz4Decoder {
public:
    Lz4Decoder(Bytes block, MutableBytes to)
        : in_(block.data()), in_end_(in_ + block.size()), out_(to.data()), out_begin_(out_),
          out_end_(out_ + to.size()) {}

    [[CHN_LZ4_INLINE]] bool decode() {
        const bool long_enough = in_left() > in_margin && out_left() > out_margin;
        in_limit_ = long_enough ? in_end_ - in_margin : in_;
        out_limit_ = long_enough ? out_end_ - out_margin : out_;
        Step step = Step::taken;
        while (step == Step::taken) {
            const auto written = static_cast<size_t>(out_ - out_begin_);
            if (written >= lz4::farthest_match) {
                take_common<false>();
            } else if (written >= sizeof(uint64_t)) {
                take_common<true>();
            }
            step = take_any();
        }
        return step == Step::finished;
    }

private:
    enum class Step : uint8_t { taken, finished, malformed };

    // More than the steps between two checks of has_margin() can read and write.
    static constexpr size_t in_margin = 128;
    static constexpr size_t out_margin = 256;
    static constexpr size_t longest_run = 16;

    size_t in_left() const { return static_cast<size_t>(in_end_ - in_); }
    size_t out_left() const { return static_cast<size_t>(out_end_ - out_); }
    bool has_margin() const { return in_ < in_limit_ && out_ < out_limit_; }

    // `early`: a match could still point before the start.
    template <bool early>
    [[CHN_LZ4_INLINE]] void take_common() {
        while (has_margin()) {
            if (early && static_cast<size_t>(out_ - out_begin_) >= lz4::farthest_match) return;
            if (at_run()) {
                take_runs<early>();
            } else if (!(take_short<early>() && take_short<early>() && take_short<early>() &&
                         take_short<early>())) {
                // Other kinds come in company, so their loops keep the next stretch.
                const uint8_t *stop = in_ + std::min<ptrdiff_t>(in_limit_ - in_, 1024);
                if (take_word<early>()) {
                    while (in_ < stop && out_ < out_limit_ && take_word<early>()) continue;
                    continue;
                }
                while (in_ < stop && out_ < out_limit_) {
                    if (!take_medium<early>()) return;
                }
            }
        }
    }

    template <bool early>
    bool can_move(const uint8_t *to, size_t distance, size_t size) const {
        return distance >= size && (!early || distance <= static_cast<size_t>(to - out_begin_));
    }

    // A sequence whose token holds both lengths.
    template <bool early>
    [[CHN_LZ4_INLINE]] bool take_short() {
        const size_t token = settled<size_t>(in_[0]);
        const size_t literals = token >> 4;
        const size_t match = (token & 15) + lz4::shortest_match;
        if (literals == lz4::extended || match == lz4::extended + lz4::shortest_match) [[unlikely]]
            return false;
        const uint8_t *next = settled(in_ + 3) + literals;
        const size_t distance = load<uint16_t>(next - 2);
        uint8_t *to = out_ + literals;
        if (!can_move<early>(to, distance, match)) [[unlikely]]
            return false;
        store_128(out_, load_128(in_ + 1));
        store_256(to, load_256(to - distance));
        in_ = next;
        out_ = to + match;
        return true;
    }

    // Up to 32 literals and a match of up to 64, with no branch on whether a length is extended.
    template <bool early>
    [[CHN_LZ4_INLINE]] bool take_medium() {
        const size_t token = settled<size_t>(in_[0]);
        const size_t more_literals = token >= lz4::extended << 4 ? 1 : 0;
        const size_t more_match = ((token & 15) + 1) >> 4;
        const size_t literals = (token >> 4) + (in_[1] & settled(-more_literals));
        if (literals > 32) [[unlikely]]
            return false;
        const uint8_t *from = settled(in_ + 1) + more_literals;
        const size_t distance = load<uint16_t>(from + literals);
        const size_t match = (token & 15) + lz4::shortest_match + (from[literals + 2] & -more_match);
        uint8_t *to = out_ + literals;
        if (match > 64 || !can_move<early>(to, distance, match)) [[unlikely]]
            return false;
        store_256(out_, load_256(from));
        const auto first = load_256(to - distance);
        const auto second = load_256(to - distance + 32);
        store_256(to, first);
        store_256(to + 32, second);
        in_ = settled(settled(from + 2) + more_match) + literals;
        out_ = to + match;
        return true;
    }

    // A 64-bit word with new low bytes, perhaps repeated: the offsets of arrays, some of them empty. Moving
    // it as a word lets the next step load it straight from the store buffer.
    template <bool early>
    [[CHN_LZ4_INLINE]] bool take_word() {
        const size_t token = settled<size_t>(in_[0]);
        const size_t literals = token >> 4;
        const size_t more_match = ((token & 15) + 1) >> 4;
        const uint8_t *next = settled(in_ + 3) + literals;
        const size_t distance = load<uint16_t>(next - 2);
        const size_t size = literals + (token & 15) + lz4::shortest_match + (*next & -more_match);
        const size_t longest = 8 + (32 & settled(-static_cast<size_t>(distance == 8)));
        if (literals >= 8 || size > longest || !can_move<early>(out_, distance, 8)) [[unlikely]]
            return false;
        const uint64_t high = UINT64_MAX << 8 * literals;
        const uint64_t word = (load<uint64_t>(out_ - distance) & high) | (load<uint64_t>(in_ + 1) & ~high);
        store(out_, word);
        store_256(out_ + 8, lz4::repeat_word(word));
        in_ = next + more_match;
        out_ += size;
        return true;
    }

    bool at_run() const {
        constexpr uint64_t twice = 0x100000001;
        return (load<uint64_t>(in_) & lz4::low_byte_sequence_mask * twice) == lz4::low_byte_sequence * twice;
    }

    // Runs of low-byte sequences, and the one sequence that each carry puts between them.
    template <bool early>
    [[CHN_LZ4_INLINE]] void take_runs() {
        size_t previous = 1;
        do {
            const auto high = lz4::repeat_word(load<uint64_t>(out_ - 8) & ~uint64_t{0xFF});
            const uint64_t fits = lz4::expand_8(in_, out_, high) | lz4::expand_8(in_ + 32, out_ + 64, high)
                                                                       << 32;
            if (fits == UINT64_MAX) {
                in_ += 4 * longest_run;
                out_ += 8 * longest_run;
                continue;
            }
            const auto run_bytes = static_cast<size_t>(std::countr_one(fits));
            in_ += run_bytes;
            out_ += 2 * run_bytes;
            if (!take_short<early>() || run_bytes + previous == 0) return;
            previous = run_bytes;
        } while (has_margin());
    }

    [[CHN_LZ4_INLINE]] Step take_any() {
        if (in_ == in_end_) return Step::malformed;
        const size_t token = *in_++;
        size_t literals = token >> 4;
        if (!extend_length(literals)) return Step::malformed;
        // A match needs its distance, and then the last token and literals.
        if (literals + 3 + lz4::last_literals > in_left() || literals + lz4::last_match_margin > out_left()) {
            if (literals != in_left() || literals != out_left()) return Step::malformed;
            copy_bytes(out_, in_, literals);
            return Step::finished;
        }
        copy_literals(literals);

        const size_t distance = load<uint16_t>(in_);
        in_ += 2;
        size_t match = token & 15;
        if (!extend_length(match)) return Step::malformed;
        match += lz4::shortest_match;
        if (distance == 0 || distance > static_cast<size_t>(out_ - out_begin_)) return Step::malformed;
        if (match + lz4::last_literals > out_left()) return Step::malformed;
        copy_match(distance, match);
        return Step::taken;
    }

    [[gnu::always_inline]] bool extend_length(size_t &length) {
        for (bool more = length == lz4::extended; more; more = *in_++ == 255) {
            if (in_ == in_end_) return false;
            length += *in_;
        }
        return true;
    }

    [[CHN_LZ4_INLINE]] void copy_literals(size_t count) {
        if (count <= 64 && has_margin()) {
            store_256(out_, load_256(in_));
            store_256(out_ + 32, load_256(in_ + 32));
        } else {
            std::memcpy(out_, in_, count);
        }
        in_ += count;
        out_ += count;
    }

    [[CHN_LZ4_INLINE]] void copy_match(size_t distance, size_t count) {
        const uint8_t *from = out_ - distance;
        size_t done = 0;
        // Whole vectors overshoot, so near the end of the block the last bytes go one by one.
        const size_t wide = std::min(count, out_left() - std::min<size_t>(out_left(), 32));
        if (distance >= 32) {
            for (; done < wide; done += 32) store_256(out_ + done, load_256(from + done));
        } else if (distance > 16) {
            for (; done < wide; done += 16) store_128(out_ + done, load_128(from + done));
        } else if (wide != 0) {
            const Repeat &repeat = repeats[distance];
            const auto pattern = lz4::pick_bytes(from, repeat.order.data());
            for (; done < wide; done += repeat.stride) store_256(out_ + done, pattern);
        }
        for (; done < count; done++) out_[done] = from[done];
        out_ += count;
    }

    // How to fill a vector with a short period, and how many of its bytes are whole periods.
    struct Repeat {
        std::array<uint8_t, 32> order;
        uint8_t stride;
    };
    static constexpr std::array<Repeat, 17> repeats = [] {
        std::array<Repeat, 17> table{};
        for (uint8_t period = 1; period <= 16; period++) {
            for (uint8_t i = 0; i < 32; i++) table[period].order[i] = i % period;
            table[period].stride = 32 - 32 % period;
        }
        return table;
    }();

    const uint8_t *in_;
    const uint8_t *in_end_;
    const uint8_t *in_limit_ = nullptr;
    uint8_t *out_;
    uint8_t *out_begin_;
    uint8_t *out_end_;
    uint8_t *out_limit_ = nullptr;
};

[[CHN_LZ4_VECTORS]] bool lz4_decode_by_vectors(Bytes block, MutableBytes to) {
    return Lz4Decoder(block, to).decode();
}

} // namespace
#endif

bool lz4_decode(Bytes block, MutableBytes to) {
#ifdef CHN_LZ4_VECTORS
    if (lz4::has_vectors()) return lz4_decode_by_vectors(block, to);
#endif
    return lz4_decode_portable(block, to);
}

bool lz4_decode_portable(Bytes block, MutableBytes to) {
    if (std::max(block.size(), to.size()) > INT32_MAX) return false;
    const auto size = static_cast<int>(to.size());
    return size == LZ4_decompress_safe(as_text(block).data(), reinterpret_cast<char *>(to.data()),
                                       static_cast<int>(block.size()), size);
}

} // namespace chn
