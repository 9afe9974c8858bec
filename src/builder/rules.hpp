#pragma once

#include "base/limits.hpp"
#include "columns/column.hpp"

namespace chn {

// Fails unless the bytes are one state of the AggregateFunction type.
using StateCheck = void (*)(const Type &type, Bytes state, const Limits &limits);

// What building a column needs beside its type.
struct BuildRules {
    StateCheck check_state;
    // With none, a time with no zone is stored as if in UTC and marked, for an insert to settle.
    ContextPtr context;

    std::string_view time_zone() const {
        return context ? std::string_view(context->time_zone) : std::string_view();
    }

    // For a part of a column, which has no DEFAULT of its own.
    BuildRules for_parts() const {
        if (!context || !context->null_as_default) return *this;
        return {check_state, std::make_shared<const ValueContext>(ValueContext{context->time_zone, false})};
    }
};

// A value that its column cannot hold.
struct BadValue {
    size_t row = 0;
    std::string message;
    chn_status status = CHN_ERR_VALUE;
};

} // namespace chn
