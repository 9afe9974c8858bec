// Strings, and the layouts that are made of other columns.

#include "reader.hpp"

#include <algorithm>
#include <cstring>
#include <vector>

namespace native {
namespace {

ReaderPtr child_reader(const chn_column *column, size_t index, const ReadOptions &options) {
    return make_reader(chn_column_child(column, index), options);
}

class Strings {
public:
    explicit Strings(const chn_column *column) { check(chn_column_strings, column, &offsets_, &bytes_); }
    std::string_view operator[](size_t row) const {
        return {bytes_ + offsets_[row], offsets_[row + 1] - offsets_[row]};
    }

private:
    const uint64_t *offsets_ = nullptr;
    const char *bytes_ = nullptr;
};

class StringReader final : public Reader {
public:
    StringReader(const chn_column *column, const ReadOptions &options)
        : strings_(column), kind_(chn_type_kind(stored_type(column))),
          as_text_(kind_ == CHN_KIND_STRING && !options.strings_as_bytes) {}

    Ref cell(size_t row) override {
        const std::string_view text = strings_[row];
        if (kind_ == CHN_KIND_JSON) return call(host.parse_document, make_name(text));
        if (as_text_) {
            if (PyObject *decoded = PyUnicode_DecodeUTF8(text.data(), std::ssize(text), nullptr))
                return Ref(decoded);
            if (PyErr_ExceptionMatches(PyExc_UnicodeDecodeError) == 0) throw Raised();
            PyErr_Clear();
        }
        return Ref(PyBytes_FromStringAndSize(text.data(), std::ssize(text)));
    }
    bool is_container() const override { return kind_ == CHN_KIND_JSON; }

private:
    Strings strings_;
    chn_kind kind_;
    bool as_text_;
};

class NullableReader final : public Reader {
public:
    NullableReader(const chn_column *column, const ReadOptions &options)
        : values_(child_reader(column, 0, options)) {
        check(chn_column_nulls, column, &nulls_);
    }
    Ref cell(size_t row) override { return nulls_[row] != 0 ? Ref::share(Py_None) : values_->cell(row); }
    bool is_container() const override { return values_->is_container(); }

private:
    ReaderPtr values_;
    const uint8_t *nulls_ = nullptr;
};

class DictionaryReader final : public Reader {
public:
    DictionaryReader(const chn_column *column, const ReadOptions &options)
        : keys_(child_reader(column, 0, options)), made_(chn_column_rows(chn_column_child(column, 0))),
          width_(chn_column_width(column)) {
        check(chn_column_indexes, column, width_, &indexes_);
    }

    Ref cell(size_t row) override {
        const size_t index = width_ == 1   ? static_cast<const uint8_t *>(indexes_)[row]
                             : width_ == 2 ? static_cast<const uint16_t *>(indexes_)[row]
                             : width_ == 4 ? static_cast<const uint32_t *>(indexes_)[row]
                                           : static_cast<const uint64_t *>(indexes_)[row];
        if (made_[index] == nullptr) made_[index] = keys_->cell(index);
        return Ref::share(made_[index]);
    }

private:
    ReaderPtr keys_;
    std::vector<Ref> made_;
    size_t width_;
    const void *indexes_ = nullptr;
};

class ContainerReader : public Reader {
public:
    bool is_container() const override { return true; }
};

class TupleReader final : public ContainerReader {
public:
    TupleReader(const chn_column *column, const ReadOptions &options) {
        for (size_t i = 0; i < chn_column_child_count(column); i++)
            elements_.push_back(child_reader(column, i, options));
    }

    Ref cell(size_t row) override {
        Ref tuple(PyTuple_New(std::ssize(elements_)));
        Py_ssize_t place = 0;
        for (const ReaderPtr &element : elements_)
            PyTuple_SetItem(tuple, place++, element->cell(row).release());
        return tuple;
    }
    Reader &element(size_t index) { return *elements_[index]; }

private:
    std::vector<ReaderPtr> elements_;
};

Ref make_list(Reader &elements, size_t start, size_t end) {
    Ref list(PyList_New(static_cast<Py_ssize_t>(end - start)));
    for (size_t i = start; i < end; i++)
        PyList_SetItem(list, static_cast<Py_ssize_t>(i - start), elements.cell(i).release());
    return list;
}

class ArrayReader final : public ContainerReader {
public:
    ArrayReader(const chn_column *column, const ReadOptions &options)
        : elements_(child_reader(column, 0, options)) {
        check(chn_column_offsets, column, &offsets_);
    }
    Ref cell(size_t row) override { return make_list(*elements_, offsets_[row], offsets_[row + 1]); }

private:
    ReaderPtr elements_;
    const uint64_t *offsets_ = nullptr;
};

// A dict, or a list of pairs where a dict would lose an entry or cannot hash a key.
class MapReader final : public ContainerReader {
public:
    MapReader(const chn_column *column, const ReadOptions &options)
        : pairs_(chn_column_child(column, 0), options) {
        check(chn_column_offsets, column, &offsets_);
    }

    Ref cell(size_t row) override {
        const size_t start = offsets_[row], end = offsets_[row + 1];
        Ref map(PyDict_New());
        for (size_t i = start; i < end; i++) {
            if (PyDict_SetItem(map, pairs_.element(0).cell(i), pairs_.element(1).cell(i)) == 0) continue;
            if (PyErr_ExceptionMatches(PyExc_TypeError) == 0) throw Raised();
            PyErr_Clear();
            break;
        }
        if (static_cast<size_t>(PyDict_Size(map)) != end - start) return make_list(pairs_, start, end);
        return map;
    }

private:
    TupleReader pairs_;
    const uint64_t *offsets_ = nullptr;
};

// Whether an insert finds this very type for the plain Python value.
bool is_own_type(chn_kind kind) {
    constexpr chn_kind kinds[] = {CHN_KIND_BOOL, CHN_KIND_INT64, CHN_KIND_FLOAT64, CHN_KIND_STRING,
                                  CHN_KIND_UUID, CHN_KIND_IPV4,  CHN_KIND_IPV6,    CHN_KIND_DATE32};
    return std::ranges::find(kinds, kind) != std::end(kinds);
}

// A value whose class does not tell its type is given a subclass that does.
class VariantReader final : public ContainerReader {
public:
    VariantReader(const chn_column *column, const ReadOptions &options, bool is_json_path)
        : column_(column), options_(options), members_(chn_column_child_count(column)),
          is_json_path_(is_json_path) {
        check(chn_column_variants, column, &discriminators_, &positions_);
    }

    bool is_null(size_t row) const { return discriminators_[row] == CHN_NULL_DISCRIMINATOR; }

    Ref cell(size_t row) override {
        if (is_null(row)) return Ref::share(Py_None);
        Member &member = members_[discriminators_[row]];
        const chn_column *values = chn_column_child(column_, discriminators_[row]);
        const chn_type *type = chn_column_type(values);
        if (!member.reader) member.reader = make_reader(values, options_);
        Ref value = member.reader->cell(positions_[row]);
        if (is_own_type(chn_type_kind(type)) && !may_pass_for_a_date(values, positions_[row])) return value;
        if (member.tag == nullptr)
            member.tag = call(host.tagger, make_name(text_of(chn_type_text, type, CHN_TYPE_NAME)));
        return call(member.tag, value);
    }

private:
    struct Member {
        ReaderPtr reader;
        Ref tag;
    };

    // The type of a JSON's text is guessed.
    bool may_pass_for_a_date(const chn_column *values, size_t row) const {
        if (!is_json_path_ || chn_column_layout(values) != CHN_LAYOUT_STRING) return false;
        const std::string_view text = Strings(values)[row];
        return !text.empty() && text[0] >= '0' && text[0] <= '9';
    }

    const chn_column *column_;
    const ReadOptions &options_;
    std::vector<Member> members_;
    bool is_json_path_;
    const uint32_t *discriminators_ = nullptr;
    const uint32_t *positions_ = nullptr;
};

// A JSON's dotted paths as nested dicts. Beside a value at `a`, the path `a.b` stays one key.
class ObjectReader final : public ContainerReader {
public:
    ObjectReader(const chn_column *column, const ReadOptions &options)
        : shared_paths_(chn_column_child(shared_pairs(column), 0)),
          shared_values_(chn_column_child(shared_pairs(column), 1), options, true) {
        const size_t typed_count = chn_type_child_count(stored_type(column));
        const size_t path_count = chn_column_child_count(column) - 1;
        for (size_t i = 0; i < path_count; i++) {
            const std::string_view path = text_of(chn_column_child_name, column, i);
            if (i < typed_count) {
                typed_.emplace_back(path, child_reader(column, i, options));
            } else {
                dynamic_.emplace_back(
                    path, std::make_unique<VariantReader>(chn_column_child(column, i), options, true));
            }
        }
        check(chn_column_offsets, chn_column_child(column, path_count), &shared_offsets_);
    }

    Ref cell(size_t row) override {
        std::vector<Entry> entries;
        for (const auto &[path, reader] : typed_) entries.emplace_back(path, reader->cell(row));
        for (const auto &[path, reader] : dynamic_) {
            if (!reader->is_null(row)) entries.emplace_back(path, reader->cell(row));
        }
        for (size_t i = shared_offsets_[row]; i < shared_offsets_[row + 1]; i++)
            entries.emplace_back(shared_paths_[i], shared_values_.cell(i));
        std::ranges::sort(entries, {}, &Entry::first);
        return nest(entries);
    }

private:
    using Entry = std::pair<std::string_view, Ref>;

    static const chn_column *shared_pairs(const chn_column *column) {
        return chn_column_child(chn_column_child(column, chn_column_child_count(column) - 1), 0);
    }

    static Ref nest(const std::vector<Entry> &entries) {
        Ref document(PyDict_New());
        for (const auto &[path, value] : entries) {
            PyObject *node = document;
            size_t start = 0;
            for (size_t dot = 0; (dot = path.find('.', start)) != path.npos; start = dot + 1) {
                if (std::ranges::binary_search(entries, path.substr(0, dot), {}, &Entry::first)) break;
                const Ref key = make_name(path.substr(start, dot - start));
                if (PyDict_GetItem(node, key) == nullptr)
                    check_python(PyDict_SetItem(node, key, Ref(PyDict_New())));
                node = PyDict_GetItem(node, key);
            }
            check_python(PyDict_SetItem(node, make_name(path.substr(start)), value));
        }
        return document;
    }

    std::vector<std::pair<std::string_view, ReaderPtr>> typed_;
    std::vector<std::pair<std::string_view, std::unique_ptr<VariantReader>>> dynamic_;
    Strings shared_paths_;
    VariantReader shared_values_;
    const uint64_t *shared_offsets_ = nullptr;
};

} // namespace

const chn_type *stored_type(const chn_column *column) {
    const chn_type *type = chn_column_type(column);
    while (chn_type_kind(type) == CHN_KIND_SIMPLE_AGGREGATE_FUNCTION) type = chn_type_child(type, 0);
    return type;
}

ReaderPtr make_reader(const chn_column *column, const ReadOptions &options) {
    switch (chn_column_layout(column)) {
    case CHN_LAYOUT_FIXED: return make_scalar_reader(column);
    case CHN_LAYOUT_STRING: return std::make_unique<StringReader>(column, options);
    case CHN_LAYOUT_NULLABLE: return std::make_unique<NullableReader>(column, options);
    case CHN_LAYOUT_DICTIONARY: return std::make_unique<DictionaryReader>(column, options);
    case CHN_LAYOUT_TUPLE: return std::make_unique<TupleReader>(column, options);
    case CHN_LAYOUT_VARIANT: return std::make_unique<VariantReader>(column, options, false);
    case CHN_LAYOUT_OBJECT: return std::make_unique<ObjectReader>(column, options);
    default:
        if (chn_type_kind(stored_type(column)) == CHN_KIND_MAP)
            return std::make_unique<MapReader>(column, options);
        return std::make_unique<ArrayReader>(column, options);
    }
}

} // namespace native
