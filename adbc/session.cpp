#include "session.hpp"

namespace adbc {

void CancelSlot::set(const chnative::Cancel &token) {
    const std::lock_guard lock(mutex_);
    token_ = token;
}

void CancelSlot::fire() {
    const std::lock_guard lock(mutex_);
    if (token_) token_->fire();
}

Session::Session(OptionTexts texts)
    : texts_(std::move(texts)), options_(library_options(texts_)), connection_(options_) {}

chnative::Connection &Session::connection() {
    if (is_as_opened_ && chn_conn_status(connection_.get()) == CHN_CONN_LOST)
        connection_ = spare_connection();
    return connection_;
}

void Session::note_success() {
    if (is_as_opened_ && chn_conn_status(connection_.get()) == CHN_CONN_IDLE)
        is_as_opened_ = chn_conn_reusable(connection_.get()) != 0;
}

void Session::make_way() {
    if (const std::function<void()> take_whole = std::exchange(take_open_result_, nullptr)) take_whole();
}

Operation::Operation(std::shared_ptr<Session> session) : session_(std::move(session)) {
    session_->make_way();
    session_->cancel.set(token_);
}

chnative::Query Operation::query(std::string_view sql, const OptionTexts &own) const {
    return with_options(chnative::Query(sql), own);
}

chnative::Query Operation::with_options(chnative::Query query, const OptionTexts &own) const {
    for (const auto &[key, value] : session_->query_options) query.set(key, value);
    for (const auto &[key, value] : own) query.set(key, value);
    return query;
}

chnative::Result Operation::start(const chnative::Query &query) const {
    return session_->connection().query(query, token_);
}

chnative::Insert Operation::start_insert(const chnative::Query &query) const {
    return session_->connection().insert(query, token_);
}

void Operation::run(const chnative::Query &query,
                    const std::function<void(const chnative::Row &)> &use) const {
    for (const chnative::Row &row : start(query).rows()) {
        if (use) use(row);
    }
    session_->note_success();
}

std::string Operation::fetch_text(std::string_view sql) const {
    std::string text;
    run(query(sql), [&](const chnative::Row &row) { text = row.get<std::string>(); });
    return text;
}

chnative::Block Operation::described_header(const chnative::Query &describe) const {
    chnative::Builder header;
    run(describe, [&](const chnative::Row &row) {
        if (row.get<std::string_view>("default_type") != "EPHEMERAL")
            header.add_column(row.get<std::string_view>("name"), row.get<std::string_view>("type"));
    });
    return header.finish();
}

} // namespace adbc
