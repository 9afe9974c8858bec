// Dynamic: a Variant whose types are listed in the prefix. V1 and V2 add the shared variant, a String column
// of values that carry their own types. It is not listed, and takes its sorted place among the names.

#include "native/codec.hpp"
#include "native/value_reader.hpp"
#include "native/value_writer.hpp"

#include <algorithm>
#include <numeric>
#include <unordered_set>

namespace chn {
namespace {

enum : uint8_t { dynamic_v1 = 1, dynamic_v2 = 2, dynamic_flattened = 3 };
constexpr size_t most_listed_types = 254;
constexpr std::string_view shared_variant_name = "SharedVariant";

// The server orders discriminators by its own names, whatever the order of the list. Its own lists are taken
// at their word, since nobody spells its types better.
void sort_listed_types(std::vector<TypePtr> &types) {
    const auto by_spelling = [](const TypePtr &a, const TypePtr &b) {
        return a->source_text < b->source_text;
    };
    const auto by_name = [](const TypePtr &a, const TypePtr &b) { return a->name() < b->name(); };
    if (!std::is_sorted(types.begin(), types.end(), by_spelling))
        std::sort(types.begin(), types.end(), by_name);
}

// Puts the shared variant among listed children that are sorted by name.
void insert_shared_variant(std::vector<uint32_t> &order, const Column &column, size_t shared_child) {
    const auto sorts_before = [&](uint32_t child) {
        return column.children[child].type->name() < shared_variant_name;
    };
    order.insert(order.begin() + std::count_if(order.begin(), order.end(), sorts_before),
                 static_cast<uint32_t>(shared_child));
}

// Replaces the last child, the shared variant, by a child for each type in it.
void unpack_shared_variant(Reading &reading, Column &column, size_t depth) {
    const Column packed = std::move(column.children.back());
    column.children.pop_back();
    if (packed.rows == 0) return;

    Column unpacked(simple_type(CHN_KIND_DYNAMIC), column.memory());
    unpack_values(packed, unpacked, reading.limits, reading.budget, depth);
    const auto shared = static_cast<uint32_t>(column.children.size());
    auto *discriminators = column.values.as<uint32_t>();
    auto *positions = column.offsets.as<uint32_t>();
    for (size_t row = 0; row < column.rows; row++) {
        if (discriminators[row] != shared) continue;
        const uint32_t child = unpacked.discriminator_at(positions[row]);
        discriminators[row] = child == null_discriminator ? child : shared + child;
        positions[row] = unpacked.position_at(positions[row]);
    }
    for (Column &child : unpacked.children) column.children.push_back(std::move(child));
}

// A foreign writer may put a listed type in the shared variant too, and FLATTENED cannot say that.
bool has_repeated_type(const Column &column) {
    std::unordered_set<std::string_view> names;
    for (const Column &child : column.children) names.insert(child.type->name());
    return names.size() != column.children.size();
}

std::vector<uint32_t> choose_listed(const Column &column, bool flattened) {
    const size_t room = column.listed_types.value_or(column.stored_type().max_dynamic_types);
    std::vector<uint32_t> listed(flattened ? column.children.size()
                                           : std::min({column.children.size(), room, most_listed_types}));
    std::iota(listed.begin(), listed.end(), 0);
    std::sort(listed.begin(), listed.end(), [&](uint32_t a, uint32_t b) {
        return column.children[a].type->name() < column.children[b].type->name();
    });
    return listed;
}

Column pack_shared_variant(const Column &column, size_t listed_count) {
    Column packed(simple_type(CHN_KIND_STRING), column.memory());
    if (listed_count == column.children.size()) return packed;
    for (size_t row = 0; row < column.rows; row++) {
        const uint32_t child = column.discriminator_at(row);
        if (child != null_discriminator && child >= listed_count) pack_value(packed, column, row);
    }
    return packed;
}

} // namespace

void check_dynamic_member(const Type &type) {
    const bool nullable_keys =
        type.kind == CHN_KIND_LOW_CARDINALITY && type.children[0]->kind == CHN_KIND_NULLABLE;
    if (nullable_keys || type.kind == CHN_KIND_NULLABLE || type.kind == CHN_KIND_NOTHING ||
        type.layout == CHN_LAYOUT_VARIANT) {
        fail(CHN_ERR_FORMAT, "a Dynamic cannot hold the type ", in_quotes(type.name()));
    }
}

Task<> read_dynamic_prefix(Reading &reading, Column &column, ReadPlan &plan) {
    Input &in = reading.in;
    const uint64_t version = co_await in.fixed<uint64_t>();
    if (version < dynamic_v1 || version > dynamic_flattened) {
        fail(CHN_ERR_FORMAT, "Dynamic version ", version, " is not one of the Native format");
    }
    plan.flattened = version == dynamic_flattened;
    if (version == dynamic_v1) co_await in.varuint();
    const uint64_t count = co_await in.varuint();
    if (!plan.flattened && count > most_listed_types)
        fail(CHN_ERR_FORMAT, "a Dynamic lists ", count, " types");
    check_limit("a Dynamic's number of types", count, "max_block_columns", reading.limits.max_block_columns);

    std::vector<TypePtr> types;
    while (types.size() < count) {
        TypePtr type = co_await read_type(reading);
        check_dynamic_member(*type);
        reading.budget.charge(sizeof(Column));
        types.push_back(std::move(type));
    }
    if (!plan.flattened) sort_listed_types(types);
    for (size_t i = 0; i < count; i++) {
        if (column.dynamic_child(types[i]) != i) {
            fail(CHN_ERR_FORMAT, "a Dynamic lists the type ", in_quotes(types[i]->name()), " twice");
        }
    }
    if (!plan.flattened) {
        column.listed_types = count;
        column.children.emplace_back(simple_type(CHN_KIND_STRING), column.memory());
        co_await read_variant_mode(reading, plan);
    }
    co_await read_child_prefixes(reading, column, plan, count);
}

Task<> read_dynamic(Reading &reading, Column &column, ReadPlan &plan, uint64_t rows) {
    std::vector<uint32_t> order(column.listed_types.value_or(column.children.size()));
    std::iota(order.begin(), order.end(), 0);
    if (!plan.flattened) insert_shared_variant(order, column, order.size());
    co_await read_variants(reading, column, plan, rows, order);
    if (!plan.flattened) unpack_shared_variant(reading, column, plan.depth);
}

WritePlan write_dynamic_prefix(Writing &writing, const Column &column) {
    Output &out = writing.out;
    WritePlan plan;
    plan.column = &column;
    plan.flattened = writing.encodings.flattened && !has_repeated_type(column);
    plan.listed = choose_listed(column, plan.flattened);
    if (plan.flattened) {
        out.fixed<uint64_t>(dynamic_flattened);
    } else if (writing.format.revision.has(Gate::dynamic_and_json_v2)) {
        out.fixed<uint64_t>(dynamic_v2);
    } else {
        out.fixed<uint64_t>(dynamic_v1);
        out.varuint(plan.listed.size());
    }
    out.varuint(plan.listed.size());
    for (const uint32_t child : plan.listed) {
        const Type &type = *column.children[child].type;
        write_type(writing, type, type.name());
    }
    if (!plan.flattened) write_variant_mode(writing);
    for (const uint32_t child : plan.listed)
        plan.children.push_back(write_prefix(writing, column.children[child]));
    return plan;
}

Task<> write_dynamic(Writing &writing, const WritePlan &plan) {
    const Column &column = *plan.column;
    const size_t shared_child = plan.listed.size();
    std::vector<uint32_t> order = plan.listed;
    if (!plan.flattened) insert_shared_variant(order, column, shared_child);

    // The listed children are the first ones; all others take the shared variant's code.
    std::vector<uint32_t> codes(column.children.size());
    for (uint32_t code = 0; code < order.size(); code++) {
        const auto first = codes.begin() + order[code];
        std::fill(first, order[code] == shared_child ? codes.end() : first + 1, code);
    }
    co_await write_discriminators(writing, column, codes, plan.flattened);

    size_t next_listed = 0;
    for (const uint32_t child : order) {
        if (child == shared_child) {
            const Column &packed = writing.keep(pack_shared_variant(column, shared_child));
            co_await write_strings(writing, packed);
        } else {
            const WritePlan &listed = plan.children[next_listed++];
            co_await write_dense(writing, listed);
        }
    }
}

} // namespace chn
