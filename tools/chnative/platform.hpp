#pragma once

// All that the command asks of the operating system: files, the terminal, signals and character widths.

#include "library.hpp"

#include <filesystem>
#include <optional>
#include <span>
#include <vector>

namespace cli {

// Call it first. Gives the arguments after the program's name, in UTF-8.
std::vector<std::string> set_up_process(int argc, char **argv);

// In UTF-8. Empty if it is not set.
std::string environment_variable(const char *name);

inline std::filesystem::path file_path(std::string_view utf8) {
    return std::u8string(utf8.begin(), utf8.end());
}

// The reader of the output has left, as `head` does.
struct ClosedPipe {};

// Each failure names the file. A read or write that waits is broken off by an interrupt.
class File {
public:
    enum class Mode : uint8_t { read, create, truncate, append };

    static File standard_input();
    static File standard_output();
    static File standard_error();
    File(const std::string &path, Mode mode);
    File(const File &) = delete;
    ~File();

    const std::string &name() const { return name_; }
    bool is_terminal() const;
    bool is_pipe() const;
    // Of a regular file.
    std::optional<uint64_t> size() const;
    // In columns.
    size_t terminal_width() const;

    // Returns 0 at the end.
    size_t read(std::span<char> buffer);
    // Returns how many of the bytes it wrote, which is at least one.
    size_t write(std::string_view bytes);
    // For the last few bytes after a failure. It reports nothing, and after an interrupt does not wait long.
    void try_to_write(std::string_view bytes) const;
    // Tells of a write that failed late.
    void close();

private:
    File(std::string name, int descriptor) : name_(std::move(name)), descriptor_(descriptor) {}

    std::string name_;
    int descriptor_; // on Windows a handle, which fits
    bool is_owned_ = false;
};

// Reads a line from the terminal without showing it.
std::string ask_for_secret(std::string_view prompt);

// From this call on, the first Ctrl-C or SIGTERM fires the returned token, and a second ends the process. The
// token lasts as long as the process.
chn_cancel *cancel_on_interrupt();

// After SIGTERM, ends the process as that signal would have.
void end_if_terminated();

struct Character {
    char32_t code;
    size_t size;                 // in bytes
    std::optional<size_t> width; // on a terminal; none for a control character
};

// Nothing unless the text starts with a character of UTF-8.
std::optional<Character> first_character(std::string_view text);

} // namespace cli
