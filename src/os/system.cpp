#include "os/system.hpp"

#include <cerrno>
#include <memory>

namespace chn {

std::string read_whole_file(const std::string &path, size_t most_bytes, std::error_code &failure) {
    constexpr size_t read_size = size_t{64} << 10;
    const auto close_file = [](FILE *file) { static_cast<void>(std::fclose(file)); };
    const std::unique_ptr<FILE, decltype(close_file)> file(open_for_reading(path));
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

} // namespace chn
