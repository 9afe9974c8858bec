#include "client/cancel_token.hpp"

namespace chn {

void CancelToken::fire() noexcept {
    fired_ = true;
    const Bell *bell = bell_;
    if (bell != nullptr && !bell->process.inherited()) ring(*bell->descriptor);
}

DescriptorPtr CancelToken::bell() {
    const Bell *bell = bell_;
    if (bell != nullptr && !bell->process.inherited()) return bell->descriptor;

    const auto lock = lock_shared_state();
    if (bell == bell_) bell_ = &bells_.emplace_front(Bell{make_bell()});
    if (fired_) fire();
    return bells_.front().descriptor;
}

} // namespace chn
