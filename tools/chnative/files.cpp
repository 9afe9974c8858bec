#include "files.hpp"

#include "interrupt.hpp"

#include <cerrno>
#include <cstring>
#include <fcntl.h>
#include <poll.h>
#include <sys/stat.h>
#include <unistd.h>

namespace cli {
namespace {

[[noreturn]] void fail_system(std::string_view action, std::string_view name) {
    const std::string reason = std::strerror(errno);
    throw Failure(std::string("cannot ").append(action).append(" ").append(name).append(": ").append(reason));
}

// After a failed read or write. A descriptor that we were given may be non-blocking.
bool wait_to_repeat(int descriptor, short readiness) {
    if (errno != EAGAIN) return errno == EINTR;
    pollfd watched{descriptor, readiness, 0};
    return poll(&watched, 1, -1) >= 0 || errno == EINTR;
}

} // namespace

void reserve_standard_descriptors() {
    for (const int descriptor : {STDIN_FILENO, STDOUT_FILENO, STDERR_FILENO}) {
        // Opened the wrong way round, so that using it still fails.
        const int mode = descriptor == STDIN_FILENO ? O_WRONLY : O_RDONLY;
        if (fcntl(descriptor, F_GETFD) < 0 && open("/dev/null", mode) < 0) fail_system("open", "/dev/null");
    }
}

void write_output(std::string_view bytes) {
    while (!bytes.empty()) {
        fail_if_interrupted();
        const ssize_t count = write(STDOUT_FILENO, bytes.data(), bytes.size());
        if (count >= 0) {
            bytes.remove_prefix(static_cast<size_t>(count));
        } else if (errno == EPIPE) {
            throw ClosedPipe();
        } else if (!wait_to_repeat(STDOUT_FILENO, POLLOUT)) {
            fail_system("write to", "standard output");
        }
    }
}

InputFile::InputFile(const std::string &path)
    : name_(path == "-" ? "standard input" : path),
      descriptor_(path == "-" ? STDIN_FILENO : open(path.c_str(), O_RDONLY | O_CLOEXEC)) {
    if (descriptor_ < 0) fail_system("open", name_);
}

InputFile::~InputFile() {
    if (descriptor_ != STDIN_FILENO) close(descriptor_);
}

size_t InputFile::read(std::span<char> buffer) {
    for (;;) {
        fail_if_interrupted();
        const ssize_t count = ::read(descriptor_, buffer.data(), buffer.size());
        if (count >= 0) {
            // Ctrl-C also ends the program that feeds a pipe, and that is not the end of the data.
            fail_if_interrupted();
            position_ += static_cast<size_t>(count);
            return static_cast<size_t>(count);
        }
        if (!wait_to_repeat(descriptor_, POLLIN)) fail_system("read", name_);
    }
}

uint64_t InputFile::size() const {
    struct stat status = {};
    const bool regular = fstat(descriptor_, &status) == 0 && S_ISREG(status.st_mode);
    return regular ? static_cast<uint64_t>(status.st_size) : 0;
}

NativeInput::NativeInput(InputFile &file, const chn_options *options)
    : file_(file), reader_(make<Reader>(chn_reader_new, options, read, nullptr, this)) {}

Block NativeInput::next() {
    return guard_.around([&] {
        try {
            return make<Block>(chn_reader_next, reader_.get());
        } catch (const Failure &failure) {
            throw Failure(file_.name() + ": " + failure.what());
        }
    });
}

chn_status NativeInput::read(void *context, void *buffer, size_t capacity, size_t *count) {
    auto &self = *static_cast<NativeInput *>(context);
    return self.guard_.inside([&] {
        *count = self.file_.read({static_cast<char *>(buffer), capacity});
        return *count == 0 ? CHN_DONE : CHN_OK;
    });
}

} // namespace cli
