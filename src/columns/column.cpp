#include "columns/column.hpp"

#include "base/error.hpp"

#include <algorithm>
#include <deque>
#include <numeric>
#include <unordered_map>

namespace chn {

struct Column::Names {
    std::deque<std::string> paths; // a deque, since `children` refers to them
    std::unordered_map<std::string_view, size_t> children;
    size_t indexed_types = 0;
};

Column::Column(TypePtr column_type, const MemoryPtr &memory)
    : type(std::move(column_type)), layout(type->layout), values(memory), offsets(memory) {
    if (layout == CHN_LAYOUT_FIXED) {
        width = type->width;
        return;
    }
    if (layout == CHN_LAYOUT_STRING || layout == CHN_LAYOUT_ARRAY) offsets.push<uint64_t>(0);
    if (layout == CHN_LAYOUT_STRING) return;
    if (layout == CHN_LAYOUT_DICTIONARY) width = 1;

    children.reserve(stored_type().children.size());
    for (const TypePtr &child : stored_type().children) children.emplace_back(child, memory);
    if (layout == CHN_LAYOUT_OBJECT) children.emplace_back(shared_paths_type(), memory);
}

Column::Column(Column &&other) noexcept = default;
Column &Column::operator=(Column &&other) noexcept = default;
Column::~Column() = default;

Column::Names &Column::names() {
    if (!names_) names_ = std::make_unique<Names>();
    return *names_;
}

const std::string &Column::time_zone() const {
    static const std::string utc = "UTC";
    if (!stored_type().time_zone.empty()) return stored_type().time_zone;
    return context && !context->time_zone.empty() ? context->time_zone : utc;
}

void Column::set_context(const ContextPtr &session_context) {
    if (stored_type().is(Family::datetime)) context = session_context;
    for (Column &child : children) child.set_context(session_context);
}

void Column::push_index(size_t index) {
    const size_t needed = index_width_for(index);
    if (needed > width) {
        Buffer wider(memory());
        wider.reserve(2 * (rows + 1) * needed);
        for (size_t row = 0; row < rows; row++) {
            const uint64_t value = index_at(row);
            std::memcpy(wider.extend(needed), &value, needed);
        }
        values = std::move(wider);
        width = needed;
    }
    // A whole word is stored, since the padding has room for what is too much.
    store<uint64_t>(values.extend(width), index);
    rows++;
}

namespace {

void check_position(size_t count) {
    if (count > UINT32_MAX)
        fail(CHN_ERR_LIMIT, "a Variant holds at most 2^32 - 1 values of one type in a block");
}

} // namespace

void Column::push_variant(uint32_t discriminator) {
    const size_t count = discriminator == null_discriminator ? 1 : children[discriminator].rows;
    check_position(count);
    values.push(discriminator);
    offsets.push(static_cast<uint32_t>(count - 1));
    rows++;
}

std::vector<size_t> Column::assign_positions() {
    // NULLs are counted after the children, which spares a branch that is hard to predict.
    const size_t nulls = children.size();
    std::vector<size_t> counts(nulls + 1);
    offsets.clear();
    auto *positions = reinterpret_cast<uint32_t *>(offsets.extend(rows * sizeof(uint32_t)));
    const uint32_t *discriminators = values.as<uint32_t>();
    if (rows != 0 && discriminators[0] != null_discriminator &&
        std::equal(discriminators + 1, discriminators + rows, discriminators)) {
        std::iota(positions, positions + rows, 0);
        counts[discriminators[0]] = rows;
    } else {
        for (size_t row = 0, row_count = rows; row < row_count; row++) {
            const size_t child = std::min<size_t>(discriminators[row], nulls);
            positions[row] = static_cast<uint32_t>(counts[child]);
            counts[child] += static_cast<size_t>(child != nulls);
        }
    }
    counts.pop_back();
    for (const size_t count : counts) check_position(count);
    return counts;
}

uint32_t Column::dynamic_child(const TypePtr &child_type) {
    constexpr size_t few = 8;
    if (children.size() <= few) {
        for (uint32_t child = 0; child < children.size(); child++) {
            const Type &known = *children[child].type;
            if (&known == child_type.get()) return child;
            if (known.kind == child_type->kind && known.name() == child_type->name()) return child;
        }
    } else {
        Names &known = names();
        for (; known.indexed_types < children.size(); known.indexed_types++) {
            known.children.emplace(children[known.indexed_types].type->name(), known.indexed_types);
        }
        const auto found = known.children.find(child_type->name());
        if (found != known.children.end()) return static_cast<uint32_t>(found->second);
    }
    children.emplace_back(child_type, memory());
    return static_cast<uint32_t>(children.size() - 1);
}

std::string_view Column::path_name(size_t child) const {
    const size_t typed = typed_path_count();
    return child < typed ? stored_type().child_names[child] : names_->paths[child - typed];
}

std::optional<size_t> Column::find_path(std::string_view path) const {
    const std::vector<std::string> &typed = stored_type().child_names;
    const auto place = std::lower_bound(typed.begin(), typed.end(), path);
    if (place != typed.end() && *place == path) return static_cast<size_t>(place - typed.begin());
    if (!names_) return std::nullopt;
    const auto found = names_->children.find(path);
    if (found == names_->children.end()) return std::nullopt;
    return found->second;
}

size_t Column::add_dynamic_path(std::string_view path) {
    const size_t child = path_count();
    // The types of one JSON's paths are all alike, so the previous path's serves again.
    TypePtr path_type =
        child > typed_path_count() ? children[child - 1].type : dynamic_type(stored_type().max_dynamic_types);
    names().children.emplace(names().paths.emplace_back(path), child);
    children.emplace(children.end() - 1, std::move(path_type), memory());
    return child;
}

void Column::hold_json_text() {
    layout = CHN_LAYOUT_STRING;
    children.clear();
    names_.reset();
    offsets.clear();
    offsets.push<uint64_t>(0);
}

size_t Column::byte_size() const {
    size_t bytes = values.size() + offsets.size();
    for (const Column &child : children) bytes += child.byte_size();
    return bytes;
}

Cell resolve(const Column &column, size_t row) {
    switch (column.layout) {
    case CHN_LAYOUT_NULLABLE: return column.null_at(row) ? Cell{} : resolve(column.children[0], row);
    case CHN_LAYOUT_DICTIONARY: return resolve(column.children[0], column.index_at(row));
    case CHN_LAYOUT_VARIANT:
        if (column.discriminator_at(row) == null_discriminator) return {};
        return resolve(column.children[column.discriminator_at(row)], column.position_at(row));
    default: return {&column, row};
    }
}

Cell resolve_path(const Column &object, size_t row, std::string_view path) {
    if (const auto child = object.find_path(path)) return resolve(object.children[*child], row);

    const Column &shared = object.shared_paths();
    const Column &paths = shared.children[0].children[0];
    size_t low = shared.start(row);
    size_t high = shared.end(row);
    while (low < high) {
        const size_t middle = low + (high - low) / 2;
        const int order = paths.string_at(middle).compare(path);
        if (order == 0) return resolve(shared.children[0].children[1], middle);
        if (order < 0) {
            low = middle + 1;
        } else {
            high = middle;
        }
    }
    return {};
}

} // namespace chn
