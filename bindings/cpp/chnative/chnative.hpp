// libchnative for C++20: owners, spans and range-for over the C API, which documents each call. A failure is
// thrown as a chnative::Error. Every wrapper gives its handle by get(), for the calls that are not wrapped.
#ifndef CHNATIVE_CHNATIVE_HPP
#define CHNATIVE_CHNATIVE_HPP

#include <chnative/chnative.h>

#include <concepts>
#include <iterator>
#include <memory>
#include <optional>
#include <ranges>
#include <span>
#include <stdexcept>
#include <string>
#include <string_view>
#include <tuple>
#include <utility>
#include <vector>

namespace chnative {

class Error : public std::runtime_error {
public:
    explicit Error(std::shared_ptr<chn_error> error)
        : std::runtime_error(chn_error_message(error.get())), error_(std::move(error)) {}

    chn_status status() const { return chn_error_status(get()); }
    int32_t server_code() const { return chn_error_exception_code(get(), 0); } // 0 if there is none
    bool connection_alive() const { return chn_error_connection_alive(get()) != 0; }
    bool retry_safe() const { return chn_error_retry_safe(get()) != 0; }
    bool transient() const { return chn_error_transient(get()) != 0; }
    const chn_error *get() const { return error_.get(); }

private:
    std::shared_ptr<chn_error> error_;
};

// Calls a function of the C API, and supplies its last argument.
template <class Function, class... Arguments>
chn_status call(Function function, Arguments... arguments) {
    chn_error *error = nullptr;
    const chn_status status = function(arguments..., &error);
    if (error != nullptr) throw Error({error, chn_error_free});
    return status;
}

namespace detail {

// The wrappers block. Reading on after CHN_AGAIN would take it for the end.
template <class Function, class... Arguments>
void finish(Function function, Arguments... arguments) {
    if (call(function, arguments...) == CHN_AGAIN) {
        throw std::logic_error(
            "chnative.hpp needs blocking handles; use chnative::call after chn_conn_set_wait");
    }
}

template <class T, class Function, class... Arguments>
T output(Function function, Arguments... arguments) {
    T value{};
    finish(function, arguments..., &value);
    return value;
}

template <class Function, class... Arguments>
std::string_view text(Function function, Arguments... arguments) {
    size_t size = 0;
    const char *data = function(arguments..., &size);
    return {data, size};
}

inline const char *terminated(const std::string &text) {
    if (text.find('\0') != std::string::npos) throw std::invalid_argument("a name or a URL holds a NUL");
    return text.c_str();
}

template <class T, void (*Free)(T *)>
class Owner {
public:
    // Takes a handle over.
    explicit Owner(T *handle) : handle_(handle) {}
    T *get() const { return handle_.get(); }

private:
    struct Deleter {
        void operator()(T *handle) const { Free(handle); }
    };
    std::unique_ptr<T, Deleter> handle_;
};

// Copies share one counted handle.
template <class T, void (*Free)(T *), T *(*Retain)(T *)>
class Sharer : public Owner<T, Free> {
public:
    using Owner<T, Free>::Owner;
    Sharer(const Sharer &other) : Owner<T, Free>(Retain(other.get())) {}
    Sharer(Sharer &&) noexcept = default;
    Sharer &operator=(Sharer other) noexcept {
        Owner<T, Free>::operator=(std::move(other));
        return *this;
    }
    ~Sharer() = default;
};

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

} // namespace detail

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

    size_t child_count() const { return chn_column_child_count(column_); }
    Column child(size_t index) const { return Column(chn_column_child(column_, index)); }
    std::string_view child_name(size_t index) const {
        return detail::text(chn_column_child_name, column_, index);
    }

    template <class T>
    std::span<const T> values() const {
        const auto *values = detail::output<const void *>(chn_column_values, column_, sizeof(T));
        detail::check_meaning<T>(type());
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
};

class Options : public detail::Owner<chn_options, chn_options_free> {
public:
    Options() : Owner(detail::output<chn_options *>(chn_options_new, nullptr)) {}
    explicit Options(const std::string &url)
        : Owner(detail::output<chn_options *>(chn_options_new, detail::terminated(url))) {}

    Options &set(const std::string &name, std::string_view value) {
        call(chn_options_set, get(), detail::terminated(name), value.data(), value.size());
        return *this;
    }
};

class Query : public detail::Owner<chn_query, chn_query_free> {
public:
    using Owner::Owner;
    explicit Query(std::string_view sql)
        : Owner(detail::output<chn_query *>(chn_query_new, sql.data(), sql.size())) {}

    // With no columns, it takes all of the table's.
    static Query insert(const std::string &table, const std::vector<std::string_view> &columns = {}) {
        std::vector<const char *> names;
        std::vector<size_t> sizes;
        for (const std::string_view column : columns) {
            names.push_back(column.data());
            sizes.push_back(column.size());
        }
        return Query(detail::output<chn_query *>(chn_query_new_insert, nullptr, detail::terminated(table),
                                                 names.data(), sizes.data(), names.size()));
    }

    Query &set(const std::string &name, std::string_view value) {
        call(chn_query_set, get(), detail::terminated(name), value.data(), value.size());
        return *this;
    }
    Query &param(const std::string &name, std::string_view value, chn_param_kind kind = CHN_PARAM_STRING) {
        call(chn_query_set_param, get(), detail::terminated(name), kind, value.data(), value.size());
        return *this;
    }
};

class Cancel : public detail::Sharer<chn_cancel, chn_cancel_free, chn_cancel_retain> {
public:
    Cancel() : Sharer(detail::output<chn_cancel *>(chn_cancel_new)) {}
    void fire() const { chn_cancel_fire(get()); }
};

// An input range of blocks. Destroying it before the end cancels the query.
class Result : public detail::Owner<chn_result, chn_result_free> {
public:
    using Owner::Owner;

    std::optional<Block> header() { return fetch(chn_result_header); }
    std::optional<Block> next() { return fetch(chn_result_next_block); }
    uint64_t number(int32_t which) const { return chn_result_number(get(), which); }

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

// A view that lasts as long as its builder. Buffers are copied.
class Slot {
public:
    explicit Slot(chn_slot *slot) : slot_(slot) {
        if (slot == nullptr) throw std::out_of_range("there is no such slot");
    }

    Slot child(size_t index) const { return Slot(chn_slot_child(slot_, index)); }

    template <std::ranges::contiguous_range Values>
    void set_values(const Values &values) const {
        using T = std::ranges::range_value_t<Values>;
        static_assert(std::is_trivially_copyable_v<T>);
        detail::check_meaning<T>(chn_slot_type(slot_));
        call(chn_slot_set_values, slot_, std::ranges::data(values), std::ranges::size(values), sizeof(T),
             nullptr, nullptr);
    }

    // One more than there are rows, the first 0.
    void set_offsets(std::span<const uint64_t> offsets) const {
        if (offsets.empty()) throw std::invalid_argument("offsets start with a 0");
        call(chn_slot_set_offsets, slot_, offsets.data(), offsets.size() - 1, nullptr, nullptr);
    }

    template <std::ranges::input_range Strings>
    void set_strings(Strings &&strings) const {
        std::vector<uint64_t> offsets{0};
        std::string bytes;
        for (const auto &text : strings) offsets.push_back(bytes.append(text).size());
        set_offsets(offsets);
        set_values(bytes);
    }

    chn_slot *get() const { return slot_; }

private:
    chn_slot *slot_;
};

class Builder : public detail::Owner<chn_builder, chn_builder_free> {
public:
    Builder() : Owner(detail::output<chn_builder *>(chn_builder_new, nullptr)) {}
    explicit Builder(const Block &header)
        : Owner(detail::output<chn_builder *>(chn_builder_new, header.get())) {}

    Builder &add_column(std::string_view name, std::string_view type) {
        call(chn_builder_add_column, get(), name.data(), name.size(), type.data(), type.size());
        return *this;
    }

    Slot operator[](size_t column) { return Slot(chn_builder_slot(get(), column)); }

    // One value for each column: a number, text, an optional, a pair or tuple, or a range of any of those.
    template <class... Values>
    void add_row(const Values &...values) {
        (put(values), ...);
        call(chn_builder_end_row, get());
    }

    size_t bytes() const { return chn_builder_bytes(get()); }
    Block finish() { return Block(detail::output<chn_block *>(chn_builder_finish, get())); }

private:
    template <class T>
    void put(const T &value) {
        if constexpr (std::same_as<T, std::nullopt_t>) {
            call(chn_builder_put_null, get());
        } else if constexpr (requires { value.has_value(); }) {
            value.has_value() ? put(*value) : put(std::nullopt);
        } else if constexpr (std::signed_integral<T>) {
            call(chn_builder_put_int, get(), int64_t{value});
        } else if constexpr (std::unsigned_integral<T>) {
            call(chn_builder_put_uint, get(), uint64_t{value});
        } else if constexpr (std::floating_point<T>) {
            call(chn_builder_put_double, get(), double{value});
        } else if constexpr (std::convertible_to<T, std::string_view>) {
            const std::string_view text = value;
            call(chn_builder_put_text, get(), text.data(), text.size());
        } else {
            call(chn_builder_open, get());
            put_elements(value);
            call(chn_builder_close, get());
        }
    }

    template <class T>
    void put_elements(const T &container) {
        if constexpr (requires { typename T::mapped_type; }) {
            for (const auto &entry : container) put_elements(entry);
        } else if constexpr (std::ranges::input_range<T>) {
            for (const auto &element : container) put(element);
        } else {
            std::apply([this](const auto &...elements) { (this->put(elements), ...); }, container);
        }
    }
};

// Only finish() completes it. Destroying it before that aborts it.
class Insert : public detail::Owner<chn_insert, chn_insert_free> {
public:
    using Owner::Owner;

    Block header() { return Block(detail::output<chn_block *>(chn_result_header, chn_insert_result(get()))); }
    void write(const Block &block) { detail::finish(chn_insert_write, get(), block.get()); }
    void finish() { detail::finish(chn_insert_finish, get()); }
};

class Connection : public detail::Owner<chn_conn, chn_conn_free> {
public:
    using Owner::Owner;
    explicit Connection(const std::string &url) : Connection(Options(url)) {}
    explicit Connection(const Options &options)
        : Owner(detail::output<chn_conn *>(chn_conn_new, options.get())) {
        detail::finish(chn_conn_connect, get(), nullptr);
    }

    void ping() { detail::finish(chn_conn_ping, get(), nullptr); }

    void execute(std::string_view sql) {
        Result result = query(sql);
        while (result.next()) {
        }
    }

    Result query(std::string_view sql) { return query(Query(sql)); }
    Result query(const Query &query, const std::optional<Cancel> &cancel = {}) {
        return Result(detail::output<chn_result *>(chn_conn_start_query, get(), query.get(), token(cancel)));
    }

    Insert insert(const std::string &table, const std::vector<std::string_view> &columns = {}) {
        return insert(Query::insert(table, columns));
    }
    Insert insert(const Query &query, const std::optional<Cancel> &cancel = {}) {
        return Insert(detail::output<chn_insert *>(chn_conn_start_insert, get(), query.get(), token(cancel)));
    }

private:
    static chn_cancel *token(const std::optional<Cancel> &cancel) { return cancel ? cancel->get() : nullptr; }
};

class Pool : public detail::Owner<chn_pool, chn_pool_free> {
public:
    explicit Pool(const Options &options) : Owner(detail::output<chn_pool *>(chn_pool_new, options.get())) {}

    // Waits for a place. Destroying the connection gives it back.
    Connection acquire() const {
        Connection connection(detail::output<chn_conn *>(chn_pool_acquire, get()));
        detail::finish(chn_conn_connect, connection.get(), nullptr);
        return connection;
    }
};

} // namespace chnative

#endif
