#include "native/block_skipper.hpp"

#include <algorithm>

namespace chn {
namespace {

// Each step returns false if its bytes are missing or unusual.
class BlockSkipper {
public:
    BlockSkipper(Bytes bytes, Revision revision, const TypeCache &types)
        : rest_(bytes), revision_(revision), types_(types) {}

    size_t left() const { return rest_.size(); }

    bool skip_block(const Limits &limits) {
        uint64_t columns = 0;
        uint64_t rows = 0;
        if (!skip_info() || !take_count(columns) || !take_count(rows)) return false;
        if (columns > limits.max_block_columns || rows > limits.max_block_rows) return false;
        for (; columns != 0; columns--) {
            if (!skip_column(rows)) return false;
        }
        return true;
    }

private:
    bool skip(size_t size) {
        if (size > rest_.size()) return false;
        rest_ = rest_.subspan(size);
        return true;
    }

    bool skip_byte(uint8_t expected) { return !rest_.empty() && rest_[0] == expected && skip(1); }

    // Two bytes at most, so no product of counts can overflow.
    bool take_count(uint64_t &count) {
        const size_t size = load_varuint(rest_.first(std::min<size_t>(rest_.size(), 2)), count);
        return size != 0 && skip(size);
    }

    bool take_text(std::string_view &text) {
        uint64_t size = 0;
        if (!take_count(size) || size > rest_.size()) return false;
        text = as_text(rest_.first(size));
        return skip(size);
    }

    // The overflow flag, the bucket, perhaps an empty list of buckets, and the end.
    bool skip_info() {
        if (!skip_byte(1) || !skip(1) || !skip_byte(2) || !skip(sizeof(int32_t))) return false;
        return (!skip_byte(3) || skip_byte(0)) && skip_byte(0);
    }

    bool skip_column(uint64_t rows) {
        std::string_view name;
        std::string_view type_text;
        if (!take_text(name) || !take_text(type_text)) return false;
        const Type *type = types_.find(type_text);
        if (type == nullptr || (revision_.has(Gate::serialization_kinds) && !skip_byte(0))) return false;
        if (type->kind == CHN_KIND_STRING) return skip_strings(rows);
        return is_plain_fixed(*type) && skip(rows * type->width);
    }

    bool skip_strings(uint64_t rows) {
        if (!revision_.has(Gate::string_offsets)) {
            for (std::string_view text; rows != 0; rows--) {
                if (!take_text(text)) return false;
            }
            return true;
        }
        const uint8_t *ends = rest_.data();
        if (!skip(rows * sizeof(uint64_t))) return false;
        uint64_t previous = 0;
        for (size_t row = 0; row < rows; row++) {
            const auto end = load<uint64_t>(ends + row * sizeof(uint64_t));
            if (end < previous) return false;
            previous = end;
        }
        return skip(previous);
    }

    Bytes rest_;
    Revision revision_;
    const TypeCache &types_;
};

} // namespace

bool is_plain_fixed(const Type &type) {
    const chn_kind kind = type.stored().kind;
    return type.layout == CHN_LAYOUT_FIXED && kind != CHN_KIND_NOTHING && kind != CHN_KIND_QBIT;
}

size_t plain_block_size(Bytes bytes, Format format, const Limits &limits, const TypeCache &types) {
    if (format.binary_types || !format.revision.has(Gate::block_info)) return 0;
    // No block this small can break the limits on bytes: a byte on the wire is at most one offset in memory.
    bytes = bytes.first(std::min<uint64_t>(
        {bytes.size(), limits.max_string_bytes, limits.max_block_bytes / sizeof(uint64_t)}));
    BlockSkipper skipper(bytes, format.revision, types);
    return skipper.skip_block(limits) ? bytes.size() - skipper.left() : 0;
}

} // namespace chn
