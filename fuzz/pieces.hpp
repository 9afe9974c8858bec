#pragma once

#include "base/input.hpp"

#include <algorithm>
#include <cstdlib>

namespace chn {

// Gives one end of a protocol at most `most` of its peer's bytes, as a transport would.
template <class End>
void give(End &end, Bytes &bytes, size_t most) {
    const ReceiveSpace space = end.receive_space();
    const size_t direct = std::min({bytes.size(), most, space.direct.size()});
    const size_t staged = std::min(std::min(bytes.size(), most) - direct, space.staging.size());
    if (direct + staged == 0) std::abort();
    copy_bytes(space.direct.data(), bytes.data(), direct);
    copy_bytes(space.staging.data(), bytes.data() + direct, staged);
    end.received(direct + staged);
    bytes = bytes.subspan(direct + staged);
}

} // namespace chn
