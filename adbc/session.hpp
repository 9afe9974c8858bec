#pragma once

// A connection to the server, which its statements and their streams share, and may outlive.

#include "options.hpp"

#include <atomic>
#include <functional>
#include <mutex>

namespace adbc {

// Holds the token of the last operation, for a cancel from any thread.
class CancelSlot {
public:
    void set(const chnative::Cancel &token);
    void fire();

private:
    std::mutex mutex_;
    std::optional<chnative::Cancel> token_;
};

class Session {
public:
    explicit Session(OptionTexts texts);

    const OptionTexts &option_texts() const { return texts_; }
    // A lost connection is replaced, unless it had anything of its own, such as a temporary table.
    chnative::Connection &connection();
    void set_wait(int64_t milliseconds) { chn_conn_set_wait(connection_.get(), milliseconds); }
    // After each statement that has succeeded.
    void note_success();
    // For cleaning up after a failure that has taken the connection with it.
    chnative::Connection spare_connection() const { return chnative::Connection(options_); }

    // The connection runs one query at a time, so a result that is still being read must first be taken
    // whole.
    void set_open_result(std::function<void()> take_whole) { take_open_result_ = std::move(take_whole); }
    void make_way();

    CancelSlot cancel;
    OptionTexts query_options;

private:
    const OptionTexts texts_;
    const chnative::Options options_;
    chnative::Connection connection_;
    std::atomic<bool> is_as_opened_{true};
    std::function<void()> take_open_result_;
};

// One call of ADBC, with as many statements as it takes. One cancel stops them all.
class Operation {
public:
    explicit Operation(std::shared_ptr<Session> session);

    Session &session() const { return *session_; }
    const chnative::Cancel &token() const { return token_; }

    // With the connection's query options, and then `own`.
    chnative::Query query(std::string_view sql, const OptionTexts &own = {}) const;
    chnative::Query with_options(chnative::Query query, const OptionTexts &own) const;
    chnative::Result start(const chnative::Query &query) const;
    chnative::Insert start_insert(const chnative::Query &query) const;

    // A statement of the driver's own. Calls `use` with each row.
    void run(const chnative::Query &query, const std::function<void(const chnative::Row &)> &use = {}) const;
    std::string fetch_text(std::string_view sql) const;
    // The columns that a DESCRIBE tells, with no rows.
    chnative::Block described_header(const chnative::Query &describe) const;

private:
    std::shared_ptr<Session> session_;
    chnative::Cancel token_;
};

} // namespace adbc
