#pragma once

// The packets that tell how a query is going: Progress and ProfileInfo.

#include "session/protocol.hpp"

namespace chn {

// On the wire, each number is what was added since the last packet.
void write_progress(Output &out, const Progress &progress, Revision revision);
Task<> read_progress(Input &in, Progress &progress, Revision revision);
void add_progress(Progress &total, const Progress &step);
// What `total` has more than `sent`, which is raised by that.
Progress take_progress_step(Progress &sent, const Progress &total);

void write_profile_info(Output &out, const ProfileInfo &info, Revision revision);
Task<> read_profile_info(Input &in, ProfileInfo &info, Revision revision);

} // namespace chn
