#pragma once

#include "base/limits.hpp"
#include "types/type.hpp"

#include <string_view>
#include <unordered_map>

namespace chn {

// Parsed types by their text, since every block repeats them. Bounded.
class TypeCache {
public:
    TypePtr parse(std::string_view text, const Limits &limits);
    // Null unless it is cached.
    const Type *find(std::string_view text) const;

private:
    // Each key is a view of its type's source_text.
    std::unordered_map<std::string_view, TypePtr> types_;
    size_t text_bytes_ = 0;
};

} // namespace chn
