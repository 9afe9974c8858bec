#include "base/input.hpp"

#include "base/error.hpp"
#include "base/limits.hpp"

#include <algorithm>

namespace chn {

void fail_long_varuint() {
    fail(CHN_ERR_FORMAT, "a VarUInt does not fit in 64 bits");
}

Task<> Input::append_to(Buffer &to, uint64_t count) {
    while (count != 0) {
        const size_t trusted = std::max({trusted_size, 3 * to.size(), available()});
        // The sizes are quarters of the final one, so that the last copy is small.
        size_t goal = to.size() + std::min<uint64_t>(count, PTRDIFF_MAX);
        while (goal - to.size() > trusted) goal = (goal + 3) / 4;
        const size_t step = goal - to.size();
        uint8_t *place = to.extend(step);
        co_await read(place, step);
        count -= step;
    }
}

Task<std::string> Input::string(const char *what, const char *option, uint64_t limit) {
    const uint64_t size = co_await varuint();
    check_limit(what, size, option, limit);
    co_await need(size);
    std::string text(as_text(bytes().first(size)));
    consume(size);
    co_return text;
}

bool Input::fill_direct() {
    const size_t count = std::min(direct_.size(), available());
    copy_bytes(direct_.data(), next_, count);
    consume(count);
    direct_ = direct_.subspan(count);
    return direct_.empty();
}

bool Input::holds_varuint() const {
    // A run that is too long counts as whole, so that the error is thrown inside the task.
    return available() >= max_varuint_size ||
           std::any_of(next_, end_, [](uint8_t byte) { return byte < 0x80; });
}

std::shared_ptr<const void> Input::pin() {
    if (!pinned_ && staging_.capacity() != 0) {
        pinned_ = std::make_shared<Buffer>(staging_.memory());
        pinned_->swap(staging_);
    }
    return pinned_;
}

void Input::unpin(size_t room) {
    if (pinned_.use_count() == 1) {
        staging_.swap(*pinned_);
    } else {
        const Bytes unread = bytes();
        staging_.reserve(unread.size() + room);
        copy_bytes(staging_.data(), unread.data(), unread.size());
        view({staging_.data(), unread.size()});
    }
    pinned_.reset();
}

MutableBytes Input::make_room(size_t count) {
    const size_t unread = available();
    if (pinned_) unpin(count);
    size_t start = unread == 0 ? 0 : static_cast<size_t>(next_ - staging_.data());
    if (start + unread + count > staging_.capacity()) {
        // Moving no more than was consumed, or else doubling, keeps the cost linear.
        if (unread <= start && unread + count <= staging_.capacity()) {
            copy_bytes(staging_.data(), next_, unread);
        } else {
            Buffer larger(staging_.memory());
            larger.reserve(unread + std::max(count, unread));
            copy_bytes(larger.data(), next_, unread);
            staging_.swap(larger);
        }
        start = 0;
    }
    next_ = staging_.data() + start;
    end_ = next_ + unread;
    return {staging_.data() + start + unread, count};
}

ReceiveSpace Input::space() {
    if (!direct_.empty()) fill_direct();
    const size_t missing = wanted_ - std::min(wanted_, available());
    const size_t trusted = std::max(trusted_size, available());
    // Tiny shortfalls fit in the read-ahead, which keeps the staging buffer at one size.
    const size_t count = missing <= read_ahead_ / 2 ? read_ahead_ : std::min(missing, trusted) + read_ahead_;
    return {direct_, make_room(count)};
}

void Input::commit(size_t count) {
    const size_t direct_count = std::min(count, direct_.size());
    direct_ = direct_.subspan(direct_count);
    end_ += count - direct_count;
}

MutableBytes Input::claim(size_t count) {
    if (!direct_.empty()) fill_direct();
    // Only a Buffer's memory is this long, so the padding is there to be written.
    claimed_direct_ = count > Memory::padding && count <= direct_.size();
    return claimed_direct_ ? direct_.first(count) : make_room(count);
}

void Input::commit_claim(size_t count) {
    if (claimed_direct_) {
        direct_ = direct_.subspan(count);
    } else {
        end_ += count;
    }
}

void Input::feed(Bytes bytes) {
    if (!direct_.empty()) fill_direct();
    const size_t direct_count = std::min(bytes.size(), direct_.size());
    copy_bytes(direct_.data(), bytes.data(), direct_count);
    const Bytes rest = bytes.subspan(direct_count);
    copy_bytes(make_room(rest.size()).data(), rest.data(), rest.size());
    commit(bytes.size());
}

void Input::adopt(Buffer buffer, size_t start) {
    const size_t unread = available();
    if (unread > start) {
        feed(buffer.bytes().subspan(start));
        return;
    }
    copy_bytes(buffer.data() + start - unread, next_, unread);
    view(buffer.bytes().subspan(start - unread));
    buffer.clear();
    staging_.swap(buffer);
    pinned_.reset();
}

bool Input::resume() {
    if (waiter_ == nullptr || !ready()) return false;
    resume_chain(std::exchange(waiter_, nullptr));
    return true;
}

void Input::shrink() {
    if (available() != 0) return;
    staging_.release();
    pinned_.reset();
    next_ = end_ = nullptr;
}

void Input::reset() {
    next_ = end_;
    waiter_ = nullptr;
    direct_ = {};
    want(0, modest_read);
    shrink();
}

} // namespace chn
