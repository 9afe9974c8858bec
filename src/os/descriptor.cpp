#include "os/descriptor.hpp"

#include "os/socket_api.hpp"

#include <atomic>

namespace chn {
namespace {

std::atomic<uint64_t> descriptors_made{0};

} // namespace

Descriptor::Descriptor(int fd) noexcept : fd_(fd), serial_(++descriptors_made) {}

Descriptor::~Descriptor() {
    close_descriptor(fd_);
}

DescriptorPtr adopt_descriptor(int fd, const char *what) {
    fd = move_past_standard_streams(fd);
    if (fd < 0) fail(CHN_ERR_CONNECT, "cannot make ", what, ": ", system_error_text(socket_error()));
    try {
        return std::make_shared<Descriptor>(fd);
    } catch (const std::bad_alloc &) {
        close_descriptor(fd);
        throw;
    }
}

} // namespace chn
