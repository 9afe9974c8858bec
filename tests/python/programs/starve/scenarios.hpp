#pragma once

// Jobs that run while allocations fail. Each gives a checksum of its work, or throws GaveUp.

#include <chnative/chnative.h>

#include <functional>
#include <string_view>

struct GaveUp {};

struct Scenario {
    std::string_view name;
    // `begin` starts the failures, so that a scenario can first set up what another one covers.
    uint64_t (*run)(const char *url, const std::function<void()> &begin);
};

const Scenario &find_scenario(std::string_view name);

// Ends the program, for an outcome that the lack of memory does not excuse.
[[noreturn]] void fault(const char *what, const char *detail);
