#pragma once

#include <chnative/arrow.h>

#include <utility>

namespace chn::arrow {

// An ArrowSchema or an ArrowArray that is released with its owner, unless a consumer has moved it out.
template <class Struct>
class Owned {
public:
    Owned() = default;
    // Moves it out of `from`.
    explicit Owned(Struct &from) noexcept : held_(from) { from.release = nullptr; }
    Owned(Owned &&other) noexcept : Owned(other.held_) {}
    Owned &operator=(Owned &&other) noexcept {
        std::swap(held_, other.held_);
        return *this;
    }
    ~Owned() {
        if (held_.release != nullptr) held_.release(&held_);
    }

    explicit operator bool() const { return held_.release != nullptr; }
    Struct *get() { return &held_; }
    const Struct *get() const { return &held_; }

    Struct hand_over() noexcept { return std::exchange(held_, Struct{}); }

private:
    Struct held_{};
};

// The release callback of a struct whose private data is one `Private`, made with new.
template <class Private, class Struct>
void release_private(Struct *released) {
    delete static_cast<Private *>(released->private_data);
    released->release = nullptr;
}

} // namespace chn::arrow
