// Numbers, Bools, UUIDs and addresses from text.

#include "base/error.hpp"
#include "base/platform.hpp"
#include "types/literals.hpp"
#include "types/name.hpp"
#include "values/convert.hpp"
#include "values/parse_time.hpp"
#include "values/scalars.hpp"
#include "values/text_reader.hpp"

#include <algorithm>
#include <charconv>
#include <cmath>

namespace chn {
namespace {

[[noreturn]] void fail_text(std::string_view text, const Type &type) {
    fail(CHN_ERR_VALUE, in_quotes(text), " is not a valid ", type.name());
}

bool is_any_word(std::string_view text, std::initializer_list<std::string_view> words) {
    return std::ranges::any_of(words, [text](std::string_view word) { return same_word(text, word); });
}

template <class Float>
double parse_float(const Type &type, std::string_view text) {
    const std::string_view digits = text.starts_with('+') && !text.starts_with("+-") ? text.substr(1) : text;
    Float value = 0;
    const auto parsed = std::from_chars(digits.begin(), digits.end(), value);
    if (parsed.ec == std::errc::result_out_of_range) fail_range(in_quotes(text), type);
    if (parsed.ec != std::errc{} || parsed.ptr != digits.end()) fail_text(text, type);
    return value;
}

// An integer must be the float itself, or the digits that the server shows for it.
void check_integer_is_kept(const Type &type, std::string_view text, double stored) {
    const size_t first = text.find_first_not_of("+-0");
    if (first == text.npos || text.find_first_not_of("0123456789", first) != text.npos) return;
    const std::string_view digits = text.substr(first);
    char exact[400];
    const char *end =
        std::to_chars(exact, std::end(exact), std::abs(stored), std::chars_format::fixed, 0).ptr;
    if (digits == std::string_view(exact, end)) return;
    if (digits != Number::shortest(std::abs(stored), type.width < sizeof(double)).text())
        fail_precision(in_quotes(text), type);
}

void store_float_text(const Type &type, std::string_view text, uint8_t *to) {
    const double value =
        type.kind == CHN_KIND_FLOAT32 ? parse_float<float>(type, text) : parse_float<double>(type, text);
    store_real(type, value, false, to);
    const double stored = load_real(type, to);
    if (stored == 0 && value != 0) fail_range(in_quotes(text), type);
    check_integer_is_kept(type, text, stored);
}

bool parse_uuid(std::string_view text, uint8_t *to) {
    constexpr std::string_view urn = "urn:uuid:";
    TextReader reader(same_word(text.substr(0, urn.size()), urn) ? text.substr(urn.size()) : text);
    const bool braces = reader.take('{');
    uint8_t written[16];
    for (size_t i = 0; i < sizeof written; i++) {
        if (i == 4 || i == 6 || i == 8 || i == 10) reader.take('-');
        written[i] = static_cast<uint8_t>(reader.digits(2, 2, UINT8_MAX, 16));
    }
    if (braces) reader.expect('}');
    swap_uuid_order(written, to);
    return reader.is_whole();
}

// An IPv4 address and its IPv6 form, ::ffff:1.2.3.4, each serve for both types.
bool parse_address(const Type &type, std::string_view text, uint8_t *to) {
    constexpr std::string_view mapped_ipv4_prefix("\0\0\0\0\0\0\0\0\0\0\xFF\xFF", 12);
    std::string address = ip_address_bytes(std::string(text));
    if (address.empty()) return false;
    if (address.size() == sizeof(uint32_t)) address.insert(0, mapped_ipv4_prefix);
    if (type.kind == CHN_KIND_IPV6) {
        copy_bytes(to, address.data(), address.size());
        return true;
    }
    std::copy_n(address.rbegin(), type.width, to);
    return address.starts_with(mapped_ipv4_prefix);
}

bool parse_number(const Type &type, std::string_view text, uint8_t *to) {
    const std::optional<Number> number = Number::parse(text);
    if (number) store_number(type, *number, to);
    return number.has_value();
}

bool parse_bool(const Type &type, std::string_view text, uint8_t *to) {
    *to = is_any_word(text, {"true", "t", "yes", "y", "on", "enable", "enabled"}) ? 1 : 0;
    return *to != 0 || is_any_word(text, {"false", "f", "no", "n", "off", "disable", "disabled"}) ||
           parse_number(type, text, to);
}

// A label, or else a value's digits.
void store_enum_text(const Type &type, std::string_view text, uint8_t *to) {
    const auto entry = std::ranges::find(type.enum_entries, text, &EnumEntry::label);
    if (entry != type.enum_entries.end()) {
        std::memcpy(to, &entry->value, type.width);
    } else if (!parse_number(type, text, to)) {
        fail(CHN_ERR_VALUE, in_quotes(text), " is not a label of ", in_quotes(type.name()));
    }
}

} // namespace

bool store_text(const Type &type, std::string_view given, std::string_view default_zone, uint8_t *to) {
    const std::string_view text = without_spaces_around(given);
    bool is_valid = true;
    switch (type.family) {
    case Family::date:
    case Family::datetime: {
        const std::optional<Moment> moment = parse_moment(text);
        // Which day a Unix time falls on depends on a zone, and a Date has none.
        if (!moment || (type.is(Family::date) && is_unix_time(text))) fail_text(text, type);
        return store_moment(type, *moment, default_zone, to);
    }
    case Family::time: {
        const std::optional<Duration> duration = parse_duration(text);
        if (!duration) fail_text(text, type);
        store_duration(type, *duration, to);
        break;
    }
    case Family::real: store_float_text(type, text, to); break;
    case Family::enumeration: store_enum_text(type, given, to); break;
    case Family::boolean: is_valid = parse_bool(type, text, to); break;
    case Family::uuid: is_valid = parse_uuid(text, to); break;
    case Family::address: is_valid = parse_address(type, text, to); break;
    case Family::nothing: fail_to_take(type, "text");
    default: is_valid = parse_number(type, text, to);
    }
    if (!is_valid) fail_text(text, type);
    return false;
}

} // namespace chn
