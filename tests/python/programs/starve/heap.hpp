#pragma once

// Replaces operator new, through which the library makes all of its own allocations.

namespace heap {

// Allocation number `index` from now on fails and, if `lasting`, so does every later one.
void fail_at(long index, bool lasting);
// Returns whether an allocation has failed since fail_at.
bool stop_failing();
long live_allocations();

} // namespace heap
