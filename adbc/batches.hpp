#pragma once

// Arrow's structs with an owner, and streams that report their failures as ADBC errors.

#include "failure.hpp"

#include <memory>
#include <utility>

namespace adbc {

template <class Struct>
class Owned : public Struct {
public:
    Owned() : Struct{} {}
    // Takes the caller's, and leaves that released.
    explicit Owned(Struct &taken) : Struct(taken) { taken.release = nullptr; }
    Owned(Owned &&other) noexcept : Owned(static_cast<Struct &>(other)) {}
    Owned &operator=(Owned other) noexcept {
        std::swap<Struct>(*this, other);
        return *this;
    }
    ~Owned() {
        if (this->release != nullptr) this->release(this);
    }

    explicit operator bool() const { return this->release != nullptr; }
    void move_to(Struct &to) {
        to = *this;
        this->release = nullptr;
    }
};

class Batches {
public:
    virtual ~Batches() = default;
    virtual Owned<ArrowSchema> schema() = 0;
    // Empty at the end.
    virtual Owned<ArrowArray> next() = 0;
};

// After a failure, each call on the stream repeats it.
Owned<ArrowArrayStream> export_stream(std::shared_ptr<Batches> batches);

// Null for another's stream, and for one that has not failed.
const CError *error_of_stream(ArrowArrayStream *stream, Status *status);

} // namespace adbc
