#pragma once

#include "base/error.hpp"

namespace chn {

// Checks what a chn_read_fn or chn_write_fn gave, once CHN_AGAIN and CHN_DONE have been dealt with.
inline void check_transfer(const char *direction, chn_status status, size_t count, size_t most) {
    if (status != CHN_OK) fail(CHN_ERR_CALLBACK, "the ", direction, " callback failed with status ", status);
    if (count == 0 || count > most) {
        fail(CHN_ERR_CALLBACK, "the ", direction, " callback gave CHN_OK and a count of ", count,
             ", which must be from 1 to ", most);
    }
}

} // namespace chn
