#include "arrow/slice.hpp"

#include <array>
#include <cmath>

namespace chn::arrow {
namespace {

// Far above any real array, and low enough that no size made from it overflows.
constexpr int64_t longest_array = int64_t{1} << 48;

int64_t buffer_count(const Source &source) {
    switch (source.kind) {
    case SourceKind::null:
    case SourceKind::runs: return 0;
    case SourceKind::fixed_list:
    case SourceKind::structure:
    case SourceKind::sparse_union: return 1;
    case SourceKind::bytes:
    case SourceKind::byte_views:
    case SourceKind::list_views: return 3;
    default: return 2;
    }
}

bool has_validity(const Source &source) {
    return buffer_count(source) != 0 && !source.is_union();
}

// For each byte of a validity bitmap, the states of its eight rows.
constexpr auto states_of_byte = [] {
    std::array<uint64_t, 256> table{};
    for (size_t bits = 0; bits < table.size(); bits++) {
        for (size_t i = 0; i < 8; i++)
            table[bits] |= uint64_t{(bits >> i & 1) != 0 ? row_present : row_null} << (8 * i);
    }
    return table;
}();

uint8_t state_of_bit(const uint8_t *validity, size_t place) {
    return (validity[place / 8] >> (place % 8) & 1) != 0 ? row_present : row_null;
}

void unpack_validity(const uint8_t *validity, size_t first, size_t count, uint8_t *states) {
    size_t row = 0;
    for (; row < count && (first + row) % 8 != 0; row++) states[row] = state_of_bit(validity, first + row);
    for (; row + 8 <= count; row += 8) store(states + row, states_of_byte[validity[(first + row) / 8]]);
    for (; row < count; row++) states[row] = state_of_bit(validity, first + row);
}

std::shared_ptr<const Buffer> shared_unless_empty(Buffer buffer) {
    return buffer.empty() ? nullptr : std::make_shared<const Buffer>(std::move(buffer));
}

} // namespace

Slice::Slice(const Source &source, const ArrowArray *array, size_t first, size_t count) : count_(count) {
    attach(source, array, first, count);
}

Slice::Slice(const Source &source, const ArrowArray *array, Buffer picks, Buffer states)
    : count_(picks.size() / sizeof(uint64_t)), picks_(shared_unless_empty(std::move(picks))),
      states_(shared_unless_empty(std::move(states))) {
    for (size_t row = 0; row < count_; row++) {
        const uint64_t pick = std::min<uint64_t>(picks_->as<uint64_t>()[row], longest_array);
        if (is_present(row)) picks_end_ = std::max<uint64_t>(picks_end_, pick + 1);
    }
    attach(source, array, 0, picks_end_);
}

void Slice::attach(const Source &source, const ArrowArray *array, size_t first, size_t end) {
    source_ = &source;
    array_ = array;
    has_own_nulls_ = false;
    if (array == nullptr) fail_array("is missing");
    if (array->length < 0 || array->length > longest_array || array->offset < 0 ||
        array->offset > longest_array) {
        fail_array("has an impossible length or offset");
    }
    const auto length = static_cast<size_t>(array->length);
    if (end != 0 && (first > length || end > length - first)) fail_array("is shorter than its parent needs");
    base_ = static_cast<size_t>(array->offset) + first;

    const int64_t buffers = buffer_count(source);
    // Views have a buffer more for each run of bytes, and some producers give a null array one.
    const bool may_have_more = source.kind == SourceKind::byte_views || source.kind == SourceKind::null;
    if ((may_have_more ? array->n_buffers < buffers : array->n_buffers != buffers) ||
        (buffers != 0 && array->buffers == nullptr)) {
        fail_array("has the wrong number of buffers");
    }
    const bool has_dictionary = source.kind == SourceKind::dictionary;
    const auto children = static_cast<int64_t>(has_dictionary ? 0 : source.children.size());
    if (array->n_children != children || (children != 0 && array->children == nullptr)) {
        fail_array("has the wrong number of children");
    }
    if (has_dictionary && array->dictionary == nullptr) fail_array("has no dictionary");

    const bool bytes_may_be_empty =
        source.holds_bytes() && (source.kind != SourceKind::fixed_bytes || source.width == 0);
    for (int64_t i = has_validity(source) ? 1 : 0; end != 0 && i < buffers - (bytes_may_be_empty ? 1 : 0);
         i++) {
        if (array->buffers[i] == nullptr) fail_array("lacks a buffer");
    }
}

void Slice::fail_array(std::string_view problem) const {
    fail(CHN_ERR_FORMAT, "the Arrow array of ", source_->description, ' ', problem);
}

Slice Slice::with_nulls(const MemoryPtr &memory) const {
    const uint8_t *validity = has_validity(*source_) && array_->null_count != 0 ? buffer(0) : nullptr;
    if (has_own_nulls_ || count_ == 0 || (validity == nullptr && source_->kind != SourceKind::null))
        return *this;

    Buffer states(memory);
    uint8_t *to = states.extend(count_);
    if (validity != nullptr && !picks_ && !states_) {
        unpack_validity(validity, base_, count_, to);
    } else {
        for (size_t row = 0; row < count_; row++) {
            if (is_present(row)) {
                to[row] = validity != nullptr ? state_of_bit(validity, place(row)) : uint8_t{row_null};
            } else {
                to[row] = absence(row);
            }
        }
    }
    Slice result = *this;
    result.states_ = shared_unless_empty(std::move(states));
    result.nulls_hidden_ = false;
    result.has_own_nulls_ = true;
    return result;
}

Slice Slice::resolved(const MemoryPtr &memory) const {
    Slice own = with_nulls(memory);
    if (source_->nan_is_missing) return own.with_nans_as_nulls(memory);
    const bool is_runs = source_->kind == SourceKind::runs;
    if (!is_runs && source_->kind != SourceKind::dictionary) return own;

    std::optional<Slice> ends;
    if (is_runs) {
        const ArrowArray *given = array_->children[0];
        ends.emplace(source_->children[0], given, 0,
                     given != nullptr ? static_cast<size_t>(given->length) : 0);
    }
    Buffer picks(memory);
    Buffer states(memory);
    size_t pick = 0;
    for_each_row(count_, [&](size_t row) {
        if (own.is_present(row)) pick = is_runs ? run_at(row, *ends, pick) : key_at(row);
        picks.push<uint64_t>(pick);
        if (own.states_) states.push(own.is_present(row) ? row_present : own.absence(row));
    });
    const ArrowArray *values = is_runs ? array_->children[1] : array_->dictionary;
    return Slice(source_->children.back(), values, std::move(picks), std::move(states)).resolved(memory);
}

Slice Slice::with_nans_as_nulls(const MemoryPtr &memory) const {
    const auto is_missing = [this](size_t row) {
        if (!is_present(row)) return false;
        return source_->width == 4 ? std::isnan(load<float>(item_at(row)))
                                   : std::isnan(load<double>(item_at(row)));
    };
    size_t first = 0;
    while (first < count_ && !is_missing(first)) first++;
    if (first == count_) return *this;

    Buffer states(memory);
    for (size_t row = 0; row < count_; row++)
        states.push(is_missing(row) ? row_null : is_present(row) ? row_present : absence(row));
    Slice result = *this;
    result.states_ = shared_unless_empty(std::move(states));
    result.nulls_hidden_ = false;
    return result;
}

size_t Slice::run_at(size_t row, const Slice &ends, size_t hint) const {
    const auto wanted = static_cast<int64_t>(place(row));
    const auto end_of = [&ends](size_t run) { return ends.integer_at(1, ends.place(run)); };
    if (hint < ends.rows() && wanted < end_of(hint) && (hint == 0 || wanted >= end_of(hint - 1))) return hint;
    size_t low = 0;
    for (size_t high = ends.rows(); low < high;) {
        const size_t middle = low + (high - low) / 2;
        if (end_of(middle) <= wanted) {
            low = middle + 1;
        } else {
            high = middle;
        }
    }
    if (low == ends.rows()) fail_array("is longer than its runs");
    return low;
}

Slice Slice::with_nulls_hidden() const {
    Slice result = *this;
    result.nulls_hidden_ = true;
    return result;
}

std::optional<size_t> Slice::first_null() const {
    if (!states_ || nulls_hidden_) return std::nullopt;
    const void *found = std::memchr(states(), row_null, count_);
    if (found == nullptr) return std::nullopt;
    return static_cast<size_t>(static_cast<const uint8_t *>(found) - states());
}

Slice Slice::field(size_t index) const {
    Slice result = *this;
    result.attach(source_->children[index], array_->children[index], base_, picks_ ? picks_end_ : count_);
    return result;
}

Slice Slice::subset(std::span<const uint64_t> rows, const MemoryPtr &memory) const {
    Buffer picks(memory);
    for (const uint64_t row : rows) picks.push<uint64_t>(place(row) - static_cast<size_t>(array_->offset));
    return {*source_, array_, std::move(picks), {}};
}

int64_t Slice::integer_at(size_t buffer_index, size_t index) const {
    const uint8_t *item = buffer(buffer_index) + index * source_->width;
    const bool is_signed = source_->is_signed;
    switch (source_->width) {
    case 1: return is_signed ? int64_t{load<int8_t>(item)} : int64_t{load<uint8_t>(item)};
    case 2: return is_signed ? int64_t{load<int16_t>(item)} : int64_t{load<uint16_t>(item)};
    case 4: return is_signed ? int64_t{load<int32_t>(item)} : int64_t{load<uint32_t>(item)};
    default: return load<int64_t>(item);
    }
}

size_t Slice::key_at(size_t row) const {
    const int64_t key = integer_at(1, place(row));
    if (key < 0 || key >= array_->dictionary->length) {
        fail_array(concat("has the index ", key, ", but ", array_->dictionary->length, " keys"));
    }
    return static_cast<size_t>(key);
}

std::string_view Slice::bytes_at(size_t row) const {
    const size_t index = place(row);
    if (source_->kind == SourceKind::byte_views) return view_at(index);
    if (source_->kind == SourceKind::fixed_bytes)
        return as_text({buffer(1) + index * source_->width, source_->width});
    const int64_t start = integer_at(1, index);
    const int64_t end = integer_at(1, index + 1);
    // The last offset is all that tells the size of the bytes.
    const int64_t last = integer_at(1, static_cast<size_t>(array_->offset + array_->length));
    if (start < 0 || end < start || end > last) fail_array("has offsets that do not ascend");
    if (start == end) return {};
    if (buffer(2) == nullptr) fail_array("lacks a buffer");
    return as_text({buffer(2) + start, buffer(2) + end});
}

std::string_view Slice::view_at(size_t index) const {
    constexpr int32_t longest_inline = 12;
    const uint8_t *view = buffer(1) + index * source_->width;
    const auto size = load<int32_t>(view);
    if (size >= 0 && size <= longest_inline) return as_text({view + 4, static_cast<size_t>(size)});

    const auto run = load<uint32_t>(view + 8);
    const auto start = load<uint32_t>(view + 12);
    const auto last = static_cast<size_t>(array_->n_buffers - 1);
    const uint8_t *sizes = buffer(last);
    if (size < 0 || run >= last - 2 || sizes == nullptr || buffer(2 + run) == nullptr ||
        int64_t{start} + size > load<int64_t>(sizes + run * sizeof(int64_t))) {
        fail_array("has a view that points outside its buffers");
    }
    return as_text({buffer(2 + run) + start, static_cast<size_t>(size)});
}

} // namespace chn::arrow
