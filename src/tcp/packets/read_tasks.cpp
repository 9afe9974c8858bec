#include "tcp/packets/read_tasks.hpp"

#include "base/error.hpp"
#include "tcp/packets/fields.hpp"
#include "tcp/packets/hello.hpp"

namespace chn {
namespace {

// The version of the parallel replicas protocol at which each field begins.
constexpr uint64_t with_segment_size = 4;
constexpr uint64_t with_projection = 5;
constexpr uint64_t with_min_marks = 6;
constexpr uint64_t with_stream = 7;
constexpr uint64_t with_announcement_response = 8;

constexpr int64_t part_info_version = 1;
// Later versions add what only a server's planner can make.
constexpr uint64_t path_only_cluster_version = 1;
constexpr uint64_t highest_read_order = 2;
constexpr uint64_t most_parts_or_ranges = 10'000'000;

struct MarkRange {
    uint64_t begin = 0;
    uint64_t end = 0;
};

struct Part {
    std::string partition_id;
    int64_t min_block = 0;
    int64_t max_block = 0;
    uint32_t level = 0;
    int64_t mutation = 0;
    uint8_t legacy_max_level = 0;
    std::string projection;
    uint64_t rows = 0;
    uint64_t min_marks_per_task = 0;

    bool operator==(const Part &) const = default;
};

// Calls `use` with the name, the type and the value of each column of a range's row.
template <class Use>
void for_each_field(Part &part, MarkRange &range, const Use &use) {
    use("partition_id", CHN_KIND_STRING, part.partition_id);
    use("min_block", CHN_KIND_INT64, part.min_block);
    use("max_block", CHN_KIND_INT64, part.max_block);
    use("level", CHN_KIND_UINT32, part.level);
    use("mutation", CHN_KIND_INT64, part.mutation);
    use("legacy_max_level", CHN_KIND_UINT8, part.legacy_max_level);
    use("projection", CHN_KIND_STRING, part.projection);
    use("rows", CHN_KIND_UINT64, part.rows);
    use("min_marks_per_task", CHN_KIND_UINT64, part.min_marks_per_task);
    use("begin", CHN_KIND_UINT64, range.begin);
    use("end", CHN_KIND_UINT64, range.end);
}

std::shared_ptr<Block> empty_ranges_block(const MemoryPtr &memory) {
    auto block = std::make_shared<Block>();
    Part part;
    MarkRange range;
    for_each_field(part, range, [&](const char *name, chn_kind kind, const auto &) {
        block->add(name, Column(simple_type(kind), memory));
    });
    return block;
}

void push_range(Block &block, Part &part, MarkRange range) {
    auto column = block.columns.begin();
    for_each_field(part, range, [&]<class Field>(const char *, chn_kind, const Field &field) {
        if constexpr (std::is_integral_v<Field>) {
            column->values.push(field);
            column->rows++;
        } else {
            column->push_string(field);
        }
        ++column;
    });
    block.rows++;
}

Task<> read_part(Input &in, Block &block, uint64_t version) {
    const int64_t info_version = co_await in.fixed<int64_t>();
    if (info_version != part_info_version)
        fail(CHN_ERR_PROTOCOL, "a part's description has the unknown version ", info_version);
    Part part;
    part.partition_id = co_await read_field(in, "a partition id");
    part.min_block = co_await in.fixed<int64_t>();
    part.max_block = co_await in.fixed<int64_t>();
    part.level = co_await in.fixed<uint32_t>();
    part.mutation = co_await in.fixed<int64_t>();
    const char legacy = co_await in.fixed<char>();
    if (legacy != '0' && legacy != '1') fail(CHN_ERR_PROTOCOL, "a part's legacy flag is neither '0' nor '1'");
    part.legacy_max_level = legacy == '1' ? 1 : 0;

    const uint64_t count = co_await in.fixed<uint64_t>();
    check_field("a list of mark ranges", count, most_parts_or_ranges);
    std::vector<MarkRange> ranges;
    while (ranges.size() < count) {
        const MarkRange range = co_await in.fixed<MarkRange>();
        ranges.push_back(range);
    }
    part.rows = co_await in.varuint();
    if (version >= with_projection) {
        part.projection = co_await read_field(in, "a projection's name");
    }
    if (version >= with_min_marks) {
        part.min_marks_per_task = co_await in.varuint();
    }
    if (ranges.empty()) ranges.emplace_back();
    const uint64_t row_bytes = sizeof part + part.partition_id.size() + part.projection.size();
    check_field("the description of parts", block.byte_size() + ranges.size() * row_bytes, max_text_bytes);
    for (const MarkRange &range : ranges) push_range(block, part, range);
}

Task<> read_parts(Input &in, ReadTask &task, uint64_t version, MemoryPtr memory) {
    const std::shared_ptr<Block> block = empty_ranges_block(memory);
    const uint64_t count = co_await in.varuint();
    check_field("the list of parts", count, most_parts_or_ranges);
    for (uint64_t i = 0; i < count; i++) co_await read_part(in, *block, version);
    task.question = block;
}

Task<> read_task_start(Input &in, ReadTask &task) {
    const uint64_t version = co_await in.fixed<uint64_t>();
    if (version < oldest_parallel_replicas_version)
        fail(CHN_ERR_PROTOCOL, "version ", version, " of the parallel replicas protocol is too old");
    task.order = co_await in.fixed<uint8_t>();
    if (task.order > highest_read_order)
        fail(CHN_ERR_PROTOCOL, "the order of reading ", task.order, " is unknown");
}

struct PartRanges {
    Part part;
    std::vector<MarkRange> ranges;
};

// Rows of one part that follow each other are taken together.
std::vector<PartRanges> parts_in(const Block *answer) {
    std::vector<PartRanges> parts;
    for (size_t row = 0; answer != nullptr && row < answer->rows; row++) {
        Part part;
        MarkRange range;
        for_each_field(part, range, [&]<class Field>(const char *name, chn_kind, Field &field) {
            const Column &column = answer->columns[answer->find(name).value()];
            if constexpr (std::is_integral_v<Field>) {
                field = load<Field>(column.value_at(row).data());
            } else {
                field = column.string_at(row);
            }
        });
        if (parts.empty() || parts.back().part != part) parts.push_back({std::move(part), {}});
        if (range.begin < range.end) parts.back().ranges.push_back(range);
    }
    return parts;
}

void write_parts(Output &out, const Block *answer, uint64_t version) {
    const std::vector<PartRanges> parts = parts_in(answer);
    out.varuint(parts.size());
    for (const auto &[part, ranges] : parts) {
        out.fixed(part_info_version);
        out.string(part.partition_id);
        out.fixed(part.min_block);
        out.fixed(part.max_block);
        out.fixed(part.level);
        out.fixed(part.mutation);
        out.fixed(part.legacy_max_level != 0 ? '1' : '0');
        out.fixed<uint64_t>(ranges.size());
        for (const MarkRange &range : ranges) out.fixed(range);
        out.varuint(part.rows);
        if (version >= with_projection) out.string(part.projection);
        if (version >= with_min_marks) out.varuint(part.min_marks_per_task);
    }
}

} // namespace

ReadTask file_request(const MemoryPtr &memory) {
    auto question = std::make_shared<Block>();
    question->add("path", Column(simple_type(CHN_KIND_STRING), memory));
    ReadTask task;
    task.kind = CHN_TASK_FILE;
    task.question = std::move(question);
    return task;
}

Task<> read_announcement(Input &in, ReadTask &task, uint64_t version, MemoryPtr memory) {
    task.kind = CHN_TASK_PARTS;
    co_await read_task_start(in, task);
    co_await read_parts(in, task, version, memory);
    co_await in.fixed<uint64_t>(); // the replica's number, which we gave it
    if (version >= with_segment_size) {
        task.marks = co_await in.fixed<uint64_t>();
    }
    if (version >= with_min_marks) {
        task.marks = co_await in.fixed<uint64_t>();
    }
    if (version >= with_stream) {
        task.stream = co_await read_field(in, "a stream id");
    }
}

Task<> read_ranges_request(Input &in, ReadTask &task, uint64_t version, MemoryPtr memory) {
    task.kind = CHN_TASK_RANGES;
    co_await read_task_start(in, task);
    co_await in.fixed<uint64_t>(); // the replica's number
    task.marks = co_await in.fixed<uint64_t>();
    co_await read_parts(in, task, version, memory);
    if (version >= with_stream) {
        task.stream = co_await read_field(in, "a stream id");
    }
}

void write_file_response(Output &out, const Block *answer) {
    out.varuint(path_only_cluster_version);
    out.string(answer != nullptr && answer->rows != 0 ? answer->columns[0].string_at(0) : "");
}

void write_ranges_response(Output &out, const ReadTask &task, const Block *answer, uint64_t version) {
    out.fixed(version);
    out.fixed(answer == nullptr || answer->rows == 0 ? '1' : '0');
    write_parts(out, answer, version);
    if (version >= with_stream) out.string(task.stream);
}

bool awaits_announcement_response(const ReadTask &task, uint64_t version) {
    return version >= with_announcement_response && task.order != 0;
}

void write_announcement_response(Output &out, const ReadTask &task, const Block *answer, uint64_t version) {
    out.fixed(version);
    write_parts(out, answer, version);
    out.string(task.stream);
}

void write_part_uuids(Output &out, const std::vector<Uuid> &uuids) {
    out.varuint(uuids.size());
    for (const Uuid &uuid : uuids) out.fixed(uuid);
}

Task<> read_part_uuids(Input &in, std::vector<Uuid> &uuids) {
    const uint64_t count = co_await in.varuint();
    check_field("the list of parts", count, most_parts_or_ranges);
    uuids.clear();
    while (uuids.size() < count) {
        Uuid &uuid = uuids.emplace_back();
        co_await in.read(uuid.data(), uuid.size());
    }
}

BlockPtr part_uuids_block(const std::vector<Uuid> &uuids, const MemoryPtr &memory) {
    Column column(simple_type(CHN_KIND_UUID), memory);
    for (const Uuid &uuid : uuids) column.values.append(uuid);
    column.rows = uuids.size();
    auto block = std::make_shared<Block>();
    block->add("uuid", std::move(column));
    return block;
}

} // namespace chn
