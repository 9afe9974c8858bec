#pragma once

#include "base/error.hpp"

#include <cxxabi.h>
#include <type_traits>

namespace chn::capi {

// Inside a catch block: stores the current exception for the caller, and returns its status.
chn_status report_current_exception(chn_error **error) noexcept;

// Runs the body of an entry point, so that no exception leaves the library. A body that returns nothing
// has succeeded.
template <class Body>
chn_status guard(chn_error **error, Body &&body) {
    try {
        if constexpr (std::is_void_v<std::invoke_result_t<Body>>) {
            body();
            return CHN_OK;
        } else {
            return body();
        }
#ifdef __GLIBCXX__
    } catch (const abi::__forced_unwind &) {
        throw; // swallowing pthread_cancel's unwinding aborts the process
#endif
    } catch (...) {
        return report_current_exception(error);
    }
}

// The same for an entry point with no status, which gives 0 or NULL after a failure.
template <class Body>
auto guard_value(Body &&body) {
    std::invoke_result_t<Body> value{};
    guard(nullptr, [&] { value = body(); });
    return value;
}

template <class T>
T &required(T *pointer, const char *name) {
    if (pointer == nullptr) fail(CHN_ERR_MISUSE, "the argument ", name, " is NULL");
    return *pointer;
}

// An output argument, cleared so that it is defined after a failure.
template <class T>
T &output(T *pointer, const char *name) {
    return required(pointer, name) = T{};
}

// Text with a size or CHN_CSTR. NULL passes only with a size of 0.
inline std::string_view text_argument(const char *text, size_t size, const char *name) {
    if (size == 0) return {};
    required(text, name);
    return size == CHN_CSTR ? std::string_view(text) : std::string_view(text, size);
}

// Returns text to the caller; null `text` gives NULL.
inline const char *text_result(const std::string *text, size_t *size) {
    if (size != nullptr) *size = text == nullptr ? 0 : text->size();
    return text == nullptr ? nullptr : text->c_str();
}

} // namespace chn::capi
