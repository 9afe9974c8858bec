#include "builder/convert_column.hpp"

#include "base/error.hpp"
#include "builder/rows.hpp"
#include "columns/copy.hpp"
#include "values/cell.hpp"
#include "values/scalars.hpp"

#include <algorithm>

namespace chn {
namespace {

// One slot that takes value after value.
struct ColumnWriter {
    ColumnWriter(const Column &empty, const BuildRules &rules)
        : slot(empty.type, empty.memory(), nullptr, 0), writer(rules) {
        slot.link(&slot, nullptr);
        writer.restart(&slot);
    }

    Slot slot;
    RowWriter writer;
};

bool has_wall_clock_times(const Column &column) {
    return !column.wall_clock_rows.empty() || std::ranges::any_of(column.children, has_wall_clock_times);
}

// The usual cells, for a column that takes them whatever their type, with no Value between. Returns false for
// any other.
bool put_plain_cell(RowWriter &writer, Cell cell) {
    if (cell.column == nullptr) {
        writer.put_null();
        return true;
    }
    const Type &type = cell.column->stored_type();
    if (type.kind == CHN_KIND_STRING) {
        writer.put_text(cell.column->string_at(cell.row));
    } else if (type.kind == CHN_KIND_UINT64) {
        writer.put_uint(load<uint64_t>(cell.column->value_at(cell.row).data()));
    } else if (type.is(Family::integer) && type.width <= sizeof(int64_t)) {
        writer.put_int(load_ticks(type, cell.column->value_at(cell.row).data()));
    } else if (type.kind == CHN_KIND_FLOAT64) {
        writer.put_double(load<double>(cell.column->value_at(cell.row).data()));
    } else {
        return false;
    }
    return true;
}

} // namespace

Column make_cell(const TypePtr &type, const Value &value, const BuildRules &rules) {
    Column cell(type, nullptr);
    ColumnWriter target(cell, rules);
    target.slot.prepare();
    target.writer.store(value);
    move_rows(target.slot, cell);
    cell.set_context(rules.context);
    return cell;
}

std::optional<BadValue> write_column(Column &written, size_t rows, const BuildRules &rules,
                                     const std::function<void(RowWriter &, size_t)> &put) {
    ColumnWriter target(written, rules);
    target.slot.last_values_size = rows * target.slot.width;
    target.slot.prepare();
    size_t row = 0;
    try {
        for (; row < rows; row++) put(target.writer, row);
    } catch (const Error &error) {
        return BadValue{row, error.message, error.status};
    }
    move_rows(target.slot, written);
    return std::nullopt;
}

std::optional<BadValue> convert_column(const std::shared_ptr<const Column> &source, Column &converted,
                                       const BuildRules &rules) {
    if (source->type->name() == converted.type->name() && !(rules.context && has_wall_clock_times(*source))) {
        converted = share_column(*source, source);
        return std::nullopt;
    }
    const Type &wanted = converted.type->unwrapped();
    const bool heeds_types = wanted.is(Family::variant) ||
                             (wanted.is(Family::string) && source->type->unwrapped().kind != CHN_KIND_STRING);
    auto next_default = source->default_rows.begin();
    return write_column(converted, source->rows, rules, [&](RowWriter &writer, size_t row) {
        if (next_default != source->default_rows.end() && *next_default == row) {
            next_default++;
            writer.store({Value::Kind::column_default});
        } else if (heeds_types || !put_plain_cell(writer, resolve(*source, row))) {
            writer.store(cell_value(*source, row));
        }
    });
}

BlockPtr convert_block(const BlockPtr &block, const Block &header, const BuildRules &rules,
                       uint64_t first_row) {
    // The type that a column must be converted to, or null.
    const auto new_type = [&](size_t i) -> TypePtr {
        const Column &column = block->columns[i];
        const bool is_in_place = i < header.names.size() && header.names[i] == block->names[i];
        const std::optional<size_t> place = is_in_place ? i : header.find(block->names[i]);
        if (!place) return nullptr;
        const TypePtr &wanted = header.columns[*place].type;
        const bool fits = interchangeable(*column.type, *wanted) ||
                          interchangeable(*without_low_cardinality(column.type), *wanted);
        return fits && !has_wall_clock_times(column) ? nullptr : wanted;
    };
    size_t first = 0;
    while (first < block->columns.size() && !new_type(first)) first++;
    if (first == block->columns.size()) return block;

    auto converted = std::make_shared<Block>();
    converted->info = block->info;
    for (size_t i = 0; i < block->columns.size(); i++) {
        const std::shared_ptr<const Column> source(block, &block->columns[i]);
        const TypePtr type = new_type(i);
        Column column = type ? Column(type, source->memory()) : share_column(*source, source);
        if (type) {
            if (const auto bad = convert_column(source, column, rules))
                fail_bad_value(*bad, block->names[i], first_row);
        }
        converted->add(block->names[i], std::move(column));
    }
    return converted;
}

void fail_bad_value(const BadValue &bad, std::string_view column, uint64_t first_row) {
    fail(bad.status, "row ", first_row + bad.row, ", column ", in_quotes(column), ": ", bad.message);
}

} // namespace chn
