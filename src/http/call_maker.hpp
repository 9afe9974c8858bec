#pragma once

#include "http/config.hpp"
#include "http/greeting.hpp"
#include "http/text_result.hpp"
#include "http/upload.hpp"
#include "session/known_settings.hpp"
#include "sql/statement.hpp"

namespace chn {

// Turns queries into requests, by what is known of the server and of the session that it keeps for us.
class CallMaker {
public:
    CallMaker(const SessionConfig &config, HttpConfig http);

    HttpCall greeting(Revision asked) const;
    void greet(ServerFacts facts);
    const ServerFacts &facts() const { return facts_; }

    const HttpConfig &http() const { return http_; }
    bool has_session() const { return !http_.session_id.empty(); }
    // The call for another path of the same origin, where all later ones go too.
    HttpCall redirected(HttpCall call, std::string path);

    // A statement of the library's own, whose answer comes raw. Only a ping belongs to the session.
    HttpCall own_statement(std::string sql, bool in_session) const;

    // Refuses what HTTP cannot carry. The calls below are about this query.
    void begin_query(RequestPtr request);
    HttpCall query() const;
    HttpCall query_in_text(const Block &header) const;
    // With a `text_header`, what it returns comes as query_in_text() would give it.
    HttpCall insert(const InsertClauses &insert, const Block *text_header) const;
    HttpCall describe(std::string sql) const;
    HttpCall describe_result() const;
    // For a SHOW and its like, which DESCRIBE does not take.
    HttpCall repeat_for_header() const;
    HttpCall kill() const;
    // For a second run, since the server may still list the first.
    void renew_query_id() { query_id_ = random_hex(); }
    void query_succeeded();

    StatementKind kind() const { return kind_; }
    ExtraRows extra_rows() const;
    // Whether query_in_text() gives the same rows as query().
    bool can_answer_in_text(const Block &header) const;
    // Whether the query can change what the greeting told.
    bool outdates_facts() const;

private:
    using Fields = std::vector<HttpField>;

    Fields session_fields() const;
    Fields query_fields() const;
    void add_setting(Fields &fields, std::string_view name, std::string_view value) const;
    void ask_for_native(Fields &fields, HttpCall &call, bool only_reads) const;
    void ask_for_exact_text(Fields &fields, const Block &header) const;
    void ask_for_framing(Fields &fields, HttpCall &call) const;
    ContentCoding answer_coding() const;
    std::optional<Compression> compression() const { return compression_of(*request_, config_.compression); }
    std::map<std::string, std::string, std::less<>> changed_settings() const;
    HttpCall query_in(const std::string &raw_format, Fields fields) const;
    void complete(Fields &fields, HttpCall &call) const;
    std::string head(const Fields &fields) const;
    std::string random_hex() const;

    const SessionConfig &config_;
    HttpConfig http_;
    std::string headers_; // the same in every request
    ServerFacts facts_;
    KnownSettings known_;

    bool session_is_known_ = false; // to the server, so its loss is an error
    bool database_was_changed_ = false;
    std::map<std::string, std::string, std::less<>> set_in_session_;

    RequestPtr request_;
    StatementKind kind_ = StatementKind::other;
    std::string query_id_;
    std::map<std::string, std::string, std::less<>>
        settings_; // all that are known to differ from their defaults
};

} // namespace chn
