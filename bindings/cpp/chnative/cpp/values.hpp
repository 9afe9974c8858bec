// The types that stand for values beyond the standard library's, and how a struct names its fields.
#ifndef CHNATIVE_CPP_VALUES_HPP
#define CHNATIVE_CPP_VALUES_HPP

#include <chnative/chnative.h>

#include <array>
#include <chrono>
#include <compare>
#include <cstddef>
#include <ranges>
#include <string>
#include <string_view>
#include <tuple>
#include <type_traits>
#include <vector>

namespace chnative {

// Inside a struct, lists the fields that have columns of the same names. The struct is then a row, and a cell
// for a Tuple with names.
#define CHNATIVE_FIELDS(...)                                                                                 \
    static constexpr std::string_view chnative_names() {                                                     \
        return #__VA_ARGS__;                                                                                 \
    }                                                                                                        \
    auto chnative_fields() {                                                                                 \
        return std::tie(__VA_ARGS__);                                                                        \
    }                                                                                                        \
    auto chnative_fields() const {                                                                           \
        return std::tie(__VA_ARGS__);                                                                        \
    }

// The bytes are in the order of the text.
struct Uuid {
    std::array<uint8_t, 16> bytes{};

    auto operator<=>(const Uuid &) const = default;
};

// An exact number of any size, such as a Decimal or an Int256, by its digits.
struct Number {
    std::string digits;

    bool operator==(const Number &) const = default;
};

// An instant on a clock that is ahead of UTC. A Date takes that clock's date.
template <class Duration>
struct OffsetTime {
    std::chrono::sys_time<Duration> time;
    std::chrono::seconds utc_offset;

    bool operator==(const OffsetTime &) const = default;
};
template <class Duration>
OffsetTime(std::chrono::sys_time<Duration>, std::chrono::seconds) -> OffsetTime<Duration>;

// A value with its type, such as Typed{"Polygon", rings}. A Variant or a Dynamic keeps that type, and any
// other column converts from it.
template <class T>
struct Typed {
    std::string_view type;
    T value;
};
template <class T>
Typed(std::string_view, T) -> Typed<T>;

// In place of a value: the column's DEFAULT.
struct Default {};

// For a type of your own, give this `static T from(Cell)`, or `static Other to(const T &)` with any type of
// value for Other, or both.
template <class T>
struct Convert {};

namespace detail {

template <class T, template <class...> class Template>
inline constexpr bool is_a = false;
template <class... Arguments, template <class...> class Template>
inline constexpr bool is_a<Template<Arguments...>, Template> = true;

template <class T>
concept HasFields = requires { T::chnative_names(); };

template <class T>
concept Tuple = !std::ranges::range<T> && requires { std::tuple_size<T>::value; };

template <class T>
concept Map = requires { typename T::mapped_type; };

template <class T>
concept Bytes = std::ranges::contiguous_range<T> && std::same_as<std::ranges::range_value_t<T>, std::byte>;

// Empty for a type that goes by position.
template <class T>
const std::vector<std::string_view> &field_names() {
    static const std::vector<std::string_view> names = [] {
        std::vector<std::string_view> found;
        if constexpr (HasFields<T>) {
            const std::string_view list = T::chnative_names();
            for (size_t start = 0, end = 0; (start = list.find_first_not_of(", ", end)) != list.npos;) {
                end = list.find_first_of(", ", start);
                found.push_back(list.substr(start, end - start));
            }
        }
        return found;
    }();
    return names;
}

// A struct's or a tuple's fields, or a single value, as a tuple of references.
template <class T>
auto fields_of(T &value) {
    if constexpr (HasFields<T>) {
        return value.chnative_fields();
    } else if constexpr (Tuple<std::remove_const_t<T>>) {
        return std::apply([](auto &...fields) { return std::tie(fields...); }, value);
    } else {
        return std::tie(value);
    }
}

template <class T>
inline constexpr size_t field_count = std::tuple_size_v<decltype(fields_of(std::declval<T &>()))>;

template <class Duration>
constexpr chn_unit unit_of() {
    using namespace std::chrono;
    constexpr chn_unit unit =
        []<class... Units>(Units...) {
            chn_unit index = 0;
            return ((std::ratio_equal_v<typename Duration::period, typename Units::period> ||
                     (index++, false)) ||
                    ...)
                       ? index
                       : -1;
        }(nanoseconds(), microseconds(), milliseconds(), seconds(), minutes(), hours(), days(), weeks(),
          months(), duration<int, std::ratio_multiply<months::period, std::ratio<3>>>(), years());
    static_assert(unit >= 0 && std::signed_integral<typename Duration::rep>,
                  "use whole counts of one of std::chrono's units");
    return unit;
}

} // namespace detail

} // namespace chnative

#endif
