#include "formatter.hpp"

namespace cli {

Formatter::Formatter(int32_t style)
    : formatter_(make<decltype(formatter_)>(chn_formatter_new, style, offset_at, this)) {}

std::string_view Formatter::cell(const chn_column *column, size_t row) {
    const char *text = nullptr;
    size_t size = 0;
    guard_.around([&] { call(chn_formatter_cell, formatter_.get(), column, row, &text, &size); });
    return {text, size};
}

std::string_view Formatter::rows(const chn_block *block, size_t first, size_t count) {
    const char *text = nullptr;
    size_t size = 0;
    guard_.around([&] { call(chn_formatter_rows, formatter_.get(), block, first, count, &text, &size); });
    return {text, size};
}

chn_status Formatter::offset_at(void *context, const char *zone, int64_t unix_seconds, int32_t *offset) {
    auto &self = *static_cast<Formatter *>(context);
    return self.guard_.inside([&] {
        *offset =
            self.zones_.offset_at(*zone == '\0' ? std::string_view(self.default_zone_) : zone, unix_seconds);
        return CHN_OK;
    });
}

} // namespace cli
