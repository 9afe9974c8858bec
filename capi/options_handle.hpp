#pragma once

#include "client/options.hpp"

namespace chn {
class ClientContext;
}

struct chn_options {
    chn::Options options;
    std::string shown = {}; // what chn_options_get last returned
    // Shared by the connections that are made from these options, until one is changed.
    mutable std::shared_ptr<chn::ClientContext> client_context = {};
};

namespace chn::capi {

inline const Options &options_or_defaults(const chn_options *options) {
    static const Options defaults;
    return options != nullptr ? options->options : defaults;
}

// Calls `release`, unless that is null, when the last copy is gone.
inline std::shared_ptr<void> own_context(void *context, chn_release_fn release) {
    return {context, release != nullptr ? release : [](void *) {}};
}

} // namespace chn::capi
