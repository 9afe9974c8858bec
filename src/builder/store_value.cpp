// A whole Value, with its type and its items, into the slots that take it.

#include "base/error.hpp"
#include "builder/convert_column.hpp"
#include "builder/rows.hpp"
#include "values/cell.hpp"
#include "values/natural_type.hpp"
#include "values/scalars.hpp"

#include <algorithm>

namespace chn {
namespace {

using Kind = Value::Kind;

// The families of a Variant's types that may take a value, the most fitting first.
std::vector<Family> fitting_families(const Value &value) {
    using enum Family;
    switch (value.kind) {
    case Kind::boolean: return {boolean, integer, decimal, real};
    case Kind::integer:
        return {integer, decimal, real, enumeration, boolean, date, datetime, time, interval, address};
    case Kind::decimal: return {decimal, integer, real};
    case Kind::digits: return {integer, real, decimal};
    case Kind::real:
    case Kind::single: return {real, decimal, integer};
    case Kind::uuid: return {uuid, string};
    case Kind::moment:
        return value.moment().is_date ? std::vector{date, datetime} : std::vector{datetime, date};
    case Kind::duration: return {time, interval};
    case Kind::sequence:
    case Kind::list: return {list, tuple, map, json};
    case Kind::tuple:
    case Kind::record: return {tuple, list, json};
    case Kind::map: return {map, json, tuple};
    case Kind::object: return {json, map};
    default:
        return {string, enumeration, integer, decimal, real, boolean, date,  datetime,
                time,   uuid,        address, json,    list, map,     tuple, state};
    }
}

// The children of a Variant to try, in order. `own` is the value's type.
std::vector<size_t> alternatives_for(const Slot &variant, const Value &value, const Type &own) {
    std::vector<Family> families = fitting_families(value);
    families.insert(families.begin(), own.family);
    const auto type_of = [&](size_t child) -> const Type & {
        return variant.children[child]->stored->unwrapped();
    };
    const auto rank = [&](size_t child) {
        return std::ranges::find(families, type_of(child).family) - families.begin();
    };
    std::vector<size_t> children;
    for (size_t child = 0; child < variant.children.size(); child++) {
        if (rank(child) != std::ssize(families)) children.push_back(child);
    }
    // Within a family, the type that rounds or pads the least.
    const auto order = [&](size_t child) {
        const Type &type = type_of(child);
        return std::tuple(rank(child), type.kind != own.kind, -int64_t{type.scale},
                          type.is(Family::real) ? -static_cast<int64_t>(type.width) : 0, child);
    };
    std::ranges::sort(children, {}, order);
    return children;
}

// The items of a tuple, or the values of a record.
std::vector<const Value *> elements_of(const Value &value) {
    const size_t step = value.has_keys() ? 2 : 1;
    std::vector<const Value *> elements;
    for (size_t i = step - 1; i < value.items().size(); i += step) elements.push_back(&value.items()[i]);
    return elements;
}

// A map's or a record's values in the order of a Tuple's names. A record that has none of them goes by
// position.
std::vector<const Value *> elements_by_name(const Value &value, const Type &tuple) {
    const std::vector<std::string> &names = tuple.child_names;
    std::vector<const Value *> elements(names.size());
    std::optional<std::string> stray;
    for (size_t i = 0; i < value.items().size(); i += 2) {
        std::string key = scalar_text(value.items()[i]);
        const bool is_in_place = i / 2 < names.size() && names[i / 2] == key;
        const size_t place =
            is_in_place ? i / 2 : static_cast<size_t>(std::ranges::find(names, key) - names.begin());
        if (place == names.size() || elements[place] != nullptr) {
            stray = std::move(key);
        } else {
            elements[place] = &value.items()[i + 1];
        }
    }
    if (value.is(Kind::record) && std::ranges::count(elements, nullptr) == std::ssize(names))
        return elements_of(value);
    if (stray) fail(CHN_ERR_VALUE, tuple.name(), " has no element for the key ", in_quotes(*stray));
    const auto missing = std::ranges::find(elements, nullptr);
    if (missing != elements.end())
        fail(CHN_ERR_VALUE, "the key ", in_quotes(names[static_cast<size_t>(missing - elements.begin())]),
             " of ", tuple.name(), " is missing");
    return elements;
}

} // namespace

void RowWriter::store(const Value &value) {
    if (value.is(Kind::null)) return store_null();
    if (value.is(Kind::column_default)) return store_default();
    Slot &slot = expect();
    if (!value.type) return store_as_given(value);

    if (!value.fits_type) {
        if (slot.type->name() == value.type->name()) return store_as_given(value);
        const bool keeps_type =
            slot.layout == CHN_LAYOUT_VARIANT && !can_be_null(*value.type) && enter_type(slot, value.type);
        return keeps_type ? store_as_given(value)
                          : store(cell_value(make_cell(value.type, value, rules_.for_parts()), 0));
    }
    if (slot.layout == CHN_LAYOUT_VARIANT) return store_variant(slot, value, value.type);
    store_as_given(value);
}

// Leaves aside the value's own type.
void RowWriter::store_as_given(const Value &value) {
    Slot &slot = enter_nullable();
    if (slot.layout == CHN_LAYOUT_VARIANT) {
        if (!value.type) return store_variant(slot, value, dynamic_type_of(value));
        return store_as_given({value.kind, value.payload});
    }
    if (!value.has_items()) return store_scalar(slot, value);
    switch (slot.stored->family) {
    case Family::list: return store_list(slot, value);
    case Family::tuple: return store_tuple(slot, value);
    case Family::map: return store_map(slot, value);
    case Family::json: return store_document(slot, value);
    default: fail_to_take(*slot.type, value.noun());
    }
}

void RowWriter::store_variant(Slot &variant, const Value &value, const TypePtr &type) {
    if (enter_type(variant, type)) return store_as_given(value);

    const size_t rows = variant.rows;
    Slot *const container = open_;
    std::optional<Error> first_refusal;
    const auto takes = [&](size_t child) {
        try {
            enter_variant(variant, child);
            store_as_given(value);
            return true;
        } catch (const Error &refusal) {
            if (refusal.status != CHN_ERR_VALUE) throw;
            if (!first_refusal) first_refusal = refusal;
        }
        variant.truncate(rows);
        next_ = &variant;
        open_ = container;
        return false;
    };
    const std::vector<size_t> children = alternatives_for(variant, value, type->unwrapped());
    const auto taker = std::ranges::find_if(children, takes);
    if (taker == children.end()) {
        fail(CHN_ERR_VALUE, "no type of ", variant.type->name(), " takes ", value.noun(),
             first_refusal ? " like this: " + first_refusal->message : "");
    }
    // A Ring and a LineString, or a Polygon and a MultiLineString, are alike in all but their meaning.
    const Type &taken = *variant.children[*taker]->stored;
    for (const auto &other : variant.children) {
        if (!is_geo(taken.kind) || other->stored == &taken || !interchangeable(*other->stored, taken))
            continue;
        next_ = &variant;
        fail(CHN_ERR_VALUE, "this value could be a ", taken.name(), " or a ", other->type->name(),
             ": choose its type first");
    }
}

void RowWriter::store_list(Slot &slot, const Value &value) {
    const bool takes_pairs = value.is(Kind::map) && slot.children[0]->stored->is(Family::tuple);
    if (value.is(Kind::map, Kind::object) && !takes_pairs) fail_to_take(*slot.type, value.noun());
    open_slot(slot);
    const Value::Items &items = value.items();
    for (size_t i = 0; i < items.size(); i++) {
        if (takes_pairs && i % 2 == 0) open_slot(expect());
        if (!value.is(Kind::record) || i % 2 != 0) store(items[i]);
        if (takes_pairs && i % 2 != 0) close_slot();
    }
    close_slot();
}

void RowWriter::store_map(Slot &slot, const Value &value) {
    open_slot(slot);
    for (const Value &item : value.items()) {
        if (!value.is(Kind::list, Kind::tuple)) {
            store(item);
            continue;
        }
        const std::vector<const Value *> pair = item.has_items() && !item.is(Kind::map, Kind::object)
                                                    ? elements_of(item)
                                                    : std::vector<const Value *>();
        if (pair.size() != 2)
            fail(CHN_ERR_VALUE, "a list for ", slot.type->name(), " must hold pairs of a key and a value");
        for (const Value *side : pair) store(*side);
    }
    close_slot();
}

void RowWriter::store_tuple(Slot &slot, const Value &value) {
    const bool by_name = value.has_keys() && !slot.stored->child_names.empty();
    if (value.is(Kind::map, Kind::object) && !by_name) fail_to_take(*slot.type, value.noun());
    open_slot(slot);
    for (const Value *element : by_name ? elements_by_name(value, *slot.stored) : elements_of(value))
        store(*element);
    close_slot();
}

} // namespace chn
