#include "http/telemetry.hpp"

#include "base/error.hpp"
#include "base/json.hpp"
#include "types/parse.hpp"
#include "values/parse_time.hpp"
#include "values/zone.hpp"

#include <algorithm>
#include <charconv>

namespace chn {
namespace {

using JsonRows = std::span<const Json>;

// The server leaves out counters that are zero.
template <class Number>
Number counter_from(std::string_view text) {
    Number number = 0;
    if (text.empty()) return number;
    const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), number);
    if (error != std::errc() || end != text.data() + text.size()) {
        fail(CHN_ERR_PROTOCOL, "a packet has ", in_quotes(text), " in place of a number");
    }
    return number;
}

// A gauge is printed as unsigned, but the native protocol's column is signed.
int64_t event_value_from(std::string_view text) {
    return text.starts_with('-') ? counter_from<int64_t>(text)
                                 : static_cast<int64_t>(counter_from<uint64_t>(text));
}

Moment time_from(std::string_view text) {
    const std::optional<Moment> time = parse_moment(text);
    if (!time) fail(CHN_ERR_PROTOCOL, "a packet has ", in_quotes(text), " in place of a time");
    return *time;
}

uint32_t microseconds_from(std::string_view text) {
    return static_cast<uint32_t>(time_from(text).nanoseconds / 1000);
}

int8_t priority_from(std::string_view name) {
    constexpr std::string_view names[] = {"Unknown", "Fatal",       "Critical", "Error", "Warning",
                                          "Notice",  "Information", "Debug",    "Trace", "Test"};
    return static_cast<int8_t>((std::ranges::find(names, name) - names) % std::ssize(names));
}

int8_t event_type_from(std::string_view name) {
    return name == "gauge" ? 2 : 1;
}

class JsonTable {
public:
    JsonTable(JsonRows rows, const MemoryPtr &memory) : rows_(rows), memory_(memory) {}

    void add_text(std::string_view key) {
        Column column(simple_type(CHN_KIND_STRING), memory_);
        for (const Json &row : rows_) column.push_string(row.text_of(key));
        block_->add(std::string(key), std::move(column));
    }

    template <class Convert>
    void add(std::string_view key, const TypePtr &type, Convert convert) {
        Column column(type, memory_);
        for (const Json &row : rows_) column.values.push(convert(row.text_of(key)));
        column.rows = rows_.size();
        block_->add(std::string(key), std::move(column));
    }

    void add_time(std::string_view key, std::string_view time_zone) {
        const Zone &zone = Zone::named(time_zone);
        add(key, simple_type(CHN_KIND_DATETIME), [&](std::string_view text) {
            return static_cast<uint32_t>(zone.instant_of(time_from(text).seconds));
        });
    }

    void rename_last(std::string name) { block_->names.back() = std::move(name); }
    BlockPtr take() { return std::move(block_); }

private:
    JsonRows rows_;
    const MemoryPtr &memory_;
    std::shared_ptr<Block> block_ = std::make_shared<Block>();
};

} // namespace

void absorb_progress(std::string_view json, QueryState &state) {
    const Json counters = parse_json(json);
    const auto counter = [&](std::string_view key) { return counter_from<uint64_t>(counters.text_of(key)); };
    state.progress = {counter("read_rows"),           counter("read_bytes"),   counter("total_rows_to_read"),
                      counter("total_bytes_to_read"), counter("written_rows"), counter("written_bytes"),
                      counter("elapsed_ns"),          counter("memory_usage")};
    state.profile.rows = counter("result_rows");
    state.profile.bytes = counter("result_bytes");
}

BlockPtr log_block(std::string_view json, std::string_view time_zone, const MemoryPtr &memory) {
    const Json entry = parse_json(json);
    JsonTable table({&entry, 1}, memory);
    table.add_time("event_time", time_zone);
    table.add("event_time", simple_type(CHN_KIND_UINT32), microseconds_from);
    table.rename_last("event_time_microseconds");
    table.add_text("host_name");
    table.add_text("query_id");
    table.add("thread_id", simple_type(CHN_KIND_UINT64), counter_from<uint64_t>);
    table.add("priority", simple_type(CHN_KIND_INT8), priority_from);
    table.add_text("source");
    table.add_text("text");
    return table.take();
}

BlockPtr profile_events_block(std::string_view json, std::string_view time_zone, const MemoryPtr &memory) {
    const Json events = parse_json(json);
    JsonTable table(events.items, memory);
    table.add_text("host_name");
    table.add_time("current_time", time_zone);
    table.add("thread_id", simple_type(CHN_KIND_UINT64), counter_from<uint64_t>);
    table.add("type", parse_type("Enum8('increment' = 1, 'gauge' = 2)", Limits()), event_type_from);
    table.add_text("name");
    table.add("value", simple_type(CHN_KIND_INT64), event_value_from);
    return table.take();
}

} // namespace chn
