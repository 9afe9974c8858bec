#pragma once

// What a query gives: events, one at a time, and the state that they add up to.

#include "columns/block.hpp"

#include <chnative/result.h>

namespace chn {

struct Progress {
    uint64_t read_rows = 0;
    uint64_t read_bytes = 0;
    uint64_t total_rows_to_read = 0;
    uint64_t total_bytes_to_read = 0;
    uint64_t written_rows = 0;
    uint64_t written_bytes = 0;
    uint64_t elapsed_ns = 0;
    uint64_t memory_usage = 0; // the peak; only HTTP has it
};

struct ProfileInfo {
    uint64_t rows = 0;
    uint64_t blocks = 0;
    uint64_t bytes = 0;
    bool applied_limit = false;
    uint64_t rows_before_limit = 0;
    bool applied_aggregation = false;
    uint64_t rows_before_aggregation = 0;
};

// What the server last asked of the initiator of a distributed read.
struct ReadTask {
    uint64_t kind = 0; // one of CHN_TASK_
    uint64_t order = 0;
    uint64_t marks = 0;
    std::string stream;
    BlockPtr question; // until it is answered
};

// What the server has told of one query so far, whether or not its events were wanted.
struct QueryState {
    BlockPtr header;
    BlockPtr returned_header; // of an insert with RETURNING, whose `header` is its schema
    Progress progress;        // totals
    ProfileInfo profile;
    std::string time_zone; // session_timezone if it is known, else the server's
    std::string column_defaults;
    std::optional<uint64_t> rows_taken; // in blocks, once the server has asked for rows
    bool is_preparing = false;          // only statements of the library's own have been sent for it
    bool rows_sent = false;             // some of an insert's rows may have reached the server
    bool end_sent = false;
    bool gave_rows = false;
    ReadTask task;

    // By a CHN_RESULT_ constant of progress or profile information. Any other is 0, and cannot be set.
    uint64_t number(int32_t which) const;
    bool set_number(int32_t which, uint64_t value);
};

struct Event {
    chn_event kind = 0;
    BlockPtr block;
};

} // namespace chn
