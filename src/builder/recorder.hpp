#pragma once

#include "values/value.hpp"

namespace chn {

// Gathers the put calls that make one value, where its type cannot be known until all of it has been seen.
class Recorder {
public:
    void choose(TypePtr type) { chosen_ = std::move(type); }
    void open(Value::Kind kind);
    void path(std::string_view path);
    // Each gives the whole value, if this call has completed it.
    std::optional<Value> add(Value value);
    std::optional<Value> close();

    void reset() noexcept;

private:
    std::vector<Value> open_; // the innermost last
    TypePtr chosen_;          // for the next value
};

} // namespace chn
