#include "nested.hpp"

#include <algorithm>

namespace adbc {
namespace {

void add_bit(std::string &bits, int64_t index, bool value) {
    if (index % 8 == 0) bits += '\0';
    if (value) bits.back() = static_cast<char>(bits.back() | 1 << index % 8);
}

bool is_text(std::string_view format) {
    return format == "u" || format == "z";
}

bool is_list(std::string_view format) {
    return format == "+l" || format == "+m";
}

bool is_union(std::string_view format) {
    return format.starts_with("+ud");
}

// What an exported schema or array points at. A consumer may move its children out.
template <class Struct>
struct Exported {
    std::shared_ptr<const void> owner;
    std::vector<Owned<Struct>> children{};
    std::vector<Struct *> child_pointers{};
    std::vector<const void *> buffers{};

    static Owned<Struct> publish(Struct made, std::unique_ptr<Exported> parts) {
        for (Owned<Struct> &child : parts->children) parts->child_pointers.push_back(&child);
        made.n_children = std::ssize(parts->children);
        made.children = parts->child_pointers.data();
        made.private_data = parts.release();
        made.release = [](Struct *released) {
            delete static_cast<Exported *>(released->private_data);
            released->release = nullptr;
        };
        return Owned(made);
    }
};

} // namespace

class Nested::Stream final : public Batches {
public:
    explicit Stream(Nested root) : root_(std::make_shared<const Nested>(std::move(root))) {}

    Owned<ArrowSchema> schema() override { return schema_of(*root_); }
    Owned<ArrowArray> next() override {
        return std::exchange(was_given_, true) ? Owned<ArrowArray>() : array_of(*root_);
    }

private:
    Owned<ArrowSchema> schema_of(const Nested &field) const {
        auto parts = std::make_unique<Exported<ArrowSchema>>();
        for (const Nested &child : field.children_) parts->children.push_back(schema_of(child));
        ArrowSchema schema{};
        schema.format = field.format_.data();
        schema.name = field.name_;
        schema.flags = field.is_nullable_ ? ARROW_FLAG_NULLABLE : 0;
        return Exported<ArrowSchema>::publish(schema, std::move(parts));
    }

    Owned<ArrowArray> array_of(const Nested &field) const {
        auto parts = std::make_unique<Exported<ArrowArray>>();
        parts->owner = root_;
        for (const Nested &child : field.children_) parts->children.push_back(array_of(child));
        const std::string_view format = field.format_;
        std::vector<const void *> &buffers = parts->buffers;
        buffers.push_back(is_union(format) ? field.values_.data() : field.validity_.data());
        if (is_text(format) || is_list(format) || is_union(format)) buffers.push_back(field.offsets_.data());
        if (!format.starts_with('+')) buffers.push_back(field.values_.data());
        ArrowArray array{};
        array.length = field.length_;
        array.null_count = field.null_count_;
        array.n_buffers = std::ssize(buffers);
        array.buffers = buffers.data();
        return Exported<ArrowArray>::publish(array, std::move(parts));
    }

    const std::shared_ptr<const Nested> root_;
    bool was_given_ = false;
};

Nested::Nested(const char *name, const char *format, std::vector<Nested> children)
    : name_(name), format_(format), children_(std::move(children)) {
    if (is_text(format_) || is_list(format_)) offsets_.push_back(0);
}

Nested &&Nested::required() && {
    is_nullable_ = false;
    return std::move(*this);
}

Nested &Nested::operator[](std::string_view name) {
    if (is_list(format_)) return element()[name];
    const auto found = std::ranges::find(children_, name, &Nested::name_);
    return children_.at(static_cast<size_t>(found - children_.begin()));
}

void Nested::add_validity(bool is_valid) {
    add_bit(validity_, length_++, is_valid);
    if (!is_valid) null_count_++;
}

void Nested::add_text(std::string_view text) {
    values_ += text;
    if (values_.size() > INT32_MAX)
        throw Failure(Status::invalid_data, "the metadata is over 2 GiB: use filters", "54000");
    offsets_.push_back(static_cast<int32_t>(values_.size()));
    add_validity(true);
}

void Nested::add_bool(bool value) {
    add_bit(values_, length_, value);
    add_validity(true);
}

void Nested::add_null() {
    if (!offsets_.empty()) {
        offsets_.push_back(offsets_.back());
    } else if (format_ == "b") {
        add_bit(values_, length_, false);
    } else {
        values_.append(format_ == "s"   ? sizeof(int16_t)
                       : format_ == "i" ? sizeof(int32_t)
                                        : sizeof(int64_t),
                       '\0');
    }
    add_validity(false);
}

void Nested::end_list() {
    offsets_.push_back(static_cast<int32_t>(element().length_));
    add_validity(true);
}

void Nested::end_row() {
    if (is_list(format_)) return element().end_row();
    add_validity(true);
    for (Nested &field : children_) {
        if (field.length_ < length_) field.add_null();
    }
}

Nested &Nested::choose(std::string_view member) {
    Nested &chosen = (*this)[member];
    values_ += static_cast<char>(&chosen - children_.data());
    offsets_.push_back(static_cast<int32_t>(chosen.length_));
    length_++;
    return chosen;
}

Owned<ArrowArrayStream> Nested::into_stream() && {
    return export_stream(std::make_shared<Stream>(std::move(*this).required()));
}

} // namespace adbc
