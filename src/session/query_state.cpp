#include "session/query_state.hpp"

namespace chn {
namespace {

// Calls `use` with the member that a constant stands for, and returns whether there is one.
template <class State, class Use>
bool with_number(State &state, int32_t which, const Use &use) {
    auto &progress = state.progress;
    auto &profile = state.profile;
    switch (which) {
    case CHN_RESULT_READ_ROWS: use(progress.read_rows); break;
    case CHN_RESULT_READ_BYTES: use(progress.read_bytes); break;
    case CHN_RESULT_TOTAL_ROWS_TO_READ: use(progress.total_rows_to_read); break;
    case CHN_RESULT_TOTAL_BYTES_TO_READ: use(progress.total_bytes_to_read); break;
    case CHN_RESULT_WRITTEN_ROWS: use(progress.written_rows); break;
    case CHN_RESULT_WRITTEN_BYTES: use(progress.written_bytes); break;
    case CHN_RESULT_ELAPSED_NS: use(progress.elapsed_ns); break;
    case CHN_RESULT_ROWS: use(profile.rows); break;
    case CHN_RESULT_BLOCKS: use(profile.blocks); break;
    case CHN_RESULT_BYTES: use(profile.bytes); break;
    case CHN_RESULT_APPLIED_LIMIT: use(profile.applied_limit); break;
    case CHN_RESULT_ROWS_BEFORE_LIMIT: use(profile.rows_before_limit); break;
    case CHN_RESULT_APPLIED_AGGREGATION: use(profile.applied_aggregation); break;
    case CHN_RESULT_ROWS_BEFORE_AGGREGATION: use(profile.rows_before_aggregation); break;
    case CHN_RESULT_MEMORY_USAGE: use(progress.memory_usage); break;
    default: return false;
    }
    return true;
}

} // namespace

uint64_t QueryState::number(int32_t which) const {
    uint64_t value = 0;
    with_number(*this, which, [&](uint64_t member) { value = member; });
    return value;
}

bool QueryState::set_number(int32_t which, uint64_t value) {
    return with_number(*this, which,
                       [&]<class Member>(Member &member) { member = static_cast<Member>(value); });
}

} // namespace chn
