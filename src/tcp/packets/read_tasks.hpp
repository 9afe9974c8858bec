#pragma once

// The packets by which a server that takes part in a distributed read gets its work from the initiator: files
// for a *Cluster table function, and ranges of marks for parallel replicas.

#include "base/input.hpp"
#include "base/output.hpp"
#include "session/query_state.hpp"
#include "session/request.hpp"

namespace chn {

// A question has the columns of its answer. For a file that is `path`. Ranges have a row each, with the
// description of their part, and a part with none has one empty range.
ReadTask file_request(const MemoryPtr &memory);
// `version` is the lower of the two ends' versions of the parallel replicas protocol.
Task<> read_announcement(Input &in, ReadTask &task, uint64_t version, MemoryPtr memory);
Task<> read_ranges_request(Input &in, ReadTask &task, uint64_t version, MemoryPtr memory);

// An `answer` may be null.
void write_file_response(Output &out, const Block *answer);
void write_ranges_response(Output &out, const ReadTask &task, const Block *answer, uint64_t version);
bool awaits_announcement_response(const ReadTask &task, uint64_t version);
void write_announcement_response(Output &out, const ReadTask &task, const Block *answer, uint64_t version);

// PartUUIDs and IgnoredPartUUIDs.
void write_part_uuids(Output &out, const std::vector<Uuid> &uuids);
Task<> read_part_uuids(Input &in, std::vector<Uuid> &uuids);
BlockPtr part_uuids_block(const std::vector<Uuid> &uuids, const MemoryPtr &memory);

} // namespace chn
