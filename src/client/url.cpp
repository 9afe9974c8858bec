#include "client/url.hpp"

#include "http/request_head.hpp"

#include <algorithm>

namespace chn {

namespace {

constexpr size_t longest_url = size_t{1} << 20;
constexpr std::string_view encoding_advice = "; in a user, password, database or value, write % as %25, / as "
                                             "%2F, ? as %3F, # as %23, @ as %40 and & as %26";

struct Scheme {
    std::string_view name;
    ProtocolChoice protocol;
    bool secure;
};

constexpr Scheme schemes[] = {
    {"clickhouse", ProtocolChoice::native, false},
    {"clickhouses", ProtocolChoice::native, true},
    {"http", ProtocolChoice::http, false},
    {"https", ProtocolChoice::http, true},
    {"tcp", ProtocolChoice::native, false},
    {"tls", ProtocolChoice::native, true},
    {"native", ProtocolChoice::native, false},
    {"clickhouse+native", ProtocolChoice::native, false},
    {"clickhouse+http", ProtocolChoice::http, false},
    {"clickhouse+https", ProtocolChoice::http, true},
};

// Removes and returns what comes before the first of `ends`.
std::string_view take_until(std::string_view &text, std::string_view ends) {
    const std::string_view part = text.substr(0, text.find_first_of(ends));
    text.remove_prefix(part.size());
    return part;
}

bool take_prefix(std::string_view &text, std::string_view prefix) {
    if (!text.starts_with(prefix)) return false;
    text.remove_prefix(prefix.size());
    return true;
}

std::string decoded_part(std::string_view text, std::string_view part) {
    std::optional<std::string> decoded = percent_decoded(text);
    if (!decoded)
        fail(CHN_ERR_OPTION, "the URL's ", part, " has a % without two hex digits", encoding_advice);
    return std::move(*decoded);
}

void take_scheme(std::string_view &url, Options &options) {
    const std::string name = lower_case(take_until(url, ":"));
    const Scheme *scheme = std::ranges::find(schemes, name, &Scheme::name);
    // clickhouse-client takes "clickhouse:" alone.
    if (scheme == std::end(schemes) || !(take_prefix(url, "://") || (url == ":" && take_prefix(url, ":")))) {
        fail(CHN_ERR_OPTION, "a URL starts with clickhouse://, clickhouses://, http:// or https://");
    }
    options.protocol = scheme->protocol;
    options.secure = scheme->secure;
}

void apply_authority(std::string_view authority, Options &options) {
    const size_t at_sign = authority.rfind('@');
    if (at_sign != std::string_view::npos) {
        std::string_view login = authority.substr(0, at_sign);
        const std::string_view user = take_until(login, ":");
        if (!user.empty()) options.set("user", decoded_part(user, "user"));
        if (take_prefix(login, ":")) options.set("password", decoded_part(login, "password"));
        authority.remove_prefix(at_sign + 1);
    }
    if (!authority.empty()) options.set("host", decoded_part(authority, "host"));
}

bool is_key_letter(char letter) {
    return (letter >= 'a' && letter <= 'z') || (letter >= 'A' && letter <= 'Z') ||
           (letter >= '0' && letter <= '9') || letter == '_' || letter == '.' || letter == '-';
}

void apply_pair(std::string_view pair, Options &options) {
    const std::string key(trimmed(decoded_part(take_until(pair, "="), "query")));
    const bool has_value = take_prefix(pair, "=");
    const bool is_flag = key == "secure" || key == "s" || key == "ssl" || key == "skip_verify" ||
                         key == "accept-invalid-certificate";
    if (key.empty() || !std::ranges::all_of(key, is_key_letter) || (!has_value && !is_flag)) {
        fail(CHN_ERR_OPTION, "the URL's query has a part that is not name=value", encoding_advice);
    }
    const std::string value = is_flag && pair.empty() ? "true" : decoded_part(pair, "query");

    if (is_option_name(key)) {
        options.set(key, value);
    } else if (key.starts_with("chn.")) {
        fail(CHN_ERR_OPTION, "this version of the library has no option ", in_quotes(key));
    } else {
        put_setting(options.settings, {key, value});
    }
}

} // namespace

HttpProxy parse_proxy_url(std::string_view url) {
    url = trimmed(url);
    if (lower_case(url).starts_with("http://")) url.remove_prefix(std::string_view("http://").size());
    if (url.ends_with('/')) url.remove_suffix(1);
    const size_t at_sign = url.rfind('@');
    std::string_view login = at_sign == std::string_view::npos ? "" : url.substr(0, at_sign);
    if (url.find('/') != std::string_view::npos || url.find(',', login.size()) != std::string_view::npos) {
        fail(CHN_ERR_OPTION, "takes one proxy, as http://host:port or http://user:password@host:port");
    }
    HttpProxy proxy{parse_hosts(url.substr(at_sign + 1)).front(), ""};
    if (proxy.host.port == 0) proxy.host.port = 80;
    if (login.empty()) return proxy;
    const std::string user = decoded_part(take_until(login, ":"), "proxy user");
    take_prefix(login, ":");
    proxy.authorization = basic_authorization(user, decoded_part(login, "proxy password"));
    return proxy;
}

Options parse_url(std::string_view url) {
    if (url.size() > longest_url) fail(CHN_ERR_OPTION, "the URL is longer than ", longest_url, " bytes");
    take_prefix(url, "\xEF\xBB\xBF"); // the byte order mark of a file that it was read from
    url = trimmed(url);
    if (std::ranges::any_of(url, [](char letter) { return static_cast<uint8_t>(letter) < 0x20; })) {
        fail(CHN_ERR_OPTION, "the URL has a line break or another control character inside it");
    }

    Options options;
    take_scheme(url, options);
    const bool secure_scheme = options.secure;
    const std::string_view authority = take_until(url, "/?");
    // Either is likely to be in a password, whose other half would be taken for a host and shown.
    if (authority.find('#') != std::string_view::npos || url.find('#') != std::string_view::npos) {
        fail(CHN_ERR_OPTION, "the URL has a #", encoding_advice);
    }
    if (url.substr(0, url.find('=')).find('@') != std::string_view::npos) {
        fail(CHN_ERR_OPTION, "the URL has an @ after a / or a ?", encoding_advice);
    }
    apply_authority(authority, options);

    std::string_view path = take_until(url, "?");
    take_prefix(path, "/");
    if (path.ends_with('/')) path.remove_suffix(1);
    if (path.find_first_of("/@") != std::string_view::npos) {
        fail(CHN_ERR_OPTION, "the URL's path must be one database name", encoding_advice);
    }
    options.set("database", decoded_part(path, "database"));

    take_prefix(url, "?");
    for (const std::string_view pair : split(url, '&')) {
        if (!pair.empty()) apply_pair(pair, options);
    }
    if (secure_scheme && !options.secure)
        fail(CHN_ERR_OPTION, "the URL's scheme asks for TLS, but secure is false");
    return options;
}

} // namespace chn
