#pragma once

#include "base/error.hpp"

namespace chn {

struct Host {
    std::string name; // an IPv6 address has no brackets
    uint16_t port = 0;

    // As in a URL. A port of 0 is left out.
    std::string text() const {
        const std::string shown = name.find(':') == std::string::npos ? name : concat('[', name, ']');
        return port == 0 ? shown : concat(shown, ':', port);
    }
};

} // namespace chn
