// Blocks, and their columns as spans.
#ifndef CHNATIVE_CPP_BLOCK_HPP
#define CHNATIVE_CPP_BLOCK_HPP

#include <chnative/cpp/base.hpp>

#include <concepts>
#include <ranges>
#include <span>

namespace chnative {

namespace detail {

// The C API checks widths alone, by which a double would pass for a UInt64.
template <class T>
void check_meaning(const chn_type *type) {
    const uint64_t storage = chn_type_number(type, CHN_TYPE_STORAGE);
    const uint64_t wanted = std::floating_point<T> ? CHN_STORAGE_FLOAT
                            : std::is_signed_v<T>  ? CHN_STORAGE_SIGNED
                                                   : CHN_STORAGE_UNSIGNED;
    if (!std::is_arithmetic_v<T> || storage == 0 || storage == wanted) return;
    constexpr const char *names[] = {"unsigned integers", "signed integers", "floats"};
    throw std::invalid_argument("values of " + std::string(text(chn_type_text, type, CHN_TYPE_NAME)) +
                                " are not " + names[wanted - CHN_STORAGE_UNSIGNED]);
}

inline chn_kind unwrapped_kind(const chn_type *type) {
    const chn_kind kind = chn_type_kind(type);
    const bool wraps = kind == CHN_KIND_NULLABLE || kind == CHN_KIND_LOW_CARDINALITY ||
                       kind == CHN_KIND_SIMPLE_AGGREGATE_FUNCTION;
    return wraps ? unwrapped_kind(chn_type_child(type, 0)) : kind;
}

// Whether T would be taken for the bytes of a UUID, which a column stores in another order.
template <class T>
bool is_uuid_bytes(const chn_type *type) {
    return sizeof(T) == 16 && alignof(T) == 1 && chn_type_number(type, CHN_TYPE_WIDTH) == 16 &&
           unwrapped_kind(type) == CHN_KIND_UUID;
}

} // namespace detail

class Cell;
class Row;

// A view that lasts as long as its block, as do the spans that it gives.
class Column {
public:
    explicit Column(const chn_column *column) : column_(column) {
        if (column == nullptr) throw std::out_of_range("there is no such column");
    }

    size_t rows() const { return chn_column_rows(column_); }
    chn_layout layout() const { return chn_column_layout(column_); }
    size_t width() const { return chn_column_width(column_); }
    const chn_type *type() const { return chn_column_type(column_); }
    std::string_view type_name() const { return detail::text(chn_type_text, type(), CHN_TYPE_NAME); }

    Cell cell(size_t row) const;
    // Short for cell(row).get<T>().
    template <class T>
    T get(size_t row) const;

    size_t child_count() const { return chn_column_child_count(column_); }
    Column child(size_t index) const { return Column(chn_column_child(column_, index)); }
    std::string_view child_name(size_t index) const {
        return detail::text(chn_column_child_name, column_, index);
    }

    template <class T>
    std::span<const T> values() const {
        const auto *values = detail::output<const void *>(chn_column_values, column_, sizeof(T));
        detail::check_meaning<T>(type());
        if (detail::is_uuid_bytes<T>(type()))
            throw std::invalid_argument(
                "a UUID is not stored in the order of its text: use get<chnative::Uuid>(row)");
        return {static_cast<const T *>(values), rows()};
    }

    // A random-access range of std::string_view.
    auto strings() const {
        const uint64_t *offsets = nullptr;
        const auto *bytes = detail::output<const char *>(chn_column_strings, column_, &offsets);
        return std::views::iota(size_t{0}, rows()) | std::views::transform([=](size_t row) {
                   return std::string_view(bytes + offsets[row], offsets[row + 1] - offsets[row]);
               });
    }

    std::span<const uint8_t> nulls() const {
        return {detail::output<const uint8_t *>(chn_column_nulls, column_), rows()};
    }
    std::span<const uint64_t> offsets() const {
        return {detail::output<const uint64_t *>(chn_column_offsets, column_), rows() + 1};
    }

    template <std::unsigned_integral T>
    std::span<const T> indexes() const {
        return {static_cast<const T *>(detail::output<const void *>(chn_column_indexes, column_, sizeof(T))),
                rows()};
    }

    struct Variants {
        std::span<const uint32_t> discriminators;
        std::span<const uint32_t> positions;
    };
    Variants variants() const {
        const uint32_t *discriminators = nullptr;
        const auto *positions =
            detail::output<const uint32_t *>(chn_column_variants, column_, &discriminators);
        return {{discriminators, rows()}, {positions, rows()}};
    }

    const chn_column *get() const { return column_; }

private:
    const chn_column *column_;
};

class Block : public detail::Sharer<chn_block, chn_block_free, chn_block_retain> {
public:
    using Sharer::Sharer;

    size_t rows() const { return chn_block_rows(get()); }
    size_t columns() const { return chn_block_column_count(get()); }
    std::string_view name(size_t index) const { return detail::text(chn_block_column_name, get(), index); }
    Column operator[](size_t index) const & { return Column(chn_block_column(get(), index)); }
    Column operator[](size_t index) const && = delete;

    // The position of the first column of this name.
    size_t position(std::string_view name) const {
        const size_t index = chn_block_find_column(get(), name.data(), name.size());
        if (index == SIZE_MAX) throw Error(CHN_ERR_TYPE, "there is no column '" + std::string(name) + "'");
        return index;
    }

    Row row(size_t index) const &;
    Row row(size_t index) const && = delete;
};

} // namespace chnative

#endif
