#pragma once

#include "builder/recorder.hpp"
#include "builder/rules.hpp"
#include "builder/slot.hpp"
#include "values/convert.hpp"

#include <chnative/builder.h>

#include <unordered_map>

namespace chn {

// Puts the values of a row into prepared and linked slots. After a failure, the slots must be truncated and
// the writer restarted.
//
// A call whose slot is known stores its value at once. One that starts a value of unknown type goes to a
// recorder, and the whole Value is stored when it is complete.
class RowWriter {
public:
    explicit RowWriter(BuildRules rules) : rules_(std::move(rules)) {}

    void restart(Slot *first) {
        next_ = first;
        open_ = nullptr;
        held_ = nullptr;
    }
    // Also forgets a value that is half recorded.
    void abandon(Slot *first) noexcept;
    // Has the next whole value kept in `parameter`, with no slot.
    void record_into(std::shared_ptr<std::optional<Value>> parameter);

    // The slot that takes the next value, and the innermost open container. Either may be null.
    const Slot *next() const { return next_; }
    const Slot *container() const { return held_ != nullptr ? held_ : open_; }

    // --- Single calls (rows.cpp) ---

    void put_null();
    void put_int(int64_t value);
    void put_uint(uint64_t value);
    void put_double(double value);
    void put_text(std::string_view text);
    // `kind` is bytes, raw or uuid.
    void put_bytes(std::string_view bytes, Value::Kind kind);
    void put(Value value);

    void open();
    void open_shape(chn_shape shape);
    void close();
    void path(std::string_view path);
    void choose(std::string_view type_text);

    // --- Whole values (store_value.cpp), when nothing is being recorded ---

    void store(const Value &value);

private:
    friend class QuickPuts;

    bool is_recording() const { return held_ != nullptr || parameter_ != nullptr; }
    void begin_recording();
    void end_recording(std::optional<Value> value);

    Slot &expect();
    Slot &enter_nullable();
    Slot *enter_plainly(chn_kind usual);
    void enter_variant(Slot &variant, size_t child);
    bool enter_type(Slot &variant, const TypePtr &type);
    void open_slot(Slot &slot);
    void close_slot();
    void close_qbit(Slot &qbit);
    void enter_path(std::string_view path);
    [[gnu::noinline]] void enter_new_path(Slot &object, std::string_view path);
    void close_object(Slot &object);
    [[gnu::noinline]] void check_shared_paths(Slot &object);

    void store_null();
    void store_default();
    template <class Convert>
    void store_fixed(Slot &slot, std::string_view what, Convert &&convert);
    void store_string(Slot &slot, std::string_view text);
    void store_text(Slot &slot, std::string_view text);
    void store_bytes(Slot &slot, std::string_view bytes);
    void store_raw(Slot &slot, std::string_view bytes);
    void store_scalar(Slot &slot, const Value &value);

    void store_as_given(const Value &value);
    void store_variant(Slot &variant, const Value &value, const TypePtr &type);
    void store_list(Slot &slot, const Value &value);
    void store_map(Slot &slot, const Value &value);
    void store_tuple(Slot &slot, const Value &value);

    // --- JSON (documents.cpp) ---

    void store_document_text(Slot &slot, std::string_view text);
    void store_document(Slot &slot, const Value &document);
    void store_paths(Slot &slot, const Value &document);
    void store_members(Slot &slot, const Value &object, std::string &prefix, bool guesses_types);
    void switch_to_paths(Slot &slot);

    Slot *next_ = nullptr; // null while recording, so that QuickPuts declines
    Slot *open_ = nullptr;
    Slot *held_ = nullptr; // takes the value that is being recorded
    std::shared_ptr<std::optional<Value>> parameter_;
    Recorder recorder_;
    BuildRules rules_;
    std::unordered_map<std::string, TypePtr> spellings_;
    std::string text_;
    std::vector<std::string_view> paths_;
};

// `convert` fills in the value's bytes, and returns whether they depend on the default time zone.
template <class Convert>
void RowWriter::store_fixed(Slot &slot, std::string_view what, Convert &&convert) {
    Slot &holder = slot.value_slot();
    const Type &type = *holder.stored;
    if (type.layout != CHN_LAYOUT_FIXED || type.is(Family::list, Family::string)) fail_to_take(type, what);
    uint8_t key[widest_number];
    const bool used_zone = convert(type, &holder == &slot ? slot.values.extend(slot.width) : key);
    if (&holder == &slot) slot.rows++;
    const bool is_new = &holder == &slot || slot.push_key(as_text({key, type.width}));
    if (used_zone && is_new && !rules_.context) holder.wall_clock_rows.push_back(holder.rows - 1);
    next_ = slot.after;
}

// Moves a slot's finished rows into an empty column of its type. The slot must then be cleared.
void move_rows(Slot &slot, Column &column);

} // namespace chn
