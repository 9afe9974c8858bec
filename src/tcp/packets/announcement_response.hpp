#pragma once

// MergeTreeAllRangesAnnouncementResponse, with which the initiator of a parallel read tells a replica its
// parts. No session sends it, since the announcement that it answers has no specified body.

#include "base/input.hpp"
#include "base/output.hpp"

#include <vector>

namespace chn {

struct MarkRange {
    uint64_t begin = 0;
    uint64_t end = 0;
};

struct PartRanges {
    std::string partition_id;
    int64_t min_block = 0;
    int64_t max_block = 0;
    uint32_t level = 0;
    int64_t mutation = 0;
    bool legacy_max_level = false;
    std::vector<MarkRange> ranges;
    uint64_t rows = 0;
    std::string projection;
    uint64_t min_marks_per_task = 0;
};

struct AnnouncementResponse {
    int64_t version = 8; // of the parallel replicas protocol; it decides which fields a part has
    std::vector<PartRanges> parts;
    std::string stream_id;
};

void write_announcement_response(Output &out, const AnnouncementResponse &response);
Task<> read_announcement_response(Input &in, AnnouncementResponse &response);

} // namespace chn
