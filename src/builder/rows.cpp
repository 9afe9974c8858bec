#include "builder/rows.hpp"

#include "base/error.hpp"
#include "types/parse.hpp"
#include "values/json_check.hpp"
#include "values/parse_value.hpp"

#include <algorithm>

namespace chn {
namespace {

bool is_container(const Type &type) {
    return type.layout == CHN_LAYOUT_ARRAY || type.layout == CHN_LAYOUT_TUPLE ||
           type.layout == CHN_LAYOUT_OBJECT || type.kind == CHN_KIND_QBIT;
}

Slot &value_slot(Slot &slot) {
    return slot.layout == CHN_LAYOUT_DICTIONARY ? slot.keys() : slot;
}

// Where an open container's next value goes once an element is whole.
Slot *first_element(Slot &container) {
    if (container.layout == CHN_LAYOUT_OBJECT || container.children.empty()) return nullptr;
    Slot &child = *container.children[0];
    return container.stored->kind == CHN_KIND_MAP ? child.children[0].get() : &child;
}

void decide_json_form(Slot &object, Slot::JsonForm form) {
    if (object.json_form == form) return;
    if (object.json_form != Slot::JsonForm::undecided) {
        fail(CHN_ERR_MISUSE, "within one block, a JSON column takes documents as text or by paths, not both");
    }
    object.json_form = form;
    object.json_form_row = object.rows;
}

[[noreturn]] void fail_repeated_path(std::string_view path) {
    fail(CHN_ERR_VALUE, "the path ", in_quotes(path), " is given twice");
}

} // namespace

Slot &RowWriter::expect() {
    if (next_ != nullptr) [[likely]]
        return *next_;
    if (open_ == nullptr) fail(CHN_ERR_MISUSE, "there are more values than columns");
    if (open_->layout == CHN_LAYOUT_OBJECT)
        fail(CHN_ERR_MISUSE, "a value in a JSON object needs a path first");
    fail(CHN_ERR_VALUE, "too many values for ", open_->type->name());
}

Slot &RowWriter::enter(Given given) {
    for (;;) {
        Slot &slot = expect();
        if (slot.layout == CHN_LAYOUT_NULLABLE) {
            slot.push_null_flag(false);
            next_ = slot.children[0].get();
        } else if (slot.layout == CHN_LAYOUT_VARIANT) {
            choose_by_call(slot, given);
        } else {
            return slot;
        }
    }
}

void RowWriter::put_null() {
    Slot &slot = expect();
    if (slot.layout != CHN_LAYOUT_NULLABLE && slot.layout != CHN_LAYOUT_VARIANT && slot.first_key == 0 &&
        slot.stored->kind != CHN_KIND_NOTHING) {
        fail(CHN_ERR_VALUE, slot.type->name(), " is not Nullable, so it cannot hold NULL");
    }
    slot.push_default();
    next_ = slot.after;
}

template <class Convert>
void RowWriter::put_fixed(Slot &slot, std::string_view what, Convert &&convert) {
    const Type &type = *value_slot(slot).stored;
    if (type.layout != CHN_LAYOUT_FIXED || type.kind == CHN_KIND_QBIT || type.kind == CHN_KIND_FIXED_STRING) {
        fail(CHN_ERR_VALUE, type.name(), " cannot take ", what);
    }
    if (slot.layout == CHN_LAYOUT_DICTIONARY) {
        uint8_t key[widest_number];
        convert(type, key);
        slot.push_key(as_text({key, type.width}));
    } else {
        convert(type, slot.values.extend(slot.width));
        slot.rows++;
    }
    next_ = slot.after;
}

void RowWriter::put_other_int(int64_t value) {
    Slot &slot = enter(Given::integer);
    if (value >= slot.lowest && value <= slot.highest) return put_int(value);
    put_fixed(slot, "an integer",
              [value](const Type &type, uint8_t *to) { store_number(type, Number::of(value), to); });
}

void RowWriter::put_other_uint(uint64_t value) {
    Slot &slot = enter(Given::natural);
    if (value <= INT64_MAX) return put_int(static_cast<int64_t>(value));
    put_fixed(slot, "an integer",
              [value](const Type &type, uint8_t *to) { store_number(type, Number::of(value), to); });
}

void RowWriter::put_double(double value) {
    Slot &slot = enter(Given::real);
    if (slot.stored->kind != CHN_KIND_FLOAT64) {
        return put_fixed(slot, "a floating-point number",
                         [value](const Type &type, uint8_t *to) { store_double(type, value, to); });
    }
    slot.push_integer(std::bit_cast<int64_t>(value));
    next_ = slot.after;
}

// `text` is a whole value of a FIXED or STRING type.
void RowWriter::put_string(Slot &slot, std::string_view text) {
    if (slot.layout == CHN_LAYOUT_DICTIONARY) {
        slot.push_key(text);
    } else if (slot.layout == CHN_LAYOUT_FIXED) {
        slot.push_fixed(text.data());
    } else {
        slot.push_string(text);
    }
    next_ = slot.after;
}

void RowWriter::put_document(Slot &slot, std::string_view text) {
    if (slot.in_shared_paths) {
        fail(CHN_ERR_UNSUPPORTED,
             "past max_dynamic_paths, an inner JSON must be given by paths, not as text");
    }
    text = skip_byte_order_mark(text);
    check_json_object(text);
    decide_json_form(slot, Slot::JsonForm::text);
    put_string(slot, text);
}

void RowWriter::put_other_text(std::string_view text) {
    Slot &slot = enter(Given::text);
    const Slot &holder = value_slot(slot);
    const Type &type = *holder.stored;
    switch (type.kind) {
    case CHN_KIND_STRING: return put_string(slot, text);
    case CHN_KIND_JSON: return put_document(slot, text);
    case CHN_KIND_FIXED_STRING:
        if (text.size() > type.width)
            fail(CHN_ERR_VALUE, text.size(), " bytes are too long for ", type.name());
        if (text.size() == type.width) return put_string(slot, text);
        text_.assign(text).resize(type.width, '\0');
        return put_string(slot, text_);
    case CHN_KIND_ENUM8:
    case CHN_KIND_ENUM16: {
        const size_t entry =
            holder.index.find(text, KeyIndex::hash(text),
                              [&type](size_t i) -> std::string_view { return type.enum_entries[i].label; });
        if (entry == KeyIndex::absent)
            fail(CHN_ERR_VALUE, in_quotes(text), " is not a label of ", in_quotes(type.name()));
        return put_string(slot,
                          {reinterpret_cast<const char *>(&type.enum_entries[entry].value), type.width});
    }
    default: put_fixed(slot, "text", [text](const Type &fixed, uint8_t *to) { store_text(fixed, text, to); });
    }
}

void RowWriter::put_raw(Bytes bytes) {
    Slot &slot = enter(Given::raw);
    const Type &type = *value_slot(slot).stored;
    if (type.layout == CHN_LAYOUT_FIXED) {
        if (bytes.size() != type.width) {
            fail(CHN_ERR_VALUE, "a value of ", type.name(), " has ", type.width, " bytes, not ",
                 bytes.size());
        }
        check_raw_value(type, bytes.data());
    } else if (type.kind == CHN_KIND_AGGREGATE_FUNCTION) {
        check_state_(type, bytes, Limits{});
    } else if (type.kind != CHN_KIND_STRING) {
        fail(CHN_ERR_VALUE, type.name(), " cannot take raw bytes");
    }
    put_string(slot, as_text(bytes));
}

void RowWriter::open() {
    Slot &slot = enter(Given::container);
    if (!is_container(*slot.stored)) fail(CHN_ERR_VALUE, slot.type->name(), " cannot take a list of values");
    if (slot.layout == CHN_LAYOUT_OBJECT) decide_json_form(slot, Slot::JsonForm::paths);
    open_ = &slot;
    next_ = first_element(slot);
}

void RowWriter::close() {
    if (open_ == nullptr) fail(CHN_ERR_MISUSE, "nothing is open to be closed");
    Slot &slot = *open_;
    if (next_ != (slot.layout == CHN_LAYOUT_TUPLE ? nullptr : first_element(slot))) {
        fail(CHN_ERR_VALUE, "too few values for ", slot.type->name());
    }
    if (slot.layout == CHN_LAYOUT_ARRAY) {
        Slot &elements = *slot.children[0];
        if (slot.stored->kind == CHN_KIND_MAP) elements.rows = next_->rows;
        slot.offsets.push<uint64_t>(elements.rows);
    } else if (slot.layout == CHN_LAYOUT_FIXED) {
        if (next_->rows != slot.stored->dimension) {
            fail(CHN_ERR_VALUE, slot.type->name(), " takes ", slot.stored->dimension, " values, not ",
                 next_->rows);
        }
        slot.values.append(next_->values.bytes());
        next_->truncate(0);
    } else if (slot.layout == CHN_LAYOUT_OBJECT) {
        close_object(slot);
    }
    slot.rows++;
    next_ = slot.after;
    open_ = slot.enclosing;
}

void RowWriter::path(std::string_view path) {
    if (open_ == nullptr || open_->layout != CHN_LAYOUT_OBJECT) {
        fail(CHN_ERR_MISUSE, "a path belongs directly inside an open JSON object");
    }
    if (next_ != nullptr) fail(CHN_ERR_MISUSE, "the path before ", in_quotes(path), " has no value");
    Slot &object = *open_;
    size_t child = object.find_child(path);
    if (child == KeyIndex::absent && object.first_uses.size() < object.stored->max_dynamic_paths &&
        !is_skipped_path(*object.stored, path)) {
        child = object.add_dynamic_path(path);
    }
    if (child == KeyIndex::absent) {
        const Slot &entries = *object.shared_paths().children[0];
        entries.children[0]->push_string(path);
        next_ = entries.children[1].get();
        return;
    }
    Slot &slot = *object.children[child];
    if (slot.rows > object.rows) fail_repeated_path(path);
    if (child >= object.typed_path_count()) slot.pad_with_nulls(object.rows);
    next_ = &slot;
}

void RowWriter::close_object(Slot &object) {
    for (size_t i = 0; i < object.typed_path_count(); i++) {
        if (object.children[i]->rows == object.rows) object.children[i]->push_default();
    }
    Slot &shared = object.shared_paths();
    Slot &entries = *shared.children[0];
    const Slot &paths = *entries.children[0];
    const uint32_t *discriminators = entries.children[1]->values.as<uint32_t>();
    paths_.clear();
    for (size_t i = entries.rows; i < paths.rows; i++) {
        paths_.push_back(paths.value_at(i));
        if (discriminators[i] == null_discriminator || is_skipped_path(*object.stored, paths_.back())) {
            object.shared_paths_untidy = true;
        }
    }
    if (!std::is_sorted(paths_.begin(), paths_.end())) {
        std::sort(paths_.begin(), paths_.end());
        object.shared_paths_untidy = true;
    }
    const auto repeated = std::adjacent_find(paths_.begin(), paths_.end());
    if (repeated != paths_.end()) fail_repeated_path(*repeated);
    entries.rows = paths.rows;
    shared.offsets.push<uint64_t>(entries.rows);
    shared.rows++;
}

Slot &RowWriter::expect_variant() {
    Slot &slot = expect();
    if (slot.layout != CHN_LAYOUT_VARIANT) {
        fail(CHN_ERR_MISUSE, "a type can be chosen only for a Variant or a Dynamic, not for ",
             slot.type->name());
    }
    return slot;
}

void RowWriter::enter_variant(Slot &variant, size_t child) {
    variant.push_variant(static_cast<uint32_t>(child));
    next_ = variant.children[child].get();
}

void RowWriter::choose(std::string_view type_text) {
    Slot &variant = expect_variant();
    const size_t child = variant.find_child(type_text);
    if (child != KeyIndex::absent) return enter_variant(variant, child);

    constexpr size_t most_spellings = 1024;
    auto known = spellings_.find(text_.assign(type_text));
    if (known == spellings_.end()) {
        if (spellings_.size() == most_spellings) spellings_.clear();
        known = spellings_.emplace(text_, parse_type(type_text, Limits{})).first;
    }
    choose(known->second);
}

void RowWriter::choose(const TypePtr &type) {
    Slot &variant = expect_variant();
    size_t child = variant.find_child(type->name());
    if (child == KeyIndex::absent) {
        if (!variant.is_dynamic())
            fail(CHN_ERR_VALUE, type->name(), " is not a type of ", variant.type->name());
        child = variant.add_dynamic_type(type);
        variant.children[child]->prepare();
    }
    enter_variant(variant, child);
}

void RowWriter::choose_by_call(Slot &variant, Given given) {
    constexpr chn_kind usual[] = {CHN_KIND_INT64, CHN_KIND_UINT64, CHN_KIND_FLOAT64, CHN_KIND_STRING,
                                  CHN_KIND_STRING};
    if (given != Given::container) {
        const TypePtr &type = simple_type(usual[static_cast<size_t>(given)]);
        const size_t child = variant.find_child(type->name());
        if (child != KeyIndex::absent) return enter_variant(variant, child);
        if (variant.is_dynamic()) return choose(type);
    }
    const auto suits = [given](const std::unique_ptr<Slot> &child) {
        const Type &type = *value_slot(*child).stored;
        switch (given) {
        case Given::container: return is_container(type);
        case Given::real: return is_float(type);
        case Given::text:
        case Given::raw: return type.kind == CHN_KIND_STRING || type.kind == CHN_KIND_FIXED_STRING;
        default: return is_integer(type);
        }
    };
    const auto &children = variant.children;
    if (variant.is_dynamic() || std::count_if(children.begin(), children.end(), suits) != 1) {
        fail(CHN_ERR_VALUE, "the type of this value within ", variant.type->name(),
             " is not clear: choose it first");
    }
    enter_variant(variant, static_cast<size_t>(std::find_if(children.begin(), children.end(), suits) -
                                               children.begin()));
}

} // namespace chn
