#pragma once

// The caller's trace hook. Only names, counts and addresses go to it, and the messages of errors, which hold
// no secret: never SQL, settings, values or headers.

#include "base/error.hpp"

#include <chnative/options.h>

#include <memory>

namespace chn {

struct Trace {
    chn_trace_fn hook = nullptr;
    std::shared_ptr<void> context;

    template <class... Parts>
    void operator()(chn_trace_kind kind, const Parts &...parts) const {
        if (hook != nullptr) [[unlikely]]
            hook(context.get(), kind, concat(parts...).c_str());
    }
};

} // namespace chn
