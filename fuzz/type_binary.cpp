// Binary types. One that is read is the same when it comes byte by byte, and when it is written and read
// again.

#include "base/error.hpp"
#include "types/binary.hpp"

#include <cstdlib>

using namespace chn;

namespace {

// Null if the bytes end too soon, or are refused.
TypePtr read_in_pieces(Bytes bytes, size_t piece) {
    const Limits limits;
    Input in;
    Task<TypePtr> task = read_binary_type(in, limits);
    while (!task.done() && !bytes.empty()) {
        const size_t size = std::min(piece, bytes.size());
        in.feed(bytes.first(size));
        bytes = bytes.subspan(size);
        in.resume();
    }
    try {
        return task.done() ? task.take() : nullptr;
    } catch (const Error &) {
        return nullptr;
    }
}

void require_same(const TypePtr &type, const TypePtr &other) {
    if ((type == nullptr) != (other == nullptr) || (type && type->name() != other->name())) std::abort();
}

} // namespace

extern "C" int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    const TypePtr type = read_in_pieces({data, size}, SIZE_MAX);
    require_same(type, read_in_pieces({data, size}, 1));
    if (!type) return 0;

    Buffer binary;
    append_binary_type(binary, *type);
    require_same(type, read_in_pieces(binary.bytes(), SIZE_MAX));
    return 0;
}
