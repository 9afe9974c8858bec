#include "native/kind_stack.hpp"

#include <algorithm>
#include <array>

namespace chn {
namespace {

// The usual stacks have one byte each: their index here.
constexpr std::array<Kinds, 5> short_stacks{{
    {},
    {.sparse = true},
    {.detached = true},
    {.detached = true, .sparse = true},
    {.replicated = true},
}};
constexpr uint8_t spelled_out_stack = 5;

// The entries of any other stack, innermost first. Their codes are a separate set.
struct StackEntry {
    uint8_t code;
    bool Kinds::*kind;
};
constexpr uint8_t default_entry = 0;
constexpr std::array<StackEntry, 3> stack_entries{
    {{1, &Kinds::sparse}, {3, &Kinds::replicated}, {2, &Kinds::detached}}};

[[noreturn]] void fail_stack() {
    fail(CHN_ERR_FORMAT, "its stack of serialization kinds is malformed");
}

Kinds parse_stack(Bytes codes) {
    if (codes[0] != default_entry) fail_stack();
    Kinds kinds;
    size_t next = 1;
    for (const StackEntry &entry : stack_entries) {
        if (next == codes.size() || codes[next] != entry.code) continue;
        kinds.*entry.kind = true;
        next++;
    }
    if (next != codes.size()) fail_stack();
    return kinds;
}

} // namespace

Task<> read_kinds(Input &in, const Column &column, ReadPlan &plan, bool top_level) {
    const uint8_t code = co_await in.fixed<uint8_t>();
    if (code < short_stacks.size()) {
        plan.kinds = short_stacks[code];
    } else if (code == spelled_out_stack) {
        const uint64_t count = co_await in.varuint();
        if (count == 0 || count > stack_entries.size() + 1) fail_stack();
        co_await in.need(count);
        plan.kinds = parse_stack(in.bytes().first(count));
        in.consume(count);
    } else {
        fail(CHN_ERR_FORMAT, "unknown serialization kind ", hex_byte(code));
    }
    if (plan.kinds.detached && !top_level) fail(CHN_ERR_FORMAT, "a Tuple's element cannot be detached");

    if (column.layout != CHN_LAYOUT_TUPLE) co_return;
    plan.children.resize(column.children.size());
    for (size_t element = 0; element < column.children.size(); element++) {
        co_await read_kinds(in, column.children[element], plan.children[element], false);
    }
}

void write_kind_stack(Output &out, Kinds kinds) {
    const auto *known = std::find(short_stacks.begin(), short_stacks.end(), kinds);
    if (known != short_stacks.end()) {
        out.fixed(static_cast<uint8_t>(known - short_stacks.begin()));
    } else {
        std::string codes(1, default_entry);
        for (const StackEntry &entry : stack_entries) {
            if (kinds.*entry.kind) codes += static_cast<char>(entry.code);
        }
        out.fixed(spelled_out_stack);
        out.string(codes);
    }
}

} // namespace chn
