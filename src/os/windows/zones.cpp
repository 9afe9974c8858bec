// Windows has no tzdata, so the library holds a copy. TZDIR names a folder to use in its place.

#include "base/platform.hpp"
#include "os/system.hpp"

#include <algorithm>
#include <cctz/zone_info_source.h>

namespace chn {
namespace {

struct EmbeddedZone {
    std::string_view name;
    std::string_view file;
};

#include "os/embedded_zones.inc"

class EmbeddedSource final : public cctz::ZoneInfoSource {
public:
    explicit EmbeddedSource(std::string_view file) : rest_(file) {}

    size_t Read(void *bytes, size_t size) override {
        size = rest_.copy(static_cast<char *>(bytes), size);
        rest_.remove_prefix(size);
        return size;
    }

    int Skip(size_t size) override {
        if (size > rest_.size()) return -1;
        rest_.remove_prefix(size);
        return 0;
    }

private:
    std::string_view rest_;
};

using ZoneSource = std::unique_ptr<cctz::ZoneInfoSource>;

ZoneSource open_zone(const std::string &name,
                     const std::function<ZoneSource(const std::string &)> &open_file) {
    if (!environment_variable("TZDIR").empty()) return open_file(name);
    const auto *zone = std::ranges::find(embedded_zones, name, &EmbeddedZone::name);
    return zone == std::end(embedded_zones) ? nullptr : std::make_unique<EmbeddedSource>(zone->file);
}

} // namespace

void prepare_zone_data() {
    [[maybe_unused]] static const auto factory = cctz_extension::zone_info_source_factory = open_zone;
}

} // namespace chn
