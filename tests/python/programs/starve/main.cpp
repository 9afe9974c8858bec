// starve SCENARIO URL STRIDE: runs a scenario again and again, and fails each of its allocations in turn (or
// every STRIDE-th): once alone, and once with all that follow it. Prints how many allocations there were.

#include "heap.hpp"
#include "scenarios.hpp"

#include <cstdio>
#include <cstdlib>
#include <filesystem>
#include <optional>

namespace {

long failing_index = -1;
bool failure_lasts = false;

long open_descriptors() {
    return std::distance(std::filesystem::directory_iterator("/proc/self/fd"), {});
}

} // namespace

void fault(const char *what, const char *detail) {
    fprintf(stderr, "allocation %ld%s: %s: %s\n", failing_index, failure_lasts ? " and later" : "", what,
            detail);
    _Exit(1);
}

int main(int argc, char **argv) {
    if (argc != 4) return 2;
    const Scenario &scenario = find_scenario(argv[1]);
    const char *url = argv[2];
    const long stride = strtol(argv[3], nullptr, 10);
    const uint64_t expected = scenario.run(url, [] {});
    const long allocations = heap::live_allocations();
    const long descriptors = open_descriptors();

    for (failing_index = 0;; failing_index += stride) {
        for (const bool lasting : {false, true}) {
            failure_lasts = lasting;
            std::optional<uint64_t> outcome;
            try {
                outcome = scenario.run(url, [] { heap::fail_at(failing_index, failure_lasts); });
            } catch (const GaveUp &) {
            }
            const bool starved = heap::stop_failing();
            if (outcome ? *outcome != expected : !starved) fault("wrong outcome", argv[1]);
            if (heap::live_allocations() != allocations) fault("leak", "of memory");
            if (open_descriptors() != descriptors) fault("leak", "of descriptors");
            if (starved) continue;
            printf("%ld\n", failing_index);
            return 0;
        }
    }
}
