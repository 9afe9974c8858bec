#pragma once

#include "builder/builder.hpp"
#include "native/aggregate_state.hpp"

struct chn_builder {
    explicit chn_builder(const chn::Block *header) : builder(chn::check_aggregate_state, header) {}

    chn::Builder builder;
};
