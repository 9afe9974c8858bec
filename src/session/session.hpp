#pragma once

// What a query means, whichever protocol carries it. A session adds the connection's settings, binds
// parameters, converts the blocks of an insert, and tells each block its time zone. For that it may run
// statements of its own before the caller's: one that asks for settings, and one that describes a table.
//
// Like a Protocol, it does no I/O, and can go on after a failure if its protocol is idle.

#include "session/binder.hpp"
#include "session/default_insert.hpp"
#include "session/standing_settings.hpp"
#include "session/value_settings.hpp"

namespace chn {

class Session {
public:
    // `settings` are the connection's.
    Session(std::unique_ptr<Protocol> protocol, const SessionConfig &config, std::vector<Setting> settings);

    // For its bytes, pings and the status of tables. Queries go through the calls below.
    Protocol &protocol() const { return *protocol_; }
    const ServerInfo &server() const { return protocol_->server(); }

    void start_query(const std::shared_ptr<Request> &request, std::shared_ptr<QueryState> state);
    Advance advance(int32_t mask, Event &event);
    bool cancel();

    bool writable() const { return stage_ == Stage::running && !waiting_ && protocol_->writable(); }
    // The block in the types of the insert's header. A refusal changes nothing.
    OutgoingBlock check_block(const BlockPtr &block) const;
    void write_block(OutgoingBlock rows);
    void write_end();
    // Null for "no more". A refusal changes nothing.
    void answer_task(const BlockPtr &answer);

    // False once a statement has been sent that may leave something behind in the server's session.
    bool is_as_opened() const { return is_as_opened_; }

private:
    enum class Stage : uint8_t {
        none, // no query, or a cancelled one
        asking_settings,
        describing_values,
        running,
        ending_plain_insert, // which has met a DEFAULT cell
        describing_defaults,
    };

    Advance run(int32_t mask, Event &event);
    Advance advance_own(int32_t mask, Event &event);
    bool absorb(Event &event);
    bool feed_own_rows();
    void end_stage();
    void end_query();

    bool must_ask_for_defaults(const Block &rows) const;
    void start_own(Stage stage, Request request);
    void ask_for_settings();
    void start_statement();
    void start_bound_rows();
    void start_default_insert();
    void send(OutgoingBlock rows);
    BuildRules rules() const;

    std::unique_ptr<Protocol> protocol_;
    Limits limits_;
    std::optional<Compression> compression_;
    bool knows_read_only_ = false;
    StandingSettings standing_;
    ValueSettings settings_;
    bool is_as_opened_ = true;
    Stage stage_ = Stage::none;

    // Of the present query
    RequestPtr request_; // once bound, as it was sent
    std::shared_ptr<QueryState> state_;
    std::shared_ptr<QueryState> sent_state_; // of the statement that the server is running; may be `state_`
    ContextPtr context_;
    std::unique_ptr<Binder> binder_;
    std::optional<Error> refusal_; // thrown once the insert that it stopped has ended
    TableDescription table_;
    bool was_denied_description_ = false;

    // Of its rows
    BlockPtr header_;
    BlockPtr waiting_; // for the statement that will take it
    std::optional<DefaultInsert> defaults_;
    uint64_t rows_ = 0;
    bool has_own_rows_ = false;
};

} // namespace chn
