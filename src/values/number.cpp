#include "values/number.hpp"

#include "base/error.hpp"
#include "types/literals.hpp"
#include "types/name.hpp"

#include <algorithm>
#include <charconv>
#include <tuple>

namespace chn {
namespace {

bool take_minus(std::string_view &text) {
    const bool minus = text.starts_with('-');
    if (minus || text.starts_with('+')) text.remove_prefix(1);
    return minus;
}

} // namespace

std::optional<Number> Number::parse(std::string_view text) {
    const std::string_view whole_text = text;
    Number number;
    number.digits.negative = take_minus(text);
    const size_t mark = std::min(text.find('e'), text.find('E'));
    if (mark != text.npos) {
        std::string_view power = text.substr(mark + 1);
        const bool minus = take_minus(power);
        uint32_t value = 0;
        const auto parsed = std::from_chars(power.begin(), power.end(), value);
        if (parsed.ec != std::errc{} || parsed.ptr != power.end()) return std::nullopt;
        number.exponent = minus ? -int64_t{value} : value;
        text = text.substr(0, mark);
    }
    if (text.empty() || text == ".") return std::nullopt;

    bool past_point = false;
    bool fits = true;
    int64_t zeros = 0; // held back, so that trailing ones cannot overflow
    for (const char letter : text) {
        if (letter == '.' && !past_point) {
            past_point = true;
            continue;
        }
        if (!is_digit(letter)) return std::nullopt;
        if (past_point) number.exponent--;
        if (letter == '0') {
            zeros++;
            continue;
        }
        for (; zeros > 0; zeros--) fits &= number.digits.multiply_add(10, 0);
        fits &= number.digits.multiply_add(10, static_cast<uint64_t>(letter - '0'));
    }
    if (!fits) fail(CHN_ERR_VALUE, in_quotes(whole_text), " is out of range: no type has that many digits");
    return number.shifted(zeros);
}

Number::Fit Number::make_integer() {
    constexpr int64_t longest_step = 19;
    if (digits.is_zero()) *this = {};
    while (exponent != 0) {
        const int64_t step = std::clamp(exponent, -longest_step, longest_step);
        const uint64_t factor = power_of_ten(static_cast<uint32_t>(step < 0 ? -step : step));
        if (step > 0 && !digits.multiply_add(factor, 0)) return Fit::too_large;
        if (step < 0 && digits.divide(factor) != 0) return Fit::fraction;
        exponent -= step;
    }
    return Fit::exact;
}

Number Number::shortest(double value, bool is_single) {
    constexpr auto scientific = std::chars_format::scientific;
    char text[32];
    const char *end = is_single
                          ? std::to_chars(text, std::end(text), static_cast<float>(value), scientific).ptr
                          : std::to_chars(text, std::end(text), value, scientific).ptr;
    return parse({text, end}).value();
}

Number Number::rounded() const {
    Number whole = *this;
    uint64_t dropped = 0;
    for (; whole.exponent < 0 && !whole.digits.is_zero(); whole.exponent++) dropped = whole.digits.divide(10);
    if (whole.exponent < 0) return {};
    if (dropped >= 5) std::ignore = whole.digits.multiply_add(1, 1);
    return whole;
}

Number Number::with_scale(size_t scale) const {
    Number padded = *this;
    const auto wanted = -static_cast<int64_t>(std::min<size_t>(scale, max_decimal_precision));
    for (WideInt wider = digits; padded.exponent > wanted && wider.multiply_add(10, 0);)
        padded = {wider, padded.exponent - 1};
    return padded;
}

std::string Number::text() const {
    char shown[max_literal_size];
    const bool has_point = exponent < 0 && exponent >= -int64_t{max_decimal_precision};
    std::string result(shown, put_scaled(shown, digits, has_point ? static_cast<uint32_t>(-exponent) : 0));
    if (has_point || digits.is_zero()) return result;
    if (exponent < 0 || exponent > max_decimal_precision) return concat(result, 'e', exponent);
    return result.append(static_cast<size_t>(exponent), '0');
}

bool fits_digits(const WideInt &value, uint32_t count) {
    static const auto powers = [] {
        std::array<WideInt, max_decimal_precision + 1> table{WideInt{{1}}};
        for (size_t i = 1; i < table.size(); i++) std::ignore = (table[i] = table[i - 1]).multiply_add(10, 0);
        return table;
    }();
    const auto &bound = powers.at(count).limbs;
    return std::lexicographical_compare(value.limbs.rbegin(), value.limbs.rend(), bound.rbegin(),
                                        bound.rend());
}

size_t significant_bits(const WideInt &value) {
    size_t lowest = SIZE_MAX;
    size_t end = 0;
    for (size_t i = 0; i < value.limbs.size(); i++) {
        if (value.limbs[i] == 0) continue;
        lowest = std::min(lowest, 64 * i + static_cast<size_t>(std::countr_zero(value.limbs[i])));
        end = 64 * i + static_cast<size_t>(std::bit_width(value.limbs[i]));
    }
    return end == 0 ? 0 : end - lowest;
}

} // namespace chn
