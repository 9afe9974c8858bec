#include "os/system.hpp"

#include <algorithm>
#include <cerrno>
#include <cstdio>
#include <cstdlib>
#include <memory>
#include <unistd.h>

namespace chn {

std::string read_whole_file(const std::string &path, size_t most_bytes, std::error_code &failure) {
    constexpr size_t read_size = size_t{64} << 10;
    const auto close_file = [](FILE *file) { static_cast<void>(std::fclose(file)); };
    const std::unique_ptr<FILE, decltype(close_file)> file(std::fopen(path.c_str(), "rbe"));
    std::string text;
    while (file && std::feof(file.get()) == 0 && std::ferror(file.get()) == 0 && text.size() <= most_bytes) {
        const size_t start = text.size();
        text.resize(start + read_size);
        text.resize(start + std::fread(&text[start], 1, read_size, file.get()));
    }
    if (!file || std::ferror(file.get()) != 0) {
        failure.assign(errno, std::generic_category());
    } else if (text.size() > most_bytes) {
        failure = std::make_error_code(std::errc::file_too_large);
    }
    return text;
}

std::string environment_variable(const char *name) {
    const char *value = secure_getenv(name);
    return value != nullptr ? value : "";
}

std::optional<std::string> system_roots_file() {
    constexpr const char *usual_places[] = {
        "/etc/ssl/certs/ca-certificates.crt", // Debian, Arch, Alpine
        "/etc/pki/tls/certs/ca-bundle.crt",   // Fedora, RHEL
        "/etc/ssl/ca-bundle.pem",             // SUSE
        "/etc/ssl/cert.pem",
    };
    if (std::string chosen = environment_variable("SSL_CERT_FILE"); !chosen.empty()) return chosen;
    for (const char *path : usual_places) {
        if (access(path, R_OK) == 0) return path;
    }
    return std::nullopt;
}

bool fill_with_random(MutableBytes bytes) noexcept {
    constexpr size_t most_at_once = 256;
    for (size_t done = 0; done < bytes.size(); done += most_at_once) {
        if (getentropy(&bytes[done], std::min(bytes.size() - done, most_at_once)) != 0) return false;
    }
    return true;
}

} // namespace chn
