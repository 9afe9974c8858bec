#pragma once

// A statement's result. With bound parameters, that is the results of one query for each row, end to end.
// It may be read from another thread than its statement's.

#include "bound.hpp"
#include "session.hpp"

#include <deque>

namespace adbc {

// In rows read from tables. Any thread may look.
struct Progress {
    std::atomic<uint64_t> done{0};
    std::atomic<uint64_t> total{0};
};

Owned<ArrowSchema> export_schema(const chnative::Block &header, const chnative::Options &options);

class Cursor final : public Batches, public std::enable_shared_from_this<Cursor> {
public:
    struct Context {
        Operation operation;
        chnative::Options arrow_options;
        std::shared_ptr<Progress> progress;
    };
    // `bound` may be null.
    Cursor(Context context, chnative::Query query, std::shared_ptr<Bound> bound);
    // Of a result that has begun, or of none.
    explicit Cursor(Context context, std::optional<chnative::Result> result = {});

    // Runs until the columns are known, or to the end if there are none.
    void open();
    // Runs to the end, and keeps the rows or drops them.
    void take_whole();
    void drop_rows();
    // Stops the query. Its stream fails from now on, unless it has given all of its rows.
    void invalidate();

    // Of inserts; -1 if that is not known.
    int64_t rows_affected() const { return inserted_rows_ == 0 ? -1 : static_cast<int64_t>(inserted_rows_); }

    Owned<ArrowSchema> schema() override;
    Owned<ArrowArray> next() override;

private:
    bool start_next();
    bool advance(bool keeps_rows);
    void await_small_blocks();
    void absorb_header(const chnative::Block &header);

    std::mutex mutex_;
    const Context context_;
    std::optional<chnative::Query> query_; // until it has run for the last time
    std::optional<ParameterRows> parameters_;
    std::optional<chnative::Result> result_;
    std::optional<chnative::Block> header_;
    std::deque<chnative::Block> blocks_;
    std::exception_ptr failure_; // follows the blocks
    uint64_t inserted_rows_ = 0;
};

} // namespace adbc
