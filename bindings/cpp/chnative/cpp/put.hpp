// From C++ values to cells and parameters. The library converts and checks them.
#ifndef CHNATIVE_CPP_PUT_HPP
#define CHNATIVE_CPP_PUT_HPP

#include <chnative/cpp/cell.hpp>

#include <variant>

namespace chnative {

namespace detail {

template <class T>
void put(chn_builder *builder, const T &value);

template <class T>
void put_time_point(chn_builder *builder, const T &time) {
    constexpr bool is_local = std::same_as<typename T::clock, std::chrono::local_t>;
    static_assert(is_local || std::same_as<typename T::clock, std::chrono::system_clock>,
                  "use a sys_time or a local_time");
    constexpr chn_unit unit = unit_of<typename T::duration>();
    static_assert(unit < CHN_UNIT_MONTH, "the months of std::chrono are not those of the calendar: use days");
    call(chn_builder_put_time, builder, int64_t{time.time_since_epoch().count()}, unit, 0,
         is_local || unit >= CHN_UNIT_DAY ? CHN_NO_ZONE : 0);
}

template <class Duration>
void put_offset_time(chn_builder *builder, const OffsetTime<Duration> &value) {
    if (std::chrono::abs(value.utc_offset) >= std::chrono::days(1))
        throw Error(CHN_ERR_VALUE, "an offset from UTC is less than a day");
    const auto since_epoch = value.time.time_since_epoch() + std::chrono::seconds(0);
    call(chn_builder_put_time, builder, int64_t{since_epoch.count()}, unit_of<decltype(since_epoch)>(), 0,
         static_cast<int32_t>(value.utc_offset.count()));
}

template <class T>
void put_number(chn_builder *builder, T number) {
    if constexpr (std::same_as<T, bool>) {
        call(chn_builder_put_bool, builder, int32_t{number});
    } else if constexpr (std::signed_integral<T>) {
        call(chn_builder_put_int, builder, int64_t{number});
    } else if constexpr (std::unsigned_integral<T>) {
        call(chn_builder_put_uint, builder, uint64_t{number});
    } else {
        // With its type, a float is rounded to a Decimal by its own shortest digits, and not by those of a
        // double.
        if constexpr (std::same_as<T, float>) call(chn_builder_choose, builder, "Float32", CHN_CSTR);
        call(chn_builder_put_double, builder, double{number});
    }
}

template <class T>
void put_container(chn_builder *builder, const T &container) {
    constexpr chn_shape shape = HasFields<T> ? CHN_SHAPE_RECORD
                                : Tuple<T>   ? CHN_SHAPE_TUPLE
                                : Map<T>     ? CHN_SHAPE_MAP
                                             : CHN_SHAPE_LIST;
    call(chn_builder_open_shape, builder, shape);
    if constexpr (HasFields<T> || Tuple<T>) {
        auto name = field_names<T>().begin();
        const auto put_field = [&](const auto &field) {
            if (HasFields<T>) put(builder, *name++);
            put(builder, field);
        };
        std::apply([&](const auto &...fields) { (put_field(fields), ...); }, fields_of(container));
    } else if constexpr (Map<T>) {
        for (const auto &[key, value] : container) {
            put(builder, key);
            put(builder, value);
        }
    } else {
        static_assert(std::ranges::input_range<const T>,
                      "no cell can be made from this type: see chnative::Convert");
        for (const auto &element : container) put(builder, element);
    }
    call(chn_builder_close, builder);
}

template <class T>
void put(chn_builder *builder, const T &value) {
    if constexpr (requires { Convert<T>::to(value); }) {
        put(builder, Convert<T>::to(value));
    } else if constexpr (std::same_as<T, std::nullopt_t> || std::is_null_pointer_v<T> ||
                         std::same_as<T, std::monostate>) {
        call(chn_builder_put_null, builder);
    } else if constexpr (std::same_as<T, Default>) {
        call(chn_builder_put_default, builder);
    } else if constexpr (requires { value.has_value(); }) {
        value.has_value() ? put(builder, *value) : put(builder, std::nullopt);
    } else if constexpr (is_a<T, std::variant>) {
        std::visit([builder](const auto &held) { put(builder, held); }, value);
    } else if constexpr (is_a<T, Typed>) {
        call(chn_builder_choose, builder, value.type.data(), value.type.size());
        put(builder, value.value);
    } else if constexpr (std::same_as<T, Cell>) {
        value.is_null() ? call(chn_builder_put_null, builder)
                        : call(chn_builder_put_cell, builder, value.column().get(), value.row());
    } else if constexpr (std::is_arithmetic_v<T>) {
        put_number(builder, value);
    } else if constexpr (std::convertible_to<const T &, std::string_view>) {
        const std::string_view text = value;
        call(chn_builder_put_text, builder, text.data(), text.size());
    } else if constexpr (Bytes<T>) {
        call(chn_builder_put_bytes, builder, std::ranges::data(value), std::ranges::size(value));
    } else if constexpr (std::same_as<T, Number>) {
        call(chn_builder_put_number, builder, value.digits.data(), value.digits.size());
    } else if constexpr (std::same_as<T, Uuid>) {
        call(chn_builder_put_uuid, builder, value.bytes.data());
    } else if constexpr (is_a<T, std::chrono::duration>) {
        call(chn_builder_put_duration, builder, int64_t{value.count()}, unit_of<T>(), 0);
    } else if constexpr (is_a<T, std::chrono::time_point>) {
        put_time_point(builder, value);
    } else if constexpr (is_a<T, OffsetTime>) {
        put_offset_time(builder, value);
    } else if constexpr (std::same_as<T, std::chrono::year_month_day>) {
        if (!value.ok()) throw Error(CHN_ERR_VALUE, "the calendar has no such date");
        put_time_point(builder, std::chrono::sys_days(value));
    } else {
        put_container(builder, value);
    }
}

} // namespace detail

} // namespace chnative

#endif
