#pragma once

#include "library.hpp"

namespace cli {

// From this call on, the first Ctrl-C fires the returned token and breaks off a blocked read or write, and a
// second ends the process. The token lasts as long as the process.
chn_cancel *cancel_on_interrupt();

void fail_if_interrupted();

} // namespace cli
