#include "os/process.hpp"

#include "base/platform.hpp"
#include "os/thread_cancel.hpp"

#include <windows.h>

namespace chn {
namespace {

// A thread of ours may outlive FreeLibrary.
void keep_library_loaded() {
    static const wchar_t inside_library = 0;
    HMODULE library = nullptr;
    GetModuleHandleExW(GET_MODULE_HANDLE_EX_FLAG_FROM_ADDRESS | GET_MODULE_HANDLE_EX_FLAG_PIN,
                       &inside_library, &library);
}

} // namespace

// Sockets and standard streams are numbered apart.
StandardStreamsHeld::StandardStreamsHeld() = default;
StandardStreamsHeld::~StandardStreamsHeld() = default;

// Windows neither cancels threads nor forks.
ThreadCancelDeferred::ThreadCancelDeferred() = default;
ThreadCancelDeferred::~ThreadCancelDeferred() = default;

bool call_around_forks(void (* /*before*/)(), void (* /*in_parent*/)(), void (* /*in_child*/)()) {
    return true;
}

std::thread start_thread(std::function<void()> work) {
    keep_library_loaded();
    return std::thread(std::move(work));
}

bool start_detached_thread(void *(*work)(void *)) try {
    start_thread([work] { work(nullptr); }).detach();
    return true;
} catch (const std::exception &) {
    return false;
}

} // namespace chn
