#pragma once

#include "builder/rows.hpp"

namespace chn {

// The commonest calls of a RowWriter, for values that need no converting and buffers that have room. Each
// returns false if the writer's own call must finish the job.
//
// A row is many such calls, so each is a leaf that cannot throw. It loads before it stores: many virtual
// machines make a load wait for the addresses of all earlier stores.
class QuickPuts {
public:
    explicit QuickPuts(RowWriter &writer) : writer_(writer) {}

    [[gnu::always_inline]] bool put_int(int64_t value) const {
        Slot *slot = enter(CHN_KIND_INT64);
        return slot != nullptr && slot->takes_plainly(value) && put_word(*slot, value);
    }

    [[gnu::always_inline]] bool put_uint(uint64_t value) const {
        Slot *slot = enter(CHN_KIND_UINT64);
        const auto word = static_cast<int64_t>(value);
        return slot != nullptr &&
               (slot->kind == CHN_KIND_UINT64 || (word >= 0 && slot->takes_plainly(word))) &&
               put_word(*slot, word);
    }

    [[gnu::always_inline]] bool put_double(double value) const {
        Slot *slot = enter(CHN_KIND_FLOAT64);
        return slot != nullptr && slot->kind == CHN_KIND_FLOAT64 &&
               put_word(*slot, std::bit_cast<int64_t>(value));
    }

    [[gnu::always_inline]] bool put_text(std::string_view text) const {
        Slot *slot = enter(CHN_KIND_STRING);
        if (slot == nullptr || slot->kind != CHN_KIND_STRING || !slot->values.has_room(text.size()) ||
            !slot->offsets.has_room(sizeof(uint64_t)))
            return false;
        uint8_t *bytes = slot->values.extend_in_room(text.size());
        uint8_t *offset = slot->offsets.extend_in_room(sizeof(uint64_t));
        const uint64_t end = slot->values.size();
        leave(*slot);
        copy_text(bytes, text);
        store(offset, end);
        return true;
    }

    // For a LowCardinality(String) that has the text already.
    [[gnu::always_inline]] bool put_key(std::string_view text) const {
        Slot *slot = writer_.next_;
        if (slot == nullptr || slot->layout != CHN_LAYOUT_DICTIONARY || slot->keys().kind != CHN_KIND_STRING)
            return false;
        const size_t number = slot->find_key(text, KeyIndex::hash(text));
        return number != KeyIndex::absent && put_word(*slot, static_cast<int64_t>(slot->first_key + number));
    }

    [[gnu::always_inline]] bool open() const {
        Slot *slot = writer_.next_;
        if (slot == nullptr || (slot->layout != CHN_LAYOUT_ARRAY && slot->json_form != Slot::JsonForm::paths))
            return false;
        writer_.next_ = slot->first_element;
        writer_.open_ = slot;
        return true;
    }

    [[gnu::always_inline]] bool close() const {
        Slot *slot = writer_.open_;
        if (slot == nullptr || slot->layout != CHN_LAYOUT_ARRAY || writer_.next_ != slot->first_element ||
            !slot->offsets.has_room(sizeof(uint64_t)))
            return false;
        Slot &elements = *slot->children[0];
        const uint64_t end = slot->first_element->rows;
        uint8_t *offset = slot->offsets.extend_in_room(sizeof end);
        writer_.open_ = slot->enclosing;
        leave(*slot);
        elements.rows = end;
        store(offset, end);
        return true;
    }

private:
    // As RowWriter::enter_plainly.
    [[gnu::always_inline]] Slot *enter(chn_kind usual) const {
        Slot *slot = writer_.next_;
        if (slot == nullptr) return nullptr;
        if (slot->layout == CHN_LAYOUT_NULLABLE) [[unlikely]]
            return enter_nullable(*slot);
        if (slot->layout == CHN_LAYOUT_VARIANT) [[unlikely]]
            return enter_variant(*slot, usual);
        return slot;
    }

    [[gnu::always_inline]] Slot *enter_nullable(Slot &nullable) const {
        if (!nullable.values.has_room(1)) return nullptr;
        Slot *child = writer_.next_ = nullable.first_element;
        nullable.rows++;
        *nullable.values.extend_in_room(1) = 0;
        return child;
    }

    [[gnu::always_inline]] Slot *enter_variant(Slot &variant, chn_kind usual) const {
        const size_t number = variant.find_kind(usual);
        if (number == KeyIndex::absent || !variant.values.has_room(sizeof(uint32_t)) ||
            !variant.offsets.has_room(sizeof(uint32_t)))
            return nullptr;
        Slot *child = variant.children[number].get();
        const size_t position = child->rows;
        if (position > UINT32_MAX) return nullptr;
        uint8_t *discriminator = variant.values.extend_in_room(sizeof(uint32_t));
        uint8_t *offset = variant.offsets.extend_in_room(sizeof(uint32_t));
        variant.rows++;
        writer_.next_ = child;
        store(discriminator, static_cast<uint32_t>(number));
        store(offset, static_cast<uint32_t>(position));
        return child;
    }

    [[gnu::always_inline]] bool put_word(Slot &slot, int64_t word) const {
        if (!slot.values.has_room(slot.width)) return false;
        uint8_t *to = slot.values.extend_in_room(slot.width);
        leave(slot);
        store(to, word);
        return true;
    }

    [[gnu::always_inline]] void leave(Slot &slot) const {
        writer_.next_ = slot.after;
        slot.rows++;
    }

    RowWriter &writer_;
};

} // namespace chn
