#include "native/aggregate_state.hpp"

#include "base/error.hpp"
#include "native/value_reader.hpp"
#include "native/value_writer.hpp"
#include "types/parameter.hpp"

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
        case bytes: return copy_items(1, piece.number);
        case set_n: return remember(piece, n_);
        case set_m: return remember(piece, m_);
        case repeated:
        case up_to: return copy_repeated(piece);
        case optional: return copy_flagged(piece.inner, true);
        case nullable: return copy_flagged(piece.inner, false);
        case tagged: return copy_tagged(piece.inner);
        case tag_case: return copy_all(piece.inner);
        case value: return copy_value(piece.type);
        case paths: return copy_paths(*piece.type);
        case field: return copy_field();
        case column: return copy_column(*piece.type, n_);
        case string_slot: return copy_string_slot();
        case timings: break;
        }
        return copy_timings();
    }

    Task<> copy_items(uint64_t count, size_t width) {
        reader_.budget.charge(count, width);
        return reader_.in.append_to(out_, count * width);
    }

    template <class T>
    Task<uint64_t> copy_number() {
        const T number = co_await reader_.in.fixed<T>();
        reader_.budget.charge(sizeof(T));
        out_.push(number);
        co_return number;
    }

    Task<uint64_t> copy_varuint() {
        const uint64_t count = co_await reader_.in.varuint();
        reader_.budget.charge(1);
        out_.push_varuint(count);
        co_return count;
    }

    static Task<uint64_t> known_count(uint64_t count) { co_return count; }

    Task<uint64_t> copy_count(const StatePiece &piece) {
        using enum StateCount;
        switch (piece.count) {
        case varuint: return copy_varuint();
        case uint8: return copy_number<uint8_t>();
        case uint16: return copy_number<uint16_t>();
        case uint32: return copy_number<uint32_t>();
        case uint64: return copy_number<uint64_t>();
        case n: return known_count(n_);
        case m: return known_count(m_);
        case lesser: return known_count(std::min(n_, m_));
        case fixed: break;
        }
        return known_count(piece.number);
    }

    Task<> remember(const StatePiece &piece, uint64_t &place) {
        const uint64_t count = co_await copy_count(piece);
        place = count;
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
        const uint64_t count = co_await copy_varuint();
        for (uint64_t i = 0; i < count; i++) {
            const uint64_t size = co_await copy_varuint();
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
        const uint64_t flag = co_await copy_number<uint8_t>();
        if ((flag != 0) == present_when_set) co_await copy_all(inner);
    }

    Task<> copy_repeated(const StatePiece &piece) {
        const uint64_t count = co_await copy_count(piece);
        if (piece.form == StatePiece::Form::up_to && count > piece.number) co_return;
        const StateLayout &inner = piece.inner;
        if (inner.size() == 1 && inner[0].form == StatePiece::Form::bytes) {
            co_await copy_items(count, inner[0].number);
            co_return;
        }
        const size_t start = out_.size();
        for (uint64_t i = 0; i < count; i++) {
            co_await copy_all(inner);
            // Items of no bytes, such as those of an empty -Resample, would let a count alone take any time.
            if (out_.size() == start) break;
        }
    }

    Task<> copy_tagged(const StateLayout &cases) {
        const uint64_t tag = co_await copy_number<uint8_t>();
        const auto found = std::ranges::find(cases, tag, &StatePiece::number);
        if (found == cases.end()) {
            fail(CHN_ERR_FORMAT, "a state has the form ", hex_byte(static_cast<uint8_t>(tag)),
                 ", which is not known for its function; select CAST(column AS String) to keep the state");
        }
        co_await copy(*found);
    }

    Task<> copy_field() {
        BinarySource source(reader_.in, reader_.limits);
        FunctionParameter field;
        co_await read_parameter(source, 0, field);
        reader_.budget.charge(field.binary.size());
        out_.append(as_bytes(field.binary));
    }

    Task<> copy_column(const Type &declared, uint64_t rows) {
        const Type &type = declared.stored();
        if (rows == 0) co_return;
        if (type.layout == CHN_LAYOUT_STRING) {
            for (uint64_t row = 0; row < rows; row++) {
                const uint64_t size = co_await copy_varuint();
                co_await copy_items(size, 1);
            }
        } else if (type.layout == CHN_LAYOUT_ARRAY) {
            co_await copy_items(rows, sizeof(uint64_t));
            rows = load<uint64_t>(out_.bytes().last(sizeof(uint64_t)).data());
        } else if (type.layout != CHN_LAYOUT_TUPLE || type.children.empty()) {
            const size_t width = type.layout == CHN_LAYOUT_FIXED ? type.width : 1;
            co_await copy_items(rows, width);
        }
        for (const TypePtr &child : type.children) co_await copy_column(*child, rows);
    }

    Task<> copy_string_slot() {
        const uint64_t size = co_await copy_number<uint32_t>();
        if (size <= INT32_MAX) co_await copy_items(size, 1);
    }

    // The number of values; then every bucket, or if there are few values, the buckets that are not empty.
    Task<> copy_timings() {
        constexpr uint64_t buckets = 1024 + 1811;
        constexpr uint64_t end_mark = 30000;
        const uint64_t values = co_await copy_number<uint64_t>();
        if (values > buckets / 2) {
            co_await copy_items(buckets, sizeof(uint64_t));
            co_return;
        }
        while (true) {
            const uint64_t bucket = co_await copy_number<uint16_t>();
            if (bucket == end_mark) co_return;
            co_await copy_items(1, sizeof(uint64_t));
        }
    }

    ValueReader &reader_;
    Buffer &out_;
    size_t depth_;
    uint64_t n_ = 0;
    uint64_t m_ = 0;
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
