#include "progress.hpp"

#include "platform.hpp"

#include <algorithm>
#include <cstdio>
#include <cstdlib>
#include <string>

namespace cli {
namespace {

std::string with_decimals(double value, int decimals) {
    char text[32];
    std::snprintf(text, sizeof text, "%.*f", decimals, value);
    return text;
}

// Such as "1.25 MB".
std::string in_units(double value, std::initializer_list<const char *> units) {
    const auto *unit = units.begin();
    for (; value >= 1000 && unit + 1 != units.end(); unit++) value /= 1000;
    return with_decimals(value, unit == units.begin() ? 0 : 2) + " " + *unit;
}

std::string byte_count(double bytes) {
    return in_units(bytes, {"B", "kB", "MB", "GB", "TB"});
}

std::string describe_progress(const Progress &progress, double seconds) {
    constexpr size_t bar_width = 20;
    std::string line;
    if (progress.total != 0) {
        const double share =
            std::min(1.0, static_cast<double>(progress.done) / static_cast<double>(progress.total));
        const auto filled = static_cast<size_t>(share * bar_width);
        line.append("[").append(filled, '#').append(bar_width - filled, '.').append("] ");
        line += std::to_string(static_cast<int>(share * 100)) + "%  ";
    }
    if (progress.rows != 0)
        line += in_units(static_cast<double>(progress.rows), {"rows", "k rows", "M rows", "G rows"}) + "  ";
    const auto bytes = static_cast<double>(progress.bytes);
    return line + byte_count(bytes) + "  " + byte_count(bytes / seconds) + "/s  " +
           with_decimals(seconds, 1) + " s";
}

bool can_draw() {
    return File::standard_error().is_terminal() && environment_variable("TERM") != "dumb";
}

} // namespace

ProgressBar::ProgressBar() : enabled_(can_draw()) {}

void ProgressBar::update(const Progress &progress) {
    if (!enabled_) return;
    const Clock::time_point now = Clock::now();
    if (now - changed_ < interval) return;
    const std::string line =
        describe_progress(progress, std::chrono::duration<double>(now - started_).count());
    // A line that wrapped could not be erased.
    std::fprintf(stderr, "\r%s\033[K", line.substr(0, File::standard_error().terminal_width() - 1).c_str());
    visible_ = true;
    changed_ = now;
}

void ProgressBar::erase() {
    if (visible_) std::fputs("\r\033[K", stderr);
    visible_ = false;
    changed_ = Clock::now();
}

} // namespace cli
