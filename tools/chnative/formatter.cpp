#include "formatter.hpp"

namespace cli {
namespace {

// A name comes from a server or a file, and cctz would open any path that it is given.
bool is_zone_name(std::string_view name) {
    const bool has_scheme = name.find(':') != std::string_view::npos && !name.starts_with("Fixed/UTC");
    return !has_scheme && !name.starts_with('/') && name.find('.') == std::string_view::npos;
}

} // namespace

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
        const cctz::time_point<cctz::seconds> moment{cctz::seconds(unix_seconds)};
        *offset =
            self.rules(*zone == '\0' ? std::string_view(self.default_zone_) : zone).lookup(moment).offset;
        return CHN_OK;
    });
}

const cctz::time_zone &Formatter::rules(std::string_view name) {
    if (const auto known = zones_.find(name); known != zones_.end()) return known->second;
    const std::string key(name);
    cctz::time_zone zone;
    if (!is_zone_name(key) || !cctz::load_time_zone(key, &zone))
        throw Failure("this machine's tzdata has no time zone '" + key + "'");
    return zones_.emplace(key, zone).first->second;
}

} // namespace cli
