#pragma once

#include "arrow/owned.hpp"
#include "arrow/source.hpp"
#include "builder/rules.hpp"
#include "columns/block.hpp"

namespace chn::arrow {

using BatchPtr = std::shared_ptr<const Owned<ArrowArray>>;

// Turns batches of one schema into blocks of one header.
class BatchImporter {
public:
    // With no header, the schema gives the names and types.
    BatchImporter(const ArrowSchema &schema, const Block *header);

    // The columns, with no rows.
    Block header() const;

    // Rows `first` to `first + count` of the batch. Errors call the first of them `row_number`.
    Block import(const BatchPtr &batch, size_t first, size_t count, uint64_t row_number) const;

    // Fails if the schema has told of more rows than there were.
    void check_total(uint64_t rows) const;

private:
    struct Target {
        std::string name;
        TypePtr type;
        std::optional<size_t> field; // none for a frame's range index
    };

    void match_header(const Block &header);
    Column range_column(const TypePtr &type, uint64_t first, size_t count) const;

    Source source_;
    std::vector<Target> targets_;
    MemoryPtr memory_;
    BuildRules rules_;
};

// Cuts a stream's batches into blocks that stay in the cache between their conversion and their sending.
class StreamImporter {
public:
    static constexpr size_t block_rows = 65'536;

    StreamImporter(ArrowArrayStream &stream, const Block &header);

    // Null at the end of the stream.
    BlockPtr next(ArrowArrayStream &stream);

private:
    BatchImporter importer_;
    BatchPtr batch_;
    size_t batch_rows_taken_ = 0;
    uint64_t rows_ = 0;
};

} // namespace chn::arrow
