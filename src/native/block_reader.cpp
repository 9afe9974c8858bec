#include "native/block_reader.hpp"

#include "native/block_info.hpp"
#include "native/codec.hpp"

#include <algorithm>

namespace chn {
namespace {

void name_failed_column(Error &error, std::string_view name, const Type *type) {
    const std::string of_type = type != nullptr ? concat(" of type ", quoted(type->name())) : "";
    error.message = concat("column ", quoted(name), of_type, ": ", error.message);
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
            TypePtr type = co_await read_type(reading);
            known_type = type;
            Column &column = block->columns.emplace_back(std::move(type), memory_);
            co_await read_column(reading, column, block->rows);
        } catch (Error &error) {
            name_failed_column(error, block->names.back(), known_type.get());
            throw;
        }
    }
    co_return block;
}

Task<BlockPtr> BlockReader::read_framed(Input &wire, FrameReader &frames, Format format) {
    Task<BlockPtr> block = read(frames.plain(), format);
    co_await frames.drive(wire, block);
    co_return block.take();
}

} // namespace chn
