#pragma once

// A value on its way into a column, as its giver knows it: from a put call, a parameter, text or another
// column. It says nothing of the type that it is going to.

#include "types/type.hpp"
#include "values/number.hpp"

#include <variant>

namespace chn {

inline constexpr int32_t nanoseconds_per_second = 1'000'000'000;

// A date or a time.
struct Moment {
    int64_t seconds = 0;     // since 1970, in UTC or, with no zone, on the wall clock
    int32_t nanoseconds = 0; // from 0 up to a second
    int32_t utc_offset = CHN_NO_ZONE;
    bool is_date = false;

    // As chn_builder_put_time takes it.
    static Moment of(int64_t count, chn_unit unit, int32_t nanoseconds, int32_t utc_offset);

    bool has_zone() const { return utc_offset != CHN_NO_ZONE && utc_offset != CHN_NO_ZONE_LATER; }
    int64_t wall_seconds() const { return has_zone() ? seconds + utc_offset : seconds; }
};

// A length of time.
struct Duration {
    __int128_t amount = 0;           // in nanoseconds, or in months if `unit` counts those
    chn_unit unit = CHN_UNIT_SECOND; // the one that it was given in

    // As chn_builder_put_duration takes it.
    static Duration of(int64_t count, chn_unit unit, int32_t nanoseconds);
};

inline bool counts_months(chn_unit unit) {
    return unit >= CHN_UNIT_MONTH;
}

// In nanoseconds, or in months for a unit that counts those. Fails with CHN_ERR_MISUSE if there is no such
// unit.
int64_t unit_length(chn_unit unit);

struct Value {
    enum class Kind : uint8_t {
        null,
        column_default,
        // with a number()
        boolean,
        integer,
        decimal,
        // with a real()
        real,
        single, // a float that had 32 bits or fewer, so its shortest digits are fewer too
        // with text()
        text,
        digits, // a bare number in JSON or in a literal, which does not tell whether it is exact
        bytes,
        raw,  // as it lies in a column
        uuid, // 16 bytes in the order of its text
        moment,
        duration,
        // with items()
        sequence, // of no stated shape: a Map takes key, value, key, value
        list,
        tuple,
        // with items() that are key, value, key, value
        record, // a tuple with names
        map,
        object, // of a JSON, by dotted paths, each value with the type that it would have in a Dynamic
    };
    using Items = std::vector<Value>;
    // Not std::monostate. If every alternative is a string, a vector or trivial, libstdc++ 12 takes the
    // variant to always hold a value, and crashes when a copy of it runs out of memory.
    struct Nothing {
        Nothing() = default;
        Nothing(const Nothing &) noexcept {} // NOLINT(modernize-use-equals-default)
        Nothing &operator=(const Nothing &) = default;
    };

    Kind kind = Kind::null;
    std::variant<Nothing, Number, double, std::string, Moment, Duration, Items> payload{};
    // The type that was chosen for it, or that it was read from; or null.
    TypePtr type{};
    bool fits_type = false; // it is known to be a value of `type` as it stands

    static Value of_bool(bool value) { return {Kind::boolean, Number::of(uint64_t{value})}; }
    static Value of_text(std::string_view text, Kind kind = Kind::text) { return {kind, std::string(text)}; }
    static Value of_items(Kind kind, Items items = {}) { return {kind, std::move(items)}; }
    // An integer or a decimal, by how it is written. Fails with CHN_ERR_VALUE for other text.
    static Value of_digits(std::string_view digits);

    template <class... Kinds>
    bool is(Kinds... kinds) const {
        return ((kind == kinds) || ...);
    }
    bool has_items() const { return std::holds_alternative<Items>(payload); }
    bool has_keys() const { return is(Kind::record, Kind::map, Kind::object); }

    const Number &number() const { return std::get<Number>(payload); }
    double real() const { return std::get<double>(payload); }
    const std::string &text() const { return std::get<std::string>(payload); }
    const Moment &moment() const { return std::get<Moment>(payload); }
    const Duration &duration() const { return std::get<Duration>(payload); }
    const Items &items() const { return std::get<Items>(payload); }
    Items &items() { return std::get<Items>(payload); }

    // For a message: "an integer", "a list".
    std::string_view noun() const;
};

// Fails with CHN_ERR_LIMIT if a value is nested deeper than a type may be.
void check_value_depth(size_t depth);

} // namespace chn
