// Results, as ranges of blocks or of rows.
#ifndef CHNATIVE_CPP_RESULT_HPP
#define CHNATIVE_CPP_RESULT_HPP

#include <chnative/cpp/row.hpp>

#include <functional>
#include <iterator>
#include <optional>

namespace chnative {

template <class Item, class Source>
class Rows;

namespace detail {

template <class... Types>
struct RowOf {
    using type = std::tuple<Types...>;
};
template <class T>
struct RowOf<T> {
    using type = T;
};
template <>
struct RowOf<> {
    using type = Row;
};

} // namespace detail

// An input range of blocks. Destroying it before the end cancels the query.
class Result : public detail::Owner<chn_result, chn_result_free> {
public:
    using Owner::Owner;

    std::optional<Block> header() { return fetch(chn_result_header); }
    std::optional<Block> next() { return fetch(chn_result_next_block); }
    uint64_t number(int32_t which) const { return chn_result_number(get(), which); }

    // An input range of rows. With no types it gives each as a Row; with one, as that struct, tuple or single
    // value; with more, as a std::tuple of them. What a row borrows lasts until the iterator moves on.
    template <class... Types>
    auto rows() & {
        return Rows<typename detail::RowOf<Types...>::type, std::reference_wrapper<Result>>(*this);
    }
    template <class... Types>
    auto rows() && {
        return Rows<typename detail::RowOf<Types...>::type, Result>(std::move(*this));
    }

    class Iterator {
    public:
        using value_type = Block;
        using difference_type = std::ptrdiff_t;

        explicit Iterator(Result &result) : result_(&result), block_(result.next()) {}
        const Block &operator*() const { return block_.value(); }
        Iterator &operator++() {
            block_.reset(); // first, so that the next block can take its memory
            block_ = result_->next();
            return *this;
        }
        void operator++(int) { ++*this; }
        bool operator==(std::default_sentinel_t /*end*/) const { return !block_; }

    private:
        Result *result_;
        std::optional<Block> block_;
    };
    Iterator begin() { return Iterator(*this); }
    static std::default_sentinel_t end() { return {}; }

private:
    std::optional<Block> fetch(decltype(&chn_result_next_block) function) {
        auto *block = detail::output<chn_block *>(function, get());
        return block != nullptr ? std::optional<Block>(block) : std::nullopt;
    }
};

// Source is a Result, or a reference to one.
template <class Item, class Source>
class Rows {
public:
    explicit Rows(Source result) : result_(std::move(result)) {}

    class Iterator {
    public:
        using value_type = Item;
        using difference_type = std::ptrdiff_t;

        explicit Iterator(Rows &rows) : rows_(&rows) {}
        Item operator*() const { return rows_->row().template read<Item, true>(rows_->positions_); }
        Iterator &operator++() {
            rows_->advance();
            return *this;
        }
        void operator++(int) { ++*this; }
        bool operator==(std::default_sentinel_t /*end*/) const { return !rows_->block_; }

    private:
        Rows *rows_;
    };
    Iterator begin() {
        start();
        return Iterator(*this);
    }
    static std::default_sentinel_t end() { return {}; }

    // Copies at most `count` rows, which must borrow nothing.
    std::vector<Item> first(size_t count) {
        std::vector<Item> items;
        for (start(); block_ && items.size() < count; advance())
            items.push_back(row().template read<Item, false>(positions_));
        return items;
    }

private:
    void start() {
        if (std::exchange(has_started_, true)) return;
        if (const std::optional<Block> header = result().header())
            positions_ = detail::positions<Item>(*header);
        block_ = result().next();
    }

    void advance() {
        if (++index_ < block_->rows()) return;
        rows_before_ += std::exchange(index_, 0);
        block_.reset(); // first, so that the next block can take its memory
        block_ = result().next();
    }

    Result &result() { return result_; }
    Row row() const { return Row(block_.value(), index_, rows_before_); }

    Source result_;
    std::vector<size_t> positions_;
    std::optional<Block> block_;
    size_t index_ = 0;
    size_t rows_before_ = 0;
    bool has_started_ = false;
};

} // namespace chnative

#endif
