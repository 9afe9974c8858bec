// One value with no items, into the slot that takes it.

#include "base/error.hpp"
#include "builder/rows.hpp"
#include "types/literals.hpp"
#include "values/parse_container.hpp"
#include "values/scalars.hpp"

namespace chn {
namespace {

using Kind = Value::Kind;

// What a String takes for a value that has a type.
std::string typed_text(const Value &value) {
    if (!value.is(Kind::moment) || !value.type->unwrapped().is(Family::datetime)) return scalar_text(value);
    char text[max_literal_size];
    return {text, put_wall_clock(text, value.moment(), value.type->unwrapped().scale)};
}

// An Enum's label and an IPv4's text stand for a number, where a number is wanted.
std::optional<Value> number_behind(const Value &value, const Type &wanted) {
    if (!value.is(Kind::text) || !value.type || !wanted.is(Family::integer, Family::real, Family::decimal))
        return std::nullopt;
    const Type &type = value.type->unwrapped();
    if (!type.is(Family::enumeration) && type.kind != CHN_KIND_IPV4) return std::nullopt;
    uint8_t bytes[sizeof(int64_t)];
    store_text(type, value.text(), {}, bytes);
    return Value{Kind::integer, Number::of(load_ticks(type, bytes))};
}

} // namespace

void RowWriter::store_null() {
    Slot &slot = expect();
    if (!can_be_null(*slot.type)) {
        if (slot.depth == 0 && rules_.context && rules_.context->null_as_default) return store_default();
        fail(CHN_ERR_VALUE, slot.type->name(), " is not Nullable, so it cannot hold NULL");
    }
    slot.push_default();
    next_ = slot.after;
}

void RowWriter::store_default() {
    Slot &slot = expect();
    if (slot.depth != 0)
        fail(CHN_ERR_VALUE, "only a whole column has a DEFAULT, and not a part of its value");
    slot.push_default();
    slot.default_rows.push_back(slot.rows - 1);
    next_ = slot.after;
}

// `text` is a whole value of a FIXED or STRING type.
void RowWriter::store_string(Slot &slot, std::string_view text) {
    if (slot.layout == CHN_LAYOUT_DICTIONARY) {
        slot.push_key(text);
    } else if (slot.layout == CHN_LAYOUT_FIXED) {
        slot.push_fixed(text.data());
    } else {
        slot.push_string(text);
    }
    next_ = slot.after;
}

void RowWriter::store_text(Slot &slot, std::string_view text) {
    const Slot &holder = slot.value_slot();
    const Type &type = *holder.stored;
    switch (type.family) {
    case Family::string:
        if (type.kind == CHN_KIND_STRING || text.size() == type.width) return store_string(slot, text);
        if (text.size() > type.width)
            fail(CHN_ERR_VALUE, text.size(), " bytes are too long for ", type.name());
        text_.assign(text).resize(type.width, '\0');
        return store_string(slot, text_);
    case Family::state: return store_raw(slot, text);
    case Family::json: return store_document_text(slot, text);
    case Family::list:
    case Family::tuple:
    case Family::map: return store(parse_literal(text, type));
    case Family::enumeration: {
        const size_t entry =
            holder.index.find(text, KeyIndex::hash(text),
                              [&type](size_t i) -> std::string_view { return type.enum_entries[i].label; });
        if (entry == KeyIndex::absent) break;
        return store_string(slot,
                            {reinterpret_cast<const char *>(&type.enum_entries[entry].value), type.width});
    }
    default: break;
    }
    store_fixed(slot, "text", [&](const Type &fixed, uint8_t *to) {
        return chn::store_text(fixed, text, rules_.time_zone(), to);
    });
}

void RowWriter::store_bytes(Slot &slot, std::string_view bytes) {
    const Type &type = *slot.value_slot().stored;
    // Many languages have one type for binary data and for a list of small numbers.
    if (type.kind == CHN_KIND_ARRAY && type.children[0]->unwrapped().is(Family::integer)) {
        open_slot(slot);
        for (const uint8_t byte : as_bytes(bytes)) put_uint(byte);
        return close_slot();
    }
    if (type.layout != CHN_LAYOUT_FIXED || type.is(Family::string, Family::list))
        return store_text(slot, bytes);
    store_fixed(slot, "bytes", [&](const Type &fixed, uint8_t *to) {
        return chn::store_bytes(fixed, bytes, rules_.time_zone(), to);
    });
}

void RowWriter::store_raw(Slot &slot, std::string_view bytes) {
    const Type &type = *slot.value_slot().stored;
    if (type.layout == CHN_LAYOUT_FIXED) {
        if (bytes.size() != type.width) {
            fail(CHN_ERR_VALUE, "a value of ", type.name(), " has ", type.width, " bytes, not ",
                 bytes.size());
        }
        check_raw_value(type, as_bytes(bytes).data());
    } else if (type.is(Family::state)) {
        rules_.check_state(type, as_bytes(bytes), Limits{});
    } else if (type.kind != CHN_KIND_STRING) {
        fail_to_take(type, "raw bytes");
    }
    store_string(slot, bytes);
}

void RowWriter::store_scalar(Slot &slot, const Value &value) {
    const Type &type = *slot.value_slot().stored;
    if (const std::optional<Value> number = number_behind(value, type)) return store_scalar(slot, *number);
    if (value.is(Kind::text)) return store_text(slot, value.text());
    if (value.is(Kind::bytes)) return store_bytes(slot, value.text());
    if (value.is(Kind::raw)) return store_raw(slot, value.text());
    if (value.is(Kind::uuid) && type.kind == CHN_KIND_FIXED_STRING && type.width == value.text().size())
        return store_string(slot, value.text());
    // A bare number for a String is more often a slip, such as two columns swapped, than a wish for its text.
    if (type.is(Family::string) && value.fits_type && value.type) return store_text(slot, typed_text(value));
    if (type.is(Family::string) && value.is(Kind::uuid, Kind::digits))
        return store_text(slot, scalar_text(value));
    store_fixed(slot, value.noun(), [&](const Type &fixed, uint8_t *to) {
        return store_value(fixed, value, rules_.time_zone(), to);
    });
}

} // namespace chn
