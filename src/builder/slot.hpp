#pragma once

#include "builder/key_index.hpp"
#include "columns/block.hpp"

#include <algorithm>

namespace chn {

class Builder;

// One node of a column under construction. Its buffers mean what a Column's do, but it never moves, so
// callers and its neighbours may point at it.
struct Slot {
    enum class JsonForm : uint8_t { undecided, text, paths };
    static constexpr size_t few_children = 8;

    Slot(TypePtr slot_type, const MemoryPtr &slot_memory, const Slot *parent, size_t column_index);
    Slot(const Slot &) = delete;
    Slot &operator=(const Slot &) = delete;
    ~Slot();

    // --- Both ways of building ---

    bool is_dynamic() const { return stored->kind == CHN_KIND_DYNAMIC; }
    size_t typed_path_count() const { return stored->children.size(); }
    Slot &shared_paths() { return *children.back(); }

    // A Variant's or a Dynamic's child by its type's name, or a JSON's by its path. KeyIndex::absent if none.
    size_t find_child(std::string_view child_name) const;
    // The same, but quicker for one of a few types, and for paths that come in the same order in every row.
    size_t find_type(const Type &child_type) const;
    size_t find_path(std::string_view path) {
        const size_t paths = children.size() - 1;
        const size_t next = last_path + 1 < paths ? last_path + 1 : 0;
        const size_t child = next < paths && same_text(children[next]->name, path) ? next : find_child(path);
        if (child != KeyIndex::absent) last_path = child;
        return child;
    }
    // Looks among the first few children alone, for a type that has no arguments.
    size_t find_kind(chn_kind simple) const {
        for (size_t child = 0; child < std::min(children.size(), few_children); child++) {
            if (children[child]->type->kind == simple) return child;
        }
        return KeyIndex::absent;
    }
    size_t add_dynamic_type(TypePtr child_type);
    size_t add_dynamic_path(std::string_view path);

    // Gives an empty column the children that this slot has gained.
    void shape(Column &column) const;

    size_t byte_size() const;
    // The types and paths that rows have added to it and to the slots below.
    size_t added_children() const;

    // Drops all rows, buffers and added children.
    void clear() noexcept;

    // --- Rows ---

    // Says where the value after this one goes, and which container is open around it.
    void link(Slot *next, Slot *container);

    // Readies a cleared slot for rows, with room for as many as last time.
    void prepare();

    // For a JSON slot: takes back what was put by paths from row `count` on, and leaves its documents' text.
    void truncate_paths(size_t count) noexcept;

    // Takes back the rows from `count` on, and any unfinished one.
    void truncate(size_t count) noexcept;

    bool takes_plainly(int64_t value) const { return value >= lowest && value <= highest; }
    void push_integer(int64_t value) {
        store(values.extend(width), value); // what lies past `width` lands in the padding
        rows++;
    }
    void push_fixed(const void *value) {
        std::memcpy(values.extend(width), value, width);
        rows++;
    }
    void push_string(std::string_view text) {
        copy_text(values.extend(text.size()), text);
        offsets.push<uint64_t>(values.size());
        rows++;
    }
    void push_null_flag(bool null) {
        values.push<uint8_t>(null);
        rows++;
    }
    // Starts a row whose value is that child's next.
    void push_variant(uint32_t discriminator);
    void pad_with_nulls(size_t count);
    void push_default();

    // DICTIONARY
    Slot &value_slot() { return layout == CHN_LAYOUT_DICTIONARY ? keys() : *this; }
    Slot &keys() { return first_key == 0 ? *children[0] : *children[0]->children[0]; }
    [[gnu::always_inline]] size_t find_key(std::string_view key, uint64_t hash) {
        return index.find(key, hash,
                          [&, &known = keys()](size_t i) { return known.value_at(first_key + i); });
    }
    // Returns whether the key is new.
    bool push_key(std::string_view key);
    void push_null_key();

    // FIXED and STRING
    std::string_view value_at(size_t row) const {
        if (layout == CHN_LAYOUT_FIXED) return as_text({values.data() + row * width, width});
        const uint64_t *ends = offsets.as<uint64_t>();
        return as_text({values.data() + ends[row], ends[row + 1] - ends[row]});
    }

    // The integers that push_integer may store as they are; none if `lowest` is the higher.
    int64_t lowest = 1;
    int64_t highest = 0;
    Slot *after = nullptr;
    size_t rows = 0;
    size_t width = 0;
    const Type *stored = nullptr;
    chn_layout layout = CHN_LAYOUT_FIXED;
    chn_kind kind = CHN_KIND_NOTHING;
    Buffer values;
    Buffer offsets;
    // As a Column's. A QBit has one too, for the elements of its open row.
    std::vector<std::unique_ptr<Slot>> children;
    Slot *enclosing = nullptr;
    Slot *first_element = nullptr; // the first child, a Map's keys, or null for a JSON

    TypePtr type;
    MemoryPtr memory;
    std::string name; // what the parent's find_child knows it by
    size_t column_number = 0;
    // The builder, on the slots that it has handed out.
    Builder *owner = nullptr;
    size_t depth = 0;
    bool in_dynamic = false; // a Dynamic may have to write it as single values, where JSON cannot be text

    // As a Column's.
    std::vector<size_t> default_rows;
    std::vector<size_t> wall_clock_rows;

    // A dictionary's keys, an Enum's labels, or the children's names.
    KeyIndex index;
    // The row that brought each of a dictionary's keys, or each added child.
    std::vector<size_t> first_uses;
    size_t first_key = 0; // 1 where key 0 is NULL

    JsonForm json_form = JsonForm::undecided;
    size_t json_form_row = 0;
    bool shared_paths_untidy = false;
    bool shares_new_paths = false;
    size_t paths_put = 0;
    size_t last_path = 0;

    size_t last_values_size = 0;
    size_t last_offsets_size = 0;

    // --- Buffers ---

    bool has_values = false;
    bool has_offsets = false;
    std::shared_ptr<const Column> source; // to be converted, in place of buffers

private:
    Slot &add_child(TypePtr child_type);
    size_t insert_named(std::unique_ptr<Slot> child, std::string_view child_name);
    size_t first_added_child() const;
    void drop_added_children(size_t from_row) noexcept;
    void push_index(size_t key);
    void truncate_strings(size_t count) noexcept;
    void truncate_dictionary(size_t count) noexcept;
    void truncate_variant(size_t count) noexcept;
    void truncate_object(size_t count) noexcept;
};

} // namespace chn
