#pragma once

#include "os/descriptor.hpp"

#include <chnative/conn.h>

namespace chn {

struct Interest {
    DescriptorPtr descriptor;
    int32_t wants = 0; // CHN_WANT_ bits

    bool operator==(const Interest &) const = default;
};

// All that a step which could not finish is waiting for. Any one of them makes it worth repeating.
struct Wait {
    std::vector<Interest> interests;
    Instant deadline = never;

    void add(const DescriptorPtr &descriptor, int32_t wants = CHN_WANT_READ) {
        interests.push_back({descriptor, wants});
    }
    void until(Instant limit) { deadline = std::min(deadline, limit); }
    void clear() {
        interests.clear();
        deadline = never;
    }
};

// When a call that may block for so long must return. A negative time is CHN_WAIT_FOREVER.
inline Instant wait_limit(int64_t milliseconds) {
    if (milliseconds < 0) return never;
    return milliseconds == 0 ? 0 : deadline_after(monotonic_now(), milliseconds);
}

// Blocks until one of the interests is ready, `deadline` has come or a signal has been handled.
void block_on(const std::vector<Interest> &interests, Instant deadline);

// Lets one descriptor stand for any number, since a host's loop watches just one for each connection.
class PollSet {
public:
    // When the loop must come back. Where the system has no such descriptor, that is soon.
    static Instant deadline_for(const Wait &wait);
    Interest combine(const std::vector<Interest> &interests);

    // Lets go of every descriptor but `kept`, which may be null.
    void keep_only(const DescriptorPtr &kept) noexcept;

private:
    void change(int operation, const Interest &interest);
    template <class Unwanted>
    void remove_if(const Unwanted &unwanted) noexcept;

    DescriptorPtr set_; // epoll, while there are several
    std::vector<Interest> members_;
};

} // namespace chn
