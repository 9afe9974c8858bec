#include "arrow/array_node.hpp"
#include "arrow/row_error.hpp"
#include "values/convert.hpp"
#include "values/number.hpp"

namespace chn::arrow {
namespace {

constexpr std::string_view raw_advice = "; the option arrow_numbers=raw exports it as it is stored";

template <class From, class To>
void export_widened(ArrayNode &node, const Column &column) {
    std::copy_n(column.values.as<From>(), column.rows, node.add_buffer<To>(column.rows));
}

void export_bfloat16(ArrayNode &node, const Column &column) {
    const auto *halves = column.values.as<uint16_t>();
    std::transform(halves, halves + column.rows, node.add_buffer<uint32_t>(column.rows),
                   [](uint16_t half) { return uint32_t{half} << 16; });
}

void export_uuids(ArrayNode &node, const Column &column) {
    auto *to = node.add_buffer<uint8_t>(column.values.size());
    for (size_t at = 0; at < column.values.size(); at += column.width) {
        swap_uuid_order(column.values.data() + at, to + at);
    }
}

void export_scaled_times(ArrayNode &node, int64_t factor, const Column &column, Marks hidden) {
    const auto *from = column.values.as<int64_t>();
    auto *to = node.add_buffer<int64_t>(column.rows);
    for (size_t row = 0; row < column.rows; row++) {
        if (!__builtin_mul_overflow(from[row], factor, &to[row]) || is_marked(hidden, row)) continue;
        fail_row(row, "the value of ", from[row], " ticks of ", column.type->name(),
                 " is out of range for Arrow's next finer unit", raw_advice);
    }
}

// The server checks a Decimal against its width alone, and Arrow against its precision.
bool fits_precision(const Column &column, size_t row) {
    return fits_digits(WideInt::from_bytes(column.value_at(row), true), column.stored_type().precision);
}

void refuse_unless_hidden(const Column &column, size_t row, Marks hidden) {
    if (is_marked(hidden, row)) return;
    const Number value{WideInt::from_bytes(column.value_at(row), true), -int64_t{column.stored_type().scale}};
    fail_row(row, value.text(), " has more digits than ", column.type->name(), " declares", raw_advice);
}

template <class Signed>
Signed largest_decimal(const Column &column) {
    Signed largest = 0;
    for (uint32_t i = 0; i < column.stored_type().precision; i++) largest = largest * 10 + 9;
    return largest;
}

template <class Signed>
void copy_as_decimal128(ArrayNode &node, const Column &column, Marks hidden) {
    const auto largest = largest_decimal<Signed>(column);
    const uint8_t *from = column.values.data();
    auto *to = node.add_buffer<__int128_t>(column.rows);
    for (size_t row = 0; row < column.rows; row++) {
        const auto value = load<Signed>(from + row * sizeof(Signed));
        const bool fits = value >= -largest && value <= largest;
        if (!fits) refuse_unless_hidden(column, row, hidden);
        to[row] = fits ? value : 0;
    }
}

void export_decimal128(ArrayNode &node, const ColumnPtr &column, Marks hidden) {
    const auto largest = largest_decimal<__int128_t>(*column);
    for (size_t row = 0; row < column->rows; row++) {
        const auto value = load<__int128_t>(column->value_at(row).data());
        if (value < -largest || value > largest) return copy_as_decimal128<__int128_t>(node, *column, hidden);
    }
    node.share(column, column->values);
}

void export_decimal256(ArrayNode &node, const ColumnPtr &column, Marks hidden) {
    size_t row = 0;
    while (row < column->rows && fits_precision(*column, row)) row++;
    if (row == column->rows) return node.share(column, column->values);

    auto *to = node.add_buffer<uint8_t>(column->values.size());
    copy_bytes(to, column->values.data(), column->values.size());
    for (; row < column->rows; row++) {
        if (fits_precision(*column, row)) continue;
        refuse_unless_hidden(*column, row, hidden);
        std::memset(to + row * column->width, 0, column->width);
    }
}

void export_decimals(ArrayNode &node, const ColumnPtr &column, Marks hidden) {
    switch (column->width) {
    case 4: return copy_as_decimal128<int32_t>(node, *column, hidden);
    case 8: return copy_as_decimal128<int64_t>(node, *column, hidden);
    case 16: return export_decimal128(node, column, hidden);
    default: return export_decimal256(node, column, hidden);
    }
}

} // namespace

void export_fixed(ArrayNode &node, const Field &field, const ColumnPtr &column, Marks hidden) {
    switch (field.form) {
    case Form::boolean: return node.add_bits(column->values.data());
    case Form::bfloat16: return export_bfloat16(node, *column);
    case Form::date: return export_widened<uint16_t, int32_t>(node, *column);
    case Form::date_time: return export_widened<uint32_t, int64_t>(node, *column);
    case Form::time: return export_widened<int32_t, int64_t>(node, *column);
    case Form::scaled_time: return export_scaled_times(node, field.factor, *column, hidden);
    case Form::decimal: return export_decimals(node, column, hidden);
    case Form::uuid: return export_uuids(node, *column);
    default: return node.share(column, column->values);
    }
}

} // namespace chn::arrow
