#pragma once

// Fixed-width values whose text needs no escapes.

#include "types/type.hpp"

#include <chnative/text.h>

namespace chn {

// The caller's time zone rules.
struct ZoneRules {
    chn_zone_fn function = nullptr;
    void *context = nullptr;

    int32_t offset_at(const std::string &zone, int64_t unix_seconds) const;
};

// Whether a value stands in quotes inside an array or in JSON.
inline bool is_quoted_scalar(chn_kind kind) {
    return kind >= CHN_KIND_DATE && kind <= CHN_KIND_IPV6 && kind != CHN_KIND_INTERVAL;
}

// Writes at most max_literal_size bytes, and returns their end.
char *put_scalar(char *to, const Type &type, const uint8_t *value, const ZoneRules &zones);

} // namespace chn
