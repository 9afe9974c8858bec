// Rows, and how the fields of a struct or a tuple find their columns.
#ifndef CHNATIVE_CPP_ROW_HPP
#define CHNATIVE_CPP_ROW_HPP

#include <chnative/cpp/put.hpp>

#include <numeric>

namespace chnative {

namespace detail {

// Each field's column.
template <class T>
std::vector<size_t> positions(const Block &block) {
    std::vector<size_t> found;
    if constexpr (HasFields<T>) {
        for (const std::string_view name : field_names<T>()) found.push_back(block.position(name));
    } else if constexpr (!std::same_as<T, Row>) {
        if (block.columns() != field_count<T>) {
            throw Error(CHN_ERR_TYPE, "there are " + std::to_string(block.columns()) +
                                          " columns, but the row has " + std::to_string(field_count<T>));
        }
        found.resize(field_count<T>);
        std::iota(found.begin(), found.end(), size_t{0});
    }
    return found;
}

// Puts the fields of rows in the order of an insert's columns.
template <class T>
class RowWriter {
public:
    explicit RowWriter(const Block &header) : columns_(header.columns(), put_default) {
        const std::vector<size_t> places = positions<T>(header);
        [&]<size_t... Fields>(std::index_sequence<Fields...>) {
            ((columns_[places[Fields]] = put_field<Fields>), ...);
        }(std::make_index_sequence<field_count<T>>());
    }

    void put(chn_builder *builder, const T &row) const {
        for (const auto put_column : columns_) put_column(builder, row);
    }

private:
    template <size_t Field>
    static void put_field(chn_builder *builder, const T &row) {
        detail::put(builder, std::get<Field>(fields_of(row)));
    }
    static void put_default(chn_builder *builder, const T & /*row*/) { detail::put(builder, Default()); }

    std::vector<void (*)(chn_builder *, const T &)> columns_;
};

} // namespace detail

// A view that lasts as long as its Block object.
class Row {
public:
    // Errors count the block's rows from `first`.
    Row(const Block &block, size_t index, size_t first = 0) : block_(&block), index_(index), first_(first) {}

    size_t size() const { return block_->columns(); }
    Cell operator[](size_t column) const { return (*block_)[column].cell(index_); }
    Cell operator[](std::string_view name) const { return (*this)[block_->position(name)]; }

    template <class T>
    T get(size_t column = 0) const {
        return read_cell<T, true>(column);
    }
    template <class T>
    T get(std::string_view name) const {
        return get<T>(block_->position(name));
    }

    // The whole row: a struct by its fields' names, or a tuple by position.
    template <class T>
    T as() const {
        return read<T, true>(detail::positions<T>(*block_));
    }

private:
    template <class Item, class Source>
    friend class Rows;

    template <class T, bool MayBorrow>
    T read(const std::vector<size_t> &positions) const {
        if constexpr (std::same_as<T, Row>) {
            static_assert(MayBorrow, "a Row would outlive its block: name the types of the columns");
            return *this;
        } else if constexpr (detail::HasFields<T> || detail::Tuple<T>) {
            T row{};
            auto position = positions.begin();
            std::apply(
                [&]<class... Fields>(Fields &...fields) {
                    ((fields = read_cell<Fields, MayBorrow>(*position++)), ...);
                },
                detail::fields_of(row));
            return row;
        } else {
            return read_cell<T, MayBorrow>(0);
        }
    }

    template <class T, bool MayBorrow>
    T read_cell(size_t column) const {
        try {
            return detail::read<T, MayBorrow>((*this)[column]);
        } catch (const Error &error) {
            throw Error(error.status(), "row " + std::to_string(first_ + index_) + ", column '" +
                                            std::string(block_->name(column)) + "': " + error.what());
        }
    }

    const Block *block_;
    size_t index_;
    size_t first_;
};

inline Row Block::row(size_t index) const & {
    return {*this, index};
}

} // namespace chnative

#endif
