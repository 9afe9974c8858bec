#pragma once

// The one connection that all statements run on, and the settings that they run with.

#include "options.hpp"
#include "statement.hpp"

#include <functional>

namespace cli {

// A setting's value, if the user has given one. A Bool's is 0 or 1.
using SettingLookup = std::function<std::optional<std::string>(const std::string &name)>;

SettingLookup settings_of(const Options &options);

class Client {
public:
    explicit Client(const Arguments &arguments);

    const Arguments &arguments() const { return arguments_; }
    bool uses_http() const { return get_option(options_, "protocol") == "http"; }

    // Logs in at the first call. Calls on the connection block.
    chn_conn *connection();

    // From the statement, else an earlier SET, else the arguments.
    SettingLookup settings_for(const Statement &statement) const;
    void remember_settings(const Statement &statement);

    // With the parameters and the id of the arguments.
    Query make_query(std::string_view sql, const Settings &settings = {}) const;

    // The server drops an insert whose token it has seen, so each statement after the first numbers its own.
    Settings next_deduplication_token(const std::optional<std::string> &token);
    std::optional<std::string> token_of_arguments() const;

private:
    const Arguments &arguments_;
    Options options_;
    Connection connection_;
    Settings session_settings_;
    size_t tokens_made_ = 0;
};

inline constexpr const char *token_setting = "insert_deduplication_token";

void set_query_option(const Query &query, const std::string &name, std::string_view value);

} // namespace cli
