#pragma once

// The files that are read. Each failure names its file.

#include "decompressor.hpp"
#include "platform.hpp"

namespace cli {

enum class Decompress {
    never,
    by_extension, // for binary formats, which can start with any bytes
    by_content,
};

class InputFile {
public:
    // "-" is standard input.
    InputFile(const std::string &path, Decompress decompress);

    // Returns 0 at the end.
    size_t read(std::span<char> buffer);
    // Appends `size` bytes. Returns false if the end came first.
    bool append_to(std::string &text, size_t size);

    const std::string &name() const { return file_.name(); }
    // In the file as it is stored.
    uint64_t position() const { return position_; }

private:
    size_t read_stored(std::span<char> buffer);
    bool refill(size_t least);

    File file_;
    uint64_t position_ = 0;
    bool must_inspect_;
    std::unique_ptr<Decompressor> decompressor_;
    std::string stored_;
    std::string_view unread_; // of `stored_`
};

// Fails, naming what the file is, if it starts as something that is not UTF-8 text does.
void check_is_text(const InputFile &file, std::string_view head);

// A whole file of at most `limit` bytes, without its byte order mark.
std::string read_text_file(const std::string &path, size_t limit);

class NativeInput {
public:
    NativeInput(InputFile &file, const chn_options *options);
    NativeInput(const NativeInput &) = delete;

    // Null at the end.
    Block next();

private:
    static chn_status read(void *context, void *buffer, size_t capacity, size_t *count);

    InputFile &file_;
    CallbackGuard guard_;
    Reader reader_;
};

} // namespace cli
