#include "platform.hpp"

#include <windows.h>

#include <atomic>
#include <cstdlib>
#include <shellapi.h>

namespace cli {
namespace {

chn_cancel *interrupt_token = nullptr;
std::atomic<bool> is_interrupted{false};
HANDLE main_thread = nullptr;
UINT console_code_page = 0;

// It runs on a thread of its own. FALSE lets Windows end the process.
BOOL WINAPI on_interrupt(DWORD event) {
    if ((event != CTRL_C_EVENT && event != CTRL_BREAK_EVENT) || is_interrupted.exchange(true)) return FALSE;
    chn_cancel_fire(interrupt_token);
    CancelSynchronousIo(main_thread);
    return TRUE;
}

void fail_if_interrupted() {
    if (is_interrupted) throw Failure("cancelled");
}

std::string utf8_of(std::wstring_view text) {
    const auto size = static_cast<int>(text.size());
    std::string utf8(
        static_cast<size_t>(WideCharToMultiByte(CP_UTF8, 0, text.data(), size, nullptr, 0, nullptr, nullptr)),
        '\0');
    WideCharToMultiByte(CP_UTF8, 0, text.data(), size, utf8.data(), static_cast<int>(utf8.size()), nullptr,
                        nullptr);
    return utf8;
}

[[noreturn]] void fail_system(std::string_view action, std::string_view name) {
    wchar_t reason[512];
    constexpr DWORD flags =
        FORMAT_MESSAGE_FROM_SYSTEM | FORMAT_MESSAGE_IGNORE_INSERTS | FORMAT_MESSAGE_MAX_WIDTH_MASK;
    const DWORD size = FormatMessageW(flags, nullptr, GetLastError(), 0, reason, std::size(reason), nullptr);
    throw Failure(std::string("cannot ").append(action).append(" ").append(name).append(": ").append(
        utf8_of({reason, size})));
}

HANDLE handle_of(int descriptor) {
    return LongToHandle(descriptor);
}

int open_file(const std::string &path, File::Mode mode) {
    const auto open = [&](DWORD access, DWORD creation) {
        constexpr DWORD sharing = FILE_SHARE_READ | FILE_SHARE_WRITE | FILE_SHARE_DELETE;
        return HandleToLong(
            CreateFileW(file_path(path).c_str(), access, sharing, nullptr, creation, 0, nullptr));
    };
    switch (mode) {
    case File::Mode::create: return open(GENERIC_WRITE, CREATE_NEW);
    case File::Mode::truncate: return open(GENERIC_WRITE, CREATE_ALWAYS);
    case File::Mode::append: return open(FILE_APPEND_DATA | FILE_READ_ATTRIBUTES, OPEN_ALWAYS);
    default: return open(GENERIC_READ, OPEN_EXISTING);
    }
}

DWORD call_size(size_t size) {
    return static_cast<DWORD>(std::min<size_t>(size, size_t{1} << 30));
}

class HiddenTyping {
public:
    HiddenTyping()
        : keyboard(CreateFileW(L"CONIN$", GENERIC_READ | GENERIC_WRITE, FILE_SHARE_READ, nullptr,
                               OPEN_EXISTING, 0, nullptr)) {
        if (GetConsoleMode(keyboard, &before_) == 0) fail_system("ask on", "the terminal");
        SetConsoleMode(keyboard, ENABLE_LINE_INPUT | ENABLE_PROCESSED_INPUT);
    }
    HiddenTyping(const HiddenTyping &) = delete;
    ~HiddenTyping() {
        SetConsoleMode(keyboard, before_);
        CloseHandle(keyboard);
    }

    const HANDLE keyboard;

private:
    DWORD before_ = 0;
};

// In a console's columns.
std::optional<size_t> width_of(char32_t code) {
    if (code > 0xFFFF) return 2; // emoji and ideographs, for the most part
    const auto letter = static_cast<wchar_t>(code);
    WORD kind = 0;
    WORD shape = 0;
    GetStringTypeW(CT_CTYPE1, &letter, 1, &kind);
    GetStringTypeW(CT_CTYPE3, &letter, 1, &shape);
    if ((kind & C1_CNTRL) != 0) return std::nullopt;
    if ((shape & C3_NONSPACING) != 0 && (kind & C1_ALPHA) == 0 && code >= 0x300) return 0;
    const bool is_hangul = code >= 0xAC00 && code <= 0xD7A3;
    const bool is_east_asian = (shape & (C3_FULLWIDTH | C3_IDEOGRAPH | C3_HIRAGANA | C3_KATAKANA)) != 0;
    return is_hangul || (is_east_asian && (shape & C3_HALFWIDTH) == 0) ? 2 : 1;
}

} // namespace

std::vector<std::string> set_up_process(int /*argc*/, char ** /*argv*/) {
    // The code page is the console's, and outlasts the process.
    console_code_page = GetConsoleOutputCP();
    SetConsoleOutputCP(CP_UTF8);
    std::atexit([] { SetConsoleOutputCP(console_code_page); });
    for (const DWORD stream : {STD_OUTPUT_HANDLE, STD_ERROR_HANDLE}) {
        if (DWORD mode = 0; GetConsoleMode(GetStdHandle(stream), &mode) != 0)
            SetConsoleMode(GetStdHandle(stream), mode | ENABLE_VIRTUAL_TERMINAL_PROCESSING);
    }

    int count = 0;
    wchar_t **words = CommandLineToArgvW(GetCommandLineW(), &count);
    std::vector<std::string> arguments;
    for (int i = 1; i < count; i++) arguments.push_back(utf8_of(words[i]));
    LocalFree(words);
    return arguments;
}

std::string environment_variable(const char *name) {
    const wchar_t *value = _wgetenv(file_path(name).c_str());
    return value != nullptr ? utf8_of(value) : "";
}

File File::standard_input() {
    return {"standard input", HandleToLong(GetStdHandle(STD_INPUT_HANDLE))};
}

File File::standard_output() {
    return {"standard output", HandleToLong(GetStdHandle(STD_OUTPUT_HANDLE))};
}

File File::standard_error() {
    return {"standard error", HandleToLong(GetStdHandle(STD_ERROR_HANDLE))};
}

File::File(const std::string &path, Mode mode)
    : name_(path), descriptor_(open_file(path, mode)), is_owned_(true) {
    if (handle_of(descriptor_) == INVALID_HANDLE_VALUE) fail_system("open", name_);
}

File::~File() {
    if (is_owned_) CloseHandle(handle_of(descriptor_));
}

bool File::is_terminal() const {
    DWORD mode = 0;
    return GetConsoleMode(handle_of(descriptor_), &mode) != 0;
}

bool File::is_pipe() const {
    return GetFileType(handle_of(descriptor_)) == FILE_TYPE_PIPE;
}

std::optional<uint64_t> File::size() const {
    LARGE_INTEGER size;
    if (GetFileType(handle_of(descriptor_)) != FILE_TYPE_DISK ||
        GetFileSizeEx(handle_of(descriptor_), &size) == 0)
        return std::nullopt;
    return size.QuadPart;
}

size_t File::terminal_width() const {
    CONSOLE_SCREEN_BUFFER_INFO screen;
    if (GetConsoleScreenBufferInfo(handle_of(descriptor_), &screen) == 0) return 80;
    return static_cast<size_t>(screen.srWindow.Right - screen.srWindow.Left + 1);
}

size_t File::read(std::span<char> buffer) {
    fail_if_interrupted();
    DWORD count = 0;
    const bool is_read =
        ReadFile(handle_of(descriptor_), buffer.data(), call_size(buffer.size()), &count, nullptr) != 0;
    // Ctrl-C also ends the program that feeds a pipe, and that is not the end of the data.
    fail_if_interrupted();
    if (!is_read && GetLastError() != ERROR_BROKEN_PIPE) fail_system("read", name_);
    return count;
}

size_t File::write(std::string_view bytes) {
    fail_if_interrupted();
    DWORD count = 0;
    if (WriteFile(handle_of(descriptor_), bytes.data(), call_size(bytes.size()), &count, nullptr) != 0)
        return count;
    fail_if_interrupted();
    const DWORD code = GetLastError();
    if (code == ERROR_NO_DATA || code == ERROR_BROKEN_PIPE || code == ERROR_PIPE_NOT_CONNECTED)
        throw ClosedPipe();
    fail_system("write to", name_);
}

// A write cannot be timed, so a full pipe holds this up until its reader reads or leaves, or a second Ctrl-C.
void File::try_to_write(std::string_view bytes) const {
    DWORD count = 0;
    WriteFile(handle_of(descriptor_), bytes.data(), call_size(bytes.size()), &count, nullptr);
}

void File::close() {
    if (!is_owned_) return;
    is_owned_ = false;
    if (CloseHandle(handle_of(descriptor_)) == 0) fail_system("write to", name_);
}

std::string ask_for_secret(std::string_view prompt) {
    cancel_on_interrupt(); // so that Ctrl-C too leaves the terminal as it was
    const HiddenTyping hidden;
    const File screen = File::standard_error();
    screen.try_to_write(prompt);
    std::wstring line;
    wchar_t letter = 0;
    for (DWORD count = 0;
         ReadConsoleW(hidden.keyboard, &letter, 1, &count, nullptr) != 0 && count != 0 && letter != L'\n';) {
        if (letter != L'\r') line += letter;
    }
    screen.try_to_write("\r\n");
    if (letter != L'\n') throw Failure("cancelled");
    return utf8_of(line);
}

chn_cancel *cancel_on_interrupt() {
    if (interrupt_token != nullptr) return interrupt_token;
    call(chn_cancel_new, &interrupt_token);
    main_thread = OpenThread(THREAD_TERMINATE, FALSE, GetCurrentThreadId());
    SetConsoleCtrlHandler(on_interrupt, TRUE);
    return interrupt_token;
}

// Windows has no SIGTERM.
void end_if_terminated() {}

std::optional<Character> first_character(std::string_view text) {
    constexpr size_t longest_character = 4;
    wchar_t units[2];
    for (size_t size = 1; size <= std::min(text.size(), longest_character); size++) {
        const int count =
            MultiByteToWideChar(CP_UTF8, MB_ERR_INVALID_CHARS, text.data(), static_cast<int>(size), units, 2);
        if (count == 0) continue;
        const char32_t code =
            count == 1 ? units[0] : 0x10000 + ((units[0] & 0x3FF) << 10) + (units[1] & 0x3FF);
        return Character{code, size, width_of(code)};
    }
    return std::nullopt;
}

} // namespace cli
