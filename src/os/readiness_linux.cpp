// Wakeups and sets of descriptors, from eventfd and epoll.

#include "os/wait.hpp"

#include <algorithm>
#include <sys/epoll.h>
#include <sys/eventfd.h>
#include <sys/syscall.h>
#include <unistd.h>

namespace chn {

DescriptorPtr make_wakeup() {
    const int fd = eventfd(0, EFD_CLOEXEC | EFD_NONBLOCK);
    return adopt_descriptor(fd, "a descriptor to wait on");
}

// write() itself is a cancellation point.
void signal_wakeup(const Descriptor &wakeup) noexcept {
    const int saved = errno;
    const uint64_t one = 1;
    syscall(SYS_write, wakeup.fd(), &one, sizeof one);
    errno = saved;
}

Instant PollSet::deadline_for(const Wait &wait) {
    return wait.deadline;
}

template <class Unwanted>
void PollSet::remove_if(const Unwanted &unwanted) noexcept {
    std::erase_if(members_, [&](const Interest &member) {
        if (!unwanted(member.descriptor)) return false;
        epoll_ctl(set_->fd(), EPOLL_CTL_DEL, member.descriptor->fd(), nullptr);
        return true;
    });
}

void PollSet::keep_only(const DescriptorPtr &kept) noexcept {
    remove_if([&](const DescriptorPtr &descriptor) { return descriptor != kept; });
    if (members_.empty()) set_.reset();
}

void PollSet::change(int operation, const Interest &interest) {
    epoll_event event{};
    if ((interest.wants & CHN_WANT_READ) != 0) event.events |= EPOLLIN;
    if ((interest.wants & CHN_WANT_WRITE) != 0) event.events |= EPOLLOUT;
    if (epoll_ctl(set_->fd(), operation, interest.descriptor->fd(), &event) != 0) {
        fail(CHN_ERR_NETWORK, "cannot watch a descriptor: ", system_error_text(errno));
    }
}

Interest PollSet::combine(const std::vector<Interest> &interests) {
    if (interests.size() <= 1) {
        keep_only(nullptr);
        return interests.empty() ? Interest{} : interests.front();
    }
    if (set_ == nullptr) {
        const int fd = epoll_create1(EPOLL_CLOEXEC);
        set_ = adopt_descriptor(fd, "a descriptor to wait on");
    }
    remove_if([&](const DescriptorPtr &descriptor) {
        return std::ranges::count(interests, descriptor, &Interest::descriptor) == 0;
    });
    members_.reserve(interests.size());
    for (const Interest &interest : interests) {
        const auto member = std::ranges::find(members_, interest.descriptor, &Interest::descriptor);
        if (member == members_.end()) {
            change(EPOLL_CTL_ADD, interest);
            members_.push_back(interest);
        } else if (member->wants != interest.wants) {
            change(EPOLL_CTL_MOD, interest);
            member->wants = interest.wants;
        }
    }
    return {set_, CHN_WANT_READ};
}

} // namespace chn
