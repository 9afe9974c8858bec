#pragma once

#include "files.hpp"
#include "zones.hpp"

namespace cli {

// The library's formatter, with the system's time zone rules. Texts are valid until the next call.
class Formatter {
public:
    explicit Formatter(int32_t style);
    Formatter(const Formatter &) = delete;

    // For times whose type names none.
    void set_default_zone(std::string_view name) { default_zone_ = name; }

    std::string_view cell(const chn_column *column, size_t row);
    std::string_view rows(const chn_block *block, size_t first, size_t count);

private:
    static chn_status offset_at(void *context, const char *zone, int64_t unix_seconds, int32_t *offset);

    std::string default_zone_;
    Zones zones_;
    CallbackGuard guard_;
    Owned<chn_formatter, chn_formatter_free> formatter_;
};

} // namespace cli
