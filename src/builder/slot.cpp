#include "builder/slot.hpp"

#include "base/error.hpp"
#include "base/limits.hpp"
#include "builder/dictionary.hpp"
#include "values/convert.hpp"

#include <algorithm>

namespace chn {
namespace {

void drop_rows_from(std::vector<size_t> &rows, size_t first) {
    while (!rows.empty() && rows.back() >= first) rows.pop_back();
}

void shorten(Buffer &buffer, size_t size) {
    buffer.set_size(std::min(size, buffer.size()));
}

} // namespace

Slot::Slot(TypePtr slot_type, const MemoryPtr &slot_memory, const Slot *parent, size_t column_index)
    : stored(&slot_type->stored()), layout(stored->layout), kind(stored->kind), values(slot_memory),
      offsets(slot_memory), type(std::move(slot_type)), memory(slot_memory), column_number(column_index),
      depth(parent != nullptr ? parent->depth + 1 : 0),
      in_dynamic(parent != nullptr && (parent->in_dynamic || parent->is_dynamic())) {
    width = layout == CHN_LAYOUT_DICTIONARY ? 1 : stored->width;
    const IntegerRange plain = plain_integers(*stored);
    lowest = plain.lowest;
    highest = plain.highest;
    // Integers below the ambiguous ones take the slow way, which leaves the quick one a single range.
    if (const IntegerRange ambiguous = ambiguous_integers(*stored); ambiguous.lowest <= ambiguous.highest)
        lowest = ambiguous.highest + 1;
    for (const EnumEntry &entry : stored->enum_entries) index.add(KeyIndex::hash(entry.label));
    if (layout == CHN_LAYOUT_STRING) return; // an AggregateFunction's children are only its arguments

    for (size_t i = 0; i < stored->children.size(); i++) {
        Slot &child = add_child(stored->children[i]);
        if (layout != CHN_LAYOUT_VARIANT && layout != CHN_LAYOUT_OBJECT) continue;
        child.name = layout == CHN_LAYOUT_VARIANT ? child.type->name() : stored->child_names[i];
        index.add(KeyIndex::hash(child.name));
    }
    if (layout == CHN_LAYOUT_OBJECT) {
        add_child(shared_paths_type());
    } else if (!children.empty()) {
        first_element = kind == CHN_KIND_MAP ? children[0]->first_element : children[0].get();
    }
    if (layout == CHN_LAYOUT_DICTIONARY && children[0]->layout == CHN_LAYOUT_NULLABLE) first_key = 1;
}

Slot::~Slot() = default;

Slot &Slot::add_child(TypePtr child_type) {
    children.push_back(std::make_unique<Slot>(std::move(child_type), memory, this, column_number));
    return *children.back();
}

size_t Slot::find_child(std::string_view child_name) const {
    return index.find(child_name, KeyIndex::hash(child_name),
                      [this](size_t child) -> std::string_view { return children[child]->name; });
}

size_t Slot::find_type(const Type &child_type) const {
    for (size_t child = 0; child < std::min(children.size(), few_children); child++) {
        if (children[child]->type.get() == &child_type) return child;
    }
    return find_child(child_type.name());
}

size_t Slot::first_added_child() const {
    return stored->children.size();
}

size_t Slot::insert_named(std::unique_ptr<Slot> child, std::string_view child_name) {
    // A Dynamic may hold an array of Dynamic, so the data sets the depth.
    check_limit("the nesting of a value", depth, "max_type_depth", Limits{}.max_type_depth);
    child->name = child_name;
    const size_t place = first_added_child() + first_uses.size();
    first_uses.push_back(rows);
    children.insert(children.begin() + static_cast<ptrdiff_t>(place), std::move(child));
    return index.add(KeyIndex::hash(child_name));
}

size_t Slot::add_dynamic_type(TypePtr child_type) {
    if (can_be_null(*child_type)) {
        fail(CHN_ERR_TYPE, "a Dynamic cannot hold the type ", in_quotes(child_type->name()),
             ": it has a NULL of its own, so name the value's own type");
    }
    auto child = std::make_unique<Slot>(child_type, memory, this, column_number);
    child->link(after, enclosing);
    return insert_named(std::move(child), child_type->name());
}

size_t Slot::add_dynamic_path(std::string_view path) {
    auto child = std::make_unique<Slot>(dynamic_type(stored->max_dynamic_types), memory, this, column_number);
    child->link(nullptr, this);
    return insert_named(std::move(child), path);
}

void Slot::drop_added_children(size_t from_row) noexcept {
    drop_rows_from(first_uses, from_row);
    const size_t count = first_added_child() + first_uses.size();
    children.erase(children.begin() + static_cast<ptrdiff_t>(count),
                   children.end() - (layout == CHN_LAYOUT_OBJECT ? 1 : 0));
    index.truncate(count);
}

void Slot::shape(Column &column) const {
    if (!is_dynamic() && layout != CHN_LAYOUT_OBJECT) return;
    for (size_t i = 0; i < first_uses.size(); i++) {
        const Slot &child = *children[first_added_child() + i];
        if (is_dynamic()) {
            column.dynamic_child(child.type);
        } else {
            column.add_dynamic_path(child.name);
        }
    }
}

size_t Slot::byte_size() const {
    if (source) return source->byte_size();
    size_t size = values.size() + (rows != 0 ? offsets.size() : 0);
    for (const auto &child : children) {
        size += child->byte_size();
        // A dynamic path gets the NULLs of the rows that lack it only later.
        if (json_form == JsonForm::paths && child->rows < rows)
            size += (rows - child->rows) * 2 * sizeof(uint32_t);
    }
    return size;
}

size_t Slot::added_children() const {
    size_t count = layout == CHN_LAYOUT_DICTIONARY ? 0 : first_uses.size();
    for (const auto &child : children) count += child->added_children();
    return count;
}

void Slot::clear() noexcept {
    if (layout == CHN_LAYOUT_DICTIONARY) {
        width = 1;
        first_uses.clear();
        index.truncate(0);
    } else if (is_dynamic() || layout == CHN_LAYOUT_OBJECT) {
        drop_added_children(0);
        shares_new_paths = false;
        paths_put = 0;
    }
    values = Buffer(memory);
    offsets = Buffer(memory);
    rows = 0;
    default_rows.clear();
    wall_clock_rows.clear();
    source.reset();
    json_form = JsonForm::undecided;
    shared_paths_untidy = has_values = has_offsets = false;
    for (const auto &child : children) child->clear();
}

void Slot::link(Slot *next, Slot *container) {
    after = next;
    enclosing = container;
    if (stored->kind == CHN_KIND_MAP) {
        // A Map's keys and values take turns, with no Tuple opened around them.
        Slot &key = *children[0]->children[0];
        Slot &value = *children[0]->children[1];
        key.link(&value, this);
        value.link(&key, this);
        return;
    }
    for (size_t i = 0; i < children.size(); i++) {
        Slot &child = *children[i];
        switch (layout) {
        case CHN_LAYOUT_FIXED:
        case CHN_LAYOUT_ARRAY: child.link(&child, this); break;
        case CHN_LAYOUT_TUPLE:
            child.link(i + 1 < children.size() ? children[i + 1].get() : nullptr, this);
            break;
        case CHN_LAYOUT_OBJECT:
            (i + 1 < children.size() ? child : *child.children[0]->children[1]).link(nullptr, this);
            break;
        default: child.link(next, container);
        }
    }
}

void Slot::prepare() {
    values.reserve(last_values_size);
    offsets.reserve(last_offsets_size);
    if (layout == CHN_LAYOUT_STRING || layout == CHN_LAYOUT_ARRAY || layout == CHN_LAYOUT_OBJECT) {
        offsets.push<uint64_t>(0);
    }
    for (const auto &child : children) child->prepare();
    if (first_key != 0) children[0]->push_default();
}

void Slot::push_variant(uint32_t discriminator) {
    const size_t position = discriminator == null_discriminator ? 0 : children[discriminator]->rows;
    if (position > UINT32_MAX) fail(CHN_ERR_LIMIT, "a block holds at most 2^32 values of one variant");
    values.push(discriminator);
    offsets.push(static_cast<uint32_t>(position));
    rows++;
}

void Slot::pad_with_nulls(size_t count) {
    if (count <= rows) return;
    const size_t size = (count - rows) * sizeof(uint32_t);
    std::memset(values.extend(size), 0xFF, size);
    offsets.extend_zeroed(size);
    rows = count;
}

void Slot::push_default() {
    switch (layout) {
    case CHN_LAYOUT_FIXED:
        if (!stored->enum_entries.empty()) return push_integer(stored->enum_entries[0].value);
        values.extend_zeroed(width);
        break;
    case CHN_LAYOUT_STRING:
        if (stored->kind != CHN_KIND_STRING) fail(CHN_ERR_VALUE, type->name(), " has no default value");
        return push_string({});
    case CHN_LAYOUT_NULLABLE: children[0]->push_default(); return push_null_flag(true);
    case CHN_LAYOUT_ARRAY: offsets.push(offsets.as<uint64_t>()[rows]); break;
    case CHN_LAYOUT_TUPLE:
        for (const auto &child : children) child->push_default();
        break;
    case CHN_LAYOUT_DICTIONARY:
        if (first_key != 0) return push_null_key();
        push_key(std::string(keys().width, '\0'));
        return;
    case CHN_LAYOUT_VARIANT: return push_variant(null_discriminator);
    default:
        // Until the form is decided, both are kept up.
        if (json_form != JsonForm::text) {
            for (size_t i = 0; i < typed_path_count(); i++) children[i]->push_default();
            shared_paths().push_default();
        }
        if (json_form != JsonForm::paths) return push_string("{}");
    }
    rows++;
}

void Slot::push_index(size_t key) {
    if (index_width_for(key) > width) [[unlikely]] {
        values = convert_indexes(values, width, index_width_for(key));
        width = index_width_for(key);
    }
    push_integer(static_cast<int64_t>(key));
}

void Slot::push_null_key() {
    push_index(0);
}

bool Slot::push_key(std::string_view key) {
    Slot &known = keys();
    const uint64_t hash = KeyIndex::hash(key);
    size_t number = find_key(key, hash);
    const bool is_new = number == KeyIndex::absent;
    if (is_new) [[unlikely]] {
        first_uses.push_back(rows);
        if (first_key != 0) children[0]->push_null_flag(false);
        if (known.layout == CHN_LAYOUT_STRING) {
            known.push_string(key);
        } else {
            known.push_fixed(key.data());
        }
        number = index.add(hash);
    }
    push_index(first_key + number);
    return is_new;
}

void Slot::truncate(size_t count) noexcept {
    count = std::min(count, rows);
    drop_rows_from(default_rows, count);
    drop_rows_from(wall_clock_rows, count);
    switch (layout) {
    case CHN_LAYOUT_FIXED:
        shorten(values, count * width);
        for (const auto &elements : children) elements->truncate(0);
        break;
    case CHN_LAYOUT_STRING: truncate_strings(count); break;
    case CHN_LAYOUT_ARRAY:
        shorten(offsets, (count + 1) * sizeof(uint64_t));
        if (!offsets.empty()) children[0]->truncate(offsets.as<uint64_t>()[count]);
        break;
    case CHN_LAYOUT_DICTIONARY: truncate_dictionary(count); break;
    case CHN_LAYOUT_VARIANT: truncate_variant(count); break;
    case CHN_LAYOUT_OBJECT: truncate_object(count); break;
    default:
        shorten(values, count);
        for (const auto &child : children) child->truncate(count);
    }
    rows = count;
}

void Slot::truncate_strings(size_t count) noexcept {
    shorten(offsets, (count + 1) * sizeof(uint64_t));
    if (!offsets.empty()) shorten(values, offsets.as<uint64_t>()[offsets.size() / sizeof(uint64_t) - 1]);
}

void Slot::truncate_dictionary(size_t count) noexcept {
    shorten(values, count * width);
    drop_rows_from(first_uses, count);
    index.truncate(first_uses.size());
    children[0]->truncate(first_key + first_uses.size());
}

void Slot::truncate_variant(size_t count) noexcept {
    for (size_t row = rows; row-- > count;) {
        const uint32_t discriminator = values.as<uint32_t>()[row];
        if (discriminator != null_discriminator)
            children[discriminator]->truncate(offsets.as<uint32_t>()[row]);
    }
    shorten(values, count * sizeof(uint32_t));
    shorten(offsets, count * sizeof(uint32_t));
    if (is_dynamic()) drop_added_children(count);
}

void Slot::truncate_object(size_t count) noexcept {
    if (json_form_row >= count) json_form = JsonForm::undecided;
    truncate_strings(count);
    truncate_paths(count);
}

void Slot::truncate_paths(size_t count) noexcept {
    drop_added_children(count);
    for (const auto &child : children) child->truncate(count);
}

} // namespace chn
