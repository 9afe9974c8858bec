#pragma once

#include "builder/check.hpp"
#include "builder/slot.hpp"
#include "values/convert.hpp"

#include <unordered_map>

namespace chn {

// Puts the values of a row into prepared and linked slots. After a failure, the slots must be truncated and
// the writer restarted.
class RowWriter {
public:
    explicit RowWriter(StateCheck check_state) : check_state_(check_state) {}

    void restart(Slot *first) {
        next_ = first;
        open_ = nullptr;
    }

    // The slot that takes the next value, and the innermost open container. Either may be null.
    const Slot *next() const { return next_; }
    const Slot *container() const { return open_; }

    void put_null();
    void put_int(int64_t value) {
        Slot *slot = next_;
        if (slot == nullptr || value < slot->lowest || value > slot->highest) return put_other_int(value);
        slot->push_integer(value);
        next_ = slot->after;
    }
    void put_uint(uint64_t value) {
        Slot *slot = next_;
        const auto as_signed = static_cast<int64_t>(value);
        const bool plain =
            slot != nullptr && (as_signed >= 0 ? as_signed >= slot->lowest && as_signed <= slot->highest
                                               : slot->stored->kind == CHN_KIND_UINT64);
        if (!plain) return put_other_uint(value);
        slot->push_integer(as_signed);
        next_ = slot->after;
    }
    void put_double(double value);
    void put_text(std::string_view text) {
        Slot *slot = next_;
        if (slot == nullptr || slot->stored->kind != CHN_KIND_STRING) return put_other_text(text);
        slot->push_string(text);
        next_ = slot->after;
    }
    void put_raw(Bytes bytes);

    void open();
    void close();
    void path(std::string_view path);
    void choose(std::string_view type_text);
    void choose(const TypePtr &type);

private:
    enum class Given : uint8_t { integer, natural, real, text, raw, container };

    void put_other_int(int64_t value);
    void put_other_uint(uint64_t value);
    void put_other_text(std::string_view text);
    template <class Convert>
    void put_fixed(Slot &slot, std::string_view what, Convert &&convert);
    void put_string(Slot &slot, std::string_view text);
    void put_document(Slot &slot, std::string_view text);

    Slot &expect();
    Slot &expect_variant();
    Slot &enter(Given given);
    void enter_variant(Slot &variant, size_t child);
    void choose_by_call(Slot &variant, Given given);
    void close_object(Slot &object);

    Slot *next_ = nullptr;
    Slot *open_ = nullptr;
    StateCheck check_state_;
    std::unordered_map<std::string, TypePtr> spellings_;
    std::string text_;
    std::vector<std::string_view> paths_;
};

// Moves a slot's finished rows into an empty column of its type. The slot must then be cleared.
void move_rows(Slot &slot, Column &column);

} // namespace chn
