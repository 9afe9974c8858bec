#include "native/aggregate_state.hpp"

#include "base/error.hpp"
#include "native/value_reader.hpp"
#include "native/value_writer.hpp"

#include <algorithm>

namespace chn {
namespace {

// Copies one state from the input, piece by piece.
class StateCopier {
public:
    StateCopier(ValueReader &reader, Buffer &out, size_t depth) : reader_(reader), out_(out), depth_(depth) {}

    Task<> copy_all(const StateLayout &layout) {
        // A layout can nest as deeply as a type, so it counts towards the depth of the values in it.
        depth_++;
        for (const StatePiece &piece : layout) co_await copy(piece);
        depth_--;
    }

private:
    Task<> copy(const StatePiece &piece) {
        using enum StatePiece::Form;
        switch (piece.form) {
        case bytes: return copy_items(1, piece.width);
        case varuint: return copy_counted(0);
        case string: return copy_counted(1);
        case value: return copy_value(piece.type);
        case paths: return copy_paths(*piece.type);
        case optional: return copy_flagged(piece.inner, true);
        case nullable: return copy_flagged(piece.inner, false);
        case repeated: return copy_repeated(piece.inner);
        case string_slot: return copy_string_slot();
        case bitmap: return copy_bitmap(piece.width);
        case reservoir: return copy_reservoir(piece.width);
        case samples: return copy_samples(piece.width);
        case uniq_v1: break;
        }
        return copy_uniq_v1(piece.inner);
    }

    Task<> copy_items(uint64_t count, size_t width) {
        reader_.budget.charge(count, width);
        return reader_.in.append_to(out_, count * width);
    }

    template <class T>
    Task<T> copy_number() {
        co_await copy_items(1, sizeof(T));
        co_return load<T>(out_.data() + out_.size() - sizeof(T));
    }

    Task<uint64_t> copy_count() {
        const uint64_t count = co_await reader_.in.varuint();
        reader_.budget.charge(1);
        out_.push_varuint(count);
        co_return count;
    }

    Task<> copy_counted(size_t width) {
        const uint64_t count = co_await copy_count();
        co_await copy_items(count, width);
    }

    // Only decoding tells where a value ends.
    Task<> copy_value(const TypePtr &type) {
        Column scratch(type, out_.memory());
        co_await reader_.read(scratch, depth_);
        append_value(out_, scratch, 0);
    }

    // Decoding the whole would sort its typed paths, and so change the state's bytes.
    Task<> copy_paths(const Type &json) {
        const std::vector<std::string> &typed = json.child_names;
        const uint64_t count = co_await copy_count();
        for (uint64_t i = 0; i < count; i++) {
            const uint64_t size = co_await copy_count();
            co_await copy_items(size, 1);
            const std::string_view path = as_text(out_.bytes().last(size));
            const auto found = std::lower_bound(typed.begin(), typed.end(), path);
            const bool is_typed = found != typed.end() && *found == path;
            const TypePtr &type = is_typed ? json.children[static_cast<size_t>(found - typed.begin())]
                                           : simple_type(CHN_KIND_DYNAMIC);
            co_await copy_value(type);
        }
    }

    Task<> copy_flagged(const StateLayout &inner, bool present_when_set) {
        const uint8_t flag = co_await copy_number<uint8_t>();
        if ((flag != 0) == present_when_set) co_await copy_all(inner);
    }

    Task<> copy_repeated(const StateLayout &inner) {
        const uint64_t count = co_await copy_count();
        if (inner.size() == 1 && inner[0].form == StatePiece::Form::bytes) {
            co_await copy_items(count, inner[0].width);
        } else {
            for (uint64_t i = 0; i < count; i++) co_await copy_all(inner);
        }
    }

    Task<> copy_string_slot() {
        const int32_t size = co_await copy_number<int32_t>();
        if (size > 0) co_await copy_items(static_cast<uint64_t>(size), 1);
    }

    Task<> copy_bitmap(size_t width) {
        const uint8_t is_roaring = co_await copy_number<uint8_t>();
        if (is_roaring > 1) fail(CHN_ERR_FORMAT, "a bitmap state is of the unknown kind ", is_roaring);
        const size_t item_width = is_roaring != 0 ? 1 : width;
        co_await copy_counted(item_width);
    }

    Task<> copy_reservoir(size_t width) {
        const uint64_t capacity = co_await copy_number<uint64_t>();
        const uint64_t total = co_await copy_number<uint64_t>();
        co_await copy_counted(1);
        const uint64_t count = std::min(capacity, total);
        co_await copy_items(count, width);
    }

    Task<> copy_samples(size_t width) {
        const uint64_t count = co_await copy_number<uint64_t>();
        co_await copy_items(1, sizeof(uint64_t));
        co_await copy_items(count, width);
    }

    Task<> copy_uniq_v1(const StateLayout &hashes) {
        constexpr uint8_t has_sample = 1;
        constexpr uint8_t sample_is_incomplete = 2;
        const uint8_t flags = co_await copy_number<uint8_t>();
        if (flags > sample_is_incomplete)
            fail(CHN_ERR_FORMAT, "a uniq state has the flags ", hex_byte(flags));
        co_await copy_all(hashes);
        if (flags != has_sample) co_return;
        co_await copy_items(1, 1);
        co_await copy_counted(sizeof(uint64_t));
    }

    ValueReader &reader_;
    Buffer &out_;
    size_t depth_;
};

} // namespace

Task<> read_state(ValueReader &reader, const StateLayout &layout, Column &column, size_t depth) {
    StateCopier copier(reader, column.values, depth);
    co_await copier.copy_all(layout);
    reader.budget.charge(sizeof(uint64_t));
    column.offsets.push<uint64_t>(column.values.size());
    column.rows++;
}

void check_aggregate_state(const Type &type, Bytes state, const Limits &limits) {
    const StateLayout layout = state_layout(type.stored());
    Input in;
    in.view(state);
    Budget budget(limits.max_block_bytes);
    ValueReader reader(in, limits, budget);
    Column copy(simple_type(CHN_KIND_STRING), nullptr);
    const Task<> task = read_state(reader, layout, copy, 0);
    if (task.rejected() || in.available() != 0) {
        fail(CHN_ERR_VALUE, "these ", state.size(), " bytes are not one state of ", type.name());
    }
}

} // namespace chn
