#include "builder_handle.hpp"
#include "guard.hpp"
#include "handles.hpp"

#include "types/parse.hpp"
#include "values/cell.hpp"

#include <chnative/builder.h>

using namespace chn;
using namespace chn::capi;

namespace {

// Out of line, so that an entry point needs no stack frame for its quick way.
template <class Step>
[[gnu::noinline]] chn_status row_step(chn_builder *builder, chn_error **error, Step step) {
    return guard(error, [&] { required(builder, "builder").builder.in_row(step); });
}

bool is_in_rows(const chn_builder *builder) {
    return builder != nullptr && builder->builder.is_in_rows();
}

QuickPuts quick(chn_builder *builder) {
    return builder->builder.quick_puts();
}

[[gnu::noinline]] chn_status put_any_text(chn_builder *builder, const char *text, size_t size,
                                          chn_error **error) {
    if (is_in_rows(builder) && text != nullptr) {
        const std::string_view whole = text_argument(text, size, "text");
        if (quick(builder).put_key(whole) || quick(builder).put_text(whole)) return CHN_OK;
    }
    return row_step(builder, error, [=](RowWriter &row) { row.put_text(text_argument(text, size, "text")); });
}

[[gnu::noinline]] chn_status end_any_row(chn_builder *builder, chn_error **error) {
    return guard(error, [&] { required(builder, "builder").builder.end_row(); });
}

chn_status put_bytes(chn_builder *builder, const void *bytes, size_t size, Value::Kind kind,
                     chn_error **error) {
    return row_step(builder, error, [=](RowWriter &row) {
        row.put_bytes(text_argument(static_cast<const char *>(bytes), size, "bytes"), kind);
    });
}

chn_slot *slot_handle(Slot *slot, Builder *owner) {
    if (slot != nullptr) slot->owner = owner;
    return reinterpret_cast<chn_slot *>(slot);
}

template <class Change>
void change_slot(chn_slot *handle, Change &&change) {
    Slot &slot = required(reinterpret_cast<Slot *>(handle), "slot");
    slot.owner->in_slot(slot, [&] { change(slot); });
}

// From here on, `release` is called whatever happens.
GivenBuffer given_buffer(const void *data, chn_release_fn release, void *context) {
    if (release == nullptr) return {data, nullptr};
    return {data, std::shared_ptr<void>(context, release)};
}

} // namespace

chn_status chn_builder_new(const chn_block *header, chn_builder **builder, chn_error **error) {
    return guard(error, [&] {
        chn_builder *&result = output(builder, "builder");
        result = new chn_builder(header != nullptr ? header->block.get() : nullptr);
    });
}

chn_status chn_builder_add_column(chn_builder *builder, const char *name, size_t name_size, const char *type,
                                  size_t type_size, chn_error **error) {
    return guard(error, [&] {
        Builder &target = required(builder, "builder").builder;
        const std::string_view column = text_argument(name, name_size, "name");
        try {
            target.add_column(std::string(column),
                              parse_type(text_argument(type, type_size, "type"), Limits{}));
        } catch (Error &failure) {
            failure.message = concat("column ", in_quotes(column), ": ", failure.message);
            throw;
        }
    });
}

void chn_builder_set_first_row(chn_builder *builder, uint64_t first) {
    if (builder != nullptr) builder->builder.set_first_row(first);
}

size_t chn_builder_rows(const chn_builder *builder) {
    return builder != nullptr ? builder->builder.rows() : 0;
}

int32_t chn_builder_due(const chn_builder *builder) {
    return builder != nullptr && builder->builder.is_due();
}

size_t chn_builder_bytes(const chn_builder *builder) {
    return builder != nullptr ? builder->builder.byte_size() : 0;
}

chn_status chn_builder_finish(chn_builder *builder, chn_block **block, chn_error **error) {
    return guard(error, [&] {
        chn_block *&result = output(block, "block");
        result = new_handle(std::make_shared<const Block>(required(builder, "builder").builder.finish()));
    });
}

void chn_builder_reset(chn_builder *builder) {
    if (builder != nullptr) builder->builder.reset();
}

void chn_builder_free(chn_builder *builder) {
    // A parameter's builder is its query's to free.
    if (builder != nullptr && !builder->builder.takes_parameters()) delete builder;
}

chn_status chn_builder_put_null(chn_builder *builder, chn_error **error) {
    return row_step(builder, error, [](RowWriter &row) { row.put_null(); });
}

chn_status chn_builder_put_int(chn_builder *builder, int64_t value, chn_error **error) {
    if (is_in_rows(builder) && quick(builder).put_int(value)) return CHN_OK;
    return row_step(builder, error, [=](RowWriter &row) { row.put_int(value); });
}

chn_status chn_builder_put_uint(chn_builder *builder, uint64_t value, chn_error **error) {
    if (is_in_rows(builder) && quick(builder).put_uint(value)) return CHN_OK;
    return row_step(builder, error, [=](RowWriter &row) { row.put_uint(value); });
}

chn_status chn_builder_put_double(chn_builder *builder, double value, chn_error **error) {
    if (is_in_rows(builder) && quick(builder).put_double(value)) return CHN_OK;
    return row_step(builder, error, [=](RowWriter &row) { row.put_double(value); });
}

chn_status chn_builder_put_text(chn_builder *builder, const char *text, size_t size, chn_error **error) {
    if (is_in_rows(builder) && text != nullptr && is_short_text(size) &&
        quick(builder).put_text({text, size}))
        return CHN_OK;
    return put_any_text(builder, text, size, error);
}

chn_status chn_builder_put_default(chn_builder *builder, chn_error **error) {
    return row_step(builder, error, [](RowWriter &row) { row.put({Value::Kind::column_default}); });
}

chn_status chn_builder_put_bool(chn_builder *builder, int32_t value, chn_error **error) {
    return row_step(builder, error, [=](RowWriter &row) { row.put(Value::of_bool(value != 0)); });
}

chn_status chn_builder_put_number(chn_builder *builder, const char *digits, size_t size, chn_error **error) {
    return row_step(builder, error, [=](RowWriter &row) {
        row.put(Value::of_digits(text_argument(digits, size, "digits")));
    });
}

chn_status chn_builder_put_bytes(chn_builder *builder, const void *bytes, size_t size, chn_error **error) {
    return put_bytes(builder, bytes, size, Value::Kind::bytes, error);
}

chn_status chn_builder_put_uuid(chn_builder *builder, const void *bytes, chn_error **error) {
    return put_bytes(builder, bytes, simple_type(CHN_KIND_UUID)->width, Value::Kind::uuid, error);
}

chn_status chn_builder_put_raw(chn_builder *builder, const void *bytes, size_t size, chn_error **error) {
    return put_bytes(builder, bytes, size, Value::Kind::raw, error);
}

chn_status chn_builder_put_cell(chn_builder *builder, const chn_column *column, size_t row,
                                chn_error **error) {
    return row_step(builder, error, [=](RowWriter &writer) {
        writer.put(checked_cell_value(required(from_handle(column), "column"), row));
    });
}

chn_status chn_builder_put_time(chn_builder *builder, int64_t count, chn_unit unit, int32_t nanoseconds,
                                int32_t utc_offset, chn_error **error) {
    return row_step(builder, error, [=](RowWriter &row) {
        row.put({Value::Kind::moment, Moment::of(count, unit, nanoseconds, utc_offset)});
    });
}

chn_status chn_builder_put_duration(chn_builder *builder, int64_t count, chn_unit unit, int32_t nanoseconds,
                                    chn_error **error) {
    return row_step(builder, error, [=](RowWriter &row) {
        row.put({Value::Kind::duration, Duration::of(count, unit, nanoseconds)});
    });
}

chn_status chn_builder_open_shape(chn_builder *builder, chn_shape shape, chn_error **error) {
    return row_step(builder, error, [=](RowWriter &row) { row.open_shape(shape); });
}

chn_status chn_builder_open(chn_builder *builder, chn_error **error) {
    if (is_in_rows(builder) && quick(builder).open()) return CHN_OK;
    return row_step(builder, error, [](RowWriter &row) { row.open(); });
}

chn_status chn_builder_close(chn_builder *builder, chn_error **error) {
    if (is_in_rows(builder) && quick(builder).close()) return CHN_OK;
    return row_step(builder, error, [](RowWriter &row) { row.close(); });
}

chn_status chn_builder_path(chn_builder *builder, const char *path, size_t size, chn_error **error) {
    return row_step(builder, error, [=](RowWriter &row) { row.path(text_argument(path, size, "path")); });
}

chn_status chn_builder_choose(chn_builder *builder, const char *type, size_t size, chn_error **error) {
    return row_step(builder, error, [=](RowWriter &row) { row.choose(text_argument(type, size, "type")); });
}

chn_status chn_builder_end_row(chn_builder *builder, chn_error **error) {
    return builder != nullptr && builder->builder.try_end_row() ? CHN_OK : end_any_row(builder, error);
}

void chn_builder_cancel_row(chn_builder *builder) {
    if (builder != nullptr) builder->builder.cancel_row();
}

chn_slot *chn_builder_slot(chn_builder *builder, size_t column) {
    return builder != nullptr ? slot_handle(builder->builder.slot(column), &builder->builder) : nullptr;
}

chn_slot *chn_slot_child(chn_slot *slot, size_t index) {
    const auto *parent = reinterpret_cast<Slot *>(slot);
    if (parent == nullptr || parent->layout == CHN_LAYOUT_FIXED || index >= parent->children.size())
        return nullptr;
    return slot_handle(parent->children[index].get(), parent->owner);
}

const chn_type *chn_slot_type(const chn_slot *slot) {
    return slot == nullptr ? nullptr : to_handle(reinterpret_cast<const Slot *>(slot)->type.get());
}

chn_status chn_slot_add_child(chn_slot *slot, const char *name, size_t size, chn_slot **child,
                              chn_error **error) {
    return guard(error, [&] {
        chn_slot *&result = output(child, "child");
        change_slot(slot, [&](Slot &parent) {
            result = slot_handle(&add_slot_child(parent, text_argument(name, size, "name")), parent.owner);
        });
    });
}

chn_status chn_slot_set_values(chn_slot *slot, const void *values, size_t count, size_t width,
                               chn_release_fn release, void *context, chn_error **error) {
    return guard(error, [&] {
        GivenBuffer given = given_buffer(values, release, context);
        change_slot(slot, [&](Slot &target) { set_slot_values(target, std::move(given), count, width); });
    });
}

chn_status chn_slot_set_offsets(chn_slot *slot, const void *offsets, size_t rows, chn_release_fn release,
                                void *context, chn_error **error) {
    return guard(error, [&] {
        GivenBuffer given = given_buffer(offsets, release, context);
        change_slot(slot, [&](Slot &target) { set_slot_offsets(target, std::move(given), rows); });
    });
}

chn_status chn_slot_set_column(chn_slot *slot, const chn_block *block, size_t column, chn_error **error) {
    return guard(error, [&] {
        change_slot(slot,
                    [&](Slot &target) { set_slot_column(target, required(block, "block").block, column); });
    });
}
