#pragma once

// A caller's connection. It gets a channel at its first operation, runs one operation at a time, and never
// replaces a channel that it has lost.
//
// A call that returns false or Advance::needs_io has run out of time to block, and is to be made again.

#include "client/opener.hpp"
#include "client/operation.hpp"
#include "client/query.hpp"
#include "client/waiter.hpp"
#include "os/ticker.hpp"

namespace chn {

class Connection {
public:
    explicit Connection(ClientContextPtr context) : context_(std::move(context)) {}
    explicit Connection(std::shared_ptr<Pool> pool) : context_(pool->context()), pool_(std::move(pool)) {}
    Connection(const Connection &) = delete;
    Connection &operator=(const Connection &) = delete;
    ~Connection();

    void set_wait(int64_t milliseconds) { wait_ms_ = milliseconds; }
    bool limits_its_waits() const { return wait_ms_ >= 0; }
    void set_transport(std::unique_ptr<Transport> transport);

    // One of CHN_CONN_. From any thread, at any time.
    int32_t status() const;
    // Whether it is idle and its session is as it was opened. It may wait longest_drain_for_reuse_ms.
    bool is_reusable();

    bool connect(CancelPtr cancel);
    bool ping(CancelPtr cancel);
    bool execute(const Query &query, CancelPtr cancel);
    // Null if it is to be made again.
    BlockPtr tables_status(std::vector<TableName> tables, CancelPtr cancel);

    // Sends the query, unless the time to block runs out first: then the calls below go on with that.
    OperationPtr start(Operation::Kind kind, Query query, CancelPtr cancel);
    Advance next(Operation &operation, int32_t mask, Event &event);
    // Queues a block, or with null the end, for an insert that can take it.
    void offer(Operation &operation, const BlockPtr &block);
    bool write(Operation &operation, const BlockPtr &block);
    bool finish(Operation &operation);
    void answer_task(Operation &operation, const BlockPtr &answer);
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
    ClientContext &context() const { return *context_; }

private:
    using Lock = std::unique_lock<std::mutex>;
    // How far run() takes an operation.
    enum class Goal : uint8_t { sent, next_event, read_ahead };

    // Who may make which call, and when (connection.cpp)
    void require_own_process() const;
    Lock lock_to_start();
    Lock lock_to_continue();
    void begin_call();
    OperationPtr make_operation(Operation::Kind kind, CancelPtr cancel) const;
    OperationPtr make_operation(Operation::Kind kind, CancelPtr cancel, Query query);
    void begin(OperationPtr operation);
    void read_to_end_of_rows();
    Advance await_room(Operation &operation);
    bool resumes(Operation::Kind kind, const CancelPtr &cancel) const;
    bool complete();

    // Moving the operation on (connection_steps.cpp)
    Advance run(Operation &operation, int32_t mask, Event &event, Goal goal = Goal::next_event);
    Advance step(Operation &operation, int32_t mask, Event &event, Goal goal, Instant now);
    bool prepare(Instant now, Wait &wait);
    void send_request(Operation &operation, Instant now);
    void queue(Operation &operation, const BlockPtr &block);
    void keep_alive() noexcept;

    // Ending it (connection_steps.cpp)
    void interrupt(Operation &operation, Instant now, Error reason);
    bool wind_down(Operation &operation, Instant now, Wait &wait);
    [[noreturn]] void break_off(Operation &operation);
    void abandon() noexcept;
    void lose(std::string_view reason) noexcept;
    void end(Operation &operation) noexcept;

    const ClientContextPtr context_;
    const std::shared_ptr<Pool> pool_;
    const ProcessStamp process_;
    std::atomic<int64_t> wait_ms_{CHN_WAIT_FOREVER};

    // For status(), which takes no lock. The socket is a native one, and is set once, while the status is
    // busy.
    std::atomic<int32_t> status_{CHN_CONN_IDLE};
    std::weak_ptr<const Descriptor> socket_;
    std::atomic<bool> has_socket_{false};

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
    Waiter waiter_;

    // For keep_alive(), while an HTTP result or insert is open
    std::optional<Ticker> ticker_;
    Instant stepped_at_ = 0;
    Instant kept_alive_at_ = 0;
};

} // namespace chn
