#pragma once

#include "tcp/receiver.hpp"

namespace chn {

// Turns the packets that answer one query into events and its QueryState, and checks that they make sense.
class Reply {
public:
    Reply(RequestPtr request, std::shared_ptr<QueryState> state)
        : request_(std::move(request)), state_(std::move(state)) {}

    // Any packet but EndOfStream and Exception. An Event of kind 0 stands for none.
    Event absorb(ServerPacket &packet, const MemoryPtr &memory);

    // Rows that came with no header before them, and that follow the header made from them.
    BlockPtr take_held_rows() { return std::move(held_rows_); }

    // Set once the server waits for rows that will not come, or would lose some. The query must be ended.
    const char *misuse() const { return misuse_; }

    bool is_insert() const { return request_->is_insert; }
    bool has_schema() const { return is_insert() && state_->header != nullptr; }
    QueryState &state() const { return *state_; }

private:
    Event absorb_data(BlockPtr block, const MemoryPtr &memory);
    Event absorb_rows(chn_event kind, BlockPtr block) const;
    const char *find_misuse() const;

    RequestPtr request_;
    std::shared_ptr<QueryState> state_;
    BlockPtr held_rows_;
    const char *misuse_ = nullptr;
    bool saw_table_columns_ = false;
};

} // namespace chn
