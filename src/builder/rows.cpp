// The put calls, and the walk through the slots that they drive.

#include "builder/rows.hpp"

#include "base/error.hpp"
#include "builder/check.hpp"
#include "types/parse.hpp"

#include <algorithm>

namespace chn {
namespace {

using Kind = Value::Kind;

bool is_container(const Type &type) {
    return type.is(Family::list, Family::tuple, Family::map, Family::json);
}

bool has_shape(const Type &type, chn_shape shape) {
    return (shape == CHN_SHAPE_LIST && type.is(Family::list)) ||
           (shape == CHN_SHAPE_TUPLE && type.is(Family::tuple)) ||
           (shape == CHN_SHAPE_MAP && type.is(Family::map));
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

Slot &RowWriter::enter_nullable() {
    Slot &slot = expect();
    if (slot.layout != CHN_LAYOUT_NULLABLE) return slot;
    slot.push_null_flag(false);
    next_ = slot.children[0].get();
    return *next_;
}

// The slot that takes a value with no more ado: for a Variant or a Dynamic, that of the `usual` type. Null if
// the value must be recorded, or a type be found for it.
Slot *RowWriter::enter_plainly(chn_kind usual) {
    if (is_recording()) return nullptr;
    Slot &slot = enter_nullable();
    return slot.layout != CHN_LAYOUT_VARIANT || enter_type(slot, simple_type(usual)) ? next_ : nullptr;
}

void RowWriter::enter_variant(Slot &variant, size_t child) {
    variant.push_variant(static_cast<uint32_t>(child));
    next_ = variant.children[child].get();
}

// Returns false for a Variant that lacks the type.
bool RowWriter::enter_type(Slot &variant, const TypePtr &type) {
    size_t child = variant.find_type(*type);
    if (child == KeyIndex::absent) {
        if (!variant.is_dynamic()) return false;
        child = variant.add_dynamic_type(type);
        variant.children[child]->prepare();
    }
    enter_variant(variant, child);
    return true;
}

void RowWriter::abandon(Slot *first) noexcept {
    recorder_.reset();
    restart(first);
}

void RowWriter::record_into(std::shared_ptr<std::optional<Value>> parameter) {
    abandon(nullptr);
    parameter_ = std::move(parameter);
}

void RowWriter::begin_recording() {
    if (parameter_ && *parameter_) fail(CHN_ERR_MISUSE, "a parameter takes one value, and this one has it");
    if (is_recording()) return;
    held_ = &expect();
    next_ = nullptr;
}

void RowWriter::end_recording(std::optional<Value> value) {
    if (!value) return;
    if (parameter_) {
        *parameter_ = std::move(value);
        return;
    }
    next_ = std::exchange(held_, nullptr);
    store(*value);
}

void RowWriter::put(Value value) {
    if (!is_recording()) return store(value);
    begin_recording();
    end_recording(recorder_.add(std::move(value)));
}

void RowWriter::put_null() {
    if (is_recording()) return put({});
    store_null();
}

void RowWriter::put_int(int64_t value) {
    Slot *slot = enter_plainly(CHN_KIND_INT64);
    if (slot == nullptr) return put({Kind::integer, Number::of(value)});
    if (slot->takes_plainly(value)) {
        slot->push_integer(value);
        next_ = slot->after;
        return;
    }
    store_fixed(*slot, "an integer", [value](const Type &type, uint8_t *to) {
        store_number(type, Number::of(value), to);
        return false;
    });
}

void RowWriter::put_uint(uint64_t value) {
    if (enter_plainly(CHN_KIND_UINT64) != nullptr && value <= INT64_MAX)
        return put_int(static_cast<int64_t>(value));
    put({Kind::integer, Number::of(value)});
}

void RowWriter::put_double(double value) {
    Slot *slot = enter_plainly(CHN_KIND_FLOAT64);
    if (slot == nullptr) return put({Kind::real, value});
    store_fixed(*slot, "a floating-point number", [value](const Type &type, uint8_t *to) {
        store_real(type, value, false, to);
        return false;
    });
}

void RowWriter::put_text(std::string_view text) {
    Slot *slot = enter_plainly(CHN_KIND_STRING);
    if (slot == nullptr) return put(Value::of_text(text));
    store_text(*slot, text);
}

void RowWriter::put_bytes(std::string_view bytes, Kind kind) {
    Slot *slot = enter_plainly(kind == Kind::uuid ? CHN_KIND_UUID : CHN_KIND_STRING);
    if (slot == nullptr || (kind == Kind::uuid && !slot->stored->is(Family::uuid)))
        return put(Value::of_text(bytes, kind));
    if (kind == Kind::raw) return store_raw(*slot, bytes);
    store_bytes(*slot, bytes);
}

void RowWriter::open() {
    if (!is_recording()) {
        Slot &slot = enter_nullable();
        if (slot.layout != CHN_LAYOUT_VARIANT) return open_slot(slot);
    }
    begin_recording();
    recorder_.open(Kind::sequence);
}

void RowWriter::open_shape(chn_shape shape) {
    constexpr Kind kinds[] = {Kind::list, Kind::tuple, Kind::record, Kind::map};
    if (shape < CHN_SHAPE_LIST || shape > CHN_SHAPE_MAP)
        fail(CHN_ERR_MISUSE, "the shape ", shape, " is not one of the CHN_SHAPE_ constants");
    // A value that has its slot's own shape needs no converting, and recording it would cost far more.
    if (next_ != nullptr && next_->layout != CHN_LAYOUT_NULLABLE && has_shape(*next_->stored, shape))
        return open_slot(*next_);
    begin_recording();
    recorder_.open(kinds[shape - CHN_SHAPE_LIST]);
}

void RowWriter::close() {
    if (is_recording()) return end_recording(recorder_.close());
    close_slot();
}

void RowWriter::path(std::string_view path) {
    if (is_recording()) return recorder_.path(path);
    enter_path(path);
}

void RowWriter::choose(std::string_view type_text) {
    Slot *variant = !is_recording() && expect().layout == CHN_LAYOUT_VARIANT ? next_ : nullptr;
    if (variant != nullptr) {
        const size_t child = variant->find_child(type_text);
        if (child != KeyIndex::absent) return enter_variant(*variant, child);
    } else if (next_ != nullptr && next_->stored->unwrapped().name() == type_text) {
        return;
    }
    constexpr size_t most_spellings = 1024;
    auto known = spellings_.find(text_.assign(type_text));
    if (known == spellings_.end()) {
        if (spellings_.size() == most_spellings) spellings_.clear();
        known = spellings_.emplace(text_, parse_type(type_text, Limits{})).first;
    }
    if (variant != nullptr && enter_type(*variant, known->second)) return;
    begin_recording();
    recorder_.choose(known->second);
}

void RowWriter::open_slot(Slot &slot) {
    if (!is_container(*slot.stored)) fail_to_take(*slot.type, "a list of values");
    if (slot.layout == CHN_LAYOUT_OBJECT) switch_to_paths(slot);
    open_ = &slot;
    next_ = slot.first_element;
}

void RowWriter::close_slot() {
    if (open_ == nullptr) fail(CHN_ERR_MISUSE, "nothing is open to be closed");
    Slot &slot = *open_;
    if (next_ != (slot.layout == CHN_LAYOUT_TUPLE ? nullptr : slot.first_element))
        fail(CHN_ERR_VALUE, "too few values for ", slot.type->name());
    if (slot.layout == CHN_LAYOUT_ARRAY) {
        // A Map's pairs are counted only here, by their keys.
        slot.children[0]->rows = next_->rows;
        slot.offsets.push<uint64_t>(next_->rows);
    } else if (slot.layout == CHN_LAYOUT_FIXED) {
        close_qbit(slot);
    } else if (slot.layout == CHN_LAYOUT_OBJECT) {
        close_object(slot);
    }
    slot.rows++;
    next_ = slot.after;
    open_ = slot.enclosing;
}

void RowWriter::close_qbit(Slot &qbit) {
    if (next_->rows != qbit.stored->dimension)
        fail(CHN_ERR_VALUE, qbit.type->name(), " takes ", qbit.stored->dimension, " values, not ",
             next_->rows);
    qbit.values.append(next_->values.bytes());
    next_->truncate(0);
}

// A path of its own costs every row 8 bytes, so there are no more than the rows' own paths warrant. The rest
// are shared, and one path must not be both.
static bool has_room_for_path(Slot &object) {
    const size_t warranted = 64 + 8 * object.paths_put / (object.rows + 1);
    object.shares_new_paths = object.shares_new_paths || object.first_uses.size() >= warranted;
    return !object.shares_new_paths && object.first_uses.size() < object.stored->max_dynamic_paths;
}

void RowWriter::enter_path(std::string_view path) {
    if (open_ == nullptr || open_->layout != CHN_LAYOUT_OBJECT) {
        fail(CHN_ERR_MISUSE, "a path belongs directly inside an open JSON object");
    }
    if (next_ != nullptr) fail(CHN_ERR_MISUSE, "the path before ", in_quotes(path), " has no value");
    Slot &object = *open_;
    const size_t child = object.find_path(path);
    object.paths_put++;
    if (child == KeyIndex::absent) return enter_new_path(object, path);
    Slot &slot = *object.children[child];
    if (slot.rows != object.rows) {
        if (slot.rows > object.rows) fail_repeated_path(path);
        if (child >= object.typed_path_count()) slot.pad_with_nulls(object.rows);
    }
    next_ = &slot;
}

void RowWriter::enter_new_path(Slot &object, std::string_view path) {
    if (has_room_for_path(object) && !is_skipped_path(*object.stored, path)) {
        const size_t child = object.add_dynamic_path(path);
        next_ = object.children[child].get();
        return next_->pad_with_nulls(object.rows);
    }
    const Slot &entries = *object.shared_paths().children[0];
    entries.children[0]->push_string(path);
    next_ = entries.children[1].get();
}

void RowWriter::close_object(Slot &object) {
    for (size_t i = 0; i < object.typed_path_count(); i++) {
        if (object.children[i]->rows == object.rows) object.children[i]->push_default();
    }
    Slot &shared = object.shared_paths();
    Slot &entries = *shared.children[0];
    const size_t count = entries.children[0]->rows;
    if (count != entries.rows) check_shared_paths(object);
    entries.rows = count;
    shared.offsets.push<uint64_t>(count);
    shared.rows++;
}

// Those of the row that is being closed.
void RowWriter::check_shared_paths(Slot &object) {
    const Slot &entries = *object.shared_paths().children[0];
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
}

} // namespace chn
