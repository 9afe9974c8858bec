#include "builder/builder.hpp"

#include "builder/check.hpp"
#include "builder/convert_column.hpp"

namespace chn {
namespace {

// What a slot's buffers say so far, before they are checked.
size_t given_rows(const Slot &slot) {
    if (slot.has_values || slot.has_offsets || slot.source || slot.children.empty()) return slot.rows;
    return slot.layout == CHN_LAYOUT_ARRAY || slot.layout == CHN_LAYOUT_VARIANT
               ? 0
               : given_rows(*slot.children[0]);
}

} // namespace

Builder::Builder(StateCheck check_state, const Block *header)
    : rules_{check_state, header != nullptr ? header->context : nullptr}, writer_(rules_), stream_(memory_) {
    for (size_t i = 0; header != nullptr && i < header->columns.size(); i++)
        add_column(header->names[i], header->columns[i].type);
}

void Builder::record_into(std::shared_ptr<std::optional<Value>> parameter) {
    takes_parameters_ = true;
    writer_.record_into(std::move(parameter));
}

void Builder::add_column(std::string name, TypePtr type) {
    if (takes_parameters_) fail(CHN_ERR_MISUSE, "a parameter's builder has no columns");
    if (source_ == Source::rows) {
        if (rows_ != 0 || row_is_begun()) fail(CHN_ERR_MISUSE, "columns must be added before any row");
        reset();
    }
    auto slot = std::make_unique<Slot>(std::move(type), memory_, nullptr, slots_.size());
    names_.resize(slots_.size() + 1);
    names_.back() = std::move(name);
    slots_.push_back(std::move(slot));
}

size_t Builder::rows() const {
    return source_ == Source::buffers ? given_rows(*slots_[0]) : rows_;
}

size_t Builder::byte_size() const {
    if (source_ == Source::rows && rows_ == 0 && !row_is_begun()) return 0;
    // Callers ask after each row, and counting visits every type and path. So many of them are counted less
    // often.
    constexpr size_t visits_per_row = 32;
    if (rows_ >= counted_.rows && rows_ < counted_.rows + counted_.added_children / visits_per_row &&
        counted_.rows != 0)
        return counted_.bytes + (rows_ - counted_.rows) * (counted_.bytes / counted_.rows);
    counted_ = {rows_, 0, 0, 0};
    for (const auto &slot : slots_) {
        counted_.bytes += slot->byte_size();
        if (!slot->children.empty()) counted_.added_children += slot->added_children();
    }
    return counted_.bytes;
}

bool Builder::is_due() const {
    // The server's own block size, a bound on memory, and a bound on how long a row waits to be sent.
    constexpr size_t most_rows = size_t{1} << 20;
    constexpr size_t most_bytes = size_t{16} << 20;
    constexpr int64_t longest_wait_ms = 1000;
    constexpr size_t rows_between_counts = 64;
    const size_t count = rows();
    if (count == 0) return false;
    if (count >= most_rows) return true;
    // A caller that gathers rows elsewhere asks after each, only for the age. time() is the cheapest clock.
    if (source_ == Source::rows && count == counted_.rows && std::time(nullptr) == emptied_in_second_)
        return counted_.bytes >= most_bytes;
    const int64_t now = coarse_clock_ms();
    if (now - emptied_at_ >= longest_wait_ms) return true;
    // Counting the bytes costs more than a small row does, and a large one lets the clock move.
    const bool is_counted = source_ == Source::rows && now == counted_.at &&
                            count - counted_.rows < std::min(count / 16 + 1, rows_between_counts);
    if (is_counted) return counted_.bytes >= most_bytes;
    const size_t bytes = byte_size();
    counted_.at = now;
    return bytes >= most_bytes;
}

std::string Builder::place(size_t column) const {
    return concat("column ", in_quotes(names_[column]));
}

bool Builder::row_is_begun() const {
    return writer_.next() != slots_[0].get() || writer_.container() != nullptr;
}

void Builder::begin_rows() {
    if (source_ == Source::buffers)
        fail(CHN_ERR_MISUSE, "this block is being built from buffers, not from rows");
    if (slots_.empty()) fail(CHN_ERR_MISUSE, "the builder has no columns");
    for (size_t i = 0; i < slots_.size(); i++) {
        slots_[i]->clear();
        slots_[i]->link(slot(i + 1), nullptr);
        slots_[i]->prepare();
    }
    writer_.abandon(slots_[0].get());
    source_ = Source::rows;
}

void Builder::begin_buffers() {
    if (source_ == Source::rows)
        fail(CHN_ERR_MISUSE, "this block is being built from rows, not from buffers");
    source_ = Source::buffers;
}

void Builder::cancel_row() noexcept {
    writer_.abandon(slot(0));
    if (source_ != Source::rows) return;
    if (rows_ == 0) return reset();
    for (const auto &slot : slots_) slot->truncate(rows_);
}

void Builder::abandon_row() {
    if (source_ != Source::rows) {
        cancel_row();
        throw;
    }
    const Slot *at = writer_.next() != nullptr ? writer_.next() : writer_.container();
    const std::optional<size_t> column = at != nullptr ? std::optional(at->column_number) : std::nullopt;
    cancel_row();
    try {
        throw;
    } catch (Error &error) {
        error.message =
            concat("row ", first_row_ + rows_, column ? ", " + place(*column) : "", ": ", error.message);
        throw;
    }
}

void Builder::fail_unfinished_row() const {
    if (takes_parameters_) fail(CHN_ERR_MISUSE, "a parameter's builder has no rows to end");
    if (writer_.container() == nullptr) fail(CHN_ERR_MISUSE, "the row ends before this column has a value");
    fail(CHN_ERR_MISUSE, "the row ends before ", writer_.container()->type->name(), " is closed");
}

Column Builder::finish_buffers(size_t column) {
    Slot &slot = *slots_[column];
    Column built(slot.type, memory_);
    const bool is_converted = slot.source != nullptr;
    std::optional<BadValue> bad;
    in_slot(slot, [&] { bad = move_buffers(slot, built, rules_); });
    if (!bad && !is_converted) bad = find_bad_value(built, rules_);
    if (bad) fail_bad_value(*bad, names_[column], first_row_);
    return built;
}

Block Builder::finish() {
    if (source_ == Source::rows && row_is_begun()) {
        in_row([](RowWriter &) { fail(CHN_ERR_MISUSE, "the last row was not ended, and is taken back"); });
    }
    Block block;
    try {
        for (size_t i = 0; i < slots_.size(); i++) {
            Column column = source_ == Source::buffers ? finish_buffers(i) : Column(slots_[i]->type, memory_);
            if (source_ == Source::rows) move_rows(*slots_[i], column);
            if (i != 0 && column.rows != block.rows) {
                fail(CHN_ERR_VALUE, place(i), " has ", column.rows, " rows, but ", place(0), " has ",
                     block.rows);
            }
            block.add(names_[i], std::move(column));
        }
    } catch (...) {
        reset();
        throw;
    }
    reset();
    if (rules_.context) block.set_context(rules_.context);
    return block;
}

void Builder::reset() noexcept {
    for (const auto &slot : slots_) slot->clear();
    source_ = Source::none;
    rows_ = 0;
    counted_ = {};
    emptied_at_ = coarse_clock_ms();
    emptied_in_second_ = std::time(nullptr);
}

} // namespace chn
