#include "http/redirect.hpp"

#include "http/ascii.hpp"
#include "http/request_head.hpp"

namespace chn {

std::optional<Location> redirect_of(const ResponseHead &head, const HttpConfig &http) {
    std::string_view target = head.field("Location");
    // 303 says that the request has been carried out.
    const bool asks_again =
        head.status == 301 || head.status == 302 || head.status == 307 || head.status == 308;
    if (!asks_again || target.empty()) return std::nullopt;
    target = target.substr(0, target.find_first_of("?#"));

    Location location;
    const size_t slashes = target.find('/');
    if (slashes != std::string_view::npos && target.substr(slashes).starts_with("//")) {
        const std::string_view scheme = target.substr(0, slashes);
        const bool is_secure = scheme.empty() ? http.is_secure : ascii::same_letters(scheme, "https:");
        target.remove_prefix(slashes + 2);
        const std::string_view host = target.substr(0, target.find('/'));
        const bool is_web = scheme.empty() || is_secure || ascii::same_letters(scheme, "http:");
        if (!is_web || host.empty() || host.find_first_of("@,") != std::string_view::npos)
            return std::nullopt;
        const bool is_same_host = ascii::same_letters(host, http.host) ||
                                  ascii::same_letters(concat(host, is_secure ? ":443" : ":80"), http.host);
        if (!is_same_host || is_secure != http.is_secure)
            location.origin = concat(is_secure ? "https://" : "http://", host);
        target = host.size() == target.size() ? "/" : target.substr(host.size());
    }
    const std::optional<std::string> path = percent_decoded(target);
    if (!path) return std::nullopt;
    location.path = path->starts_with('/') ? *path : http.path.substr(0, http.path.rfind('/') + 1) + *path;
    return location;
}

} // namespace chn
