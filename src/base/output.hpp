#pragma once

#include "base/buffer.hpp"
#include "base/task.hpp"

#include <vector>

namespace chn {

// Bytes on their way out: small pieces are copied, large ones borrowed. An encoding task awaits room()
// between pieces, so that a block of any size needs only a bounded amount here.
class Output {
public:
    // Small enough to be sent while it is still in the cache.
    static constexpr size_t high_water = size_t{256} << 10;

    explicit Output(MemoryPtr memory = nullptr) : memory_(std::move(memory)) {}
    Output(const Output &) = delete;
    Output &operator=(const Output &) = delete;

    // --- The encoder's side ---

    // Room for `count` bytes, and Memory::padding more that may be scribbled on. Follow it with advance().
    uint8_t *reserve(size_t count) {
        if (count > static_cast<size_t>(limit_ - cursor_)) [[unlikely]]
            next_chunk(count);
        return cursor_;
    }
    void advance(size_t count) { cursor_ += count; }

    void write(Bytes bytes) {
        copy_bytes(reserve(bytes.size()), bytes.data(), bytes.size());
        advance(bytes.size());
    }

    template <class T>
    void fixed(T value) {
        store(reserve(sizeof value), value);
        advance(sizeof value);
    }

    void varuint(uint64_t value) { cursor_ = store_varuint(reserve(max_varuint_size), value); }

    void string(std::string_view text) {
        varuint(text.size());
        write(as_bytes(text));
    }

    // Refers to `bytes` in place, unless they are few. `owner` is held until they have left.
    void borrow(Bytes bytes, const std::shared_ptr<const void> &owner);

    struct Wait {
        Output &output;
        bool await_ready() const noexcept { return output.pending() < high_water; }
        template <class Promise>
        void await_suspend(std::coroutine_handle<Promise> task) const noexcept {
            output.waiter_ = &task.promise();
        }
        void await_resume() const noexcept {}
    };
    Wait room() { return {*this}; }

    // --- The sink's side ---

    size_t pending() const { return sealed_bytes_ + static_cast<size_t>(cursor_ - open_); }

    // The first piece of what is pending; empty only if nothing is.
    Bytes front() const { return first_ < sealed_.size() ? sealed_[first_].bytes : Bytes(open_, cursor_); }

    // What keeps front() valid once it is consumed.
    std::shared_ptr<const void> front_owner() const {
        return first_ < sealed_.size() ? sealed_[first_].owner : chunk_;
    }

    // Stores the first pieces and returns their number.
    size_t gather(std::span<Bytes> pieces) const;
    void consume(size_t count);

    // Moves all that is pending to the end of `to`. Large pieces are not copied.
    void move_to(Output &to);
    void move_to(Buffer &to);

    // Runs the waiting task if nothing is pending. Returns whether it ran.
    bool resume();

    // Gives memory back, if nothing is pending.
    void shrink();
    // Forgets the bytes and the waiting task.
    void reset();

private:
    struct Piece {
        Bytes bytes;
        std::shared_ptr<const void> owner;
    };

    void seal();
    void next_chunk(size_t count);

    MemoryPtr memory_;
    std::vector<Piece> sealed_;
    size_t first_ = 0;
    size_t sealed_bytes_ = 0;

    // The bytes from open_ to cursor_ come after the sealed pieces.
    std::shared_ptr<Buffer> chunk_;
    uint8_t *open_ = nullptr;
    uint8_t *cursor_ = nullptr;
    uint8_t *limit_ = nullptr;

    TaskState *waiter_ = nullptr;
};

} // namespace chn
