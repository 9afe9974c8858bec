#include "session/reply.hpp"

#include "base/error.hpp"
#include "sql/insert.hpp"

namespace chn {
namespace {

constexpr const char *takes_no_rows = "the statement returns rows and takes none: run it as a query";

} // namespace

BlockPtr header_of(const Block &block, const MemoryPtr &memory) {
    auto header = std::make_shared<Block>();
    for (size_t i = 0; i < block.columns.size(); i++) {
        header->add(block.names[i], Column(block.columns[i].type, memory));
    }
    return header;
}

std::string difference_from_header(const Block &block, const Block &header) {
    if (block.columns.size() != header.columns.size()) {
        return concat("a block of ", block.columns.size(), " columns after a header of ",
                      header.columns.size());
    }
    for (size_t i = 0; i < block.columns.size(); i++) {
        const Type &type = *block.columns[i].type;
        const Type &announced = *header.columns[i].type;
        if (&type == &announced || interchangeable(type, announced)) continue;
        return concat("column ", in_quotes(header.names[i]), " as ", in_quotes(type.name()),
                      " after announcing it as ", in_quotes(announced.name()));
    }
    return {};
}

Reply::Reply(RequestPtr request, std::shared_ptr<QueryState> state)
    : request_(std::move(request)), state_(std::move(state)),
      returns_rows_(has_returning_clause(request_->sql)) {}

Event Reply::absorb_column_defaults(std::string text) {
    saw_table_columns_ = true;
    state_->column_defaults = std::move(text);
    return {CHN_EVENT_COLUMN_DEFAULTS, nullptr};
}

Event Reply::absorb_data(BlockPtr block, const MemoryPtr &memory) {
    const bool is_returned = has_schema();
    // Only a statement that reads sends any Data after its header. Rows written to it would be lost.
    if (is_returned && !returns_rows_) fail(CHN_ERR_MISUSE, takes_no_rows);
    BlockPtr &header = result_header();
    if (header != nullptr || (block->columns.empty() && block->rows == 0)) {
        return absorb_rows(CHN_EVENT_DATA, std::move(block));
    }
    misuse_ = is_returned ? nullptr : find_misuse();
    if (misuse_ != nullptr) return {};
    if (block->rows == 0) {
        header = std::move(block);
    } else {
        if (is_insert() && !is_returned)
            fail(CHN_ERR_PROTOCOL, "the server sent rows in place of an insert's schema");
        header = header_of(*block, memory);
        held_rows_ = std::move(block);
        state_->gave_rows = true;
    }
    return {is_returned ? CHN_EVENT_RETURNED_HEADER : CHN_EVENT_HEADER, header};
}

Event Reply::absorb_rows(chn_event kind, BlockPtr block) const {
    if (block->rows == 0) return {};
    const BlockPtr &header = result_header();
    if (header == nullptr) fail(CHN_ERR_PROTOCOL, "the server sent totals or extremes before a header");
    // Callers size their reads by the header, so no later block may differ from it.
    if (const std::string difference = difference_from_header(*block, *header); !difference.empty())
        fail(CHN_ERR_PROTOCOL, "the server sent ", difference);
    state_->gave_rows = true;
    return {kind, std::move(block)};
}

const char *Reply::find_misuse() const {
    if (!saw_table_columns_ &&
        (!is_insert_statement(request_->sql) || (returns_rows_ && !find_open_insert(request_->sql))))
        return is_insert() ? takes_no_rows : nullptr;
    if (has_inline_rows(request_->sql)) {
        return "this server ignores the rows that are written in this INSERT, and waits for blocks: use "
               "INSERT ... SELECT, or leave the rows out and write them to an insert";
    }
    return is_insert() ? nullptr
                       : "the statement waits for rows, which a query cannot send: run it as an insert";
}

} // namespace chn
