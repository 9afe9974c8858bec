#pragma once

// Standard output, and the file that is read.

#include "library.hpp"

#include <exception>
#include <span>

namespace cli {

// The reader of standard output has left, as `head` does.
struct ClosedPipe {};

// Keeps a socket from taking the place of a closed standard descriptor, and with it our output.
void reserve_standard_descriptors();

// Unbuffered, so that no failure can be missed at exit.
void write_output(std::string_view bytes);

// An exception cannot pass through the library, so a callback's is kept here until the call has returned.
class CallbackGuard {
public:
    chn_status inside(auto &&callback) noexcept {
        try {
            return callback();
        } catch (...) {
            caught_ = std::current_exception();
            return CHN_ERR_CALLBACK;
        }
    }

    auto around(auto &&library_call) {
        try {
            return library_call();
        } catch (const Failure &) {
            if (caught_) std::rethrow_exception(caught_);
            throw;
        }
    }

private:
    std::exception_ptr caught_;
};

class InputFile {
public:
    // "-" is standard input.
    explicit InputFile(const std::string &path);
    InputFile(const InputFile &) = delete;
    ~InputFile();

    // Returns 0 at the end.
    size_t read(std::span<char> buffer);

    const std::string &name() const { return name_; }
    uint64_t position() const { return position_; }
    // 0 if it is not known, as for a pipe.
    uint64_t size() const;

private:
    std::string name_;
    int descriptor_;
    uint64_t position_ = 0;
};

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
