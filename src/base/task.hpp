#pragma once

// Coroutines for codecs that can run dry at any byte.
//
// g++ 12 miscompiles temporaries, braced lists and conditions around co_await. So write only
// `co_await f(args);` or `T x = co_await f(args);`, with named or scalar arguments. Reference arguments must
// outlive the task. Loops over values belong in plain functions, which the task calls after each refill.

#include "base/error.hpp"

#include <coroutine>
#include <exception>
#include <optional>
#include <utility>

namespace chn {

struct TaskState {
    std::coroutine_handle<> handle;
    TaskState *parent = nullptr;
    std::exception_ptr failure;

    std::suspend_never initial_suspend() noexcept { return {}; }
    std::suspend_always final_suspend() noexcept { return {}; }
    void unhandled_exception() noexcept { failure = std::current_exception(); }
};

// Resumes a task, then each parent whose child has finished. A loop, since symmetric transfer overflows the
// stack in unoptimised builds.
inline void resume_chain(TaskState *task) {
    for (; task != nullptr; task = task->parent) {
        task->handle.resume();
        if (!task->handle.done()) return;
    }
}

// A started coroutine. Destroying one that still waits must be followed by a reset of its Input or Output.
class TaskBase {
public:
    TaskBase() = default;
    TaskBase(TaskBase &&other) noexcept : state_(std::exchange(other.state_, nullptr)) {}
    TaskBase &operator=(TaskBase &&other) noexcept {
        std::swap(state_, other.state_);
        other.destroy();
        return *this;
    }
    ~TaskBase() { destroy(); }

    bool started() const { return state_ != nullptr; }
    bool done() const { return state_->handle.done(); }
    bool failed() const { return state_->failure != nullptr; }

    // Whether the task ran dry or refused its input. Lack of memory says nothing of the input, and is thrown.
    bool rejected() const try {
        rethrow();
        return !done();
    } catch (const Error &) {
        return true;
    }

    bool await_ready() const noexcept { return done(); }
    template <class Promise>
    void await_suspend(std::coroutine_handle<Promise> parent) noexcept {
        state_->parent = &parent.promise();
    }

protected:
    explicit TaskBase(TaskState *state) : state_(state) {}

    void rethrow() const {
        if (failed()) std::rethrow_exception(state_->failure);
    }

    TaskState *state_ = nullptr;

private:
    void destroy() noexcept {
        if (state_ != nullptr) std::exchange(state_, nullptr)->handle.destroy();
    }
};

template <class T>
struct TaskResult : TaskState {
    std::optional<T> value;
    void return_value(T result) { value.emplace(std::move(result)); }
    T take() { return std::move(*value); }
};

template <>
struct TaskResult<void> : TaskState {
    void return_void() {}
    void take() {}
};

template <class T = void>
class [[nodiscard]] Task : public TaskBase {
public:
    struct promise_type : TaskResult<T> {
        Task get_return_object() {
            this->handle = std::coroutine_handle<promise_type>::from_promise(*this);
            return Task(this);
        }
    };

    Task() = default;

    // Once done: the result, or the exception that ended the task.
    T take() {
        rethrow();
        return static_cast<promise_type *>(state_)->take();
    }
    T await_resume() { return take(); }

private:
    explicit Task(TaskState *state) : TaskBase(state) {}
};

} // namespace chn
