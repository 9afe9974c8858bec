// chnative._native: blocks to Python objects and back. _native.pyi describes its functions. Handles are
// passed as their addresses.

#include "reader.hpp"
#include "writer.hpp"

#include <algorithm>
#include <vector>

namespace native {

Host host;
Constants constants;

namespace {

using Arguments = PyObject *const *;

template <class Handle>
Handle *handle_at(PyObject *address) {
    void *pointer = PyLong_AsVoidPtr(address);
    if (pointer == nullptr && PyErr_Occurred() != nullptr) throw Raised();
    if (pointer == nullptr) raise(PyExc_ValueError, "the handle is closed");
    return static_cast<Handle *>(pointer);
}

// The collector would look at each new container several times while more are being made.
class CollectorPause {
public:
    CollectorPause() = default;
    CollectorPause(const CollectorPause &) = delete;
    ~CollectorPause() {
        if (was_enabled_) PyGC_Enable();
    }

private:
    bool was_enabled_ = PyGC_Disable() != 0;
};

// Inside a catch of Raised: has Python raise a DataError that says where, if the value is to blame.
[[noreturn]] void raise_refusal(const chn_block *block, size_t column, PyObject *row) {
    PyObject *kind = nullptr;
    PyObject *cause = nullptr;
    PyObject *traceback = nullptr;
    PyErr_Fetch(&kind, &cause, &traceback);
    PyErr_NormalizeException(&kind, &cause, &traceback);
    if (traceback != nullptr) PyException_SetTraceback(cause, traceback);
    Py_XDECREF(kind);
    Py_XDECREF(traceback);
    const Ref owned_cause(cause);
    call(host.raise_refusal, owned_cause, make_name(text_of(chn_block_column_name, block, column)), row);
    throw Raised();
}

// Whole rows, or one column's values.
class BlockReader {
public:
    BlockReader(chn_block *block, PyObject *column, ReadOptions options)
        : block_(chn_block_retain(block), chn_block_free), options_(options), gives_rows_(column == Py_None),
          first_column_(gives_rows_ ? 0 : static_cast<size_t>(integer_of(column))) {
        const size_t end = gives_rows_ ? chn_block_column_count(block) : first_column_ + 1;
        for (size_t i = first_column_; i < end; i++) {
            readers_.push_back(
                naming_column(i, [&] { return make_reader(chn_block_column(block, i), options_); }));
            has_containers_ = has_containers_ || readers_.back()->is_container();
        }
    }

    Ref read(size_t row) {
        const CollectorPause pause;
        Ref list(PyList_New(0));
        TimeSlice slice;
        for (const size_t end = chn_block_rows(block_.get()); row < end && !slice.is_over(); row++)
            check_python(PyList_Append(list, gives_rows_ ? make_row(row) : cell(0, row)));
        return list;
    }

private:
    template <class Action>
    auto naming_column(size_t column, Action action) -> decltype(action()) try {
        return action();
    } catch (const Raised &) {
        raise_refusal(block_.get(), column, Py_None);
    }

    Ref cell(size_t reader, size_t row) {
        return naming_column(first_column_ + reader, [&] { return readers_[reader]->cell(row); });
    }

    Ref make_row(size_t row) {
        Ref tuple(PyTuple_New(std::ssize(readers_)));
        for (size_t i = 0; i < readers_.size(); i++)
            PyTuple_SetItem(tuple, static_cast<Py_ssize_t>(i), cell(i, row).release());
        if (!has_containers_ && !readers_.empty()) PyObject_GC_UnTrack(tuple.get());
        return tuple;
    }

    std::unique_ptr<chn_block, void (*)(chn_block *)> block_;
    ReadOptions options_;
    bool gives_rows_;
    size_t first_column_;
    bool has_containers_ = false;
    std::vector<ReaderPtr> readers_;
};

constexpr const char *reader_name = "chnative.reader";

Ref open_reader(Arguments arguments) {
    auto reader = std::make_unique<BlockReader>(handle_at<chn_block>(arguments[0]), arguments[1],
                                                ReadOptions{arguments[2] == Py_True});
    Ref capsule(PyCapsule_New(reader.get(), reader_name, [](PyObject *dying) {
        delete static_cast<BlockReader *>(PyCapsule_GetPointer(dying, reader_name));
    }));
    std::ignore = reader.release();
    return capsule;
}

Ref read(Arguments arguments) {
    auto *reader = static_cast<BlockReader *>(PyCapsule_GetPointer(arguments[0], reader_name));
    if (reader == nullptr) throw Raised();
    return reader->read(static_cast<size_t>(integer_of(arguments[1])));
}

Ref put_value(Arguments arguments) {
    Writer(handle_at<chn_builder>(arguments[0])).put_cell(arguments[1], nullptr, false);
    return Ref::share(Py_None);
}

Ref put_rows(Arguments arguments) {
    auto *builder = handle_at<chn_builder>(arguments[0]);
    const auto *header = handle_at<chn_block>(arguments[1]);
    PyObject *rows = arguments[2];
    PyObject *arrange = arguments[3];
    const auto first_row = static_cast<size_t>(integer_of(arguments[4]));
    const bool nan_is_missing = arguments[5] == Py_True;
    const bool until_due = arguments[6] == Py_True;
    if (PyIter_Check(rows) == 0) raise(PyExc_TypeError, "the rows must be an iterator");

    std::vector<const chn_type *> types;
    for (size_t i = 0; i < chn_block_column_count(header); i++)
        types.push_back(chn_column_type(chn_block_column(header, i)));
    const auto row_number = [&] { return Ref(PyLong_FromSize_t(first_row + chn_builder_rows(builder))); };
    const auto is_plain = [&](PyObject *row) {
        return PyTuple_CheckExact(row) && PyTuple_Size(row) == std::ssize(types);
    };

    Writer writer(builder);
    for (TimeSlice slice; !slice.is_over() && !(until_due && chn_builder_due(builder) != 0);) {
        PyObject *next = PyIter_Next(rows);
        if (next == nullptr && PyErr_Occurred() == nullptr) return Ref::share(Py_True);
        Ref row(next);
        if (PyList_CheckExact(row.get())) row = Ref(PyList_AsTuple(row));
        if (!is_plain(row)) row = call(arrange, row, row_number());
        if (!is_plain(row)) raise(PyExc_SystemError, "a row was arranged wrongly");
        for (size_t i = 0; i < types.size(); i++) {
            try {
                writer.put_cell(PyTuple_GetItem(row, static_cast<Py_ssize_t>(i)), types[i], nan_is_missing);
            } catch (const Raised &) {
                chn_builder_cancel_row(builder);
                raise_refusal(header, i, row_number());
            }
        }
        check(chn_builder_end_row, builder);
    }
    return Ref::share(Py_False);
}

Ref set_host(Arguments arguments) {
    const auto get = [&](const char *name) {
        return Ref(PyObject_GetAttrString(arguments[0], name)).release();
    };
    host = {.date = get("date"),
            .datetime = get("datetime"),
            .timedelta = get("timedelta"),
            .Decimal = get("Decimal"),
            .UUID = get("UUID"),
            .IPv4Address = get("IPv4Address"),
            .IPv6Address = get("IPv6Address"),
            .Typed = get("Typed"),
            .Moment = get("Moment"),
            .Duration = get("Duration"),
            .Record = get("Record"),
            .Member = get("Member"),
            .DEFAULT = get("DEFAULT"),
            .utc = get("utc"),
            .unknown_safety = get("unknown_safety"),
            .datetime_state = get("datetime_state"),
            .date_ordinal = get("date_ordinal"),
            .exact_product = get("exact_product"),
            .decimal_unit = get("decimal_unit"),
            .find_zone = get("find_zone"),
            .with_nanoseconds = get("with_nanoseconds"),
            .parse_document = get("parse_document"),
            .tagger = get("tagger"),
            .adapters = get("adapters"),
            .raise_failure = get("raise_failure"),
            .raise_refusal = get("raise_refusal")};
    const auto name = [](const char *text) { return Ref(PyUnicode_InternFromString(text)).release(); };
    constants = {.int_ = name("int"),
                 .is_safe = name("is_safe"),
                 .fromutc = name("fromutc"),
                 .utcoffset = name("utcoffset"),
                 .days = name("days"),
                 .seconds = name("seconds"),
                 .microseconds = name("microseconds"),
                 .type = name("type"),
                 .value = name("value"),
                 .pickle_protocol = Ref(PyLong_FromLong(4)).release(), // the first that keeps `fold`
                 .limb_bits = Ref(PyLong_FromLong(64)).release()};
    return Ref::share(Py_None);
}

template <Ref (*Function)(Arguments), Py_ssize_t Count>
PyObject *entry_point(PyObject *, Arguments arguments, Py_ssize_t count) try {
    if (count != Count) raise(PyExc_TypeError, "the number of arguments is wrong");
    return Function(arguments).release();
} catch (const Raised &) {
    return nullptr;
} catch (const LibraryFailure &failure) {
    Py_XDECREF(PyObject_CallFunction(host.raise_failure, "N", PyLong_FromVoidPtr(failure.error)));
    chn_error_free(failure.error);
    return nullptr;
} catch (const std::bad_alloc &) {
    return PyErr_NoMemory();
}

template <Ref (*Function)(Arguments), Py_ssize_t Count>
PyMethodDef method(const char *name) {
    const auto untyped = reinterpret_cast<void (*)()>(entry_point<Function, Count>);
    return {name, reinterpret_cast<PyCFunction>(untyped), METH_FASTCALL, nullptr};
}

} // namespace
} // namespace native

PyMODINIT_FUNC PyInit__native() {
    using namespace native;
    static PyMethodDef methods[] = {method<set_host, 1>("set_host"), method<open_reader, 3>("open_reader"),
                                    method<native::read, 2>("read"), method<put_value, 2>("put_value"),
                                    method<put_rows, 7>("put_rows"), {}};
    static PyModuleDef definition = {
        PyModuleDef_HEAD_INIT, "chnative._native", nullptr, -1, methods, nullptr, nullptr, nullptr, nullptr};
    return PyModule_Create(&definition);
}
