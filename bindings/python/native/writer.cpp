#include "writer.hpp"

#include <bit>
#include <cmath>
#include <cstring>
#include <string>

namespace native {
namespace {

bool is_exactly(PyObject *value, const void *type) {
    return Py_TYPE(value) == type;
}

Ref attribute(PyObject *object, PyObject *name) {
    return Ref(PyObject_GetAttr(object, name));
}

int64_t integer_at(PyObject *tuple, Py_ssize_t index) {
    return integer_of(PyTuple_GetItem(tuple, index));
}

std::string_view bytes_of(PyObject *bytes) {
    char *data = nullptr;
    Py_ssize_t size = 0;
    check_python(PyBytes_AsStringAndSize(bytes, &data, &size));
    return {data, static_cast<size_t>(size)};
}

// A str as UTF-8. One that was decoded with surrogateescape, such as a file's name, gives its bytes back.
class Utf8 {
public:
    explicit Utf8(PyObject *text) {
        Py_ssize_t size = 0;
        if (const char *data = PyUnicode_AsUTF8AndSize(text, &size)) {
            view = {data, static_cast<size_t>(size)};
            return;
        }
        PyErr_Clear();
        encoded_ = Ref(PyUnicode_AsEncodedString(text, "utf-8", "surrogateescape"));
        view = bytes_of(encoded_);
    }

    std::string_view view;

private:
    Ref encoded_;
};

// The whole seconds and the microseconds.
std::pair<int64_t, int32_t> length_of(PyObject *timedelta) {
    return {integer_of(attribute(timedelta, constants.days)) * seconds_per_day +
                integer_of(attribute(timedelta, constants.seconds)),
            static_cast<int32_t>(integer_of(attribute(timedelta, constants.microseconds)))};
}

bool keeps_nan(const chn_type *type) {
    switch (chn_type_kind(type)) {
    case CHN_KIND_LOW_CARDINALITY:
    case CHN_KIND_SIMPLE_AGGREGATE_FUNCTION: return keeps_nan(chn_type_child(type, 0));
    case CHN_KIND_BFLOAT16:
    case CHN_KIND_FLOAT32:
    case CHN_KIND_FLOAT64:
    case CHN_KIND_VARIANT:
    case CHN_KIND_DYNAMIC: return true;
    default: return false;
    }
}

bool has_label(const chn_type *type, std::string_view label) {
    for (size_t i = 0; i < chn_type_number(type, CHN_TYPE_ENUM_COUNT); i++) {
        int32_t value = 0;
        if (text_of(chn_type_enum_entry, type, i, &value) == label) return true;
    }
    for (size_t i = 0; i < chn_type_child_count(type); i++) {
        if (has_label(chn_type_child(type, i), label)) return true;
    }
    return false;
}

class RecursionGuard {
public:
    RecursionGuard() {
        if (Py_EnterRecursiveCall(" in a value") != 0) throw Raised();
    }
    RecursionGuard(const RecursionGuard &) = delete;
    ~RecursionGuard() { Py_LeaveRecursiveCall(); }
};

} // namespace

void Writer::put_cell(PyObject *value, const chn_type *column, bool nan_is_missing) {
    column_ = column;
    nan_is_null_ = nan_is_missing;
    put(value);
}

void Writer::put(PyObject *value) {
    if (is_exactly(value, &PyLong_Type)) return put_integer(value);
    if (is_exactly(value, &PyUnicode_Type)) {
        const Utf8 text(value);
        return check(chn_builder_put_text, builder_, text.view.data(), text.view.size());
    }
    if (is_exactly(value, &PyFloat_Type)) return put_float(PyFloat_AsDouble(value));
    if (value == Py_None) return check(chn_builder_put_null, builder_);
    // From here on Python code can run, and take the value out of its container.
    put_other(Ref::share(value));
}

void Writer::put_other(PyObject *value) {
    if (is_exactly(value, host.datetime)) return put_datetime(value);
    if (is_exactly(value, host.date)) {
        const int64_t days = integer_of(call(host.date_ordinal, value)) - epoch_ordinal;
        return check(chn_builder_put_time, builder_, days, CHN_UNIT_DAY, 0, CHN_NO_ZONE);
    }
    if (is_exactly(value, host.Decimal)) return put_decimal(value);
    if (is_exactly(value, &PyBool_Type)) return check(chn_builder_put_bool, builder_, value == Py_True);
    if (is_exactly(value, &PyList_Type)) return put_list(value);
    if (is_exactly(value, &PyTuple_Type)) return put_tuple(value);
    if (is_exactly(value, &PyDict_Type)) return put_entries(value, CHN_SHAPE_MAP);
    if (is_exactly(value, &PyBytes_Type)) {
        const std::string_view bytes = bytes_of(value);
        return check(chn_builder_put_bytes, builder_, bytes.data(), bytes.size());
    }
    if (is_exactly(value, host.UUID)) return put_uuid(value);
    if (is_exactly(value, host.timedelta)) {
        const auto [seconds, microseconds] = length_of(value);
        return check(chn_builder_put_duration, builder_, seconds, CHN_UNIT_SECOND, microseconds * 1000);
    }
    put_adapted(value);
}

// The forms that chnative._host turns the values of all other classes into.
void Writer::put_adapted(PyObject *value) {
    const RecursionGuard guard;
    const auto small_at = [value](Py_ssize_t index) {
        return static_cast<int32_t>(integer_at(value, index));
    };
    if (is_exactly(value, host.Moment))
        return check(chn_builder_put_time, builder_, integer_at(value, 0), small_at(1), small_at(2),
                     small_at(3));
    if (is_exactly(value, host.Duration))
        return check(chn_builder_put_duration, builder_, integer_at(value, 0), small_at(1), small_at(2));
    if (is_exactly(value, host.Record)) return put_entries(value, CHN_SHAPE_RECORD);
    if (is_exactly(value, host.Member)) return put_member(value);
    if (value == host.DEFAULT) return check(chn_builder_put_default, builder_);
    if (is_exactly(value, host.Typed)) {
        const Ref name = attribute(value, constants.type);
        const Utf8 type(name);
        check(chn_builder_choose, builder_, type.view.data(), type.view.size());
        return put(attribute(value, constants.value));
    }
    put(call(Ref(PyObject_GetItem(host.adapters, reinterpret_cast<PyObject *>(Py_TYPE(value)))), value));
}

void Writer::put_integer(PyObject *value) {
    int overflow = 0;
    const int64_t small = PyLong_AsLongLongAndOverflow(value, &overflow);
    if (overflow == 0) return check(chn_builder_put_int, builder_, small);
    const uint64_t large = PyLong_AsUnsignedLongLong(value);
    if (large != UINT64_MAX || PyErr_Occurred() == nullptr)
        return check(chn_builder_put_uint, builder_, large);
    PyErr_Clear();
    // The digits of a huge integer take long to find.
    const Ref held = Ref::share(value);
    if (PyLong_AsDouble(held) == -1) raise(PyExc_OverflowError, "the integer is out of range for every type");
    const Ref digits(PyObject_Str(held));
    const Utf8 text(digits);
    check(chn_builder_put_number, builder_, text.view.data(), text.view.size());
}

void Writer::put_float(double value) {
    if (nan_is_null_ && std::isnan(value) && !keeps_nan(column_))
        return check(chn_builder_put_null, builder_);
    check(chn_builder_put_double, builder_, value);
}

void Writer::put_decimal(PyObject *value) {
    const Ref digits(PyObject_Str(value));
    const std::string_view text = Utf8(digits).view;
    if (text.back() > '9') return put_float(PyFloat_AsDouble(value)); // NaN or Infinity
    if (text.find('.') != text.npos || text.find_first_of("Ee") != text.npos)
        return check(chn_builder_put_number, builder_, text.data(), text.size());
    // Digits alone would be an integer.
    check(chn_builder_put_number, builder_, std::string(text).append("e0").c_str(), CHN_CSTR);
}

// One call gives all fields, as the bytes that a datetime is pickled as, and the zone.
void Writer::put_datetime(PyObject *value) {
    using namespace std::chrono;
    const Ref reduced = call(host.datetime_state, value, constants.pickle_protocol);
    PyObject *arguments = PyTuple_GetItem(reduced, 1);
    const auto *state = reinterpret_cast<const uint8_t *>(bytes_of(PyTuple_GetItem(arguments, 0)).data());
    constexpr unsigned fold_bit = 0x80;
    const sys_days date = year(state[0] << 8 | state[1]) / month(state[2] & ~fold_bit) / day(state[3]);
    int64_t count =
        date.time_since_epoch().count() * seconds_per_day + state[4] * 3600 + state[5] * 60 + state[6];
    int64_t fraction = state[7] << 16 | state[8] << 8 | state[9];

    int32_t utc_offset = (state[2] & fold_bit) != 0 ? CHN_NO_ZONE_LATER : CHN_NO_ZONE;
    PyObject *zone = PyTuple_Size(arguments) > 1 ? PyTuple_GetItem(arguments, 1) : nullptr;
    if (zone == host.utc) {
        utc_offset = 0;
    } else if (zone != nullptr) {
        Ref offset(PyObject_CallMethodObjArgs(zone, constants.utcoffset, value, nullptr));
        if (offset != Py_None) {
            if (offset.get() != last_offset_.get()) {
                const auto [whole, part] = length_of(offset);
                last_offset_microseconds_ = whole * 1'000'000 + part;
                last_offset_ = std::move(offset);
            }
            utc_offset = static_cast<int32_t>(last_offset_microseconds_ / 1'000'000);
            count -= utc_offset;
            fraction -= last_offset_microseconds_ % 1'000'000;
        }
    }
    check(chn_builder_put_time, builder_, count, CHN_UNIT_SECOND, static_cast<int32_t>(fraction * 1000),
          utc_offset);
}

void Writer::put_uuid(PyObject *value) {
    const Ref number = attribute(value, constants.int_);
    const Ref upper(PyNumber_Rshift(number, constants.limb_bits));
    const uint64_t halves[] = {__builtin_bswap64(PyLong_AsUnsignedLongLongMask(upper)),
                               __builtin_bswap64(PyLong_AsUnsignedLongLongMask(number))};
    check(chn_builder_put_uuid, builder_, halves);
}

// A member of a Python enumeration is its value, unless only its name is a label of the column.
void Writer::put_member(PyObject *member) {
    const auto is_label = [this](PyObject *text) {
        return PyUnicode_Check(text) && has_label(column_, Utf8(text).view);
    };
    PyObject *name = PyTuple_GetItem(member, 0);
    PyObject *value = PyTuple_GetItem(member, 1);
    put(is_label(name) && !is_label(value) ? name : value);
}

void Writer::put_list(PyObject *list) {
    nan_is_null_ = false;
    check(chn_builder_open_shape, builder_, CHN_SHAPE_LIST);
    for (Py_ssize_t i = 0; i < PyList_Size(list); i++) put(PyList_GetItem(list, i));
    check(chn_builder_close, builder_);
}

void Writer::put_tuple(PyObject *tuple) {
    nan_is_null_ = false;
    check(chn_builder_open_shape, builder_, CHN_SHAPE_TUPLE);
    for (Py_ssize_t i = 0, size = PyTuple_Size(tuple); i < size; i++) put(PyTuple_GetItem(tuple, i));
    check(chn_builder_close, builder_);
}

void Writer::put_entries(PyObject *dict, chn_shape shape) {
    nan_is_null_ = false;
    check(chn_builder_open_shape, builder_, shape);
    PyObject *key = nullptr;
    PyObject *value = nullptr;
    for (Py_ssize_t position = 0; PyDict_Next(dict, &position, &key, &value) != 0;) {
        const Ref held = Ref::share(value);
        put(key);
        put(held);
    }
    check(chn_builder_close, builder_);
}

} // namespace native
