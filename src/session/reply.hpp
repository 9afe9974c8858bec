#pragma once

// Turns the blocks that answer one query into events, and checks that they make sense: one header comes
// first, and every later block has its types. An Event of kind 0 stands for none.

#include "session/query_state.hpp"
#include "session/request.hpp"

namespace chn {

// The block's columns, with no rows.
BlockPtr header_of(const Block &block, const MemoryPtr &memory);
// How a block differs from its header, as "... after announcing ..."; empty if it does not.
std::string difference_from_header(const Block &block, const Block &header);

class Reply {
public:
    Reply(RequestPtr request, std::shared_ptr<QueryState> state);

    // The header, or rows.
    Event absorb_data(BlockPtr block, const MemoryPtr &memory);
    // Totals or extremes.
    Event absorb_rows(chn_event kind, BlockPtr block) const;
    Event absorb_column_defaults(std::string text);

    // Rows that came with no header before them, and that follow the header made from them.
    BlockPtr take_held_rows() { return std::move(held_rows_); }

    // Set once the server waits for rows that will not come, or would lose some. The query must be ended.
    const char *misuse() const { return misuse_; }

    bool is_insert() const { return request_->is_insert; }
    bool has_schema() const { return is_insert() && state_->header != nullptr; }
    bool returns_rows() const { return returns_rows_; } // by a RETURNING clause
    // Of the rows that come from the server.
    BlockPtr &result_header() const { return has_schema() ? state_->returned_header : state_->header; }
    QueryState &state() const { return *state_; }

private:
    const char *find_misuse() const;

    RequestPtr request_;
    std::shared_ptr<QueryState> state_;
    bool returns_rows_;
    BlockPtr held_rows_;
    const char *misuse_ = nullptr;
    bool saw_table_columns_ = false;
};

} // namespace chn
