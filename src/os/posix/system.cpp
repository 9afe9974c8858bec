#include "os/system.hpp"

#include "base/platform.hpp"

#include <algorithm>
#include <cstdlib>
#include <sys/random.h>
#include <unistd.h>

namespace chn {

FILE *open_for_reading(const std::string &path) {
    return std::fopen(path.c_str(), "rbe");
}

std::string environment_variable(const char *name) {
#ifdef __linux__
    const char *value = secure_getenv(name);
#else
    const char *value = issetugid() != 0 ? nullptr : std::getenv(name);
#endif
    return value != nullptr ? value : "";
}

std::optional<std::string> system_roots_file() {
    constexpr const char *usual_places[] = {
        "/etc/ssl/certs/ca-certificates.crt", // Debian, Arch, Alpine
        "/etc/pki/tls/certs/ca-bundle.crt",   // Fedora, RHEL
        "/etc/ssl/ca-bundle.pem",             // SUSE
        "/etc/ssl/cert.pem",                  // macOS
    };
    for (const char *path : usual_places) {
        if (access(path, R_OK) == 0) return path;
    }
    return std::nullopt;
}

std::string system_roots_pem() {
    return {};
}

void prepare_zone_data() {}

bool fill_with_random(MutableBytes bytes) noexcept {
    constexpr size_t most_at_once = 256;
    for (size_t done = 0; done < bytes.size(); done += most_at_once) {
        if (getentropy(&bytes[done], std::min(bytes.size() - done, most_at_once)) != 0) return false;
    }
    return true;
}

} // namespace chn
