// Fixed-width values.

#include "reader.hpp"

#include <algorithm>
#include <bit>
#include <cstring>
#include <vector>

namespace native {
namespace {

template <class Number>
Number load(const char *bytes) {
    Number number;
    std::memcpy(&number, bytes, sizeof number);
    return number;
}

// `Make` turns a value's bytes into an object.
template <class Make>
class FixedReader final : public Reader {
public:
    FixedReader(const chn_column *column, Make make)
        : make_(std::move(make)), width_(chn_column_width(column)) {
        check(chn_column_values, column, width_, &values_);
    }
    Ref cell(size_t row) override { return make_(static_cast<const char *>(values_) + row * width_); }

private:
    Make make_;
    size_t width_;
    const void *values_ = nullptr;
};

template <class Make>
ReaderPtr fixed_reader(const chn_column *column, Make make) {
    return std::make_unique<FixedReader<Make>>(column, std::move(make));
}

template <class Number, class Make>
ReaderPtr number_reader(const chn_column *column, Make make) {
    return fixed_reader(
        column, [make = std::move(make)](const char *bytes) mutable { return make(load<Number>(bytes)); });
}

// For types with few values, whose cells can share their objects.
template <class Number, class Make>
ReaderPtr sharing_reader(const chn_column *column, Make make) {
    constexpr size_t most_kept = 8192;
    std::vector<std::pair<Number, Ref>> kept(std::bit_ceil(std::min(chn_column_rows(column), most_kept)));
    return number_reader<Number>(column, [make, kept = std::move(kept)](Number number) mutable {
        auto &entry = kept[static_cast<size_t>(number) & (kept.size() - 1)];
        if (entry.second == nullptr || entry.first != number) entry = {number, make(number)};
        return Ref::share(entry.second);
    });
}

Ref make_signed(int64_t number) {
    return Ref(PyLong_FromLongLong(number));
}

Ref make_unsigned(uint64_t number) {
    return Ref(PyLong_FromUnsignedLongLong(number));
}

Ref append_limb(PyObject *number, uint64_t limb) {
    return Ref(PyNumber_Or(Ref(PyNumber_Lshift(number, constants.limb_bits)), make_unsigned(limb)));
}

// Of 8, 16 or 32 bytes.
Ref make_wide(const char *bytes, size_t width, bool is_signed) {
    size_t at = width - 8;
    // Most wide values are small, and their upper limbs only repeat the sign.
    while (at != 0 && load<int64_t>(bytes + at) == (is_signed ? load<int64_t>(bytes + at - 8) >> 63 : 0))
        at -= 8;
    Ref number =
        is_signed ? make_signed(load<int64_t>(bytes + at)) : make_unsigned(load<uint64_t>(bytes + at));
    for (; at != 0; at -= 8) number = append_limb(number, load<uint64_t>(bytes + at - 8));
    return number;
}

Ref make_float(const char *bytes, size_t width) {
    if (width == sizeof(double)) return Ref(PyFloat_FromDouble(load<double>(bytes)));
    // A BFloat16 is the upper half of a Float32.
    const uint32_t bits =
        width == sizeof(float) ? load<uint32_t>(bytes) : uint32_t{load<uint16_t>(bytes)} << 16;
    return Ref(PyFloat_FromDouble(std::bit_cast<float>(bits)));
}

// As unpickling does, since the constructor takes ten times as long.
Ref make_uuid(const char *bytes) {
    Ref uuid(PyType_GenericAlloc(reinterpret_cast<PyTypeObject *>(host.UUID), 0));
    const Ref number = append_limb(make_unsigned(load<uint64_t>(bytes)), load<uint64_t>(bytes + 8));
    check_python(PyObject_GenericSetAttr(uuid, constants.int_, number));
    check_python(PyObject_GenericSetAttr(uuid, constants.is_safe, host.unknown_safety));
    return uuid;
}

// Dates and datetimes are made from the bytes that they are pickled as: the quickest way in the limited API.
void write_date_state(int64_t days, uint8_t *state) {
    constexpr int64_t last_ordinal = 3'652'059;
    if (days <= -epoch_ordinal || days > last_ordinal - epoch_ordinal)
        raise(PyExc_OverflowError, "its year is not from 1 to 9999");
    const std::chrono::year_month_day date{std::chrono::sys_days(std::chrono::days(days))};
    state[0] = static_cast<uint8_t>(int{date.year()} >> 8);
    state[1] = static_cast<uint8_t>(int{date.year()});
    state[2] = static_cast<uint8_t>(unsigned{date.month()});
    state[3] = static_cast<uint8_t>(unsigned{date.day()});
}

Ref make_bytes(const void *bytes, size_t size) {
    return Ref(PyBytes_FromStringAndSize(static_cast<const char *>(bytes), static_cast<Py_ssize_t>(size)));
}

Ref make_date(int64_t days) {
    uint8_t state[4];
    write_date_state(days, state);
    return call(host.date, make_bytes(state, sizeof state));
}

std::pair<int64_t, int64_t> floor_divide(int64_t amount, int64_t unit) {
    const int64_t rest = amount % unit;
    return rest < 0 ? std::pair(amount / unit - 1, rest + unit) : std::pair(amount / unit, rest);
}

Ref keep_nanoseconds(Ref value, int64_t nanoseconds) {
    if (nanoseconds % 1000 == 0) return value;
    return call(host.with_nanoseconds, value, make_signed(nanoseconds % 1000));
}

class DatetimeMaker {
public:
    explicit DatetimeMaker(const chn_column *column) {
        const chn_type *type = stored_type(column);
        for (uint64_t i = 0; i < chn_type_number(type, CHN_TYPE_SCALE); i++) ticks_per_second_ *= 10;
        tick_nanoseconds_ = 1'000'000'000 / ticks_per_second_;
        zone_ = call(host.find_zone, make_name(text_of(chn_column_time_zone, column)));
        if (zone_ != host.utc) from_utc_ = Ref(PyObject_GetAttr(zone_, constants.fromutc));
    }

    Ref operator()(int64_t ticks) const {
        const auto [seconds, fraction] = floor_divide(ticks, ticks_per_second_);
        const auto [days, second] = floor_divide(seconds, seconds_per_day);
        const int64_t nanoseconds = fraction * tick_nanoseconds_;
        const int64_t microseconds = nanoseconds / 1000;
        uint8_t state[10];
        write_date_state(days, state);
        state[4] = static_cast<uint8_t>(second / 3600);
        state[5] = static_cast<uint8_t>(second / 60 % 60);
        state[6] = static_cast<uint8_t>(second % 60);
        for (int i = 0; i < 3; i++) state[7 + i] = static_cast<uint8_t>(microseconds >> (16 - 8 * i));
        Ref moment = call(host.datetime, make_bytes(state, sizeof state), zone_);
        if (from_utc_ != nullptr) moment = call(from_utc_, moment);
        return keep_nanoseconds(std::move(moment), nanoseconds);
    }

private:
    int64_t ticks_per_second_ = 1;
    int64_t tick_nanoseconds_ = 0;
    Ref zone_;
    Ref from_utc_;
};

class DurationReader final : public Reader {
public:
    explicit DurationReader(const chn_column *column) : column_(column) {}

    Ref cell(size_t row) override {
        int64_t seconds = 0;
        int32_t nanoseconds = 0;
        check(chn_cell_time, column_, row, CHN_UNIT_SECOND, &seconds, &nanoseconds, nullptr);
        Ref length =
            call(host.timedelta, make_signed(0), make_signed(seconds), make_signed(nanoseconds / 1000));
        return keep_nanoseconds(std::move(length), nanoseconds);
    }

private:
    const chn_column *column_;
};

ReaderPtr decimal_reader(const chn_column *column, const chn_type *type) {
    const size_t width = chn_column_width(column);
    Ref unit = call(host.decimal_unit, make_unsigned(chn_type_number(type, CHN_TYPE_SCALE)));
    return fixed_reader(column, [width, unit = std::move(unit)](const char *bytes) {
        const Ref units = width == 4 ? make_signed(load<int32_t>(bytes)) : make_wide(bytes, width, true);
        return call(host.exact_product, units, unit);
    });
}

ReaderPtr vector_reader(const chn_column *column, const chn_type *type) {
    const size_t count = chn_type_number(type, CHN_TYPE_DIMENSION);
    const size_t width = chn_type_number(chn_type_child(type, 0), CHN_TYPE_WIDTH);
    const bool is_float = chn_type_kind(chn_type_child(type, 0)) != CHN_KIND_INT8;
    return fixed_reader(column, [=](const char *bytes) {
        Ref vector(PyList_New(static_cast<Py_ssize_t>(count)));
        for (size_t i = 0; i < count; i++) {
            Ref element =
                is_float ? make_float(bytes + i * width, width) : make_signed(load<int8_t>(bytes + i));
            PyList_SetItem(vector, static_cast<Py_ssize_t>(i), element.release());
        }
        return vector;
    });
}

} // namespace

ReaderPtr make_scalar_reader(const chn_column *column) {
    const chn_type *type = stored_type(column);
    const size_t width = chn_column_width(column);
    const auto small = [](int64_t number) { return make_signed(number); };
    const auto label = [type](int32_t value) {
        const std::string_view text = text_of(chn_type_enum_label, type, value);
        return text.data() != nullptr ? make_name(text) : make_signed(value);
    };
    switch (chn_type_kind(type)) {
    case CHN_KIND_NOTHING: return fixed_reader(column, [](const char *) { return Ref::share(Py_None); });
    case CHN_KIND_BOOL:
        return number_reader<uint8_t>(column,
                                      [](uint8_t flag) { return Ref::share(flag ? Py_True : Py_False); });
    case CHN_KIND_UINT8: return number_reader<uint8_t>(column, small);
    case CHN_KIND_UINT16: return number_reader<uint16_t>(column, small);
    case CHN_KIND_UINT32: return number_reader<uint32_t>(column, small);
    case CHN_KIND_UINT64: return number_reader<uint64_t>(column, make_unsigned);
    case CHN_KIND_INT8: return number_reader<int8_t>(column, small);
    case CHN_KIND_INT16: return number_reader<int16_t>(column, small);
    case CHN_KIND_INT32: return number_reader<int32_t>(column, small);
    case CHN_KIND_INT64: return number_reader<int64_t>(column, small);
    case CHN_KIND_UINT128:
    case CHN_KIND_UINT256:
        return fixed_reader(column, [width](const char *bytes) { return make_wide(bytes, width, false); });
    case CHN_KIND_INT128:
    case CHN_KIND_INT256:
        return fixed_reader(column, [width](const char *bytes) { return make_wide(bytes, width, true); });
    case CHN_KIND_BFLOAT16:
    case CHN_KIND_FLOAT32:
    case CHN_KIND_FLOAT64:
        return fixed_reader(column, [width](const char *bytes) { return make_float(bytes, width); });
    case CHN_KIND_DECIMAL: return decimal_reader(column, type);
    case CHN_KIND_DATE: return sharing_reader<uint16_t>(column, make_date);
    case CHN_KIND_DATE32: return sharing_reader<int32_t>(column, make_date);
    case CHN_KIND_DATETIME: return number_reader<uint32_t>(column, DatetimeMaker(column));
    case CHN_KIND_DATETIME64: return number_reader<int64_t>(column, DatetimeMaker(column));
    case CHN_KIND_INTERVAL:
        if (chn_type_number(type, CHN_TYPE_INTERVAL_UNIT) >= CHN_UNIT_MONTH)
            return number_reader<int64_t>(column, small);
        [[fallthrough]];
    case CHN_KIND_TIME:
    case CHN_KIND_TIME64: return std::make_unique<DurationReader>(column);
    case CHN_KIND_UUID: return fixed_reader(column, make_uuid);
    case CHN_KIND_IPV4:
        return number_reader<uint32_t>(
            column, [](uint32_t address) { return call(host.IPv4Address, make_unsigned(address)); });
    case CHN_KIND_IPV6:
        return fixed_reader(
            column, [width](const char *bytes) { return call(host.IPv6Address, make_bytes(bytes, width)); });
    case CHN_KIND_ENUM8: return sharing_reader<int8_t>(column, label);
    case CHN_KIND_ENUM16: return sharing_reader<int16_t>(column, label);
    case CHN_KIND_QBIT: return vector_reader(column, type);
    default: return fixed_reader(column, [width](const char *bytes) { return make_bytes(bytes, width); });
    }
}

} // namespace native
