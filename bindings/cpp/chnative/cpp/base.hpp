// Errors, calls and the owners of handles.
#ifndef CHNATIVE_CPP_BASE_HPP
#define CHNATIVE_CPP_BASE_HPP

#include <chnative/chnative.h>

#include <memory>
#include <stdexcept>
#include <string>
#include <string_view>
#include <utility>

namespace chnative {

class Error : public std::runtime_error {
public:
    explicit Error(std::shared_ptr<chn_error> error)
        : std::runtime_error(chn_error_message(error.get())), status_(chn_error_status(error.get())),
          error_(std::move(error)) {}
    // A fault that the wrappers found. It has no handle.
    Error(chn_status status, const std::string &message) : std::runtime_error(message), status_(status) {}

    chn_status status() const { return status_; }
    int32_t server_code() const { return chn_error_exception_code(get(), 0); } // 0 if there is none
    bool connection_alive() const { return chn_error_connection_alive(get()) != 0; }
    bool retry_safe() const { return chn_error_retry_safe(get()) != 0; }
    bool transient() const { return chn_error_transient(get()) != 0; }
    const chn_error *get() const { return error_.get(); }

private:
    chn_status status_;
    std::shared_ptr<chn_error> error_;
};

// Calls a function of the C API, and supplies its last argument.
template <class Function, class... Arguments>
chn_status call(Function function, Arguments... arguments) {
    chn_error *error = nullptr;
    const chn_status status = function(arguments..., &error);
    if (error != nullptr) throw Error(std::shared_ptr<chn_error>(error, chn_error_free));
    return status;
}

namespace detail {

// The wrappers block. Reading on after CHN_AGAIN would take it for the end.
template <class Function, class... Arguments>
void finish(Function function, Arguments... arguments) {
    if (call(function, arguments...) == CHN_AGAIN) {
        throw std::logic_error(
            "chnative.hpp needs blocking handles; use chnative::call after chn_conn_set_wait");
    }
}

template <class T, class Function, class... Arguments>
T output(Function function, Arguments... arguments) {
    T value{};
    finish(function, arguments..., &value);
    return value;
}

template <class Function, class... Arguments>
std::string_view text(Function function, Arguments... arguments) {
    size_t size = 0;
    const char *data = function(arguments..., &size);
    return {data, size};
}

inline const char *terminated(const std::string &text) {
    if (text.find('\0') != std::string::npos) throw std::invalid_argument("a name or a URL holds a NUL");
    return text.c_str();
}

template <class T, void (*Free)(T *)>
class Owner {
public:
    // Takes a handle over.
    explicit Owner(T *handle) : handle_(handle) {}
    T *get() const { return handle_.get(); }

private:
    struct Deleter {
        void operator()(T *handle) const { Free(handle); }
    };
    std::unique_ptr<T, Deleter> handle_;
};

// Copies share one counted handle.
template <class T, void (*Free)(T *), T *(*Retain)(T *)>
class Sharer : public Owner<T, Free> {
public:
    using Owner<T, Free>::Owner;
    Sharer(const Sharer &other) : Owner<T, Free>(Retain(other.get())) {}
    Sharer(Sharer &&) noexcept = default;
    Sharer &operator=(Sharer other) noexcept {
        Owner<T, Free>::operator=(std::move(other));
        return *this;
    }
    ~Sharer() = default;
};

} // namespace detail

} // namespace chnative

#endif
