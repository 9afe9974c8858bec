// From cells to C++ values.
#ifndef CHNATIVE_CPP_CELL_HPP
#define CHNATIVE_CPP_CELL_HPP

#include <chnative/cpp/block.hpp>
#include <chnative/cpp/values.hpp>

#include <cmath>
#include <cstring>
#include <limits>
#include <optional>

namespace chnative {

// A cell of any type, which lasts as long as its block. It is inserted or bound with that type, so a value of
// a Variant, a Dynamic or a JSON goes back as it came.
class Cell {
public:
    Cell() = default; // a NULL
    Cell(Column column, size_t row) : column_(column.get()), row_(row) {
        if (row >= column.rows()) throw std::out_of_range("there is no such row");
    }

    // A value that does not fit is an error, and so is a NULL for anything but a std::optional.
    template <class T>
    T get() const;

    bool is_null() const { return located(nullptr, 0).column_ == nullptr; }

    // The cell inside any Nullable, LowCardinality, Variant and Dynamic.
    Cell value() const {
        const Cell holder = located(nullptr, 0);
        if (holder.column_ == nullptr)
            throw Error(CHN_ERR_VALUE, "the value is NULL: read it as a std::optional");
        return holder;
    }

    // The type of the value, which in a Variant or a Dynamic is its own. A NULL has none, and is an error.
    std::string_view type_name() const {
        const Column holder = value().column();
        if (column().layout() != CHN_LAYOUT_VARIANT) return holder.type_name();
        return column().child(column().variants().discriminators[row_]).type_name();
    }

    // An element of a Tuple with names, or the value at a dotted path of a JSON, which is NULL if it has
    // none.
    Cell member(std::string_view name) const {
        const Cell holder = value();
        const Column parent = holder.column();
        if (parent.layout() != CHN_LAYOUT_TUPLE) return located(name.empty() ? "" : name.data(), name.size());
        for (size_t i = 0; i < parent.child_count(); i++) {
            if (parent.child_name(i) == name) return parent.child(i).cell(holder.row_);
        }
        throw Error(CHN_ERR_TYPE,
                    std::string(parent.type_name()) + " has no element '" + std::string(name) + "'");
    }

    Column column() const { return Column(column_); }
    size_t row() const { return row_; }

private:
    Cell located(const char *path, size_t size) const {
        Cell holder;
        if (column_ != nullptr)
            call(chn_column_locate, column_, row_, path, size, &holder.column_, &holder.row_);
        const bool is_nothing = chn_type_kind(chn_column_type(holder.column_)) == CHN_KIND_NOTHING;
        return is_nothing ? Cell() : holder;
    }

    const chn_column *column_ = nullptr;
    size_t row_ = 0;
};

namespace detail {

// `MayBorrow` is false where the value will outlive the block.
template <class T, bool MayBorrow>
T read(Cell cell);

inline chn_kind kind_of(Cell value) {
    return unwrapped_kind(value.column().type());
}

inline void require(bool suits, Cell value, const char *wanted) {
    if (!suits)
        throw Error(CHN_ERR_TYPE, std::string(value.column().type_name()) + " cannot be read as " + wanted);
}

inline std::string_view read_text(Cell value) {
    if (kind_of(value) == CHN_KIND_STRING || kind_of(value) == CHN_KIND_AGGREGATE_FUNCTION)
        return value.column().strings()[static_cast<std::ptrdiff_t>(value.row())];
    const char *text = nullptr;
    const auto size = output<size_t>(chn_cell_text, value.column().get(), value.row(), &text);
    return {text, size};
}

[[noreturn]] inline void fail_to_fit(Cell value) {
    throw Error(CHN_ERR_VALUE,
                std::string(read_text(value)) + " is out of range for the type that it is read as");
}

template <class T, class Wide>
T narrowed(Wide wide, Cell value) {
    if (static_cast<Wide>(static_cast<T>(wide)) != wide) fail_to_fit(value);
    return static_cast<T>(wide);
}

template <class T>
T read_number(Cell value) {
    const chn_column *column = value.column().get();
    if constexpr (std::floating_point<T>) {
        const auto number = output<double>(chn_cell_double, column, value.row());
        if (std::isfinite(number) && std::abs(number) > std::numeric_limits<T>::max()) fail_to_fit(value);
        return static_cast<T>(number);
    } else if constexpr (std::is_signed_v<T>) {
        return narrowed<T>(output<int64_t>(chn_cell_int, column, value.row()), value);
    } else {
        return narrowed<T>(output<uint64_t>(chn_cell_uint, column, value.row()), value);
    }
}

template <class Duration>
Duration read_count(Cell value, int32_t *utc_offset = nullptr) {
    int64_t count = 0;
    call(chn_cell_time, value.column().get(), value.row(), unit_of<Duration>(), &count, nullptr, utc_offset);
    return Duration(narrowed<typename Duration::rep>(count, value));
}

inline bool is_date(Cell value) {
    return kind_of(value) == CHN_KIND_DATE || kind_of(value) == CHN_KIND_DATE32;
}

inline bool is_instant(Cell value) {
    return kind_of(value) == CHN_KIND_DATETIME || kind_of(value) == CHN_KIND_DATETIME64;
}

template <class Duration>
std::chrono::local_time<Duration> read_wall_clock(Cell value) {
    using Fine = std::common_type_t<Duration, std::chrono::seconds>;
    require(is_date(value) || is_instant(value), value, "a date or a time");
    int32_t utc_offset = 0;
    auto count = read_count<Fine>(value, &utc_offset).count();
    const Fine shift = std::chrono::seconds(utc_offset >= CHN_NO_ZONE ? 0 : utc_offset);
    if (shift.count() > 0 ? count > Fine::max().count() - shift.count()
                          : count < Fine::min().count() - shift.count())
        fail_to_fit(value);
    return std::chrono::local_time<Duration>(std::chrono::floor<Duration>(Fine(count) + shift));
}

template <class T>
T read_time_point(Cell value) {
    using Duration = typename T::duration;
    if constexpr (std::same_as<typename T::clock, std::chrono::local_t>) {
        return read_wall_clock<Duration>(value);
    } else {
        static_assert(std::same_as<typename T::clock, std::chrono::system_clock>,
                      "use a sys_time or a local_time");
        constexpr bool wants_date = unit_of<Duration>() >= CHN_UNIT_DAY;
        require(wants_date ? is_date(value) : is_instant(value), value, wants_date ? "a date" : "an instant");
        return T(read_count<Duration>(value));
    }
}

template <class T, bool MayBorrow>
T read_tuple(Cell value) {
    const Column tuple = value.column();
    require(tuple.layout() == CHN_LAYOUT_TUPLE && (HasFields<T> || tuple.child_count() == field_count<T>),
            value, "this struct or tuple");
    T whole{};
    size_t index = 0;
    const auto read_field = [&]<class Field>(Field &field) {
        field = read<Field, MayBorrow>(HasFields<T> ? value.member(field_names<T>()[index])
                                                    : tuple.child(index).cell(value.row()));
        index++;
    };
    std::apply([&](auto &...fields) { (read_field(fields), ...); }, fields_of(whole));
    return whole;
}

template <class T, bool MayBorrow>
T read_container(Cell value) {
    require(value.column().layout() == CHN_LAYOUT_ARRAY, value, "a container");
    const std::span<const uint64_t> bounds = value.column().offsets().subspan(value.row(), 2);
    const Column elements = value.column().child(0);
    T container;
    for (size_t row = bounds[0]; row < bounds[1]; row++) {
        if constexpr (Map<T>) {
            using Entry = std::pair<typename T::key_type, typename T::mapped_type>;
            container.insert(read<Entry, MayBorrow>(elements.cell(row)));
        } else {
            container.insert(container.end(), read<typename T::value_type, MayBorrow>(elements.cell(row)));
        }
    }
    if (std::ranges::size(container) != bounds[1] - bounds[0])
        throw Error(CHN_ERR_VALUE, "a key comes twice: read the value as a std::vector");
    return container;
}

// `value` is not NULL, and its column holds it.
template <class T, bool MayBorrow>
T read_value(Cell value) {
    if constexpr (std::is_arithmetic_v<T>) {
        return read_number<T>(value);
    } else if constexpr (std::same_as<T, std::string> || std::same_as<T, std::string_view>) {
        return T(read_text(value));
    } else if constexpr (std::same_as<T, Number>) {
        return {std::string(read_text(value))};
    } else if constexpr (std::same_as<T, Uuid>) {
        return output<Uuid>(chn_cell_uuid, value.column().get(), value.row());
    } else if constexpr (is_a<T, std::chrono::duration>) {
        require(!is_date(value) && !is_instant(value), value, "a length of time");
        return read_count<T>(value);
    } else if constexpr (is_a<T, std::chrono::time_point>) {
        return read_time_point<T>(value);
    } else if constexpr (is_a<T, OffsetTime>) {
        int32_t utc_offset = 0;
        read_count<std::chrono::seconds>(value, &utc_offset);
        return {read_time_point<decltype(T::time)>(value), std::chrono::seconds(utc_offset)};
    } else if constexpr (std::same_as<T, std::chrono::year_month_day>) {
        return read_time_point<std::chrono::sys_days>(value);
    } else if constexpr (HasFields<T> || Tuple<T>) {
        return read_tuple<T, MayBorrow>(value);
    } else if constexpr (std::same_as<T, std::vector<std::byte>>) {
        const std::span<const std::byte> bytes = std::as_bytes(std::span<const char>(read_text(value)));
        return T(bytes.begin(), bytes.end());
    } else {
        static_assert(std::ranges::range<T>, "no cell can be read as this type: see chnative::Convert");
        return read_container<T, MayBorrow>(value);
    }
}

template <class T, bool MayBorrow>
T read(Cell cell) {
    static_assert(MayBorrow || !(std::same_as<T, Cell> || std::same_as<T, std::string_view>),
                  "this type would outlive its block");
    if constexpr (requires { Convert<T>::from(cell); }) {
        return Convert<T>::from(cell);
    } else if constexpr (std::same_as<T, Cell>) {
        return cell;
    } else if constexpr (is_a<T, std::optional>) {
        return cell.is_null() ? T() : T(read<typename T::value_type, MayBorrow>(cell));
    } else {
        return read_value<T, MayBorrow>(cell.value());
    }
}

} // namespace detail

template <class T>
T Cell::get() const {
    return detail::read<T, true>(*this);
}

inline Cell Column::cell(size_t row) const {
    return {*this, row};
}

template <class T>
T Column::get(size_t row) const {
    return cell(row).get<T>();
}

} // namespace chnative

#endif
