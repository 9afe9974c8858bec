// Type strings. One that parses has a name that parses to itself, and a binary form that can be read.

#include "base/error.hpp"
#include "types/binary.hpp"
#include "types/parse.hpp"

#include <cstdlib>

using namespace chn;

extern "C" int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    TypePtr type;
    try {
        type = parse_type(as_text({data, size}), Limits{});
    } catch (const Error &) {
        return 0;
    }

    // The two forms count depth and length a little differently.
    const Limits roomy{.max_type_bytes = UINT32_MAX, .max_type_depth = highest_max_type_depth};
    if (parse_type(type->name(), roomy)->name() != type->name()) std::abort();

    Buffer binary;
    append_binary_type(binary, *type);
    Input in;
    in.view(binary.bytes());
    Task<TypePtr> task = read_binary_type(in, roomy);
    if (!task.done() || in.available() != 0) std::abort();
    const TypePtr copy = task.take();
    if (copy->kind != type->kind || copy->width != type->width ||
        copy->children.size() != type->children.size())
        std::abort();
    return 0;
}
