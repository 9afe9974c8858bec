#include "values/parse_value.hpp"

#include "base/error.hpp"
#include "types/name.hpp"
#include "values/calendar.hpp"
#include "values/convert.hpp"

#include <algorithm>
#include <arpa/inet.h>
#include <charconv>

namespace chn {
namespace {

std::string_view without_spaces_around(std::string_view text) {
    constexpr std::string_view spaces = " \t\r\n";
    text.remove_prefix(std::min(text.find_first_not_of(spaces), text.size()));
    return text.substr(0, text.find_last_not_of(spaces) + 1);
}

class ValueParser {
public:
    ValueParser(const Type &type, std::string_view text, uint8_t *to)
        : type_(type), text_(without_spaces_around(text)), rest_(text_), to_(to) {}

    void parse() {
        if (is_float(type_)) return real();
        switch (type_.kind) {
        case CHN_KIND_DATE:
        case CHN_KIND_DATE32: return store_whole(date());
        case CHN_KIND_DATETIME:
        case CHN_KIND_DATETIME64: return date_time();
        case CHN_KIND_TIME:
        case CHN_KIND_TIME64: return time();
        case CHN_KIND_UUID: return uuid();
        case CHN_KIND_IPV4:
        case CHN_KIND_IPV6: return address();
        case CHN_KIND_BOOL:
            if (same_word(text_, "true") || same_word(text_, "false"))
                return store(to_, same_word(text_, "true"));
            [[fallthrough]];
        default:
            const std::optional<Number> number = Number::parse(text_);
            if (!number) refuse();
            store_number(type_, *number, to_);
        }
    }

private:
    [[noreturn]] void refuse() const { refuse(" is not a valid "); }
    [[noreturn]] void refuse(std::string_view reason) const {
        fail(CHN_ERR_VALUE, in_quotes(text_), reason, type_.name());
    }

    bool take(char letter) {
        if (!rest_.starts_with(letter)) return false;
        rest_.remove_prefix(1);
        return true;
    }

    void expect(char letter) {
        if (!take(letter)) refuse();
    }

    uint32_t digits(size_t fewest, size_t most, uint32_t largest, int base = 10) {
        const std::string_view field = rest_.substr(0, most);
        uint32_t value = 0;
        const auto size =
            static_cast<size_t>(std::from_chars(field.begin(), field.end(), value, base).ptr - field.begin());
        if (size < fewest || value > largest) refuse();
        rest_.remove_prefix(size);
        return value;
    }

    void real() {
        if (!rest_.starts_with("+-")) take('+');
        double value = 0;
        const auto parsed = std::from_chars(rest_.begin(), rest_.end(), value);
        if (parsed.ec == std::errc::result_out_of_range) refuse(" is out of range for ");
        if (parsed.ec != std::errc{} || parsed.ptr != rest_.end()) refuse();
        store_double(type_, value, to_);
    }

    void store_whole(__int128_t value) {
        if (!rest_.empty()) refuse();
        const IntegerRange range = plain_integers(type_);
        if (value < range.lowest || value > range.highest) refuse(" is out of range for ");
        std::memcpy(to_, &value, type_.width);
    }

    int64_t date() {
        CivilDate civil;
        civil.year = digits(4, 4, 9999);
        expect('-');
        civil.month = digits(1, 2, 12);
        expect('-');
        civil.day = digits(1, 2, days_in_month(civil.year, civil.month));
        if (civil.month == 0 || civil.day == 0) refuse();
        return days_from_civil(civil);
    }

    __int128_t ticks(int64_t seconds) const { return __int128_t{seconds} * power_of_ten(type_.scale); }

    // hh:mm[:ss[.fraction]]
    __int128_t clock(uint32_t last_hour) {
        int64_t seconds = int64_t{digits(1, 3, last_hour)} * 3600;
        expect(':');
        seconds += int64_t{digits(2, 2, 59)} * 60;
        if (!take(':')) return ticks(seconds);
        __int128_t result = ticks(seconds + digits(2, 2, 59));
        if (!take('.')) return result;
        uint64_t unit = power_of_ten(type_.scale);
        do {
            const uint32_t digit = digits(1, 1, 9);
            unit /= 10;
            if (unit == 0 && digit != 0) refuse(" would lose precision in ");
            result += __int128_t{digit} * unit;
        } while (!rest_.empty() && is_digit(rest_[0]));
        return result;
    }

    int64_t utc_offset() {
        if (rest_.empty()) {
            const std::string &zone = type_.time_zone;
            if (zone.empty() || zone == "UTC" || zone == "Etc/UTC") return 0;
            refuse(" needs a Z or an offset such as +01:00, since it could be UTC or local time in ");
        }
        take(' ');
        if (take('Z') || take('z')) return 0;
        if (rest_ == "UTC") {
            rest_ = {};
            return 0;
        }
        const bool west = take('-');
        if (!west) expect('+');
        int64_t minutes = int64_t{digits(2, 2, 23)} * 60;
        if (take(':') || !rest_.empty()) minutes += digits(2, 2, 59);
        return (west ? -minutes : minutes) * 60;
    }

    void date_time() {
        __int128_t value = ticks(date() * seconds_per_day);
        if (take(' ') || take('T') || take('t')) value += clock(23);
        value -= ticks(utc_offset());
        store_whole(value);
    }

    void time() {
        const bool negative = take('-');
        const __int128_t value = clock(999);
        store_whole(negative ? -value : value);
    }

    void uuid() {
        const bool braces = take('{');
        uint8_t written[16];
        for (size_t i = 0; i < sizeof written; i++) {
            if (i == 4 || i == 6 || i == 8 || i == 10) take('-');
            written[i] = static_cast<uint8_t>(digits(2, 2, UINT8_MAX, 16));
        }
        if (braces) expect('}');
        if (!rest_.empty()) refuse();
        swap_uuid_order(written, to_);
    }

    void address() {
        constexpr std::string_view mapped_prefix = "::ffff:";
        char terminated[mapped_prefix.size() + INET6_ADDRSTRLEN] = {};
        if (text_.size() >= INET6_ADDRSTRLEN || text_.find('\0') != text_.npos) refuse();
        const bool wide = type_.kind == CHN_KIND_IPV6;
        const size_t start =
            wide && text_.find(':') == text_.npos ? mapped_prefix.copy(terminated, mapped_prefix.size()) : 0;
        text_.copy(terminated + start, text_.size());
        if (wide && text_.find_first_of(".:") == text_.npos) refuse();
        if (inet_pton(wide ? AF_INET6 : AF_INET, terminated, to_) != 1) refuse();
        if (!wide) std::reverse(to_, to_ + type_.width);
    }

    const Type &type_;
    std::string_view text_;
    std::string_view rest_;
    uint8_t *to_;
};

} // namespace

void store_text(const Type &type, std::string_view text, uint8_t *to) {
    ValueParser(type, text, to).parse();
}

void swap_uuid_order(const uint8_t *from, uint8_t *to) {
    store(to, __builtin_bswap64(load<uint64_t>(from)));
    store(to + 8, __builtin_bswap64(load<uint64_t>(from + 8)));
}

} // namespace chn
