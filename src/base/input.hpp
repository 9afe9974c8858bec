#pragma once

#include "base/buffer.hpp"
#include "base/task.hpp"

#include <string>

namespace chn {

// Where the next bytes should land, in order. `direct` is a column's own memory, and may be empty.
struct ReceiveSpace {
    MutableBytes direct;
    MutableBytes staging;
};

// Bytes on their way to one decoding task. The task awaits them here; whoever has the bytes asks where they
// should go, commits them and resumes the task.
class Input {
public:
    // Small reads stay modest, so that little of a large column that follows is copied twice.
    static constexpr size_t modest_read = size_t{32} << 10;
    static constexpr size_t bulk_read = size_t{256} << 10;
    // The most that is allocated on the word of a count alone. Past it, memory follows the bytes received.
    static constexpr size_t trusted_size = size_t{4} << 20;

    explicit Input(MemoryPtr memory = nullptr) : staging_(std::move(memory)) {}
    Input(const Input &) = delete;
    Input &operator=(const Input &) = delete;

    // --- The decoder's side ---

    // At least Memory::padding readable bytes follow these, unless they came from view().
    Bytes bytes() const { return {next_, end_}; }
    size_t available() const { return static_cast<size_t>(end_ - next_); }
    void consume(size_t count) { next_ += count; }

    struct Wait {
        Input &input;
        bool await_ready() const { return input.ready(); }
        template <class Promise>
        void await_suspend(std::coroutine_handle<Promise> task) const noexcept {
            input.waiter_ = &task.promise();
        }
        void await_resume() const noexcept {}
    };
    struct VaruintWait : Wait {
        uint64_t await_resume() const { return input.take_varuint(); }
    };
    template <class T>
    struct FixedWait : Wait {
        T await_resume() const noexcept {
            input.consume(sizeof(T));
            return load<T>(input.next_ - sizeof(T));
        }
    };

    // Waits until bytes() holds `count` or more.
    Wait need(size_t count, size_t read_ahead = modest_read) {
        want(count, read_ahead);
        return {*this};
    }

    // Fills `to`, straight from the source where it can. Past Memory::padding bytes, it must end a Buffer.
    Wait read(void *to, size_t count) {
        want(0, modest_read);
        direct_ = {static_cast<uint8_t *>(to), count};
        return {*this};
    }

    VaruintWait varuint() {
        want(1, modest_read);
        wants_varuint_ = true;
        return {{*this}};
    }

    template <class T>
    FixedWait<T> fixed() {
        want(sizeof(T), modest_read);
        return {{*this}};
    }

    // Appends `count` bytes to `to`, which grows as they arrive.
    Task<> append_to(Buffer &to, uint64_t count);

    // A length and its bytes. Past `limit`, the error names `what` and `option`; pass literals.
    Task<std::string> string(const char *what, const char *option, uint64_t limit);

    // --- The source's side ---

    ReceiveSpace space();
    // `count` bytes were put in the last space(), in order.
    void commit(size_t count);

    // `count` bytes in one piece, for a decompressor or decoder to fill. Memory::padding more may be written.
    MutableBytes claim(size_t count);
    // `count` bytes were put in the last claim().
    void commit_claim(size_t count);

    // Copies bytes in.
    void feed(Bytes bytes);

    // Like feed() for all of `buffer` from `start` on, but with no copy if the unread bytes fit before that.
    void adopt(Buffer buffer, size_t start);

    // Keeps bytes() where they are while the result is held. Null if they came from view().
    std::shared_ptr<const void> pin();

    // Reads from the caller's memory, which is all that there will be.
    void view(Bytes bytes) {
        next_ = bytes.data();
        end_ = next_ + bytes.size();
    }

    // Runs the waiting task if it has its bytes. Returns whether it ran.
    bool resume();

    // Gives the staging memory back, if it is empty.
    void shrink();
    // Forgets the bytes and the waiting task.
    void reset();

private:
    void want(size_t count, size_t read_ahead) {
        wanted_ = count;
        read_ahead_ = read_ahead;
        wants_varuint_ = false;
    }

    bool ready() {
        if (!direct_.empty()) return fill_direct();
        if (available() < wanted_) return false;
        return !wants_varuint_ || *next_ < 0x80 || holds_varuint();
    }

    uint64_t take_varuint() {
        if (*next_ < 0x80) return *next_++;
        uint64_t value = 0;
        consume(load_varuint(bytes(), value));
        return value;
    }

    bool fill_direct();
    bool holds_varuint() const;
    void unpin(size_t room);
    MutableBytes make_room(size_t count);

    Buffer staging_;
    std::shared_ptr<Buffer> pinned_; // holds the bytes in place of staging_
    const uint8_t *next_ = nullptr;
    const uint8_t *end_ = nullptr;

    TaskState *waiter_ = nullptr;
    MutableBytes direct_;
    size_t wanted_ = 0;
    size_t read_ahead_ = modest_read;
    bool wants_varuint_ = false;
    bool claimed_direct_ = false;
};

} // namespace chn
