#pragma once

// Calls on builders, blocks, files and formatters.

#include "calls_caller.hpp"

constexpr const char *column_names[] = {"a", "b", "a.b", ""};
constexpr const char *column_types[] = {
    "UInt8",
    "Int64",
    "Float32",
    "String",
    "Nullable(String)",
    "Array(UInt8)",
    "Map(String, Int8)",
    "Tuple()",
    "Tuple(a Date, b Bool)",
    "LowCardinality(Nullable(String))",
    "Variant(String, UInt8, Array(UInt8))",
    "Dynamic",
    "Dynamic(max_types = 1)",
    "JSON",
    "JSON(a UInt8, max_dynamic_paths = 1)",
    "Decimal(9, 2)",
    "Enum8('a' = 1)",
    "FixedString(2)",
    "QBit(Float32, 2)",
    "DateTime64(3)",
    "UUID",
    "IPv6",
    "Geometry",
    "AggregateFunction(count)",
    "Array(Dynamic)",
    "Nullable(Tuple(JSON))",
};
constexpr const char *value_texts[] = {
    "a", "1", "-1.5e1", "true", "2024-02-29 12:00:00", "::1", "{}", R"({"a":1,"b":{"c":[null,"x"]}})"};

inline void call_builder(Caller &caller) {
    chn_builder *builder = caller.builders.any();
    switch (caller.below(6)) {
    case 0: caller.builders.make(chn_builder_new, caller.blocks.any()); break;
    case 1: {
        const std::string name = caller.text(column_names);
        const std::string type = caller.text(column_types);
        caller.call(chn_builder_add_column, builder, name.data(), name.size(), type.data(), type.size());
        break;
    }
    case 2: caller.blocks.make(chn_builder_finish, builder); break;
    case 3: chn_builder_reset(builder); break;
    case 4: chn_builder_set_first_row(builder, chn_builder_rows(builder) + chn_builder_bytes(builder)); break;
    default: caller.builders.keep(nullptr);
    }
}

inline void call_rows(Caller &caller) {
    chn_builder *builder = caller.builders.any();
    const auto with_text = [&](auto function, const std::string &text) {
        caller.call(function, builder, text.data(), text.size());
    };
    switch (caller.below(12)) {
    case 0: caller.call(chn_builder_end_row, builder); break;
    case 1: caller.call(chn_builder_put_int, builder, caller.small()); break;
    case 2: caller.call(chn_builder_put_uint, builder, caller.input.ConsumeIntegral<uint64_t>()); break;
    case 3: caller.call(chn_builder_put_double, builder, caller.input.ConsumeFloatingPoint<double>()); break;
    case 4: caller.call(chn_builder_put_null, builder); break;
    case 5: with_text(chn_builder_put_text, caller.text(value_texts)); break;
    case 6: with_text(chn_builder_put_raw, caller.bytes()); break;
    case 7: with_text(chn_builder_path, caller.text(column_names)); break;
    case 8: with_text(chn_builder_choose, caller.text(column_types)); break;
    case 9: caller.call(chn_builder_open, builder); break;
    case 10: caller.call(chn_builder_close, builder); break;
    default: chn_builder_cancel_row(builder);
    }
}

inline void call_slots(Caller &caller) {
    chn_builder *builder = caller.builders.any();
    chn_slot *slot = chn_builder_slot(builder, caller.below(3));
    for (size_t depth = caller.below(3); depth != 0; depth--) slot = chn_slot_child(slot, caller.below(3));
    const size_t action = caller.below(4);
    if (action == 0) {
        const std::string name = caller.text(column_types);
        caller.call(chn_slot_add_child, slot, name.data(), name.size(), &slot);
        return;
    }
    // Small numbers make valid offsets, indexes and discriminators likely.
    const size_t width = action == 1 ? sizeof(uint64_t) : caller.below(9);
    const size_t count = caller.below(5) + (action == 1 ? 1 : 0);
    std::vector<char> items(count * width);
    for (size_t at = 0; at < items.size(); at += width) items[at] = static_cast<char>(caller.below(6) - 1);
    auto *lent = caller.below(2) == 0 ? Caller::lend(items) : nullptr;
    const char *data = lent != nullptr ? lent->data() : items.data();
    const chn_release_fn release = lent != nullptr ? Caller::take_back<std::vector<char>> : nullptr;
    if (action == 1) {
        caller.call(chn_slot_set_offsets, slot, data, count - 1, release, lent);
    } else {
        caller.call(chn_slot_set_values, slot, data, count, width, release, lent);
    }
}

inline void call_column(Caller &caller, const chn_column *column) {
    const void *values = nullptr;
    const uint64_t *offsets = nullptr;
    const uint32_t *numbers = nullptr;
    const char *text = nullptr;
    size_t size = 0;
    const size_t row = caller.below(4);
    caller.call(chn_column_values, column, row, &values);
    caller.call(chn_column_indexes, column, row, &values);
    caller.call(chn_column_strings, column, &offsets, &text);
    caller.call(chn_column_offsets, column, &offsets);
    caller.call(chn_column_variants, column, &numbers, &numbers);
    chn_column_child_name(column, row, &size);
    const chn_type *type = chn_column_type(column);
    chn_type_number(chn_type_child(type, row), caller.small());
    chn_type_text(type, caller.small(), &size);
    chn_type_enum_entry(type, row, nullptr, &size);
    caller.call(chn_formatter_cell, caller.formatters.any(), column, row, &text, &size);
    const std::string path = caller.text(column_names);
    const chn_column *holder = nullptr;
    caller.call(chn_column_locate, column, row, path.empty() ? nullptr : path.data(), path.size(), &holder,
                &size);
    caller.blocks.make(chn_formatter_column, caller.formatters.any(), column);
}

inline void call_block(Caller &caller) {
    chn_block *block = caller.blocks.any();
    switch (caller.below(5)) {
    case 0: {
        const chn_column *column = chn_block_column(block, caller.below(3));
        for (size_t depth = caller.below(3); depth != 0; depth--)
            column = chn_column_child(column, caller.below(3));
        call_column(caller, column);
        break;
    }
    case 1: caller.formatters.make(chn_formatter_new, caller.small(), any_zone_is_utc, nullptr); break;
    case 2: {
        ArrowSchema schema{};
        ArrowArray array{};
        if (caller.call(chn_block_export_arrow, block, caller.options.any(), &schema, &array) != CHN_OK)
            break;
        caller.blocks.make(chn_block_import_arrow, caller.blocks.any(), &schema, &array, 0);
        schema.release(&schema);
        break;
    }
    case 3: caller.blocks.keep(chn_block_retain(block)); break;
    default: caller.blocks.keep(nullptr);
    }
}

inline void call_file(Caller &caller) {
    // None of these names a file or a host.
    constexpr const char *names[] = {"revision",        "compression",  "write_sparse",
                                     "write_flattened", "binary_types", "arrow_lossless",
                                     "max_block_rows",  "max_revision", "setting.x"};
    constexpr const char *values[] = {"1", "0", "lz4", "54492", "54429"};
    chn_writer *writer = caller.writers.any();
    switch (caller.below(5)) {
    case 0: caller.options.make(chn_options_new, nullptr); break;
    case 1: {
        const char *name = caller.input.PickValueInArray(names);
        const std::string value = caller.text(values);
        caller.call(chn_options_set, caller.options.any(), name, value.data(), value.size());
        break;
    }
    case 2: caller.writers.make(chn_writer_new, caller.options.any(), nullptr, nullptr); break;
    case 3: caller.call(chn_writer_write, writer, caller.blocks.any()); break;
    default:
        size_t size = 0;
        const void *bytes = chn_writer_take(writer, &size);
        chn_reader *reader = nullptr;
        caller.call(chn_reader_new_memory, caller.options.any(), bytes, size, Caller::take_back<int>,
                    Caller::lend(0), &reader);
        caller.blocks.make(chn_reader_next, reader);
        chn_reader_free(reader);
    }
}
