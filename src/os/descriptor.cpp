#include "os/descriptor.hpp"

#include <atomic>
#include <fcntl.h>
#include <sys/eventfd.h>
#include <sys/syscall.h>
#include <unistd.h>
#include <utility>

namespace chn {
namespace {

std::atomic<uint64_t> descriptors_made{0};

// close() is a cancellation point, and unwinding out of a destructor ends the process.
void close_descriptor(int fd) noexcept {
    const int saved = errno;
    syscall(SYS_close, fd);
    errno = saved;
}

} // namespace

Descriptor::Descriptor(int fd) noexcept : fd_(fd), serial_(++descriptors_made) {}

Descriptor::~Descriptor() {
    close_descriptor(fd_);
}

DescriptorPtr adopt_descriptor(int fd, const char *what) {
    if (fd >= 0 && fd <= STDERR_FILENO) {
        close_descriptor(std::exchange(fd, fcntl(fd, F_DUPFD_CLOEXEC, STDERR_FILENO + 1)));
    }
    if (fd < 0) fail(CHN_ERR_CONNECT, "cannot make ", what, ": ", system_error_text(errno));
    try {
        return std::make_shared<Descriptor>(fd);
    } catch (const std::bad_alloc &) {
        close_descriptor(fd);
        throw;
    }
}

DescriptorPtr make_wakeup() {
    const int fd = eventfd(0, EFD_CLOEXEC | EFD_NONBLOCK);
    return adopt_descriptor(fd, "a descriptor to wait on");
}

void signal_wakeup(const Descriptor &wakeup) noexcept {
    const int saved = errno;
    const uint64_t one = 1;
    syscall(SYS_write, wakeup.fd(), &one, sizeof one);
    errno = saved;
}

} // namespace chn
