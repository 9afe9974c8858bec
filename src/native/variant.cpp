// Variant, and the discriminators that Dynamic shares with it.

#include "native/codec.hpp"

#include <algorithm>
#include <numeric>

namespace chn {
namespace {

enum : uint8_t { basic_mode = 0, compact_mode = 1 };
enum : uint8_t { mixed_group = 0, uniform_group = 1 };
constexpr uint8_t wire_null = 0xFF;

std::vector<uint32_t> declared_order(const Column &column) {
    std::vector<uint32_t> order(column.children.size());
    std::iota(order.begin(), order.end(), 0);
    return order;
}

Task<> read_compact_groups(Input &in, Buffer &codes, uint64_t rows) {
    while (codes.size() < rows) {
        const uint64_t count = co_await in.varuint();
        const uint8_t form = co_await in.fixed<uint8_t>();
        if (count == 0 || count > rows - codes.size() || form > uniform_group) {
            fail(CHN_ERR_FORMAT, "a group of Variant discriminators is malformed");
        }
        if (form == mixed_group) {
            co_await in.append_to(codes, count);
        } else {
            const uint8_t code = co_await in.fixed<uint8_t>();
            std::memset(codes.extend(count), code, count);
        }
    }
}

void decode_discriminators(Column &column, const Buffer &codes, size_t width, uint64_t null_code,
                           const std::vector<uint32_t> &wire_order) {
    auto *to = reinterpret_cast<uint32_t *>(column.values.extend(column.rows * sizeof(uint32_t)));
    // NULL is looked up like a type, which spares a branch that is hard to predict.
    const size_t types = wire_order.size();
    std::vector<uint32_t> lookup = wire_order;
    lookup.push_back(null_discriminator);
    const uint32_t *children = lookup.data();
    with_index_type(codes.data(), width, [=, rows = column.rows](const auto *from) {
        for (size_t row = 0; row < rows; row++) {
            const uint64_t code = from[row];
            if (code - types < null_code - types || code > null_code) [[unlikely]]
                fail(CHN_ERR_FORMAT, "a discriminator is ", uint64_t{code}, ", but there are ", types,
                     " types");
            to[row] = children[std::min<uint64_t>(code, types)];
        }
    });
}

} // namespace

Task<> read_variant_mode(Reading &reading, ReadPlan &plan) {
    const uint64_t mode = co_await reading.in.fixed<uint64_t>();
    if (mode > compact_mode) fail(CHN_ERR_FORMAT, "unknown Variant discriminator mode ", mode);
    plan.compact = mode == compact_mode;
}

void write_variant_mode(Writing &writing) {
    writing.out.fixed<uint64_t>(writing.encodings.compact_variants ? compact_mode : basic_mode);
}

Task<> read_variants(Reading &reading, Column &column, ReadPlan &plan, uint64_t rows,
                     const std::vector<uint32_t> &wire_order) {
    reading.budget.charge(rows, 2 * sizeof(uint32_t));
    const uint64_t null_code = plan.flattened ? wire_order.size() : wire_null;
    const size_t width = index_width_for(null_code);
    Buffer codes(column.memory());
    if (plan.compact) {
        co_await read_compact_groups(reading.in, codes, rows);
    } else {
        co_await reading.in.append_to(codes, rows * width);
    }
    decode_discriminators(column, codes, width, null_code, wire_order);
    codes.release();

    const std::vector<size_t> counts = column.assign_positions();
    for (const uint32_t child : wire_order) {
        co_await read_dense(reading, column.children[child], plan.children[child], counts[child]);
    }
}

Task<> read_variant(Reading &reading, Column &column, ReadPlan &plan, uint64_t rows) {
    const std::vector<uint32_t> order = declared_order(column);
    co_await read_variants(reading, column, plan, rows, order);
}

namespace {

void encode_discriminators(Output &out, std::span<const uint32_t> discriminators,
                           const std::vector<uint32_t> &wire_codes, uint64_t null_code, bool compact) {
    const auto code_of = [&](uint32_t child) {
        return child == null_discriminator ? null_code : wire_codes[child];
    };
    if (compact) {
        const bool uniform = std::all_of(discriminators.begin(), discriminators.end(),
                                         [&](uint32_t child) { return child == discriminators[0]; });
        out.varuint(discriminators.size());
        out.fixed<uint8_t>(uniform ? uniform_group : mixed_group);
        if (uniform) discriminators = discriminators.first(1);
    }
    const size_t width = index_width_for(null_code);
    uint8_t *to = out.reserve(discriminators.size() * width);
    for (const uint32_t child : discriminators) {
        store<uint64_t>(to, code_of(child)); // the next store, or the padding, takes what is too much
        to += width;
    }
    out.advance(discriminators.size() * width);
}

} // namespace

Task<> write_discriminators(Writing &writing, const Column &column, const std::vector<uint32_t> &wire_codes,
                            bool flattened) {
    constexpr size_t group_rows = 8192;
    const uint64_t null_code = flattened ? wire_codes.size() : wire_null;
    const bool compact = writing.encodings.compact_variants && !flattened;
    for (size_t row = 0; row < column.rows; row += group_rows) {
        const std::span group(column.values.as<uint32_t>() + row, std::min(group_rows, column.rows - row));
        encode_discriminators(writing.out, group, wire_codes, null_code, compact);
        co_await writing.out.room();
    }
}

Task<> write_variant(Writing &writing, const WritePlan &plan) {
    const std::vector<uint32_t> codes = declared_order(*plan.column);
    co_await write_discriminators(writing, *plan.column, codes, false);
    for (const WritePlan &child : plan.children) co_await write_dense(writing, child);
}

} // namespace chn
