#pragma once

#include <atomic>
#include <memory>
#include <utility>

namespace chn {

// A member of an immutable object that is made at its first use, by whichever thread comes first.
template <class T>
class Lazy {
public:
    Lazy() = default;
    Lazy(Lazy &&other) noexcept : made_(other.made_.load(std::memory_order_relaxed)) {
        other.made_.store(nullptr, std::memory_order_relaxed);
    }
    Lazy &operator=(Lazy &&other) noexcept {
        made_ = other.made_.exchange(made_);
        return *this;
    }
    ~Lazy() { delete made_.load(std::memory_order_relaxed); }

    template <class... Arguments>
    T &get(const Arguments &...arguments) const {
        T *found = made_.load(std::memory_order_acquire);
        if (found != nullptr) return *found;
        auto made = std::make_unique<T>(arguments...);
        return made_.compare_exchange_strong(found, made.get()) ? *made.release() : *found;
    }

private:
    mutable std::atomic<T *> made_{nullptr};
};

} // namespace chn
