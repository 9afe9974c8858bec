#pragma once

#include "client/driver.hpp"
#include "client/opener.hpp"
#include "client/operation.hpp"
#include "client/query.hpp"

namespace chn {

// A caller's connection. It gets a channel at its first operation, runs one operation at a time, and never
// replaces a channel that it has lost.
//
// A call that returns false or Advance::needs_io has run out of time to block, and is to be made again.
class Connection {
public:
    explicit Connection(OriginPtr origin) : origin_(std::move(origin)) {}
    explicit Connection(std::shared_ptr<Pool> pool) : origin_(pool->origin()), pool_(std::move(pool)) {}
    Connection(const Connection &) = delete;
    Connection &operator=(const Connection &) = delete;
    ~Connection();

    void set_wait(int64_t milliseconds) { wait_ms_ = milliseconds; }
    bool limits_its_waits() const { return wait_ms_ >= 0; }
    void set_transport(std::unique_ptr<Transport> transport);

    bool connect(CancelPtr cancel);
    bool ping(CancelPtr cancel);
    bool execute(std::string_view sql);
    // Null if it is to be made again.
    BlockPtr tables_status(std::vector<TableName> tables, CancelPtr cancel);

    // Sends the query, unless the time to block runs out first: then the calls below go on with that.
    OperationPtr start(Operation::Kind kind, Query query, CancelPtr cancel);
    Advance next(Operation &operation, int32_t mask, Event &event);
    // Queues a block, or with null the end, for an insert that can take it.
    void offer(Operation &operation, BlockPtr block);
    bool write(Operation &operation, BlockPtr block);
    bool finish(Operation &operation);
    // Gives up an operation that has not ended. From any thread.
    void drop(Operation &operation) noexcept;

    struct Watch {
        Interest interest;
        Instant deadline;
    };
    Watch watch();
    void watch_in(Loop &loop, void *tag);
    void leave_loop() noexcept;

    // Null until the connection has been open.
    const Peer *peer() const { return peer_.get(); }
    Origin &origin() const { return *origin_; }

private:
    using Lock = std::unique_lock<std::mutex>;

    // Entering (connection.cpp)
    void require_own_process() const;
    Lock lock_to_start();
    Lock lock_to_continue();
    void begin_call();
    OperationPtr make_operation(Operation::Kind kind, CancelPtr cancel, Query *query = nullptr);
    void begin(OperationPtr operation);
    bool resumes(Operation::Kind kind) const { return current_ && current_->kind == kind; }
    bool complete();
    void queue(Operation &operation, BlockPtr block);

    // Stepping (connection_steps.cpp)
    Advance drive(Operation &operation, int32_t mask, Event &event);
    Advance drive_to_event(Operation &operation, int32_t mask, Event &event);
    Advance step(Operation &operation, int32_t mask, Event &event, Instant now);
    Advance run(Operation &operation, int32_t mask, Event &event, Instant now, Wait &wait);
    bool prepare(Instant now, Wait &wait);
    void send_request(Operation &operation);
    void interrupt(Operation &operation, Error reason, Instant now);
    bool wind_down(Operation &operation, Instant now, Wait &wait);
    void abandon() noexcept;
    void lose(std::string_view reason) noexcept;
    void end(Operation &operation) noexcept;

    const OriginPtr origin_;
    const std::shared_ptr<Pool> pool_;
    const ProcessStamp process_;
    std::atomic<int64_t> wait_ms_{CHN_WAIT_FOREVER};

    std::mutex mutex_; // held for the whole of a call
    std::optional<Lease> lease_;
    std::unique_ptr<Transport> own_transport_; // until the opener takes it
    std::unique_ptr<Opener> opener_;
    ChannelPtr channel_;
    std::shared_ptr<const Peer> peer_;
    std::optional<std::string> lost_; // why
    bool never_waits_ = false;

    OperationPtr current_;
    QueryIds query_ids_;
    Driver driver_;
};

} // namespace chn
