#include "base/output.hpp"

#include <algorithm>

namespace chn {
namespace {

constexpr size_t first_chunk_size = size_t{2} << 10;
constexpr size_t smallest_borrowed = size_t{8} << 10;

} // namespace

void Output::seal() {
    if (open_ == cursor_) return;
    sealed_.push_back({Bytes(open_, cursor_), chunk_});
    sealed_bytes_ += sealed_.back().bytes.size();
    open_ = cursor_;
}

void Output::next_chunk(size_t count) {
    // Twice the high water, so that all that an encoder writes between two waits fits in one chunk.
    const size_t usual = chunk_ ? std::min(4 * chunk_->capacity(), 2 * high_water) : first_chunk_size;
    auto chunk = std::make_shared<Buffer>(memory_);
    chunk->reserve(std::max(count, usual));
    seal();
    chunk_ = std::move(chunk);
    open_ = cursor_ = chunk_->data();
    limit_ = open_ + chunk_->capacity();
}

void Output::borrow(Bytes bytes, const std::shared_ptr<const void> &owner) {
    if (bytes.size() < smallest_borrowed) {
        write(bytes);
        return;
    }
    seal();
    sealed_.push_back({bytes, owner});
    sealed_bytes_ += bytes.size();
}

size_t Output::gather(std::span<Bytes> pieces) const {
    size_t count = 0;
    for (; count < pieces.size() && first_ + count < sealed_.size(); count++) {
        pieces[count] = sealed_[first_ + count].bytes;
    }
    if (count < pieces.size() && open_ != cursor_) pieces[count++] = Bytes(open_, cursor_);
    return count;
}

void Output::consume(size_t count) {
    while (count != 0 && first_ < sealed_.size()) {
        Piece &piece = sealed_[first_];
        const size_t taken = std::min(count, piece.bytes.size());
        piece.bytes = piece.bytes.subspan(taken);
        sealed_bytes_ -= taken;
        count -= taken;
        if (piece.bytes.empty()) sealed_[first_++].owner.reset();
    }
    open_ += count;
    if (first_ * 2 >= sealed_.size()) {
        sealed_.erase(sealed_.begin(), sealed_.begin() + static_cast<ptrdiff_t>(first_));
        first_ = 0;
    }
    // Start the chunk again while it is warm, unless another Output still refers to it.
    if (pending() == 0 && chunk_.use_count() == 1) open_ = cursor_ = chunk_->data();
}

void Output::move_to(Output &to) {
    seal();
    for (size_t i = first_; i < sealed_.size(); i++) to.borrow(sealed_[i].bytes, sealed_[i].owner);
    consume(pending());
}

void Output::move_to(Buffer &to) {
    for (Bytes piece = front(); !piece.empty(); piece = front()) {
        to.append(piece);
        consume(piece.size());
    }
}

bool Output::resume() {
    if (waiter_ == nullptr || pending() != 0) return false;
    resume_chain(std::exchange(waiter_, nullptr));
    return true;
}

void Output::shrink() {
    if (pending() != 0) return;
    chunk_.reset();
    open_ = cursor_ = limit_ = nullptr;
}

void Output::reset() {
    waiter_ = nullptr;
    consume(pending());
    shrink();
}

} // namespace chn
