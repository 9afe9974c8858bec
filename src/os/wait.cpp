#include "os/wait.hpp"

#include <algorithm>
#include <poll.h>
#include <sys/epoll.h>

namespace chn {

void block_on(const std::vector<Interest> &interests, Instant deadline) {
    std::vector<pollfd> entries;
    entries.reserve(interests.size());
    for (const Interest &interest : interests) {
        const int events = ((interest.wants & CHN_WANT_READ) != 0 ? POLLIN : 0) |
                           ((interest.wants & CHN_WANT_WRITE) != 0 ? POLLOUT : 0);
        entries.push_back({interest.descriptor->fd(), static_cast<short>(events), 0});
    }
    const int64_t timeout =
        deadline == never ? -1 : std::clamp<int64_t>(deadline - monotonic_now(), 0, INT32_MAX);
    if (poll(entries.data(), entries.size(), static_cast<int>(timeout)) < 0 && errno != EINTR)
        fail(CHN_ERR_NETWORK, "cannot wait for the network: ", system_error_text(errno));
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
