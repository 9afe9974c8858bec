#pragma once

// What the module's files share: owned references, failures as C++ exceptions, and Python's classes.

#define PY_SSIZE_T_CLEAN
#include <Python.h>
#include <chnative/chnative.h>

#include <chrono>
#include <string_view>
#include <utility>

namespace native {

// Python's exception is set.
struct Raised {};

// A call of the library has failed. The catcher takes over `error`.
struct LibraryFailure {
    chn_error *error;
};

class Ref {
public:
    Ref() = default;
    // Takes over what a call of Python's has returned, and throws if that is a failure.
    explicit Ref(PyObject *owned) : object_(owned) {
        if (owned == nullptr) throw Raised();
    }
    Ref(Ref &&other) noexcept : object_(other.release()) {}
    Ref &operator=(Ref other) noexcept {
        std::swap(object_, other.object_);
        return *this;
    }
    ~Ref() { Py_XDECREF(object_); }

    static Ref share(PyObject *borrowed) {
        Py_XINCREF(borrowed);
        return Ref(borrowed);
    }

    operator PyObject *() const { return object_; }
    PyObject *get() const { return object_; }
    PyObject *release() { return std::exchange(object_, nullptr); }

private:
    PyObject *object_ = nullptr;
};

template <class... Objects>
Ref call(PyObject *function, const Objects &...arguments) {
    return Ref(PyObject_CallFunctionObjArgs(function, static_cast<PyObject *>(arguments)..., nullptr));
}

inline void check_python(int status) {
    if (status < 0) throw Raised();
}

// Calls a function of the library that returns a status.
template <class Function, class... Arguments>
void check(Function function, Arguments... arguments) {
    chn_error *error = nullptr;
    if (function(arguments..., &error) < 0) throw LibraryFailure{error};
}

[[noreturn]] inline void raise(PyObject *kind, const char *message) {
    PyErr_SetString(kind, message);
    throw Raised();
}

inline int64_t integer_of(PyObject *number) {
    const int64_t value = PyLong_AsLongLong(number);
    if (value == -1 && PyErr_Occurred() != nullptr) throw Raised();
    return value;
}

// Names can hold any byte.
inline Ref make_name(std::string_view name) {
    return Ref(PyUnicode_DecodeUTF8(name.data(), std::ssize(name), "surrogateescape"));
}

// Calls a function of the library that returns text and its size.
template <class Function, class... Arguments>
std::string_view text_of(Function function, Arguments... arguments) {
    size_t size = 0;
    const char *text = function(arguments..., &size);
    return {text, size};
}

// Long conversions return to Python this often, for other threads, signals and the event loop.
class TimeSlice {
public:
    // Asks the clock only now and then.
    bool is_over() { return ++calls_ % 16 == 0 && std::chrono::steady_clock::now() >= end_; }

private:
    unsigned calls_ = 0;
    std::chrono::steady_clock::time_point end_ =
        std::chrono::steady_clock::now() + std::chrono::milliseconds(1);
};

// The attributes of the same names of chnative._host, kept until the process ends.
struct Host {
    PyObject *date, *datetime, *timedelta, *Decimal, *UUID, *IPv4Address, *IPv6Address;
    PyObject *Typed, *Moment, *Duration, *Record, *Member, *DEFAULT;
    PyObject *utc, *unknown_safety, *datetime_state, *date_ordinal, *exact_product, *decimal_unit;
    PyObject *find_zone, *with_nanoseconds, *parse_document, *tagger, *adapters, *raise_failure,
        *raise_refusal;
};
extern Host host;

// Interned strings, and small integers.
struct Constants {
    PyObject *int_, *is_safe, *fromutc, *utcoffset, *days, *seconds, *microseconds, *type, *value;
    PyObject *pickle_protocol, *limb_bits;
};
extern Constants constants;

// Days from 0001-01-01, which is day 1 to Python, to 1970-01-01.
inline constexpr int64_t epoch_ordinal = 719'163;
inline constexpr int64_t seconds_per_day = 86'400;

} // namespace native
