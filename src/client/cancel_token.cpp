#include "client/cancel_token.hpp"

namespace chn {

void CancelToken::fire() noexcept {
    fired_ = true;
    const Wakeup *wakeup = wakeup_;
    if (wakeup != nullptr && !wakeup->process.inherited()) signal_wakeup(*wakeup->descriptor);
}

DescriptorPtr CancelToken::wakeup() {
    const Wakeup *wakeup = wakeup_;
    if (wakeup != nullptr && !wakeup->process.inherited()) return wakeup->descriptor;

    const auto lock = lock_shared_state();
    if (wakeup == wakeup_) wakeup_ = &wakeups_.emplace_front(Wakeup{make_wakeup()});
    if (fired_) fire();
    return wakeups_.front().descriptor;
}

} // namespace chn
