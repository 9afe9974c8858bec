#pragma once

#include <cstdlib>
#include <stdexcept>
#include <string>

namespace chn::test {

// The URL of a real server, from a variable that `tools/dev` sets: CHN_TEST_URL or CHN_TEST_HTTP_URL for
// the newest engine, or either with _18_16, _26_7, _26_9 or _26_11 after it. A missing server fails the test.
inline std::string server_url(const char *variable = "CHN_TEST_URL") {
    const char *url = std::getenv(variable);
    if (!url) throw std::runtime_error(std::string(variable) + " is not set: run `tools/dev unit`");
    return url;
}

} // namespace chn::test
