// JSON: typed paths, dynamic paths and shared data; or a document a row, as text.

#include "native/codec.hpp"
#include "native/value_reader.hpp"
#include "native/value_writer.hpp"
#include "values/formatter.hpp"

#include <algorithm>
#include <map>
#include <numeric>

namespace chn {
namespace {

enum : uint8_t { object_v1 = 0, object_as_text = 1, object_v2 = 2, object_flattened = 3 };

bool shared_paths_are_sorted(const Column &shared) {
    const Column &paths = shared.children[0].children[0];
    for (size_t row = 0; row < shared.rows; row++) {
        for (size_t entry = shared.start(row) + 1; entry < shared.end(row); entry++) {
            if (paths.string_at(entry - 1) >= paths.string_at(entry)) return false;
        }
    }
    return true;
}

// Shared data keeps a length before each string at every revision.
Task<> read_shared_data(Reading &reading, Column &object, size_t depth) {
    Column &shared = object.shared_paths();
    Column &entries = shared.children[0];
    shared.rows = object.rows;
    co_await read_offsets(reading, shared, object.rows);
    entries.rows = shared.start(object.rows);
    Column packed(simple_type(CHN_KIND_STRING), object.memory());
    co_await read_length_prefixed(reading, entries.children[0], entries.rows);
    co_await read_length_prefixed(reading, packed, entries.rows);
    unpack_values(packed, entries.children[1], reading.limits, reading.budget, depth + 1);
    sort_shared_paths(object, reading.budget);
}

Task<> write_shared_data(Writing &writing, const Column &shared) {
    const Column &values = shared.children[0].children[1];
    Column packed(simple_type(CHN_KIND_STRING), shared.memory());
    for (size_t entry = 0; entry < values.rows; entry++) pack_value(packed, values, entry);
    const Column &kept = writing.keep(std::move(packed));
    write_offsets(writing, shared);
    co_await write_length_prefixed(writing, shared.children[0].children[0]);
    co_await write_length_prefixed(writing, kept);
}

struct PathValues {
    const Column *column = nullptr;
    std::vector<uint64_t> rows{}; // that have its values, unless it has one for every row
};
using PathColumns = std::map<std::string_view, PathValues>;

// FLATTENED has no shared data, so each path in it becomes a whole column.
void add_shared_as_columns(Writing &writing, const Column &shared, PathColumns &columns) {
    struct Occurrences {
        std::vector<uint64_t> rows;
        std::vector<uint64_t> entries;
    };
    const Column &entries = shared.children[0];
    std::map<std::string_view, Occurrences> paths;
    for (size_t row = 0; row < shared.rows; row++) {
        for (size_t entry = shared.start(row); entry < shared.end(row); entry++) {
            Occurrences &found = paths[entries.children[0].string_at(entry)];
            found.rows.push_back(row);
            found.entries.push_back(entry);
        }
    }
    for (auto &[path, found] : paths) {
        columns[path] = {&writing.keep(take_rows(entries.children[1], found.entries, writing.unlimited)),
                         std::move(found.rows)};
    }
}

// One such path at a time has a row for every row of the object.
Task<> write_spread_path(Writing &writing, WritePlan plan, size_t rows) {
    const Column spread =
        spread_rows(share_column(*plan.column, writing.owner), plan.rows, rows, writing.unlimited);
    plan.column = &spread;
    co_await write_dense(writing, plan);
}

} // namespace

void sort_shared_paths(Column &object, Budget &budget) {
    Column &shared = object.shared_paths();
    const Column &paths = shared.children[0].children[0];
    for (size_t entry = 0; entry < paths.rows && object.path_count() != 0; entry++) {
        if (object.find_path(paths.string_at(entry))) {
            fail(CHN_ERR_FORMAT, "the JSON path ", in_quotes(paths.string_at(entry)),
                 " is both listed and shared");
        }
    }
    if (shared_paths_are_sorted(shared)) return;

    std::vector<uint64_t> order(paths.rows);
    std::iota(order.begin(), order.end(), 0);
    const auto less = [&](uint64_t a, uint64_t b) { return paths.string_at(a) < paths.string_at(b); };
    const auto same = [&](uint64_t a, uint64_t b) { return paths.string_at(a) == paths.string_at(b); };
    for (size_t row = 0; row < shared.rows; row++) {
        uint64_t *first = order.data() + shared.start(row);
        uint64_t *last = order.data() + shared.end(row);
        std::sort(first, last, less);
        if (const uint64_t *twin = std::adjacent_find(first, last, same); twin != last) {
            fail(CHN_ERR_FORMAT, "a JSON value has the path ", in_quotes(paths.string_at(*twin)), " twice");
        }
    }
    shared.children[0] = take_rows(shared.children[0], order, budget);
}

Task<> read_object_prefix(Reading &reading, Column &column, ReadPlan &plan) {
    if (!column.stored_type().object_argument.empty()) {
        co_await read_old_object_prefix(reading, column, plan);
        co_return;
    }
    Input &in = reading.in;
    const uint64_t version = co_await in.fixed<uint64_t>();
    if (version > object_flattened) {
        fail(CHN_ERR_FORMAT, "JSON version ", version, " is not one of the Native format");
    }
    if (version == object_as_text) {
        column.hold_json_text();
        co_return;
    }
    plan.flattened = version == object_flattened;
    if (version == object_v1) co_await in.varuint();
    const uint64_t count = co_await in.varuint();
    check_limit("a JSON's number of paths", count, "max_block_columns", reading.limits.max_block_columns);
    for (size_t i = 0; i < count; i++) {
        const std::string path =
            co_await in.string("a JSON path's length", "max_string_bytes", reading.limits.max_string_bytes);
        if (column.find_path(path)) fail(CHN_ERR_FORMAT, "a JSON lists the path ", in_quotes(path), " twice");
        reading.budget.charge(sizeof(Column) + path.size());
        column.add_dynamic_path(path);
    }
    co_await read_child_prefixes(reading, column, plan, column.path_count());
}

Task<> read_object(Reading &reading, Column &column, ReadPlan &plan, uint64_t rows) {
    if (plan.tuple) {
        co_await read_old_object_tuple(reading, column, plan, rows);
        co_return;
    }
    if (column.holds_json_text()) {
        co_await read_length_prefixed(reading, column, rows);
        co_return;
    }
    for (size_t path = 0; path < column.path_count(); path++) {
        co_await read_dense(reading, column.children[path], plan.children[path], rows);
    }
    if (plan.flattened) {
        append_defaults(column.shared_paths(), rows, reading.budget);
    } else {
        co_await read_shared_data(reading, column, plan.depth);
    }
}

const Column &as_json_text(Writing &writing, const Column &column) {
    if (column.holds_json_text()) return column;
    Column texts = Formatter({.style = TextStyle::json, .audience = Audience::program}).whole_column(column);
    texts.type = column.type;
    return writing.keep(std::move(texts));
}

WritePlan write_object_prefix(Writing &writing, const Column &column, const Type &sent_as) {
    if (!sent_as.stored().object_argument.empty()) return write_old_object_prefix(writing, column);
    Output &out = writing.out;
    WritePlan plan;
    plan.column = writing.encodings.json_as_text ? &as_json_text(writing, column) : &column;
    if (plan.column->holds_json_text()) {
        out.fixed<uint64_t>(object_as_text);
        return plan;
    }

    PathColumns dynamic_paths;
    for (size_t path = column.typed_path_count(); path < column.path_count(); path++) {
        dynamic_paths[column.path_name(path)] = {&column.children[path]};
    }
    plan.flattened = writing.encodings.flattened;
    if (plan.flattened) {
        add_shared_as_columns(writing, column.shared_paths(), dynamic_paths);
        out.fixed<uint64_t>(object_flattened);
    } else if (writing.format.revision.has(Gate::dynamic_and_json_v2)) {
        out.fixed<uint64_t>(object_v2);
    } else {
        out.fixed<uint64_t>(object_v1);
        out.varuint(dynamic_paths.size());
    }
    out.varuint(dynamic_paths.size());
    for (const auto &[path, values] : dynamic_paths) out.string(path);

    for (size_t path = 0; path < column.typed_path_count(); path++) {
        plan.children.push_back(write_prefix(writing, column.children[path]));
    }
    for (auto &[path, values] : dynamic_paths) {
        plan.children.push_back(write_prefix(writing, *values.column));
        plan.children.back().rows = std::move(values.rows);
    }
    return plan;
}

Task<> write_object(Writing &writing, const WritePlan &plan) {
    const Column &column = *plan.column;
    if (column.holds_json_text()) {
        co_await write_length_prefixed(writing, column);
        co_return;
    }
    for (const WritePlan &path : plan.children) {
        Task<> values =
            path.rows.empty() ? write_dense(writing, path) : write_spread_path(writing, path, column.rows);
        co_await values;
    }
    if (!plan.flattened) co_await write_shared_data(writing, column.shared_paths());
}

} // namespace chn
