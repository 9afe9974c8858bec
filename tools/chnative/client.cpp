#include "client.hpp"

#include "login.hpp"
#include "strings.hpp"

namespace cli {
namespace {

std::optional<std::string> normal_setting(std::optional<std::string> value) {
    const std::string lower = lower_case(value.value_or(""));
    if (lower == "true") return "1";
    if (lower == "false") return "0";
    return value;
}

} // namespace

SettingLookup settings_of(const Options &options) {
    return [&options](const std::string &name) {
        return normal_setting(get_option(options, "setting." + name));
    };
}

Client::Client(const Arguments &arguments) : arguments_(arguments), options_(make_login_options(arguments)) {}

chn_conn *Client::connection() {
    if (!connection_) connection_ = log_in(options_);
    chn_conn_set_wait(connection_.get(), CHN_WAIT_FOREVER);
    return connection_.get();
}

SettingLookup Client::settings_for(const Statement &statement) const {
    return [this, &statement](const std::string &name) -> std::optional<std::string> {
        if (std::ranges::count(statement.reset_settings, name) != 0) return std::nullopt;
        for (const Settings *settings : {&statement.settings, &session_settings_}) {
            if (const auto found = settings->find(name); found != settings->end())
                return normal_setting(found->second);
        }
        return settings_of(options_)(name);
    };
}

void Client::remember_settings(const Statement &statement) {
    for (const auto &[name, value] : statement.lasting_settings) session_settings_[name] = value;
    for (const std::string &name : statement.reset_settings) session_settings_.erase(name);
}

Query Client::make_query(std::string_view sql, const Settings &settings) const {
    auto query = make<Query>(chn_query_new, sql.data(), sql.size());
    for (const auto &[name, value] : arguments_.string_parameters)
        call(chn_query_set_param, query.get(), name.c_str(), CHN_PARAM_STRING, value.data(), value.size());
    for (const auto &[name, value] : arguments_.literal_parameters)
        call(chn_query_set_param, query.get(), name.c_str(), CHN_PARAM_TEXT, value.data(), value.size());
    for (const auto &[name, value] : settings) set_query_option(query, "setting." + name, value);
    set_query_option(query, "query_id", arguments_.query_id);
    return query;
}

Settings Client::next_deduplication_token(const std::optional<std::string> &token) {
    if (!token || token->empty() || tokens_made_++ == 0) return {};
    return {{token_setting, *token + "/" + std::to_string(tokens_made_)}};
}

std::optional<std::string> Client::token_of_arguments() const {
    return session_settings_.contains(token_setting) ? std::nullopt : settings_of(options_)(token_setting);
}

void set_query_option(const Query &query, const std::string &name, std::string_view value) {
    call(chn_query_set, query.get(), name.c_str(), value.data(), value.size());
}

} // namespace cli
