#include "login.hpp"

#include "input.hpp"
#include "strings.hpp"

#include <cstdlib>

namespace cli {
namespace {

// An option's value does not tell whether the URL named the default, as in default@localhost.
struct NamedInUrl {
    bool user = false;
    bool host = false;
};

NamedInUrl inspect_url(std::string_view url) {
    const size_t start = url.find("://");
    if (start == std::string_view::npos) return {};
    url.remove_prefix(start + 3);
    const std::string_view authority = url.substr(0, url.find_first_of("/?"));
    const size_t at_sign = authority.rfind('@');
    const auto has_key = [&](const std::string &key) {
        return url.find('?' + key + '=') != url.npos || url.find('&' + key + '=') != url.npos;
    };
    const bool has_user = at_sign != authority.npos && at_sign != 0 && authority[0] != ':';
    return {has_user || has_key("user") || has_key("username"),
            at_sign + 1 != authority.size() || has_key("host") || has_key("hosts")};
}

void set_from_environment(const Options &options, const char *option, const char *variable) {
    if (const std::string value = environment_variable(variable); !value.empty())
        set_option(options, option, value);
}

bool has_secret(const Options &options) {
    constexpr const char *secrets[] = {"password", "jwt", "ssh_key_file", "cluster_secret"};
    return std::ranges::any_of(secrets, [&](const char *name) { return get_option(options, name) != ""; });
}

std::string first_line_of(const std::string &path) {
    const std::string text = read_text_file(path, size_t{1} << 20);
    return text.substr(0, text.find_first_of("\r\n"));
}

void ask_for_password(const Options &options) {
    set_option(options, "password", ask_for_secret("Password: "));
}

bool is_refused_login(const Failure &failure) {
    const char *name = chn_exception_code_name(failure.server_code);
    const std::string_view code = name != nullptr ? name : "";
    return code == "AUTHENTICATION_FAILED" || code == "REQUIRED_PASSWORD" || code == "WRONG_PASSWORD";
}

Connection open_connection(const Options &options) {
    auto connection = make<Connection>(chn_conn_new, options.get());
    call(chn_conn_connect, connection.get(), cancel_on_interrupt());
    return connection;
}

} // namespace

Options make_login_options(const Arguments &arguments) {
    Options options = make_options(arguments);
    const NamedInUrl in_url = inspect_url(arguments.url.value_or(""));
    const auto in_flags = [&](std::string_view name, std::string_view alias) {
        return std::ranges::any_of(arguments.options, [&](const NamedValue &option) {
            return option.name == name || option.name == alias;
        });
    };
    if (!in_url.host && !in_flags("host", "hosts")) set_from_environment(options, "host", "CLICKHOUSE_HOST");
    if (!in_url.user && !in_flags("user", "username"))
        set_from_environment(options, "user", "CLICKHOUSE_USER");
    if (arguments.password_file) {
        set_option(options, "password", first_line_of(*arguments.password_file));
    } else if (arguments.ask_password) {
        ask_for_password(options);
    } else if (!has_secret(options)) {
        set_from_environment(options, "password", "CLICKHOUSE_PASSWORD");
    }
    return options;
}

Connection log_in(const Options &options) {
    try {
        return open_connection(options);
    } catch (const Failure &failure) {
        const bool can_ask = File::standard_input().is_terminal() && File::standard_error().is_terminal();
        if (!is_refused_login(failure) || has_secret(options) || !can_ask) throw;
    }
    ask_for_password(options);
    return open_connection(options);
}

} // namespace cli
