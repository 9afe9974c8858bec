#include "values/natural_type.hpp"

#include "base/error.hpp"
#include "types/literals.hpp"
#include "types/make.hpp"
#include "values/calendar.hpp"
#include "values/convert.hpp"
#include "values/parse_time.hpp"

#include <algorithm>

namespace chn {
namespace {

using Kind = Value::Kind;
using Values = std::vector<const Value *>;

template <class... Kinds>
bool all_are(const Values &values, Kinds... kinds) {
    return std::ranges::all_of(values, [=](const Value *value) { return value->is(kinds...); });
}

// Of each value's items, every `step`th from the `first`.
Values items_of(const Values &values, size_t first = 0, size_t step = 1) {
    Values items;
    for (const Value *value : values) {
        for (size_t i = first; i < value->items().size(); i += step) items.push_back(&value->items()[i]);
    }
    return items;
}

bool is_whole(const Value &value) {
    return value.is(Kind::integer) ||
           (value.is(Kind::digits) && value.text().find_first_not_of("+-0123456789") == std::string::npos);
}

// The first of Int64, UInt64, Int128 and so on that holds them all.
TypePtr integer_type(const Values &values) {
    const auto fits = [](const Value &value, size_t width, bool is_signed) {
        Number number = value.is(Kind::digits) ? Value::of_digits(value.text()).number() : value.number();
        uint8_t unused[widest_number];
        return number.make_integer() == Number::Fit::exact &&
               number.digits.to_bytes({unused, width}, is_signed);
    };
    for (size_t width = sizeof(int64_t); width <= widest_number; width *= 2) {
        for (const bool is_signed : {true, false}) {
            if (std::ranges::all_of(values,
                                    [&](const Value *value) { return fits(*value, width, is_signed); })) {
                return simple_type(integer_kind(width, is_signed));
            }
        }
    }
    fail(CHN_ERR_VALUE, "the integer is out of range: no type has that many digits");
}

TypePtr decimal_type(const Values &values) {
    constexpr uint32_t usual_precision = 38;
    int64_t scale = 0;
    for (const Value *value : values) scale = std::max(scale, -value->number().exponent);
    for (const uint32_t precision : {usual_precision, max_decimal_precision}) {
        const auto fits = [=](const Value *value) {
            Number units = value->number().shifted(scale);
            return units.make_integer() == Number::Fit::exact && fits_digits(units.digits, precision);
        };
        if (scale <= precision && std::ranges::all_of(values, fits))
            return make_decimal(precision, static_cast<uint64_t>(scale));
    }
    fail(CHN_ERR_VALUE, "the decimal is out of range: no type has that many digits");
}

TypePtr moment_type(const Values &values) {
    const auto all = [&](auto test) {
        return std::ranges::all_of(values, [&](const Value *value) { return test(value->moment()); });
    };
    if (all([](const Moment &moment) { return moment.is_date; })) return simple_type(CHN_KIND_DATE32);
    return make_time(CHN_KIND_DATETIME64,
                     all([](const Moment &moment) { return moment.nanoseconds % 1000 == 0; }) ? 6 : 9,
                     all([](const Moment &moment) { return moment.has_zone(); }) ? "UTC" : "");
}

// A Time64 where that holds them, unless they were given in a unit such as days. Null if some count months
// and some not.
TypePtr duration_type(const Values &values) {
    const auto all = [&](auto test) {
        return std::ranges::all_of(values, [&](const Value *value) { return test(value->duration()); });
    };
    const chn_unit unit = values[0]->duration().unit;
    if (unit > CHN_UNIT_SECOND && all([unit](const Duration &length) { return length.unit == unit; }))
        return make_interval(static_cast<uint64_t>(unit));
    if (!all([](const Duration &length) { return !counts_months(length.unit); })) return nullptr;

    const TypePtr time = make_time(
        CHN_KIND_TIME64, all([](const Duration &length) { return length.amount % 1000 == 0; }) ? 6 : 9, "");
    if (all([&](const Duration &length) {
            return plain_integers(*time).holds(length.amount / tick_length(*time));
        }))
        return time;
    chn_unit fine = CHN_UNIT_SECOND;
    while (!all([fine](const Duration &length) { return length.amount % unit_length(fine) == 0; })) fine--;
    return make_interval(static_cast<uint64_t>(fine));
}

// The first of Date, DateTime and DateTime64(9) that holds what each text says, or else String.
TypePtr guessed_text_type(const Values &values) {
    constexpr size_t date_size = std::string_view("YYYY-MM-DD").size();
    constexpr size_t time_size = std::string_view("YYYY-MM-DD hh:mm:ss").size();
    bool are_dates = true;
    bool are_whole = true;
    for (const Value *value : values) {
        const std::string &text = value->text();
        const bool may_be_time = (text.size() == date_size || text.size() >= time_size) && text[4] == '-' &&
                                 text[7] == '-' && text[2] != '-' && text[1] != '-';
        const std::optional<Moment> moment = may_be_time ? parse_moment(text) : std::nullopt;
        // A day within the range, whatever the zone.
        const auto lies_within = [&](int64_t first, int64_t last) {
            return moment->seconds >= first + (moment->is_date ? 0 : seconds_per_day) &&
                   moment->seconds <= last - seconds_per_day;
        };
        if (!moment ||
            !lies_within(days_from_civil({1900, 1, 1}) * seconds_per_day, INT64_MAX / nanoseconds_per_second))
            return simple_type(CHN_KIND_STRING);
        are_whole = are_whole && lies_within(0, UINT32_MAX) && text.find('.') == text.npos;
        are_dates = are_dates && moment->is_date;
    }
    if (!are_whole) return make_time(CHN_KIND_DATETIME64, 9, "");
    return simple_type(are_dates ? CHN_KIND_DATE : CHN_KIND_DATETIME);
}

class TypeFinder {
public:
    // `json` is the type whose path the value lies at, if it is to be typed as the server would type its
    // text.
    TypeFinder(bool in_sql, const Type *json) : in_sql_(in_sql), json_(json) {}

    // Of values that share a column, any of which may be NULL.
    TypePtr common_type(Values values, bool are_elements = false) const {
        const bool has_null =
            std::erase_if(values, [](const Value *value) { return value->is(Kind::null); }) != 0;
        const bool is_nullable = has_null || (json_ != nullptr && are_elements);
        const TypePtr type = !values.empty()
                                 ? shared_type(values)
                                 : simple_type(json_ != nullptr ? CHN_KIND_STRING : CHN_KIND_NOTHING);
        if (!type) return simple_type(CHN_KIND_DYNAMIC);
        if (!is_nullable || (can_be_null(*type) && !type->is(Family::nothing))) return type;
        const bool is_scalar = type->layout == CHN_LAYOUT_FIXED || type->is(Family::string);
        if (is_scalar) return make_wrapper(CHN_KIND_NULLABLE, type);
        return has_null ? simple_type(CHN_KIND_DYNAMIC) : type;
    }

private:
    // Null if no one type suits them all.
    TypePtr shared_type(const Values &values) const {
        if (std::ranges::any_of(values, [](const Value *value) { return value->type != nullptr; }))
            return stated_type(values);
        if (all_are(values, Kind::boolean)) return simple_type(CHN_KIND_BOOL);
        if (std::ranges::all_of(values, [](const Value *value) { return is_whole(*value); }))
            return integer_type(values);
        if (all_are(values, Kind::integer, Kind::decimal)) return decimal_type(values);
        if (all_are(values, Kind::single)) return simple_type(CHN_KIND_FLOAT32);
        if (all_are(values, Kind::real, Kind::single, Kind::digits) ||
            ((in_sql_ || json_ != nullptr) &&
             all_are(values, Kind::real, Kind::single, Kind::digits, Kind::integer))) {
            return simple_type(CHN_KIND_FLOAT64);
        }
        if (json_ != nullptr && all_are(values, Kind::text)) return guessed_text_type(values);
        if (all_are(values, Kind::text, Kind::bytes, Kind::raw)) return simple_type(CHN_KIND_STRING);
        if (all_are(values, Kind::uuid)) return simple_type(CHN_KIND_UUID);
        if (all_are(values, Kind::moment)) return moment_type(values);
        if (all_are(values, Kind::duration)) return duration_type(values);
        if (all_are(values, Kind::list, Kind::sequence) ||
            (json_ != nullptr && all_are(values, Kind::list, Kind::sequence, Kind::tuple))) {
            return make_wrapper(CHN_KIND_ARRAY, common_type(items_of(values), true));
        }
        if (all_are(values, Kind::tuple) || all_are(values, Kind::record)) return tuple_type(values);
        if (all_are(values, Kind::map, Kind::object)) return map_type(values);
        if (values.size() == 1) fail(CHN_ERR_VALUE, "no type suits ", values[0]->noun());
        return nullptr;
    }

    TypePtr stated_type(const Values &values) const {
        const auto type_of = [this](const Value *value) {
            return value->type ? value->type : shared_type({value});
        };
        const TypePtr first = type_of(values[0]);
        return std::ranges::all_of(
                   values, [&](const Value *value) { return type_of(value)->name() == first->name(); })
                   ? first
                   : nullptr;
    }

    TypePtr tuple_type(const Values &values) const {
        const size_t size = values[0]->items().size();
        if (std::ranges::any_of(values, [size](const Value *value) { return value->items().size() != size; }))
            return nullptr;
        const size_t step = values[0]->has_keys() ? 2 : 1;
        std::vector<TypePtr> children;
        for (size_t i = step - 1; i < size; i += step)
            children.push_back(common_type(items_of(values, i, size)));
        return make_tuple(std::move(children), {});
    }

    TypePtr map_type(const Values &values) const {
        const Values keys = items_of(values, 0, 2);
        if (json_ == nullptr && !all_are(values, Kind::object) && (in_sql_ || !all_are(keys, Kind::text))) {
            return make_map(common_type(keys), common_type(items_of(values, 1, 2)));
        }
        // The server gives an inner object less room than the one around it.
        NewType inner = make_node(CHN_KIND_JSON);
        if (json_ != nullptr) {
            inner->max_dynamic_types = json_->max_dynamic_types / 2;
            inner->max_dynamic_paths = json_->max_dynamic_paths / 4;
        }
        return inner;
    }

    bool in_sql_;
    const Type *json_;
};

} // namespace

TypePtr dynamic_type_of(const Value &value) {
    return TypeFinder(false, nullptr).common_type({&value});
}

TypePtr parameter_type_of(const Value &value) {
    return TypeFinder(true, nullptr).common_type({&value});
}

TypePtr path_type_of(const Value &value, const Type &json) {
    return TypeFinder(false, &json).common_type({&value});
}

} // namespace chn
