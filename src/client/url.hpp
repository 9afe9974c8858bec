#pragma once

#include "client/options.hpp"

namespace chn {

// The defaults, changed by a URL. An error never repeats a part of the URL that could be a secret.
Options parse_url(std::string_view url);

// For the option http_proxy: [http://][user:password@]host[:port].
HttpProxy parse_proxy_url(std::string_view url);

} // namespace chn
