#include "cursor.hpp"

#include "small_blocks.hpp"

#include <algorithm>
#include <chrono>

namespace adbc {
namespace {

using chnative::call;

// For how long a few rows are held back, in case more follow.
constexpr std::chrono::milliseconds longest_delay{1000};

std::span<ArrowSchema *> children_of(const ArrowSchema &schema) {
    return {schema.children, static_cast<size_t>(schema.n_children)};
}

bool have_one_layout(const ArrowSchema *left, const ArrowSchema *right) {
    if (left == nullptr || right == nullptr) return left == right;
    return std::string_view(left->format) == right->format &&
           have_one_layout(left->dictionary, right->dictionary) &&
           std::ranges::equal(children_of(*left), children_of(*right), have_one_layout);
}

void allow_nulls(const ArrowSchema &parent) {
    // A map's entries, and their keys, cannot be null.
    if (std::string_view(parent.format) == "+m") return;
    for (ArrowSchema *field : children_of(parent)) {
        field->flags |= ARROW_FLAG_NULLABLE;
        allow_nulls(*field);
    }
}

} // namespace

Owned<ArrowSchema> export_schema(const chnative::Block &header, const chnative::Options &options) {
    Owned<ArrowSchema> schema;
    call(chn_block_export_arrow, header.get(), options.get(), &schema, nullptr);
    return schema;
}

Cursor::Cursor(Context context, chnative::Query query, std::shared_ptr<Bound> bound)
    : context_(std::move(context)), query_(std::move(query)) {
    if (bound) parameters_.emplace(*query_, std::move(bound));
}

Cursor::Cursor(Context context, std::optional<chnative::Result> result)
    : context_(std::move(context)), result_(std::move(result)) {}

bool Cursor::start_next() {
    if (!query_) return false;
    const bool has_run = !parameters_ || parameters_->bind_next(*query_);
    if (has_run) result_ = context_.operation.start(*query_);
    if (!parameters_ || !has_run) query_.reset();
    return has_run;
}

// Takes one event. Returns false at the end.
bool Cursor::advance(bool keeps_rows) try {
    if (failure_) std::rethrow_exception(failure_);
    if (!result_ && !start_next()) return false;
    chn_result *result = result_.value().get();
    chn_event event = 0;
    chn_block *given = nullptr;
    const int32_t mask = CHN_EVENT_PROGRESS | (keeps_rows ? CHN_EVENT_HEADER | CHN_EVENT_DATA : 0);
    const chn_status status = call(chn_result_next, result, mask, &event, &given);
    const chnative::Block block(given);
    context_.progress->total = chn_result_number(result, CHN_RESULT_TOTAL_ROWS_TO_READ);
    context_.progress->done = chn_result_number(result, CHN_RESULT_READ_ROWS);
    if (event == CHN_EVENT_HEADER) absorb_header(block);
    if (event == CHN_EVENT_DATA) blocks_.push_back(block);
    if (status == CHN_DONE) {
        inserted_rows_ += chn_result_number(result, CHN_RESULT_INSERTED_ROWS);
        result_.reset();
        context_.operation.session().note_success();
    }
    return true;
} catch (const std::exception &) {
    failure_ = std::current_exception();
    result_.reset();
    throw;
}

void Cursor::absorb_header(const chnative::Block &header) {
    if (!header_) {
        header_ = header;
        return;
    }
    const Owned<ArrowSchema> first = export_schema(*header_, context_.arrow_options);
    const Owned<ArrowSchema> present = export_schema(header, context_.arrow_options);
    if (!have_one_layout(&first, &present)) {
        throw Failure(Status::invalid_data,
                      "two rows of parameters give results of different types: cast the result's columns",
                      "22000");
    }
}

void Cursor::open() {
    const std::lock_guard lock(mutex_);
    while (!header_ && advance(true)) {
    }
    context_.operation.session().set_open_result([cursor = weak_from_this()] {
        try {
            if (const std::shared_ptr<Cursor> open = cursor.lock()) open->take_whole();
        } catch (const std::runtime_error &) {
            // It is kept for that result's own reader.
        }
    });
}

void Cursor::take_whole() {
    const std::lock_guard lock(mutex_);
    while (advance(true)) {
    }
}

void Cursor::drop_rows() {
    const std::lock_guard lock(mutex_);
    while (advance(false)) {
    }
}

void Cursor::invalidate() {
    const std::lock_guard lock(mutex_);
    if (failure_ || (!result_ && !query_)) return;
    result_.reset();
    failure_ = std::make_exception_ptr(Failure(
        Status::invalid_state, "the statement was run again before this result had been read", "24000"));
}

Owned<ArrowSchema> Cursor::schema() {
    const std::lock_guard lock(mutex_);
    Owned<ArrowSchema> schema =
        export_schema(header_ ? *header_ : chnative::Builder().finish(), context_.arrow_options);
    // A later row's parameters may be NULL.
    if (parameters_) allow_nulls(schema);
    return schema;
}

void Cursor::await_small_blocks() {
    using Clock = std::chrono::steady_clock;
    Session &session = context_.operation.session();
    const Clock::time_point deadline = Clock::now() + longest_delay;
    for (auto now = Clock::now(); result_ && now < deadline && has_room_for_more(blocks_);
         now = Clock::now()) {
        session.set_wait(std::chrono::ceil<std::chrono::milliseconds>(deadline - now).count());
        try {
            advance(true);
        } catch (const std::exception &) {
            // It is kept, and follows the rows.
        }
        session.set_wait(CHN_WAIT_FOREVER);
    }
}

Owned<ArrowArray> Cursor::next() {
    const std::lock_guard lock(mutex_);
    while (blocks_.empty() && advance(true)) {
    }
    Owned<ArrowArray> batch;
    if (blocks_.empty()) return batch;
    await_small_blocks();
    const chnative::Block block = take_joined(blocks_);
    call(chn_block_export_arrow, block.get(), context_.arrow_options.get(), nullptr, &batch);
    return batch;
}

} // namespace adbc
