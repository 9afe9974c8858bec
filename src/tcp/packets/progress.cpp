#include "tcp/packets/progress.hpp"

#include "tcp/packets/fields.hpp"

namespace chn {
namespace {

using ProgressField = std::pair<uint64_t Progress::*, Gate>;

constexpr ProgressField progress_fields[] = {
    {&Progress::read_rows, Gate::client_info},
    {&Progress::read_bytes, Gate::client_info},
    {&Progress::total_rows_to_read, Gate::client_info},
    {&Progress::total_bytes_to_read, Gate::total_bytes_in_progress},
    {&Progress::written_rows, Gate::written_in_progress},
    {&Progress::written_bytes, Gate::written_in_progress},
    {&Progress::elapsed_ns, Gate::elapsed_in_progress},
};

} // namespace

void write_progress(Output &out, const Progress &progress, Revision revision) {
    for (const auto &[member, gate] : progress_fields) {
        if (revision.has(gate)) out.varuint(progress.*member);
    }
}

Task<> read_progress(Input &in, Progress &progress, Revision revision) {
    for (const ProgressField &field : progress_fields) {
        if (!revision.has(field.second)) continue;
        const uint64_t number = co_await in.varuint();
        progress.*field.first = number;
    }
}

void add_progress(Progress &total, const Progress &step) {
    for (const auto &[member, gate] : progress_fields) total.*member += step.*member;
}

Progress take_progress_step(Progress &sent, const Progress &total) {
    Progress step;
    for (const auto &[member, gate] : progress_fields)
        step.*member = total.*member > sent.*member ? total.*member - sent.*member : 0;
    add_progress(sent, step);
    return step;
}

void write_profile_info(Output &out, const ProfileInfo &info, Revision revision) {
    out.varuint(info.rows);
    out.varuint(info.blocks);
    out.varuint(info.bytes);
    write_flag(out, info.applied_limit);
    out.varuint(info.rows_before_limit);
    write_flag(out, true); // obsolete
    if (revision.has(Gate::rows_before_aggregation)) {
        write_flag(out, info.applied_aggregation);
        out.varuint(info.rows_before_aggregation);
    }
}

Task<> read_profile_info(Input &in, ProfileInfo &info, Revision revision) {
    info.rows = co_await in.varuint();
    info.blocks = co_await in.varuint();
    info.bytes = co_await in.varuint();
    info.applied_limit = co_await read_flag(in);
    info.rows_before_limit = co_await in.varuint();
    co_await read_flag(in); // obsolete
    if (revision.has(Gate::rows_before_aggregation)) {
        info.applied_aggregation = co_await read_flag(in);
        info.rows_before_aggregation = co_await in.varuint();
    }
}

} // namespace chn
