// Everything that becomes strings in Arrow, directly or as the keys of a dictionary.

#include "arrow/array_node.hpp"
#include "arrow/metadata.hpp"
#include "arrow/row_error.hpp"
#include "base/utf8.hpp"
#include "builder/key_index.hpp"
#include "native/value_writer.hpp"
#include "values/formatter.hpp"

namespace chn::arrow {
namespace {

constexpr int32_t no_key = -1;

std::shared_ptr<Column> new_strings(const Column &beside) {
    return std::make_shared<Column>(simple_type(CHN_KIND_STRING), beside.memory());
}

[[noreturn]] void fail_utf8(size_t row, std::string_view text) {
    fail_row(row, in_quotes(text), " is not valid UTF-8; the option arrow_strings=binary exports any bytes");
}

bool all_utf8(const Column &column) {
    const std::string_view all = as_text(column.values.bytes());
    const size_t ascii = ascii_prefix_size(all);
    if (ascii == all.size()) return true;
    if (!is_utf8(all.substr(ascii))) return false;
    // The whole is valid, so each string is, unless one starts in the middle of a character.
    const uint64_t *offsets = column.offsets.as<uint64_t>();
    return std::none_of(offsets, offsets + column.rows,
                        [all](uint64_t start) { return start < all.size() && (all[start] & 0xC0) == 0x80; });
}

// Some consumers validate even what lies under a null.
ColumnPtr without_hidden_strings(const Column &column, Marks hidden) {
    const std::shared_ptr<Column> visible = new_strings(column);
    for (size_t row = 0; row < column.rows; row++) {
        const std::string_view text = is_marked(hidden, row) ? "" : column.string_at(row);
        if (!is_utf8(text)) fail_utf8(row, text);
        visible->push_string(text);
    }
    return visible;
}

void share_strings(ArrayNode &node, const Field &field, const ColumnPtr &column) {
    node.add_offsets(column, field.has_large_offsets);
    node.share(column, column->values);
}

void set_keys(ArrayNode &node, const Field &field, const ColumnPtr &keys) {
    ArrayNode dictionary(keys->rows, keys->memory());
    dictionary.add_validity(nullptr);
    share_strings(dictionary, field, keys);
    node.set_dictionary(std::move(dictionary));
}

// Data frames want categories that are distinct and not null, which a block's keys need not be. Unused keys
// are left out, so that their bytes cannot fail the export.
class DistinctKeys {
public:
    DistinctKeys(const Column &beside, bool utf8) : keys_(new_strings(beside)), utf8_(utf8) {}

    [[gnu::noinline]] int32_t number_of(std::string_view key, size_t row) {
        const uint64_t hash = KeyIndex::hash(key);
        size_t number = index_.find(key, hash, [this](size_t known) { return keys_->string_at(known); });
        if (number == KeyIndex::absent) {
            if (utf8_ && !is_utf8(key)) fail_utf8(row, key);
            if (keys_->rows == INT32_MAX) fail(CHN_ERR_LIMIT, "a dictionary has too many keys for Arrow");
            keys_->push_string(key);
            number = index_.add(hash);
        }
        return static_cast<int32_t>(number);
    }

    // Hidden rows have the index 0, which must exist.
    ColumnPtr finish(size_t rows) {
        if (keys_->rows == 0 && rows != 0) keys_->push_string({});
        return keys_;
    }

private:
    std::shared_ptr<Column> keys_;
    KeyIndex index_;
    bool utf8_;
};

} // namespace

void export_strings(ArrayNode &node, const Field &field, const ColumnPtr &column, Marks hidden) {
    share_strings(node, field,
                  !field.utf8 || all_utf8(*column) ? column : without_hidden_strings(*column, hidden));
}

void export_serialized(ArrayNode &node, const Field &field, const ColumnPtr &column, Marks hidden) {
    if (column->holds_json_text()) return export_strings(node, field, column, hidden);
    const std::shared_ptr<Column> cells = new_strings(*column);
    Formatter formatter({TextStyle::raw, Audience::program});
    for_each_row(column->rows, [&](size_t row) {
        if (is_marked(hidden, row)) return cells->push_string({});
        if (field.form == Form::text) return cells->push_string(formatter.cell(*column, row));
        if (column->layout == CHN_LAYOUT_OBJECT) cells->values.push(binary_json_mark);
        pack_value(*cells, *column, row);
    });
    export_strings(node, field, cells, nullptr);
}

void export_dictionary(ArrayNode &node, const Field &field, const Column &column, Marks hidden) {
    const Column &given = column.children[0];
    const Column &keys = given.layout == CHN_LAYOUT_NULLABLE ? given.children[0] : given;
    DistinctKeys distinct(column, field.utf8);
    std::vector<int32_t> numbers(keys.rows, no_key);
    auto *to = node.add_buffer<int32_t>(column.rows);
    with_index_type(column.values.data(), column.width, [&](const auto *indexes) {
        for (size_t row = 0, rows = column.rows; row < rows; row++) {
            int32_t &number = numbers[indexes[row]];
            if (number == no_key && !is_marked(hidden, row)) [[unlikely]]
                number = distinct.number_of(keys.string_at(indexes[row]), row);
            to[row] = std::max(number, 0);
        }
    });
    set_keys(node, field, distinct.finish(column.rows));
}

void export_enum_labels(ArrayNode &node, const Field &field, const Column &column, Marks hidden) {
    const std::vector<EnumEntry> &entries = column.stored_type().enum_entries;
    const int32_t lowest = entries.front().value;
    const std::shared_ptr<Column> labels = new_strings(column);
    std::vector<int32_t> numbers(static_cast<size_t>(entries.back().value - lowest) + 1, no_key);
    for (const EnumEntry &entry : entries) {
        if (field.utf8 && !is_utf8(entry.label)) {
            fail(CHN_ERR_VALUE, "the label ", in_quotes(entry.label),
                 " is not valid UTF-8; the option arrow_strings=binary exports any bytes");
        }
        numbers[static_cast<size_t>(entry.value - lowest)] = static_cast<int32_t>(labels->rows);
        labels->push_string(entry.label);
    }
    auto *to = node.add_buffer<int32_t>(column.rows);
    const auto look_up = [&](const auto *values) {
        for (size_t row = 0, rows = column.rows; row < rows; row++) {
            const auto place = static_cast<size_t>(values[row] - lowest);
            const int32_t number = place < numbers.size() ? numbers[place] : no_key;
            if (number == no_key && !is_marked(hidden, row)) {
                fail_row(row, "the value ", int32_t{values[row]}, " has no label in ",
                         in_quotes(column.type->name()),
                         "; the option arrow_numbers=raw exports it as it is stored");
            }
            to[row] = std::max(number, 0);
        }
    };
    if (column.width == 1) {
        look_up(column.values.as<int8_t>());
    } else {
        look_up(column.values.as<int16_t>());
    }
    set_keys(node, field, labels);
}

} // namespace chn::arrow
