#include "tcp/packets/announcement_response.hpp"

#include "base/error.hpp"
#include "tcp/packets/fields.hpp"

namespace chn {
namespace {

constexpr int64_t oldest_replicas_version = 3;
constexpr int64_t replicas_version_with_projection = 5;
constexpr int64_t replicas_version_with_min_marks = 6;
constexpr int64_t part_info_version = 1;
// The specification's bound. Memory follows the bytes received, not the count.
constexpr uint64_t max_parts_or_ranges = 100'000'000'000;

void write_part_ranges(Output &out, const PartRanges &part, int64_t version) {
    out.fixed(part_info_version);
    out.string(part.partition_id);
    out.fixed(part.min_block);
    out.fixed(part.max_block);
    out.fixed(part.level);
    out.fixed(part.mutation);
    out.fixed(part.legacy_max_level ? '1' : '0');
    out.fixed<uint64_t>(part.ranges.size());
    for (const MarkRange &range : part.ranges) out.fixed(range);
    out.varuint(part.rows);
    if (version >= replicas_version_with_projection) out.string(part.projection);
    if (version >= replicas_version_with_min_marks) out.varuint(part.min_marks_per_task);
}

Task<> read_part_ranges(Input &in, PartRanges &part, int64_t version) {
    const int64_t info_version = co_await in.fixed<int64_t>();
    if (info_version != part_info_version) {
        fail(CHN_ERR_PROTOCOL, "a part's description has the unknown version ", info_version);
    }
    part.partition_id = co_await read_field(in, "a partition id");
    part.min_block = co_await in.fixed<int64_t>();
    part.max_block = co_await in.fixed<int64_t>();
    part.level = co_await in.fixed<uint32_t>();
    part.mutation = co_await in.fixed<int64_t>();
    const char legacy = co_await in.fixed<char>();
    if (legacy != '0' && legacy != '1') fail(CHN_ERR_PROTOCOL, "a part's legacy flag is neither '0' nor '1'");
    part.legacy_max_level = legacy == '1';

    const uint64_t count = co_await in.fixed<uint64_t>();
    check_field("a list of mark ranges", count, max_parts_or_ranges);
    while (part.ranges.size() < count) {
        const MarkRange range = co_await in.fixed<MarkRange>();
        part.ranges.push_back(range);
    }
    part.rows = co_await in.varuint();
    if (version >= replicas_version_with_projection) {
        part.projection = co_await read_field(in, "a projection's name");
    }
    if (version >= replicas_version_with_min_marks) {
        part.min_marks_per_task = co_await in.varuint();
    }
}

} // namespace

void write_announcement_response(Output &out, const AnnouncementResponse &response) {
    out.fixed(response.version);
    out.varuint(response.parts.size());
    for (const PartRanges &part : response.parts) write_part_ranges(out, part, response.version);
    out.string(response.stream_id);
}

Task<> read_announcement_response(Input &in, AnnouncementResponse &response) {
    response.version = co_await in.fixed<int64_t>();
    if (response.version < oldest_replicas_version) {
        fail(CHN_ERR_PROTOCOL, "version ", response.version, " of the parallel replicas protocol is too old");
    }
    const uint64_t count = co_await in.varuint();
    check_field("the list of parts", count, max_parts_or_ranges);
    while (response.parts.size() < count) {
        PartRanges &part = response.parts.emplace_back();
        co_await read_part_ranges(in, part, response.version);
    }
    response.stream_id = co_await read_field(in, "a stream id");
}

} // namespace chn
