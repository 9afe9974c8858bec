#include "platform.hpp"

#include <cerrno>
#include <clocale>
#include <csignal>
#include <cstring>
#include <cwchar>
#include <fcntl.h>
#include <poll.h>
#include <sys/ioctl.h>
#include <sys/stat.h>
#include <termios.h>
#include <tuple>
#include <unistd.h>

namespace cli {
namespace {

chn_cancel *interrupt_token = nullptr;
volatile std::sig_atomic_t caught_signal = 0;

void on_interrupt(int signal) {
    caught_signal = signal;
    chn_cancel_fire(interrupt_token);
}

void fail_if_interrupted() {
    if (caught_signal != 0) throw Failure("cancelled");
}

[[noreturn]] void fail_system(std::string_view action, std::string_view name) {
    const std::string reason = std::strerror(errno);
    throw Failure(std::string("cannot ").append(action).append(" ").append(name).append(": ").append(reason));
}

// After a failed read or write: whether to try again. A descriptor that we were given may be non-blocking.
bool wait_to_repeat(int descriptor, short readiness) {
    if (errno != EAGAIN) return errno == EINTR;
    pollfd watched{descriptor, readiness, 0};
    return poll(&watched, 1, -1) >= 0 || errno == EINTR;
}

int open_flags(File::Mode mode) {
    switch (mode) {
    case File::Mode::create: return O_WRONLY | O_CREAT | O_EXCL;
    case File::Mode::truncate: return O_WRONLY | O_CREAT | O_TRUNC;
    case File::Mode::append: return O_WRONLY | O_CREAT | O_APPEND;
    default: return O_RDONLY;
    }
}

class HiddenTyping {
public:
    HiddenTyping() : terminal_(open("/dev/tty", O_RDONLY | O_CLOEXEC)) {
        if (terminal_ < 0 || tcgetattr(terminal_, &before_) != 0) fail_system("ask on", "the terminal");
        termios hidden = before_;
        hidden.c_lflag &= ~static_cast<tcflag_t>(ECHO);
        tcsetattr(terminal_, TCSAFLUSH, &hidden);
    }
    HiddenTyping(const HiddenTyping &) = delete;
    ~HiddenTyping() {
        tcsetattr(terminal_, TCSANOW, &before_);
        close(terminal_);
    }

private:
    int terminal_;
    termios before_{};
};

} // namespace

std::vector<std::string> set_up_process(int argc, char **argv) {
    // ClickHouse's text is UTF-8, whatever the user's locale.
#ifdef __APPLE__
    std::setlocale(LC_CTYPE, "UTF-8");
#else
    std::setlocale(LC_CTYPE, "C.UTF-8");
#endif
    // As errors of write(), these leave time to stop the query.
    std::signal(SIGPIPE, SIG_IGN);
    std::signal(SIGXFSZ, SIG_IGN);
    // A socket must not take the place of a closed standard descriptor, and with it our output.
    for (const int descriptor : {STDIN_FILENO, STDOUT_FILENO, STDERR_FILENO}) {
        // Opened the wrong way round, so that using it still fails.
        const int mode = descriptor == STDIN_FILENO ? O_WRONLY : O_RDONLY;
        if (fcntl(descriptor, F_GETFD) < 0 && open("/dev/null", mode) < 0) fail_system("open", "/dev/null");
    }
    return {argv + 1, argv + argc};
}

std::string environment_variable(const char *name) {
    const char *value = std::getenv(name);
    return value != nullptr ? value : "";
}

File File::standard_input() {
    return {"standard input", STDIN_FILENO};
}

File File::standard_output() {
    return {"standard output", STDOUT_FILENO};
}

File File::standard_error() {
    return {"standard error", STDERR_FILENO};
}

File::File(const std::string &path, Mode mode)
    : name_(path), descriptor_(open(path.c_str(), open_flags(mode) | O_CLOEXEC, 0666)), is_owned_(true) {
    if (descriptor_ < 0) fail_system("open", name_);
}

File::~File() {
    if (is_owned_) ::close(descriptor_);
}

bool File::is_terminal() const {
    return isatty(descriptor_) != 0;
}

bool File::is_pipe() const {
    struct stat status = {};
    return fstat(descriptor_, &status) == 0 && S_ISFIFO(status.st_mode);
}

std::optional<uint64_t> File::size() const {
    struct stat status = {};
    if (fstat(descriptor_, &status) != 0 || !S_ISREG(status.st_mode)) return std::nullopt;
    return status.st_size;
}

size_t File::terminal_width() const {
    winsize size{};
    return ioctl(descriptor_, TIOCGWINSZ, &size) == 0 && size.ws_col != 0 ? size.ws_col : 80;
}

size_t File::read(std::span<char> buffer) {
    for (;;) {
        fail_if_interrupted();
        const ssize_t count = ::read(descriptor_, buffer.data(), buffer.size());
        if (count >= 0) {
            // Ctrl-C also ends the program that feeds a pipe, and that is not the end of the data.
            fail_if_interrupted();
            return static_cast<size_t>(count);
        }
        if (!wait_to_repeat(descriptor_, POLLIN)) fail_system("read", name_);
    }
}

size_t File::write(std::string_view bytes) {
    for (;;) {
        fail_if_interrupted();
        const ssize_t count = ::write(descriptor_, bytes.data(), bytes.size());
        if (count >= 0) return static_cast<size_t>(count);
        if (errno == EPIPE) throw ClosedPipe();
        if (!wait_to_repeat(descriptor_, POLLOUT)) fail_system("write to", name_);
    }
}

void File::try_to_write(std::string_view bytes) const {
    constexpr int wait_after_interrupt_ms = 1000;
    pollfd watched{descriptor_, POLLOUT, 0};
    if (poll(&watched, 1, caught_signal != 0 ? wait_after_interrupt_ms : -1) > 0)
        std::ignore = ::write(descriptor_, bytes.data(), bytes.size());
}

void File::close() {
    if (!is_owned_) return;
    is_owned_ = false;
    if (::close(descriptor_) != 0) fail_system("write to", name_);
}

std::string ask_for_secret(std::string_view prompt) {
    cancel_on_interrupt(); // so that Ctrl-C too leaves the terminal as it was
    const HiddenTyping hidden;
    File keyboard("/dev/tty", File::Mode::read);
    const File screen("/dev/tty", File::Mode::append);
    screen.try_to_write(prompt);
    std::string line;
    for (char letter = 0; keyboard.read({&letter, 1}) != 0 && letter != '\n';) line += letter;
    screen.try_to_write("\n");
    return line;
}

chn_cancel *cancel_on_interrupt() {
    if (interrupt_token != nullptr) return interrupt_token;
    call(chn_cancel_new, &interrupt_token);
    struct sigaction action = {};
    action.sa_handler = on_interrupt;
    action.sa_flags = SA_RESETHAND; // and no SA_RESTART
    sigaction(SIGINT, &action, nullptr);
    sigaction(SIGTERM, &action, nullptr);
    return interrupt_token;
}

void end_if_terminated() {
    if (caught_signal == SIGTERM) std::raise(SIGTERM);
}

std::optional<Character> first_character(std::string_view text) {
    constexpr wchar_t last_character = 0x10FFFF;
    wchar_t code = 0;
    std::mbstate_t state{};
    const size_t size = std::mbrtowc(&code, text.data(), text.size(), &state);
    if (size > text.size() || code > last_character) return std::nullopt;
    const int width = wcwidth(code);
    return Character{static_cast<char32_t>(code), size,
                     width < 0 ? std::nullopt : std::optional<size_t>(width)};
}

} // namespace cli
