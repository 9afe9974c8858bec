#pragma once

// Python objects into a builder, each by one of its put calls. The library converts and checks them.

#include "python.hpp"

namespace native {

class Writer {
public:
    explicit Writer(chn_builder *builder) : builder_(builder) {}

    // `column` is the type that the value goes into, or null. With `nan_is_missing`, as in a data frame, NaN
    // is NULL unless that type has a NaN and is not Nullable.
    void put_cell(PyObject *value, const chn_type *column, bool nan_is_missing);

private:
    void put(PyObject *value);
    void put_other(PyObject *value);
    void put_adapted(PyObject *value);
    void put_integer(PyObject *value);
    void put_float(double value);
    void put_decimal(PyObject *value);
    void put_datetime(PyObject *value);
    void put_uuid(PyObject *value);
    void put_member(PyObject *member);
    void put_list(PyObject *list);
    void put_tuple(PyObject *tuple);
    void put_entries(PyObject *dict, chn_shape shape);

    chn_builder *builder_;
    const chn_type *column_ = nullptr;
    bool nan_is_null_ = false; // until a container is opened
    // A zone gives the same few objects again and again.
    Ref last_offset_;
    int64_t last_offset_microseconds_ = 0;
};

} // namespace native
