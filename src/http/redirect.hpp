#pragma once

// Where a redirect leads. Only its origin and its path count: the request keeps its own query.

#include "base/error.hpp"
#include "http/config.hpp"

#include <optional>

namespace chn {

inline constexpr int most_redirects = 5;

struct Location {
    std::string origin; // "scheme://host[:port]" if it is another than the request's, else empty
    std::string path;   // decoded
};

// Nothing unless the response asks for the same request at an http or https address.
std::optional<Location> redirect_of(const ResponseHead &head, const HttpConfig &http);

// The failure of a connection's first request, which was sent on to another origin.
struct MovedElsewhere : Error {
    MovedElsewhere(const Error &refusal, Location to) : Error(refusal), location(std::move(to)) {}
    Location location;
};

} // namespace chn
