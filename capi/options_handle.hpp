#pragma once

#include "client/options.hpp"

struct chn_options {
    chn::Options options;
    std::string shown = {}; // what chn_options_get last returned
};

namespace chn::capi {

// Calls `release`, unless that is null, when the last copy is gone.
inline std::shared_ptr<void> own_context(void *context, chn_release_fn release) {
    return {context, release != nullptr ? release : [](void *) {}};
}

} // namespace chn::capi
