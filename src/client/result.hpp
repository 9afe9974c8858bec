#pragma once

// The caller's handle on a query or an insert. It keeps the connection until it has seen the operation's end,
// and then lets go, so that a pool can have that back. Destroying it before gives the operation up.
//
// Its calls return CHN_OK, CHN_DONE or CHN_AGAIN as those of the C API do, and throw a failure.

#include "arrow/import.hpp"
#include "client/connection.hpp"

namespace chn {

class Result {
public:
    Result(std::shared_ptr<Connection> connection, Operation::Kind kind, Query query, CancelPtr cancel);
    // Takes what an insert that has succeeded has returned.
    struct ReturnedBy {
        Result &insert;
    };
    explicit Result(ReturnedBy source);
    Result(const Result &) = delete;
    Result &operator=(const Result &) = delete;
    ~Result();

    const Operation &operation() const { return *operation_; }
    const arrow::ExportOptions &arrow_options() const { return arrow_options_; }
    bool is_insert() const { return operation_->kind == Operation::Kind::insert; }

    chn_status next(int32_t mask, Event &event);
    chn_status next_block(BlockPtr &block);
    chn_status header(BlockPtr &header);
    // One of CHN_RESULT_, or 0.
    uint64_t number(int32_t which) const;
    void answer_task(const BlockPtr &answer);

    // --- An insert's ---

    chn_status write(const BlockPtr &block);
    // After CHN_AGAIN, it goes on from its place in the same stream.
    chn_status write_arrow(ArrowArrayStream &stream);
    // A block, or with null the end.
    void offer(const BlockPtr &block);
    chn_status finish();
    // The same, but an insert that returns no rows is refused first.
    chn_status finish_returning();
    uint64_t rows_written() const { return rows_written_; }

private:
    struct ArrowProgress {
        const void *stream_data;
        arrow::StreamImporter importer;
        BlockPtr unsent = nullptr;
    };

    bool has_succeeded() const;
    void require_open_insert() const;
    template <class Call>
    auto on_connection(const Call &call);
    template <class Import>
    auto importing(const Import &import) const;

    arrow::ExportOptions arrow_options_;
    OperationPtr operation_;
    std::shared_ptr<Connection> connection_;
    std::unique_ptr<ArrowProgress> arrow_; // of a stream that is partly written
    uint64_t rows_written_ = 0;
};

} // namespace chn
