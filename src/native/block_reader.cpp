#include "native/block_reader.hpp"

#include "native/block_info.hpp"
#include "native/block_skipper.hpp"
#include "native/codec.hpp"

#include <algorithm>

namespace chn {
namespace {

void name_failed_column(Error &error, std::string_view name, const Type *type) {
    const std::string of_type = type != nullptr ? concat(" of type ", in_quotes(type->name())) : "";
    error.message = concat("column ", in_quotes(name), of_type, ": ", error.message);
}

// Starting a task costs more than reading a few bytes. So the usual cases are taken on the spot if they are
// whole in the input, and each of these two leaves the input as it was if not.

TypePtr take_short_type(Reading &reading) {
    const Bytes bytes = reading.in.bytes();
    if (reading.format.binary_types || bytes.empty()) return nullptr;
    const size_t size = bytes[0];
    if (size >= 0x80 || size >= bytes.size() || size > reading.limits.max_type_bytes) return nullptr;
    reading.in.consume(1 + size);
    return reading.types.parse(as_text(bytes.subspan(1, size)), reading.limits);
}

bool take_plain_column(Reading &reading, Column &column, uint64_t rows) {
    Bytes bytes = reading.in.bytes();
    if (reading.format.revision.has(Gate::serialization_kinds)) {
        if (bytes.empty() || bytes[0] != 0) return false;
        bytes = bytes.subspan(1);
    }
    if (rows != 0) {
        size_t size = 0;
        if (!is_plain_fixed(*column.type) || __builtin_mul_overflow(rows, column.width, &size) ||
            size > bytes.size()) {
            return false;
        }
        reading.budget.charge(size);
        column.values.append(bytes.first(size));
        column.rows = rows;
        bytes = bytes.subspan(size);
    }
    reading.in.consume(reading.in.available() - bytes.size());
    return true;
}

} // namespace

Task<BlockPtr> BlockReader::read(Input &in, Format format) {
    auto block = std::make_shared<Block>();
    Budget budget(limits_.max_block_bytes);
    Reading reading{in, format, limits_, budget, types_};
    if (format.revision.has(Gate::block_info)) co_await read_block_info(in, block->info, budget);

    const uint64_t columns = co_await in.varuint();
    check_limit("a block's number of columns", columns, "max_block_columns", limits_.max_block_columns);
    const uint64_t rows = co_await in.varuint();
    block->rows = rows;
    check_limit("a block's number of rows", block->rows, "max_block_rows", limits_.max_block_rows);
    constexpr uint64_t trusted_columns = 1024;
    block->names.reserve(std::min(columns, trusted_columns));
    block->columns.reserve(std::min(columns, trusted_columns));

    while (block->columns.size() < columns) {
        const uint64_t name_size = co_await in.varuint();
        check_limit("a column name's length", name_size, "max_string_bytes", limits_.max_string_bytes);
        budget.charge(name_size);
        co_await in.need(name_size);
        block->names.emplace_back(as_text(in.bytes().first(name_size)));
        in.consume(name_size);
        TypePtr known_type; // a failure may leave the column moved from
        try {
            known_type = take_short_type(reading);
            if (!known_type) {
                TypePtr type = co_await read_type(reading);
                known_type = std::move(type);
            }
            Column &column = block->columns.emplace_back(known_type, memory_);
            if (!take_plain_column(reading, column, rows)) co_await read_column(reading, column, rows);
        } catch (Error &error) {
            name_failed_column(error, block->names.back(), known_type.get());
            throw;
        }
    }
    co_return block;
}

bool BlockReader::try_skip(Input &in, Format format) const {
    const size_t size = plain_block_size(in.bytes(), format, limits_, types_);
    in.consume(size);
    return size != 0;
}

Task<BlockPtr> BlockReader::read_framed(Input &wire, FrameReader &frames, Format format) {
    Task<BlockPtr> block = read(frames.plain(), format);
    co_await frames.drive(wire, block);
    co_return block.take();
}

} // namespace chn
